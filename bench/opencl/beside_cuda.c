/* The same work through OpenCL and through CUDA, on one card. Usage: opencl [DEVICE [PEER]] */
#include <cube/compile.h>
#include <cube/kernels.h>

#include "../../src/host/core/clock.h"
#include "bare.h"

enum { ROUNDS = 15, CALLS = 10, LAUNCHES = 2000, SIDE = 8192, MATRIX = 4096, CHECKED = 1 << 16 };
enum { AXPY, GELU, SOFTMAX, LAYER_NORM, RMS_NORM, SUM, TRANSPOSE, MATMUL, WORKS };
static const char *const names[] = {"axpy",     "GELU",        "softmax",   "layer norm",
                                    "RMS norm", "sum of rows", "transpose", "matmul"};

static const char source[] =
    "#include <cube/cube.h>\n"
    "cube_kernel(axpy, cube_in(f32, x), cube_out(f32, y)) {\n"
    "    const usize i = 4 * ABSOLUTE_POS;\n"
    "    cube_store_vec(y, i, 2 * cube_load_vec(x, i, 4) + cube_load_vec(y, i, 4));\n"
    "}\n"
    "cube_kernel(gelu, cube_in(f32, x), cube_out(f32, y)) {\n"
    "    cube_let(v, cube_load_vec(x, 4 * ABSOLUTE_POS, 4));\n"
    "    cube_store_vec(y, 4 * ABSOLUTE_POS, 0.5F * v * (1 + cube_erf(v * 0.70710678F)));\n"
    "}\n";

typedef struct side {
    cube_client *client;
    const cube_kernel *axpy, *gelu;
    cube_tensor x, y;
} side;

static side open_side(const char *device, const f32 *values) {
    side made;
    cube_module *module;
    cube_device_info info;
    CUBE_CHECK(cube_open(&made.client, device));
    CUBE_CHECK(cube_info(made.client, &info));
    printf("%s: %s\n", info.device, info.name);
    CUBE_CHECK(cube_compile(made.client, &module, source, NULL));
    CUBE_CHECK(cube_module_kernel(made.client, &made.axpy, module, "axpy"));
    CUBE_CHECK(cube_module_kernel(made.client, &made.gelu, module, "gelu"));
    CUBE_CHECK(cube_upload(made.client, &made.x, CUBE_F32, cube_shape(SIDE, SIDE), values));
    CUBE_CHECK(cube_zeros(made.client, &made.y, CUBE_F32, cube_shape(SIDE, SIDE)));
    return made;
}

static cube_tensor start_of(cube_tensor whole, size_t first, cube_shape shape) {
    const size_t count = shape.extents[0] * (shape.rank > 1 ? shape.extents[1] : 1);
    return cube_reshape(
        cube_slice(cube_reshape(whole, cube_shape(SIDE * SIDE)), 0, first, first + count), shape);
}

static cube_status run(const side *on, int work) {
    cube_client *c = on->client;
    const cube_shape square = cube_shape(MATRIX, MATRIX);
    const cube_tensor x = on->x, y = on->y, weight = start_of(x, 0, cube_shape(SIDE));
    if (work == AXPY || work == GELU)
        return cube_launch_ref(c, work == AXPY ? on->axpy : on->gelu, cube_over(SIDE * SIDE / 4), x,
                               y);
    return work == SOFTMAX      ? cube_softmax(c, y, x)
           : work == LAYER_NORM ? cube_layer_norm(c, y, x, weight, weight, NULL)
           : work == RMS_NORM   ? cube_rms_norm(c, y, x, weight, NULL)
           : work == SUM        ? cube_reduce(c, start_of(y, 0, cube_shape(SIDE)), x, CUBE_SUM, 1)
           : work == TRANSPOSE  ? cube_copy(c, y, cube_transpose(x, 0, 1))
                                : cube_matmul(c, start_of(y, 0, square), start_of(x, 0, square),
                                              start_of(x, (size_t)MATRIX * MATRIX, square), NULL);
}

static void verify(const side *sides, int work) {
    static f32 results[2][CHECKED];
    for (int i = 0; i < 2; i++) {
        CUBE_CHECK(run(&sides[i], work));
        CUBE_CHECK(cube_read(sides[i].client, start_of(sides[i].y, 0, cube_shape(CHECKED)),
                             results[i], sizeof results[i]));
    }
    for (size_t i = 0; i < CHECKED; i++)
        if (!(fabsf(results[0][i] - results[1][i]) <=
              1e-3F * fabsf(results[1][i]) + (work == SOFTMAX ? 0 : 1e-3F)))
            CUBE_CHECK(cube_fail(CUBE_ERROR_INVALID, "%s differs at %zu: %g and %g", names[work], i,
                                 results[0][i], results[1][i]));
}

static int by_size(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static void report(const char *name, double (*seconds)[ROUNDS]) {
    double ratios[ROUNDS];
    for (int round = 0; round < ROUNDS; round++)
        ratios[round] = seconds[1][round] / seconds[0][round];
    qsort(ratios, ROUNDS, sizeof *ratios, by_size);
    qsort(seconds[0], ROUNDS, sizeof **seconds, by_size);
    printf("  %-12s %9.2f us  %.2f (%.2f to %.2f)\n", name, 1e6 * seconds[0][ROUNDS / 2],
           ratios[ROUNDS / 2], ratios[0], ratios[ROUNDS - 1]);
}

static void compare(const side *sides, int work) {
    double seconds[2][ROUNDS];
    verify(sides, work);
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        const double start = cube__now();
        for (int call = 0; call < CALLS; call++)
            CUBE_CHECK(run(&sides[turn % 2], work));
        CUBE_CHECK(cube_wait(sides[turn % 2].client));
        seconds[turn % 2][turn / 2] = (cube__now() - start) / CALLS;
    }
    report(names[work], seconds);
}

static void compare_launches(const side *on) {
    const cube_shape shape = cube_shape(4 * BARE_UNITS);
    const cube_tensor x = start_of(on->x, 0, shape), y = start_of(on->y, 0, shape);
    double seconds[2][ROUNDS];
    CUBE_CHECK(prepare_bare());
    for (int turn = 0; turn < 2 * ROUNDS; turn++) {
        const double start = cube__now();
        for (int call = 0; call < LAUNCHES; call++)
            CUBE_CHECK(turn % 2
                           ? launch_bare()
                           : cube_launch_ref(on->client, on->axpy, cube_over(BARE_UNITS), x, y));
        CUBE_CHECK(turn % 2 ? wait_for_bare() : cube_wait(on->client));
        seconds[turn % 2][turn / 2] = (cube__now() - start) / LAUNCHES;
    }
    report("a launch", seconds);
}

int main(int count, char **words) {
    static f32 values[SIDE * SIDE];
    for (u64 i = 0; i < (u64)SIDE * SIDE; i++)
        values[i] = (f32)(i * i * 0x9e3779b97f4a7c15U >> 40) / (1 << 23) - 1;
    const side sides[] = {open_side(count > 1 ? words[1] : "opencl", values),
                          open_side(count > 2 ? words[2] : "cuda", values)};
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    compare_launches(&sides[0]);
    for (int i = 0; i < 2; i++)
        CUBE_CHECK(run(&sides[i], GELU));
    for (int work = 0; work < WORKS; work++)
        compare(sides, work);
    return EXIT_SUCCESS;
}
