/* The runtime suite's harness, on Check. Include it last: Check's `fail` breaks C++ headers. */
#ifndef CUBE_TESTS_HARNESS_H
#define CUBE_TESTS_HARNESS_H

#include <cube/cube.h>
#include <string.h>

#include <check.h>

CUBE__BEGIN_C

/* Each test runs once on each backend, with a fresh client that must close with no fault. */
extern cube_client *client;
extern cube_device_info device;

/* TEST(name) { ... } defines a test. Inside a generic section there is one for each instance. */
#define TEST(name) DEFINE_TEST(name, cube_local(test_##name), false)
#define SLOW_TEST(name) DEFINE_TEST(name, cube_local(test_##name), true)

/* The lists of types for a generic test. A build that repeats tests with another compiler takes one
 * share of them, and shares 1 to 3 together have every type. */
#if TYPE_SHARE == 1
#define TEST_INTS i8, u16, i64
#define TEST_REALS f32
#define TEST_NUMERIC TEST_INTS, TEST_REALS
#elif TYPE_SHARE == 2
#define TEST_INTS u8, u64
#define TEST_REALS f64
#define TEST_NUMERIC TEST_INTS, TEST_REALS, f16
#elif TYPE_SHARE == 3
#define TEST_INTS i16, i32, u32
#define TEST_REALS f32
#define TEST_NUMERIC TEST_INTS, bf16
#elif TYPE_SHARE == 4 /* for OpenCL */
#define TEST_INTS i32, u32
#define TEST_REALS f32
#define TEST_NUMERIC TEST_INTS, TEST_REALS, bf16
#else
#define TEST_INTS CUBE_INTS
#define TEST_REALS f32, f64
#define TEST_NUMERIC CUBE_NUMERIC
#endif

/* Ends the test, and counts it as skipped. */
#define SKIP_UNLESS(condition, reason) \
    do { \
        if (!(condition)) { \
            note_skip(reason); \
            return; \
        } \
    } while (0)

#define ON_OPENCL (device.backend == CUBE_BACKEND_OPENCL)

/* An OpenCL device may have as little as 32 KB. */
#define NEEDS_SHARED(kilobytes) \
    SKIP_UNLESS(!ON_OPENCL || device.max_shared_bytes >> 10 >= (kilobytes), \
                "too little shared memory")

/* The call returns CUBE_OK. */
#define OK(...) expect_status(HERE, (__VA_ARGS__), CUBE_OK, (const char *)NULL)

/* The call returns this status, and its sentence holds each of the given pieces of text. */
#define FAILS(status, call, ...) expect_status(HERE, call, status, __VA_ARGS__, (const char *)NULL)

/* Values travel as long double, which holds every element type exactly. */
typedef long double number;

/* A new tensor of rank 1 with these values, and a check that a view holds exactly these. */
#define TENSOR(dtype, ...) WITH_NUMBERS(tensor_of, dtype, __VA_ARGS__)
#define EXPECT(tensor, ...) WITH_NUMBERS(expect_values, tensor, __VA_ARGS__)

typedef struct test_site {
    const char *file;
    int line;
} test_site;
#define HERE site_at(__FILE__, __LINE__)

/* The same, from an array. The comparison is exact, and a NaN matches only where one is expected.
 */
cube_tensor tensor_of(test_site site, cube_dtype dtype, const number *values, size_t count);
void expect_values(test_site site, cube_tensor tensor, const number *expected, size_t count);

/* A view's values in row-major order. The memory is the harness's, and lasts as long as the test.
 */
number *values_of(test_site site, cube_tensor tensor);

/* New tensors: zeros, and first, first + 1, ... in row-major order. */
cube_tensor zeros(cube_dtype dtype, cube_shape shape);
cube_tensor counting(cube_dtype dtype, cube_shape shape, number first);

/* Zeroed host memory that lasts as long as the test. */
void *scratch(size_t bytes);

/* Random bits. Every test starts from the same seed, which $SEED changes. */
uint64_t random_bits(void);

/* A grid of one cube of this many units. */
#define ONE_CUBE(units) cube_grid(cube_xyz(1), cube_xyz(units))

/* The rest is what the macros above expand to. */

typedef struct test_case {
    const char *name;
    const char *file;
    int line;
    int dtype;
    bool slow;
    void (*run)(void);
} test_case;

void add_test(test_case test);
void note_skip(const char *reason);
void expect_status(test_site site, cube_status actual, int expected, ...);
void begin_test(void);
void end_test(void);

static inline test_site site_at(const char *file, int line) {
    const test_site site = {file, line};
    return site;
}

#define DEFINE_TEST(name, function, slow) \
    static void function(void); \
    __attribute__((constructor)) static void CUBE__CAT(function, _add)(void) { \
        const test_case test = {#name, __FILE__, __LINE__, CUBE__T_NUMBER, slow, function}; \
        add_test(test); \
    } \
    static void function(void)

#define WITH_NUMBERS(function, first, ...) \
    __extension__({ \
        const number listed[] = {__VA_ARGS__}; \
        function(HERE, first, listed, sizeof listed / sizeof *listed); \
    })

#ifdef __CUDACC__
/* An integer in a list of numbers is exact, whatever C++ fears. */
#pragma nv_diag_suppress 2361, 2362, 2464
#pragma GCC diagnostic ignored "-Wnarrowing"
#endif

CUBE__END_C

#endif
