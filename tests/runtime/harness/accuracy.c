/* The error of each maths function, against the C library in long double. */
#include <float.h>

#include "reference.h"

enum { DEFAULT_SAMPLES = 4096, ROWS = 3 };

typedef enum measure { ULP, ABSOLUTE, RELATIVE } measure;

/* Half the operands of a function measured in ulp lie in [low, high], and half anywhere. For the
 * other measures all do. */
typedef struct function {
    const char *name;
    number (*unary)(number);
    number (*binary)(number, number);
    double low, high;
    double cpu[2], gpu[2]; /* bounds for f32 and f64 */
    measure measure;
} function;

static number rsqrtl(number x) {
    return 1 / sqrtl(x);
}

static number divl(number x, number y) {
    return x / y;
}

/* The GPU's bounds are those of the CUDA programming guide and the PTX manual. The guide counts
 * from the correctly rounded result, so half an ulp is added. */
// clang-format off
#define ONE(name) #name, name##l, NULL
#define TWO(name) #name, NULL, name##l
#define ROW(head, low, high, cpu_f32, cpu_f64, gpu_f32, gpu_f64) \
    {head, low, high, {cpu_f32, cpu_f64}, {(gpu_f32) + 0.5, (gpu_f64) + 0.5}, ULP}
#define EXACT(head) {head, -9, 9, {0, 0}, {0, 0}, ULP}
#define FAST(head, low, high, measure, cpu, gpu) {"fast_" head, low, high, {cpu}, {gpu}, measure}
static const function functions[] = {
    ROW(ONE(sqrt),   0,    4,   0.5, 0.5, 0, 0),  ROW(ONE(rsqrt),  0,    4,   1.5, 1.5, 2, 1),
    ROW(ONE(cbrt),   -8,   8,   1,   4,   1, 1),  ROW(ONE(exp),    -110, 110, 1.5, 1.5, 2, 1),
    ROW(ONE(exp2),   -160, 160, 1,   1,   2, 1),  ROW(ONE(expm1),  -2,   2,   1,   1,   1, 1),
    ROW(ONE(log),    0,    4,   1.5, 1.5, 1, 1),  ROW(ONE(log2),   0,    4,   1,   1,   1, 1),
    ROW(ONE(log10),  0,    4,   2.5, 2,   2, 1),  ROW(ONE(log1p),  -1,   2,   1.5, 1,   1, 1),
    ROW(ONE(sin),    -10,  10,  1,   1,   2, 2),  ROW(ONE(cos),    -10,  10,  1,   1,   2, 2),
    ROW(ONE(tan),    -10,  10,  1.5, 1,   4, 2),  ROW(ONE(asin),   -1,   1,   1,   1,   2, 2),
    ROW(ONE(acos),   -1,   1,   1,   1,   2, 2),  ROW(ONE(atan),   -4,   4,   1,   1,   2, 2),
    ROW(ONE(sinh),   -4,   4,   2,   2,   3, 2),  ROW(ONE(cosh),   -4,   4,   2,   2,   2, 1),
    ROW(ONE(tanh),   -4,   4,   2,   2,   2, 1),  ROW(ONE(asinh),  -4,   4,   2,   2,   3, 3),
    ROW(ONE(acosh),  1,    4,   2.5, 2.5, 4, 3),  ROW(ONE(atanh),  -1,   1,   2,   2,   3, 2),
    ROW(ONE(erf),    -4,   4,   2,   2,   2, 2),  ROW(ONE(erfc),   -4,   12,  4,   5.5, 4, 5),
    ROW(ONE(lgamma), 0,    10,  7,   7,   6, 4),  ROW(ONE(tgamma), -10,  40,  8,   9,   5, 10),
    ROW(TWO(pow),    0,    10,  1,   1,   4, 2),  ROW(TWO(atan2),  -4,   4,   2,   1,   3, 2),
    ROW(TWO(hypot),  -4,   4,   1,   1,   3, 2),  ROW(TWO(div),    -4,   4,   0.5, 0.5, 0, 0),
    {"fma", NULL, NULL, -4, 4, {0.5, 0.5}, {0.5, 0.5}, ULP},
    EXACT(ONE(floor)), EXACT(ONE(ceil)), EXACT(ONE(trunc)), EXACT(ONE(round)), EXACT(ONE(rint)),
    EXACT(TWO(fmod)),  EXACT(TWO(copysign)),
    FAST(ONE(sqrt),  0.01,  100,  RELATIVE, 6e-8,   1.2e-7),
    FAST(ONE(rsqrt), 0.01,  100,  RELATIVE, 1.2e-7, 2.4e-7),
    FAST(ONE(exp),   -10,   10,   RELATIVE, 1.5e-7, 1.7e-6),
    FAST(ONE(exp2),  -10,   10,   RELATIVE, 4e-7,   3e-7),
    FAST(ONE(log),   0.01,  100,  ABSOLUTE, 3e-7,   1.7e-6),
    FAST(ONE(log2),  0.01,  100,  ABSOLUTE, 8e-7,   1.2e-6),
    FAST(ONE(sin),   -M_PI, M_PI, ABSOLUTE, 6e-8,   6.8e-7),
    FAST(ONE(cos),   -M_PI, M_PI, ABSOLUTE, 6e-8,   6.8e-7),
    FAST(ONE(tanh),  -10,   10,   RELATIVE, 2.4e-7, 4.9e-4),
    FAST(ONE(erf),   -10,   10,   ABSOLUTE, 8e-7,   1.5e-6),
    FAST(TWO(div),   0.01,  100,  RELATIVE, 6e-8,   3e-7),
    FAST(TWO(pow),   0.1,   10,   RELATIVE, 3e-6,   1e-5)};
// clang-format on

/* In f64 a fast form is the accurate function. */
static const function *find(const char *name, cube_dtype dtype) {
    if (dtype == CUBE_F64 && strncmp(name, "fast_", 5) == 0)
        name += 5;
    for (size_t i = 0; i < sizeof functions / sizeof *functions; i++)
        if (strcmp(functions[i].name, name) == 0)
            return &functions[i];
    ck_abort_msg("there is no reference for %s", name);
}

/* $SAMPLES raises the count, for the figures in the manual. */
cube_tensor operands_for(const char *name, cube_dtype dtype) {
    const function *f = find(name, dtype);
    const size_t asked = getenv("SAMPLES") ? strtoull(getenv("SAMPLES"), NULL, 10) : 0;
    const size_t count = asked > DEFAULT_SAMPLES ? asked : DEFAULT_SAMPLES;
    number *values = new_numbers(ROWS * count);
    memcpy(values, sample_pairs(dtype, count), 2 * count * sizeof *values);
    memcpy(values + 2 * count, samples(dtype, count), count * sizeof *values);
    /* The exponentials' ranges reach overflow and underflow, which in f64 lie further out. */
    const number scale = dtype == CUBE_F64 && (f->unary == expl || f->unary == exp2l) ? 7 : 1;
    for (size_t i = 0; i < ROWS * count; i++)
        if (f->measure != ULP || i % count >= count / 2)
            values[i] = scale * (f->low + (f->high - f->low) * 0x1p-64L * random_bits());
    return matrix_of(dtype, values, ROWS, count);
}

static number error_of(const function *f, cube_dtype dtype, number actual, number exact) {
    if (isnan(exact) || !isfinite(actual) || isinf(exact) || exact == 0)
        return is_same(actual, held(dtype, exact)) ? 0 : INFINITY;
    const number difference = fabsl(actual - exact);
    if (f->measure != ULP)
        return f->measure == ABSOLUTE ? difference : difference / fabsl(exact);
    const int lowest = (dtype == CUBE_F32 ? FLT_MIN_EXP : DBL_MIN_EXP) - 1;
    const int mantissa = (dtype == CUBE_F32 ? FLT_MANT_DIG : DBL_MANT_DIG) - 1;
    return ldexpl(difference, mantissa - (ilogbl(exact) > lowest ? ilogbl(exact) : lowest));
}

static bool is_written_for_the_cpu(const function *f) {
    return f->unary == expl || f->unary == logl || f->unary == tanhl || f->unary == erfl;
}

/* Fast-math flags may flush subnormals. They also let a compiler assume that there are no special
 * values, though the functions that cube itself implements keep them. */
static bool survives_fast_math(const function *f, cube_dtype dtype, number value) {
    const number smallest = dtype == CUBE_F32 ? FLT_MIN : DBL_MIN;
    if (is_written_for_the_cpu(f))
        return value == 0 || !(fabsl(value) < 2 * smallest);
    return fabsl(value) > sqrtl(smallest) && fabsl(value) < 1 / sqrtl(smallest);
}

bool is_accurate(const char *name, const char *form, cube_tensor operands, cube_tensor results,
                 bool fast_math) {
    static const char *const units[] = {"ulp", "absolute", "relative"};
    const cube_dtype dtype = results.dtype;
    const function *f = find(name, dtype);
    const bool on_gpu = device.backend == CUBE_BACKEND_CUDA || strcmp(device.isa, "ptx") == 0;
    const size_t count = cube_elements(results);
    const number *x = values_of(HERE, operands);
    const number *y = x + count;
    const number *z = y + count;
    const number *actual = values_of(HERE, results);
    number worst = 0;
    size_t at = 0;
    for (size_t i = 0; i < count; i++) {
        /* The sign of a NaN is lost on its way here, and lgamma has zeros between -23 and -2. */
        if ((f->binary == copysignl && isnan(y[i])) ||
            (f->unary == lgammal && x[i] > -23.001 && x[i] < -2.263))
            continue;
        /* PoCL's tgamma underflows to +0 from either side. */
        if (ON_OPENCL && f->unary == tgammal && actual[i] == 0 &&
            fabsl(tgammal(x[i])) < (dtype == CUBE_F32 ? FLT_TRUE_MIN : DBL_TRUE_MIN))
            continue;
        const number exact = f->unary    ? f->unary(x[i])
                             : f->binary ? f->binary(x[i], y[i])
                                         : fmal(x[i], y[i], z[i]);
        if (fast_math &&
            !(survives_fast_math(f, dtype, x[i]) && survives_fast_math(f, dtype, exact) &&
              (f->unary || survives_fast_math(f, dtype, y[i])) &&
              (f->unary || f->binary || survives_fast_math(f, dtype, z[i]))))
            continue;
        const number error = error_of(f, dtype, actual[i], exact);
        if (error > worst) {
            worst = error;
            at = i;
        }
    }

    /* The reference itself is rounded, to 2^-11 of an f64's ulp. */
    double bound = (on_gpu ? f->gpu : f->cpu)[dtype == CUBE_F64];
    /* The loosest bound of OpenCL's for a function that a driver supplies. */
    if (ON_OPENCL && bound > 0)
        bound = fmax(bound, f->measure == ULP ? 16 : 4 * FLT_EPSILON);
    if (fast_math && bound > 0)
        bound += (f->measure == ULP ? 1.0 : FLT_EPSILON) * (is_written_for_the_cpu(f) ? 1 : 3);
    const bool accurate = worst <= bound * 1.002;
    if (!accurate || (getenv("V") && *getenv("V")))
        printf("  %-4s %s %-10s %-6s %8.3Lg %s (bound %.3g) at %.9Lg%s\n", device.device,
               cube_dtype_name(dtype), name, form, worst, units[f->measure], bound, x[at],
               accurate ? "" : ": TOO LARGE");
    return accurate;
}
