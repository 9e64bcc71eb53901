/* axpy and GELU, as the rows on both devices run and verify them. */
#include "../examples/kernels/gelu.cu"
#include "bench.h"

enum { AXPY_LANES = 4 };

cube_kernel(axpy, cube_scalar(f32, a), cube_in(f32, x), cube_out(f32, y), cube_units(256)) {
    const usize i = ABSOLUTE_POS * AXPY_LANES;
    cube_store_vec_clip(
        y, i, a * cube_load_vec_or(x, i, AXPY_LANES, 0) + cube_load_vec_or(y, i, AXPY_LANES, 0));
}

/* One element a unit, as a first kernel is written. */
cube_kernel(plain_axpy, cube_scalar(f32, a), cube_in(f32, x), cube_out(f32, y)) {
    const usize i = ABSOLUTE_POS;
    if (i < cube_len(y))
        cube_store(y, i, a * cube_load(x, i) + cube_load(y, i));
}

static cube_grid over_vectors(cube_tensor y, size_t lanes) {
    return cube_over((y.shape[0] + lanes - 1) / lanes);
}

cube_status launch_axpy(float a, cube_tensor x, cube_tensor y) {
    return cube_launch(client, axpy, over_vectors(y, AXPY_LANES), a, x, y);
}

cube_status launch_plain_axpy(float a, cube_tensor x, cube_tensor y) {
    return cube_launch(client, plain_axpy, cube_over(y.shape[0]), a, x, y);
}

cube_status launch_gelu(cube_tensor x, cube_tensor y) {
    return cube_launch(client, gelu, over_vectors(y, GELU_LANES), x, y);
}

void verify_axpy(void (*run)(void), float a, cube_tensor x, cube_tensor y) {
    f32 *given = (f32 *)download(x);
    f32 *before = (f32 *)download(y);
    run();
    f32 *after = (f32 *)download(y);
    for (size_t i = 0; i < y.shape[0]; i++)
        verify("axpy", i, after[i], (double)a * given[i] + before[i],
               1e-6 * (4 + fabsf(before[i])));
    free(given);
    free(before);
    free(after);
}

static double element(const void *host, cube_dtype dtype, size_t i) {
    return dtype == CUBE_F32 ? ((const f32 *)host)[i] : cube_cast(f32, ((const bf16 *)host)[i]);
}

/* A prime step keeps the reference quick, and still visits every lane. */
void verify_gelu(void (*run)(void), cube_tensor x, cube_tensor y) {
    const double tolerance = y.dtype == CUBE_F32 ? 1e-5 : 8e-3;
    poison(y);
    run();
    void *given = download(x);
    void *result = download(y);
    for (size_t i = (y.shape[0] - 1) % 31; i < y.shape[0]; i += 31) {
        const double v = element(given, x.dtype, i);
        const double expected = 0.5 * v * (1 + tanh(sqrt(2 / M_PI) * (v + 0.044715 * v * v * v)));
        verify("GELU", i, element(result, y.dtype, i), expected,
               tolerance * (fabs(expected) + 0.01));
    }
    free(given);
    free(result);
}
