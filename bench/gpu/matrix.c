/* A transpose, and sums on either axis of a matrix, against a copy. */
#include <cube/kernels.h>

#include "gpu.h"

static const size_t side = 16384;
static cube_tensor x, y, sums;
static int axis;

static void set_up(void) {
    x = cube_reshape(random_tensor(CUBE_F32, side * side), cube_shape(side, side));
    y = cube_reshape(empty_tensor(CUBE_F32, side * side), cube_shape(side, side));
}

static void transpose(void) {
    CUBE_CHECK(cube_copy(client, y, cube_transpose(x, 0, 1)));
}

BENCHMARK(gpu_transpose, "cuda") {
    set_up();
    transpose();
    f32 *given = (f32 *)download(x);
    f32 *result = (f32 *)download(y);
    for (size_t i = 0; i < side * side; i += 61)
        verify("transpose", i, result[i], given[i % side * side + i / side], 0);
    free(given);
    free(result);
    const contender copy = device_copy(x, y);
    compare("transpose f32 16384x16384", GIGABYTES_A_SECOND,
            (contender){"", transpose, copy.amount}, copy);
}

static void sum_on_axis(void) {
    CUBE_CHECK(cube_reduce(client, sums, x, CUBE_SUM, axis));
}

BENCHMARK(gpu_axis_sums, "cuda") {
    set_up();
    f32 *given = (f32 *)download(x);
    for (axis = 0; axis < 2; axis++) {
        sums = cube_reshape(empty_tensor(CUBE_F32, side),
                            cube_shape(axis ? side : 1, axis ? 1 : side));
        sum_on_axis();
        f32 *result = (f32 *)download(sums);
        for (size_t line = 0; line < side; line += 61) {
            double expected = 0;
            for (size_t i = 0; i < side; i++)
                expected += given[axis ? line * side + i : i * side + line];
            verify("a sum", line, result[line], expected, 1e-3);
        }
        free(result);
        compare(axis ? "sum f32 16384x16384, axis 1" : "sum f32 16384x16384, axis 0",
                GIGABYTES_A_SECOND, (contender){"", sum_on_axis, 4.0 * (double)(side * side)},
                device_copy(x, y));
    }
    free(given);
}
