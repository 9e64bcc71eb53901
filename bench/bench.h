/* The benchmarks' frame. Each verifies its result, then times it beside a peer. */
#ifndef CUBE_BENCH_H
#define CUBE_BENCH_H

#include "common.h"

#ifdef __cplusplus
extern "C" {
#endif

/* BENCHMARK(name, device) { ... } runs with `client` open on that device, if it is present. */
#define BENCHMARK(name, device) \
    static void name(void); \
    __attribute__((constructor)) static void add_##name(void) { \
        add_benchmark(#name, device, name); \
    } \
    static void name(void)

void add_benchmark(const char *name, const char *device, void (*run)(void));

extern cube_device_info device;

/* Prints something that the figures depend on, such as a peer's version. */
__attribute__((format(printf, 2, 3))) void fact(const char *name, const char *format, ...);

/* Says why the benchmark cannot run. The docs take no figures from such a run. */
void skip(const char *reason);

/* One side of a row. `run` queues the work once, on the client's stream, and the work counts as
 * `amount` of the row's unit. */
typedef struct contender {
    const char *name;
    void (*run)(void);
    double amount;
} contender;

/* With rates the amounts are bytes or operations. Times ignore them. */
typedef enum measure { GIGABYTES_A_SECOND, GIGAFLOPS, TERAFLOPS, MICROSECONDS, SECONDS } measure;

/* Times the two in turn, and prints a row. A peer's name may end with ": its variant". */
void compare(const char *row, measure unit, contender ours, contender peer);

/* Prints a row that has no peer. */
void time_alone(const char *row, measure unit, contender ours);

/* Times each of a peer's variants, which `choose` makes ready, and chooses the fastest. */
enum { MOST_VARIANTS = 17 };
contender fastest(size_t count, contender (*choose)(size_t variant));

/* Ends the run unless |actual - expected| <= tolerance. */
void verify(const char *what, size_t index, double actual, double expected, double tolerance);

/* A tensor of random values in [-4, 4), or for u8 and i8 of random bytes. */
cube_tensor random_tensor(cube_dtype dtype, size_t count);
cube_tensor empty_tensor(cube_dtype dtype, size_t count);

/* Fills it with NaN, or integers with 0, so that an earlier result cannot pass as a new one. */
void poison(cube_tensor tensor);

/* A copy on the host, which the caller frees. */
void *download(cube_tensor tensor);

/* The same, converted. */
double *as_doubles(cube_tensor matrix);

/* The kernels that both the GPU's and the CPU's rows time. */
cube_status launch_axpy(float a, cube_tensor x, cube_tensor y);
cube_status launch_plain_axpy(float a, cube_tensor x, cube_tensor y);
cube_status launch_gelu(cube_tensor x, cube_tensor y);

/* The tile examples, from tiles/. Python loads them too. */
cube_status launch_example_softmax(cube_client *on, cube_tensor y, cube_tensor x);
cube_status launch_example_matmul(cube_client *on, cube_tensor out, cube_tensor a, cube_tensor b);
cube_status launch_example_stream_matmul(cube_client *on, cube_tensor out, cube_tensor a,
                                         cube_tensor b);
cube_status launch_example_attention(cube_client *on, cube_tensor out, cube_tensor q, cube_tensor k,
                                     cube_tensor v, int window);
cube_status launch_example_swiglu(cube_client *on, cube_tensor out, cube_tensor x, cube_tensor gate,
                                  cube_tensor up);
cube_status launch_example_q4_matmul(cube_client *on, cube_tensor out, cube_tensor x,
                                     cube_tensor weights, cube_tensor scales);
cube_status launch_example_q4_matvec(cube_client *on, cube_tensor y, cube_tensor weights,
                                     cube_tensor x);
cube_status launch_example_grouped_matmul(cube_client *on, cube_tensor out, cube_tensor x,
                                          cube_tensor weights, cube_tensor rows,
                                          cube_tensor experts);
cube_status launch_example_convolution(cube_client *on, cube_tensor out, cube_tensor x,
                                       cube_tensor weights);
cube_status launch_example_cross_entropy(cube_client *on, cube_tensor losses, cube_tensor gradient,
                                         cube_tensor logits, cube_tensor labels);
cube_status launch_example_rms_norm_backward(cube_client *on, cube_tensor dx, cube_tensor dweight,
                                             cube_tensor dy, cube_tensor x, cube_tensor weight,
                                             cube_tensor scales, cube_tensor shares);
cube_status launch_example_rotary(cube_client *on, cube_tensor out, cube_tensor q,
                                  cube_tensor cosines, cube_tensor sines);

/* These check y, after running the kernel once. */
void verify_axpy(void (*run)(void), float a, cube_tensor x, cube_tensor y);
void verify_gelu(void (*run)(void), cube_tensor x, cube_tensor y);

/* Runs the matmul once on a poisoned `out`, and checks 64 of its elements. */
void verify_matmul(contender side, cube_tensor out, cube_tensor a, cube_tensor b);

#ifdef __cplusplus
}
#endif

#endif
