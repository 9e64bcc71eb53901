/* Sorts, top-k, argmin and argmax. */
#include "ordering.h"

/* (units, rows, columns): a row longer than the chunks, and short rows that share them. */
#define CUBE_TYPES f32, i8, f64
#define CUBE_CONFIGS (128, 1, 1000), (96, 7, 13)
#define CUBE_CONFIG_NAMES UNITS, ROWS, COLUMNS
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(sorts, cube_in(T, x, 2), cube_scalar(i32, order), cube_out(T, sorted, 2),
                 cube_out(T, top, 2), cube_out(i32, from, 2), cube_out(u32, best),
                 cube_units(cube_const(UNITS))) {
    cube_tile(T, t, cube_const(ROWS), cube_const(COLUMNS));
    cube_tile(T, values, cube_const(ROWS), cube_const(COLUMNS) - 2);
    cube_tile(i16, indices, cube_const(ROWS), cube_const(COLUMNS) - 2);
    cube_tile(u32, in_rows, cube_const(ROWS), 1);
    cube_tile(u32, in_columns, 1, cube_const(COLUMNS));
    cube_tile_load(t, x, cube_at(0, 0), 0);
    cube_tile_argmax_along(in_rows, t, 1);
    cube_tile_argmin_along(in_columns, t, 0);
    cube_store(best, 0, cube_tile_argmin(t));
    cube_tile_store(best, in_rows, cube_at(1));
    cube_tile_store(best, in_columns, cube_at(1 + cube_const(ROWS)));
    cube_tile_top_k(values, indices, t, order);
    cube_tile_sort(t, order);
    cube_tile_store(sorted, t, cube_at(0, 0));
    cube_tile_store(top, values, cube_at(0, 0));
    cube_tile_store(from, indices, cube_at(0, 0));
}

TEST(rows_sort_stably_and_the_first_best_is_found) {
    const size_t rows = cube_const(ROWS), columns = cube_const(COLUMNS), k = columns - 2;
    for (int order = CUBE_ASCENDING; order <= CUBE_DESCENDING; order++) {
        const cube_tensor x = tied_matrix(cube_dtype_of(T), rows, columns);
        const cube_tensor sorted = zeros(cube_dtype_of(T), cube_shape(rows, columns));
        const cube_tensor top = zeros(cube_dtype_of(T), cube_shape(rows, k));
        const cube_tensor from = zeros(CUBE_I32, cube_shape(rows, k));
        const cube_tensor best = zeros(CUBE_U32, cube_shape(1 + rows + columns));
        OK(cube_launch(client, sorts, cube_blocks(1), x, order, sorted, top, from, best,
                       cube_config(cube_const(UNITS), rows, columns)));
        const number *given = values_of(HERE, x);
        number *all = new_numbers(rows * columns), *first = new_numbers(rows * k);
        number *places = new_numbers(rows * k), *bests = new_numbers(1 + rows + columns);
        bests[0] = best_of(given, rows * columns, 1, true);
        for (size_t row = 0; row < rows; row++) {
            bests[1 + row] = best_of(given + row * columns, columns, 1, false);
            for (size_t i = 0; i < columns; i++) {
                const size_t rank = rank_of(given + row * columns, columns, i, order);
                all[row * columns + rank] = given[row * columns + i];
                if (rank < k) {
                    first[row * k + rank] = given[row * columns + i];
                    places[row * k + rank] = (number)i;
                }
            }
        }
        for (size_t i = 0; i < columns; i++)
            bests[1 + rows + i] = best_of(given + i, rows, columns, true);
        expect_values(HERE, sorted, all, rows * columns);
        expect_values(HERE, top, first, rows * k);
        expect_values(HERE, from, places, rows * k);
        expect_values(HERE, best, bests, 1 + rows + columns);
    }
}

#include CUBE_GENERIC_END
