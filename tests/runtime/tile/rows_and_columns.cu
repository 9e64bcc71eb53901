/* Tiles for an accumulator's rows and columns, batches, and left operands in registers. */
#include "products.h"

/* (units, rows, columns): whole strips, ragged ones, and blocks side by side. */
#define CUBE_CONFIGS (128, 64, 32), (64, 27, 21), (128, 20, 40)
#define CUBE_CONFIG_NAMES UNITS, ROWS, COLUMNS
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(margins, cube_out(i32, x, 2), cube_out(i32, by_row), cube_out(i32, by_column),
                 cube_units(cube_const(UNITS))) {
    cube_tile_accumulator(i32, all, cube_const(ROWS), cube_const(COLUMNS));
    cube_tile_per_row(i32, tops, all);
    cube_tile_per_row(i64, given, all);
    cube_tile_per_column(i32, totals, all);
    cube_tile_load(all, x, cube_at(0, 0), 0);
    cube_tile_load(given, by_row, cube_at(0), 0);
    cube_tile_reduce(tops, all, CUBE_MAX, 1);
    cube_tile_reduce(totals, all, CUBE_SUM, 0);
    const i32 both = cube_tile_sum(tops) + cube_tile_sum(totals);
    cube_tile_set(all, (v, all), (top, tops), (total, totals), (g, given),
                  v - top + total * g + both);
    cube_tile_scan(tops, CUBE_SUM, 0, false);
    cube_tile_store(x, all, cube_at(0, 0));
    cube_tile_store(by_row, tops, cube_at(0));
    cube_tile_store(by_column, totals, cube_at(0));
}

TEST(tiles_for_rows_and_columns_reduce_broadcast_load_and_store) {
    const size_t rows = cube_const(ROWS), columns = cube_const(COLUMNS);
    const cube_tensor x = random_matrix(CUBE_I32, rows, columns, ALIGNED);
    const cube_tensor by_row = counting(CUBE_I32, cube_shape(rows), 2);
    const cube_tensor by_column = zeros(CUBE_I32, cube_shape(columns));
    number *all = values_of(HERE, x), *tops = new_numbers(rows), *totals = new_numbers(columns);
    number both = 0;
    for (size_t i = 0; i < rows * columns; i++) {
        tops[i / columns] = i % columns ? fmaxl(tops[i / columns], all[i]) : all[i];
        totals[i % columns] += all[i];
        both += all[i] + (i % columns == columns - 1 ? tops[i / columns] : 0);
    }
    for (size_t i = 0; i < rows * columns; i++)
        all[i] +=
            both - tops[i / columns] + totals[i % columns] * (number)(2 + (size_t)(i / columns));
    for (size_t row = 1; row < rows; row++)
        tops[row] += tops[row - 1];
    OK(cube_launch(client, margins, cube_blocks(1), x, by_row, by_column,
                   cube_config(cube_const(UNITS), rows, columns)));
    expect_values(HERE, x, all, rows * columns);
    expect_values(HERE, by_row, tops, rows);
    expect_values(HERE, by_column, totals, columns);
}

/* For each of two layers, out = (a a^T) a + a b^T b. */
cube_tile_kernel(chains, cube_out(f32, out, 3), cube_streamed(f16, a, 3), cube_in(f16, b, 2),
                 cube_units(cube_const(UNITS))) {
    enum { M = cube_const(ROWS), N = cube_const(COLUMNS) };
    cube_tile_fetch(layers, a, cube_at(0, 0, 0), 2, M, N);
    cube_tile(f16, shared, 16, N);
    cube_tile_load(shared, b, cube_at(0, 0), 0);
    cube_tile_accumulator(f32, squares, 2, M, M);
    cube_tile_accumulator(f32, narrow, 2, M, 16);
    cube_tile_accumulator(f32, sums, 2, M, N);
    cube_tile_mma(squares, layers, cube_transposed(layers));
    cube_tile_mma(narrow, layers, cube_transposed(shared));
    cube_tile_mma(sums, squares, layers);
    cube_tile_mma(sums, narrow, shared);
    cube_tile_store(out, sums, cube_at(0, 0, 0));
}

TEST(batches_multiply_and_an_accumulator_is_an_operand) {
    const size_t rows = cube_const(ROWS), columns = cube_const(COLUMNS);
    const cube_tensor both = random_matrix(CUBE_F16, 2 * rows, columns, ALIGNED);
    const cube_tensor a = cube_reshape(both, cube_shape(2, rows, columns));
    const cube_tensor b = random_matrix(CUBE_F16, 16, columns, ALIGNED);
    const cube_tensor out = zeros(CUBE_F32, cube_shape(2, rows, columns));
    OK(cube_launch(client, chains, cube_blocks(1), out, a, b,
                   cube_config(cube_const(UNITS), rows, columns)));
    for (size_t layer = 0; layer < 2; layer++) {
        const cube_tensor left = cube_index(a, 0, layer), others[] = {left, b};
        cube_tensor sums = zeros(CUBE_F32, cube_shape(rows, columns));
        for (int i = 0; i < 2; i++) {
            const size_t width = others[i].shape[0];
            const number *first = plain_product(zeros(CUBE_F16, cube_shape(rows, width)), left,
                                                cube_transpose(others[i], 0, 1), 0, columns);
            const number *second =
                plain_product(sums, matrix_of(CUBE_F16, first, rows, width), others[i], 0, width);
            sums = matrix_of(CUBE_F32, second, rows, columns);
        }
        expect_values(HERE, cube_index(out, 0, layer), values_of(HERE, sums), rows * columns);
    }
}

#include CUBE_GENERIC_END
