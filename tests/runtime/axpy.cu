/* The first kernel: y = a * x + y, for every numeric type. */
#include "harness/harness.h"

#define CUBE_TYPES TEST_NUMERIC
#include CUBE_GENERIC_BEGIN

cube_kernel(axpy, cube_scalar(T, a), cube_in(T, x), cube_out(T, y)) {
    usize i = ABSOLUTE_POS;
    if (i < cube_len(y))
        cube_store(y, i, a * cube_load(x, i) + cube_load(y, i));
}

TEST(axpy_picks_the_instance_by_dtype) {
    const cube_tensor x = TENSOR(cube_dtype_of(T), 1, 2, 3, 4);
    const cube_tensor y = TENSOR(cube_dtype_of(T), 10, 20, 30, 40);
    OK(cube_launch(client, axpy, cube_over(4), 2, x, y));
    EXPECT(y, 12, 24, 36, 48);
}

TEST(axpy_covers_whole_cubes_and_a_ragged_one) {
    enum { COUNT = 1500 };
    number given[COUNT];
    number expected[COUNT];
    for (int i = 0; i < COUNT; i++) {
        given[i] = i % 41;
        expected[i] = 3 * given[i];
    }
    const cube_tensor x = tensor_of(HERE, cube_dtype_of(T), given, COUNT);
    const cube_tensor y = tensor_of(HERE, cube_dtype_of(T), given, COUNT);
    OK(cube_launch(client, axpy, cube_over(COUNT), 2, x, y));
    expect_values(HERE, y, expected, COUNT);
}

#include CUBE_GENERIC_END
