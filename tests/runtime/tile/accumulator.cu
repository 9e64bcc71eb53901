/* Accumulators among the other tile operations, the rounding of operands, and the example. */
#include "../../../examples/kernels/matmul.cu"

#include "products.h"

enum { ROWS = 21, COLUMNS = 44 };

cube_tile_accumulator_type(Sums, i32, 128, ROWS, COLUMNS);

cube_fn void subtract_row_maxima(Sums *sums) {
    cube_tile_type(Column, i32, 128, ROWS, 1);
    Column top;
    cube_tile_reduce(top, *sums, CUBE_MAX, 1);
    cube_tile_zip(*sums, v, top, u, v - u);
}

cube_tile_kernel(other_operations, cube_out(i32, x, 2)) {
    Sums sums;
    cube_tile_load(sums, x, cube_at(0, 0), 0);
    const i32 total = cube_tile_sum(sums);
    subtract_row_maxima(&sums);
    cube_tile_scan(sums, CUBE_SUM, 1, false);
    cube_tile_map(sums, v, v + total + (i32)(cube_tile_index(0) * cube_tile_index(1)));
    cube_tile_zip_load(sums, v, x, cube_at(0, 0), 0, u, v + u);
    cube_tile(i32, plain, ROWS, COLUMNS);
    cube_tile_copy(plain, sums);
    cube_tile_store(x, plain, cube_at(0, 0));
}

TEST(other_operations_work_on_an_accumulator) {
    const cube_tensor x = counting(CUBE_I32, cube_shape(ROWS, COLUMNS), 0);
    const int count = ROWS * COLUMNS;
    const int total = count * (count - 1) / 2;
    number *expected = new_numbers(count);
    for (int row = 0; row < ROWS; row++) {
        int running = 0;
        for (int column = 0; column < COLUMNS; column++) {
            running += column - (COLUMNS - 1);
            expected[row * COLUMNS + column] =
                running + total + row * column + row * COLUMNS + column;
        }
    }
    OK(cube_launch(client, other_operations, cube_blocks(1), x));
    expect_values(HERE, x, expected, count);
}

/* The depth is more than shared memory holds at once, and the left operand is an accumulator. */
cube_tile_kernel(deep_tiles, cube_out(f32, out, 2), cube_in(bf16, a, 2), cube_in(bf16, b, 2),
                 cube_units(512)) {
    cube_tile_accumulator(bf16, left, 64, 176);
    cube_tile(bf16, right, 176, 64);
    cube_tile_load(left, a, cube_at(0, 0), 0);
    cube_tile_load(right, b, cube_at(0, 0), 0);
    cube_tile_accumulator(f32, sums, 64, 64);
    cube_tile(f32, plain, 64, 64);
    cube_tile_mma(sums, left, right);
    cube_tile_mma(plain, left, right);
    cube_tile_mma_load(plain, a, cube_at(0, 0), b, cube_at(0, 0), 176);
    cube_tile_zip(plain, v, sums, u, v - u);
    cube_tile_store(out, plain, cube_at(0, 0));
}

TEST(a_plain_tile_takes_products_too) {
    const cube_tensor out = zeros(CUBE_F32, cube_shape(64, 64));
    const cube_tensor a = random_matrix(CUBE_BF16, 64, 176, ALIGNED);
    const cube_tensor b = random_matrix(CUBE_BF16, 176, 64, TRANSPOSED);
    const number *expected = plain_product(out, a, b, 0, 176);
    OK(cube_launch(client, deep_tiles, cube_blocks(1), out, a, b));
    expect_values(HERE, out, expected, cube_elements(out));
}

#define TIMES_ONE(Type, multiply, column) \
    do { \
        cube_tile(Type, left, 1, 1); \
        cube_tile(Type, one, 1, 2); \
        cube_tile_accumulator(f32, sums, 1, 2); \
        cube_tile_fill(left, cube_load(x, 0, 0)); \
        cube_tile_fill(one, 1); \
        multiply; \
        cube_store(out, column, cube_tile_max(sums)); \
    } while (0)

cube_tile_kernel(roundings, cube_out(f32, out), cube_in(f32, x, 2), cube_units(32)) {
    TIMES_ONE(f32, cube_tile_mma(sums, left, one), 0);
    TIMES_ONE(bf16, cube_tile_mma(sums, left, one), 1);
    TIMES_ONE(f32, cube_tile_mma_tf32(sums, left, one), 2);
    cube_shared(f32, copy, 1, 2);
    cube_store(copy, 0, 0, cube_load(x, 0, 0));
    cube_store(copy, 0, 1, 1);
    TIMES_ONE(f32, cube_tile_mma_load_tf32(sums, x, cube_at(0, 0), copy, cube_at(0, 1), 1), 3);
}

TEST(operands_are_rounded_to_their_type_and_to_tf32_only_on_request) {
    const cube_tensor out = zeros(CUBE_F32, cube_shape(4));
    const cube_tensor x = cube_reshape(TENSOR(CUBE_F32, 1 + 0x1p-11, 1), cube_shape(1, 2));
    OK(cube_launch(client, roundings, cube_blocks(1), out, x));
    EXPECT(out, 1 + 0x1p-11, 1, 1 + 0x1p-10, 1 + 0x1p-10);
}

TEST(the_matmul_example_takes_ragged_and_transposed_matrices) {
    for (int i = 0; i < 4; i++) {
        const cube_tensor out = zeros(CUBE_BF16, cube_shape(131, 136));
        const cube_tensor a = random_matrix(CUBE_BF16, 131, 70, (layout)(i % 2));
        const cube_tensor b = random_matrix(CUBE_BF16, 70, 136, (layout)(i / 2));
        const number *expected = plain_product(out, a, b, 0, 70);
        OK(launch_tile_matmul(client, out, a, b));
        expect_values(HERE, out, expected, cube_elements(out));
    }
}
