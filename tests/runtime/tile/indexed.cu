/* Gathers, scatters, masked stores and atomics. */
#include "products.h"

cube_tile_kernel(masked, cube_in(i32, where), cube_in(f16, x), cube_out(f32, y, 2)) {
    cube_tile(i32, indices, 6);
    cube_tile(bool, mask, 6);
    cube_tile(f32, t, 6);
    cube_tile_load(indices, where, cube_at(0), 0);
    cube_tile_set(mask, (i, indices), i > 0 && i < 4);
    cube_tile_gather_or(t, x, indices, -1);
    cube_tile_store(y, t, cube_at(0, 0));
    cube_tile_store_if(y, t, cube_at(1, -1), mask);
    cube_tile_scatter_if(cube_row(y, 2), indices, t, mask);
    cube_tile_gather_if(t, x, indices, mask, -2);
    cube_tile_store(y, t, cube_at(3, 0));
}

TEST(masks_and_padding_leave_out_stray_indices) {
    const cube_tensor y = zeros(CUBE_F32, cube_shape(4, 6));
    OK(cube_launch(client, masked, cube_blocks(1), TENSOR(CUBE_I32, 3, -1, 2, 0, 4, 1),
                   TENSOR(CUBE_F16, 10, 11, 12, 13), y));
    EXPECT(y, 13, -1, 12, 10, -1, 11, 0, 12, 0, 0, 11, 0, 0, 11, 12, 13, 0, 0, 13, -2, 12, -2, -2,
           11);
}

cube_tile_kernel(integer_atomics, cube_out(i32, x, 2), cube_out(u8, counts), cube_out(i64, once)) {
    cube_tile(i32, t, 3);
    cube_tile_map(t, v, 5 + cube_tile_index(0));
    cube_tile_atomic_sub(x, t, cube_at(0, 0));
    cube_tile_atomic_min(x, t, cube_at(1, 0));
    cube_tile_atomic_max(x, t, cube_at(2, 0));
    cube_tile_atomic_and(x, t, cube_at(3, 0));
    cube_tile_atomic_or(x, t, cube_at(4, 0));
    cube_tile_atomic_xor(x, t, cube_at(5, 0));
    cube_tile_atomic_store(x, cube_transposed(t), cube_at(6, 1));

    cube_tile_accumulator(i32, sums, 20, 8);
    cube_tile_per_row(i32, ones, sums);
    cube_tile_per_row(i32, bins, sums);
    cube_tile_fill(ones, 1);
    cube_tile_map(bins, v, (i32)cube_tile_index(0) / 3 - 1);
    cube_tile_atomic_add(counts, ones, cube_at_indices(bins));
    cube_tile_atomic_add(once, ones, cube_at(-18));
}

TEST(each_cube_makes_one_atomic_for_each_element) {
    const cube_tensor x = counting(CUBE_I32, cube_shape(7, 2), 3);
    const cube_tensor counts = zeros(CUBE_U8, cube_shape(4)), once = zeros(CUBE_I64, cube_shape(3));
    OK(cube_launch(client, integer_atomics, cube_blocks(3), x, counts, once));
    EXPECT(x, -12, -14, 5, 6, 7, 8, 9 & 5, 10 & 6, 11 | 5, 12 | 6, 13 ^ 5, 14 ^ 6, 15, 5);
    EXPECT(counts, 9, 9, 9, 9);
    EXPECT(once, 3, 3, 0);
}

cube_tile_type(Block, i32, 128, 2, 3);

cube_fn void move_along_rows(cube_view_mut(i32, 2) to, cube_view(i32, 2) from, Block *t) {
    cube_tile_fetch(indices, from, cube_at(0, 0), 2, 3);
    cube_tile_gather_or(*t, cube_row(from, cube_tile_index(0)), indices, 9);
    cube_tile_scatter(cube_row(to, cube_tile_index(0)), indices, *t);
}

cube_tile_kernel(along_rows, cube_in(i32, x, 2), cube_out(i32, y, 2)) {
    Block t;
    move_along_rows(y, x, &t);
}

TEST(each_row_indexes_its_own_view_and_a_stray_scatter_is_a_fault) {
    const cube_tensor x = cube_reshape(TENSOR(CUBE_I32, 2, 0, 1, 3, 1, 0), cube_shape(2, 3));
    const cube_tensor y = counting(CUBE_I32, cube_shape(2, 4), 10);
    OK(cube_launch(client, along_rows, cube_blocks(1), x, y));
    EXPECT(y, 2, 0, 1, 13, 3, 1, 16, 9);
    OK(cube_launch(client, along_rows, cube_blocks(1), x, cube_slice(y, 1, 0, 3)));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "index 3");
}
