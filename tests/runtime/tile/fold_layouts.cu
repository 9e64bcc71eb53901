/* Sorts, reductions and scans of tiles that lie in different ways. */
#include "elements.h"

cube_tile_kernel(sorts_kinds, cube_in(f16, x, 2), cube_out(i32, y, 2)) {
    cube_tile_fetch(staged, x, cube_at(0, 0), 2, 4);
    cube_tile_accumulator(i32, sums, 2, 4);
    cube_tile_per_column(i32, least, sums);
    cube_tile_per_row(i32, tops, sums);
    cube_tile_argsort(sums, staged, CUBE_DESCENDING);
    cube_tile_store(y, sums, cube_at(0, 0));
    cube_tile_argmin_along(least, sums, 0);
    cube_tile_argmax_along(tops, sums, 1);
    cube_tile_store(y, least, cube_at(2, 0));
    cube_tile_store(y, tops, cube_at(0, 4));
    cube_store(y, 2, 4, cube_tile_argmax(least));
    cube_tile_sort(least, CUBE_DESCENDING);
    cube_tile_store(y, least, cube_at(3, 0));
    cube_store(y, 3, 4, cube_tile_argmin(staged));
}

TEST(every_kind_of_tile_sorts) {
    const cube_tensor x = TENSOR(CUBE_F16, 1, 5, 5, 2, 9, -0.0, 0, -3);
    const cube_tensor y = zeros(CUBE_I32, cube_shape(4, 5));
    OK(cube_launch(client, sorts_kinds, cube_blocks(1), cube_reshape(x, cube_shape(2, 4)), y));
    EXPECT(y, 1, 2, 3, 0, 2, 0, 2, 1, 3, 3, 1, 0, 1, 0, 0, 1, 1, 0, 0, 7);
}

cube_tile_kernel(latest, cube_out(i32, wrong), cube_scalar(i32, three), cube_units(64)) {
    cube_tile_accumulator(i32, sums, 27, 21);
    cube_tile_per_row(i32, last, sums);
    cube_tile(i32, one, 1, 1);
    SET(sums, column % three ? 0 : 100 * row + column + 1);
    cube_tile_reduce_with((last, sums, a, b, b ? b : a), 1);
    cube_tile_scan_with((sums, a, b, b ? b : a), 1);
    cube_tile_reduce_with((one, last, a, b, a), 0);
    cube_tile_scan_with((one, a, b, a + b), 0);
    cube_tile_scan_with((last, a, b, a + b), 0);
    CHECK(sums, 100 * row + column / 3 * 3 + 1);
    CHECK(last, (row + 1) * (50 * row + 19));
    CHECK(one, 19);
}

TEST(an_operator_keeps_its_order_in_every_kind_of_tile) {
    PASSES(latest);
}

#define CHECK_SUMS(name, rows, columns) \
    cube_tile(i32, name, rows, columns); \
    cube_tile(i32, name##_sums, 1, columns); \
    SET(name, row *three + column); \
    cube_tile_reduce(name##_sums, name, CUBE_SUM, 0); \
    CHECK(name##_sums, (rows) * (3 * ((rows)-1) + 2 * column) / 2)

cube_tile_kernel(column_sums, cube_out(i32, wrong), cube_scalar(i32, three), cube_units(96)) {
    CHECK_SUMS(within_planes, 70, 7);
    CHECK_SUMS(across_planes, 9, 190);
    CHECK_SUMS(spilled, 45, 18);
}

TEST(units_share_a_reduction_down_the_columns) {
    PASSES(column_sums);
}
