/* Moves between tiles of different shapes. Each kernel's `three` is 3, but not as a constant. */
#include "elements.h"

cube_fn i32 code(i32 row, i32 column) {
    return 1000 * row + column;
}

cube_tile_kernel(reshapes, cube_out(i32, wrong), cube_scalar(i32, three), cube_units(64)) {
    cube_tile(i32, from, 6, 20);
    cube_tile(i32, alike, 10, 12);
    cube_tile(f64, ragged, 8, 15);
    cube_tile(i32, box, 2, 4, 15);
    cube_tile(i16, turned, 15, 2, 4);
    SET(from, row * 20 + column + three);
    cube_tile_reshape(alike, from);
    cube_tile_reshape(ragged, from);
    cube_tile_reshape(box, ragged);
    cube_tile_permute(turned, box, 2, 0, 1);
    CHECK(alike, row * 12 + column + 3);
    CHECK(ragged, row * 15 + column + 3);
    CHECK(turned, (column * 4 + (i32)cube_tile_index(2)) * 15 + row + 3);

    cube_tile_accumulator(i32, batch, 2, 32, 12);
    cube_tile_accumulator(i32, stacked, 64, 12);
    SET(batch, code(32 * row + column, (i32)cube_tile_index(2)));
    cube_tile_reshape(stacked, batch);
    CHECK(stacked, code(row, column));

    cube_tile(i32, square, 5, 5);
    SET(square, code(row, column));
    cube_tile_permute(square, square, 1, 0);
    CHECK(square, code(column, row));
}

TEST(tiles_reshape_and_permute) {
    PASSES(reshapes);
}

cube_tile_kernel(windows, cube_out(i32, wrong), cube_scalar(i32, three), cube_units(64)) {
    cube_tile(i32, wide, 2, 512);
    cube_tile(i32, left, 2, 256);
    cube_tile(i32, right, 2, 256);
    SET(wide, code(row, column));
    cube_tile_split(left, right, wide, 1);
    cube_tile_join(wide, right, left, 1);
    CHECK(wide, code(row, (column + 256) % 512));

    cube_tile_accumulator(i32, sums, 60, 37);
    cube_tile_accumulator(i32, corner, 32, 24);
    SET(sums, code(row, column));
    cube_tile_extract(corner, sums, cube_at(32, 16), -1);
    cube_tile_insert(sums, corner, cube_at(0, -8));
    CHECK(corner, row < 28 && column < 21 ? code(row + 32, column + 16) : -1);
    CHECK(sums, row >= 32 || column >= 16 ? code(row, column)
                : row < 28 && column < 13 ? code(row + 32, column + 24)
                                          : -1);

    cube_tile(i64, small, 4, 7);
    cube_tile(i32, one, 1, 1);
    cube_tile_per_row(i32, tops, sums);
    SET(sums, code(row, column));
    cube_tile_extract(small, sums, cube_at(-1, 30 + three), 9);
    cube_tile_extract(one, sums, cube_at(three, 5), 0);
    cube_tile_extract(tops, sums, cube_at(0, three), 0);
    cube_tile_extract(tops, tops, cube_at(-1, 0), 7);
    cube_tile_insert(sums, one, cube_at(59, three));
    CHECK(small, row > 0 && column < 4 ? code(row - 1, column + 33) : 9);
    CHECK(tops, row ? code(row - 1, 3) : 7);
    CHECK(sums, row == 59 && column == 3 ? code(3, 5) : code(row, column));
}

TEST(tiles_extract_insert_split_and_join) {
    PASSES(windows);
}

#define SWAP_PAIRS(whole, even, odd) \
    SET(whole, code(row, column) + three); \
    cube_tile_deinterleave(even, odd, whole); \
    cube_tile_interleave(whole, odd, even); \
    CHECK(even, code(row, 2 * column) + 3); \
    CHECK(whole, code(row, column ^ 1) + 3)

cube_tile_kernel(pairs, cube_out(i32, wrong), cube_scalar(i32, three), cube_units(64)) {
    cube_tile(i32, plain, 9, 38);
    cube_tile_per_pair(i32, paired, plain);
    cube_tile(i32, apart, 9, 19);
    SWAP_PAIRS(plain, paired, apart);

    cube_tile_accumulator(f32, sums, 27, 42);
    cube_tile_per_pair(f32, gates, sums);
    cube_tile_accumulator(f32, ups, 27, 21);
    SWAP_PAIRS(sums, gates, ups);
}

TEST(tiles_interleave_and_deinterleave) {
    PASSES(pairs);
}

cube_tile_kernel(staged_halves, cube_in(f16, x, 2), cube_out(f32, y, 2)) {
    cube_tile_fetch(staged, x, cube_at(0, 0), 4, 2);
    cube_tile(f32, top, 1, 2);
    cube_tile(f32, rest, 3, 2);
    cube_tile(f32, rolled, 4, 2);
    cube_tile_split(top, rest, staged, 0);
    cube_tile_join(rolled, rest, top, 0);
    cube_tile_store(y, rolled, cube_at(0, 0));
}

TEST(a_fetched_tile_splits) {
    const cube_tensor y = zeros(CUBE_F32, cube_shape(4, 2));
    OK(cube_launch(client, staged_halves, cube_blocks(1), counting(CUBE_F16, cube_shape(4, 2), 1),
                   y));
    EXPECT(y, 3, 4, 5, 6, 7, 8, 1, 2);
}

cube_tile_kernel(shared_columns, cube_out(i32, wrong), cube_scalar(i32, three), cube_units(64)) {
    cube_tile(i32, wide, 21, 30);
    cube_tile(i32, narrow, 40, 16);
    cube_tile_per_column(i32, all, wide);
    cube_tile_per_column(i32, first, narrow);
    SET(all, column + three);
    cube_tile_extract(first, all, cube_at(0, 0), 0);
    CHECK(first, column + 3);
}

TEST(tiles_for_the_columns_of_plain_tiles_move) {
    PASSES(shared_columns);
}
