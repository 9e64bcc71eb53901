/* Element-by-element work on tiles, and tiles as values. */
#include "../harness/reference.h"

/* Checks a tensor against an integer expression of `i`, the place in row-major order. */
#define EXPECT_EACH(tensor, ...) \
    do { \
        number *wanted = new_numbers(cube_elements(tensor)); \
        for (i32 i = 0; i < (i32)cube_elements(tensor); i++) { \
            const i32 value = (__VA_ARGS__); \
            wanted[i] = value; \
        } \
        expect_values(HERE, tensor, wanted, cube_elements(tensor)); \
    } while (0)

cube_tile_kernel(tile_broadcasts, cube_part(i32, y, 3, 5, 7), cube_units(32)) {
    cube_tile(i32, t, 3, 5, 7);
    cube_tile(i32, layers, 3, 1, 1);
    cube_tile(u8, rows, 5, 1);
    cube_tile(f64, columns, 7);
    cube_tile(i32, one, 1);
    cube_static_assert(cube_tile_extent(t, 0) == 3 && cube_tile_extent(rows, 0) == 5);
    cube_tile_map(layers, v, v + cube_tile_index(0));
    cube_tile_map(rows, v, cube_tile_index(0) + cube_tile_index(1));
    cube_tile_map(columns, v, cube_tile_index(0) + 0.5);
    cube_tile_fill(one, 1e30);
    cube_tile_copy(t, columns);
    cube_tile_zip(t, v, rows, u, v + 7 * u);
    cube_tile_zip(t, v, layers, u, v + 35 * u);
    cube_tile_zip(t, v, one, u, u - v);
    cube_tile_zip(t, v, t, u, cube_tile_index(1) == cube_tile_index(2) ? v - u : v);
    cube_tile_store(y, t);
}

TEST(an_extent_of_1_broadcasts) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(3, 5, 7));
    OK(cube_launch(client, tile_broadcasts, cube_infer(), cube_partition(y, cube_shape(3, 5, 7))));
    EXPECT_EACH(y, i / 7 % 5 == i % 7 ? 0 : INT32_MAX - i);
}

cube_tile_kernel(tile_zips_a_load, cube_in(f16, x, 2), cube_part(f32, y, 9, 37), cube_units(32)) {
    cube_tile(f32, t, 9, 37);
    cube_tile(bool, odd, 9, 37);
    cube_tile_fill(t, 2);
    cube_tile_map(odd, v, cube_tile_index(1) % 2 == 1);
    cube_tile_zip_load(t, v, x, cube_at(0, -1), -4, u, v * u + cube_tile_index(0));
    cube_tile_zip(t, v, odd, negate, negate ? -v : v);
    cube_tile_store(y, t);
}

TEST(zip_load_pads_as_a_load_does) {
    const cube_tensor y = zeros(CUBE_F32, cube_shape(9, 37));
    OK(cube_launch(client, tile_zips_a_load, cube_infer(), counting(CUBE_F16, cube_shape(8, 37), 1),
                   cube_partition(y, cube_shape(9, 37))));
    EXPECT_EACH(y, (i % 37 % 2 ? -1 : 1) * (2 * (i % 37 && i < 8 * 37 ? i : -4) + i / 37));
}

cube_tile_kernel(tile_max_pool, cube_in(i32, x, 2), cube_part(i32, y, 2, 3), cube_units(32)) {
    cube_tile(i32, t, 2, 3);
    cube_tile_fill(t, INT32_MIN);
    for (u32 i = 0; i < 9; i++)
        cube_tile_zip_load(t, v, x,
                           cube_at(cube_part_begin(y, 0) + i / 3, cube_part_begin(y, 1) + i % 3),
                           INT32_MIN, u, cube_max(v, u));
    cube_tile_store(y, t);
}

TEST(windows_may_overlap) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(5, 5));
    OK(cube_launch(client, tile_max_pool, cube_infer(), counting(CUBE_I32, cube_shape(7, 7), 0),
                   cube_partition(y, cube_shape(2, 3))));
    EXPECT_EACH(y, 7 * (i / 5) + i % 5 + 16);
}

cube_tile_kernel(tile_transposes, cube_part(i32, y, 2, 13, 6), cube_part(i32, z, 9, 9),
                 cube_units(256)) {
    cube_tile(i32, wide, 2, 6, 13);
    cube_tile(f32, tall, 2, 13, 6);
    cube_tile_map(wide, v, 78 * cube_tile_index(0) + cube_tile_index(1) + 6 * cube_tile_index(2));
    cube_tile_transpose(tall, wide);
    cube_tile_store(y, tall);

    cube_tile(i32, row, 9);
    cube_tile(i32, column, 9, 1);
    cube_tile(i32, square, 9, 9);
    cube_tile_map(row, v, cube_tile_index(0));
    cube_tile_transpose(column, row);
    cube_tile_zip(square, v, column, u, u + 9 * cube_tile_index(1));
    cube_tile_transpose(square, square);
    cube_tile_store(z, square);
}

TEST(transpose_swaps_the_last_two_axes) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(2, 13, 6));
    const cube_tensor z = zeros(CUBE_I32, cube_shape(9, 9));
    OK(cube_launch(client, tile_transposes, cube_infer(), cube_partition(y, cube_shape_of(y)),
                   cube_partition(z, cube_shape_of(z))));
    EXPECT_EACH(y, i);
    EXPECT_EACH(z, i);
}

cube_tile_kernel(tile_permutes, cube_in(bf16, x), cube_out(i32, y)) {
    cube_tile(i32, places, 10, 15);
    cube_tile(f32, t, 10, 15);
    cube_tile_map(places, v, (15 * cube_tile_index(0) + cube_tile_index(1)) * 7 % 150);
    cube_tile_gather(t, x, places);
    cube_tile_map(places, v, 149 - v);
    cube_tile_scatter(y, places, t);
    cube_store(y, 0, -cube_load(y, 0));
}

TEST(gather_and_scatter_check_their_indices) {
    const cube_tensor x = counting(CUBE_BF16, cube_shape(150), 0);
    const cube_tensor y = zeros(CUBE_I32, cube_shape(150));
    OK(cube_launch(client, tile_permutes, cube_blocks(1), x, y));
    EXPECT_EACH(y, i ? 149 - i : -149);
    OK(cube_launch(client, tile_permutes, cube_blocks(1), cube_slice(x, 0, 0, 149), y));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "a load from 'x'", "index 149");
    OK(cube_launch(client, tile_permutes, cube_blocks(1), x, cube_slice(y, 0, 0, 149)));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "'y'", "index 149");
}

cube_tile_type(Strip, f32, 64, 3, 50);
cube_tuple_type(Measured, Strip, f32);

cube_fn Measured measure(cube_view(f32, 2) x) {
    Strip strip;
    cube_tile_load(strip, x, cube_at(0, 0), 0);
    return cube_make(Measured, strip, cube_tile_max(strip));
}

cube_fn void subtract(Strip *strip, f32 amount) {
    cube_tile_map(*strip, v, v - amount);
}

/* Its i16 view gives this kernel's own tiles pieces of 8, where a Strip's have 4. */
cube_tile_kernel(tile_as_a_value, cube_in(f32, x, 2), cube_part(i16, y, 3, 50), cube_units(64)) {
    cube_let(measured, measure(x));
    Strip strip = cube_get(measured, 0);
    subtract(&strip, cube_get(measured, 1));
    cube_tile(f32, own, 3, 50);
    cube_tile_copy(own, strip);
    cube_let(both, cube_tuple(own, 2));
    cube_let(again, cube_get(both, 0));
    cube_tile_zip(own, v, again, u, v + u * cube_get(both, 1));
    cube_tile_store(y, own);
}

TEST(tiles_pass_through_helpers_and_tuples) {
    const cube_tensor y = zeros(CUBE_I16, cube_shape(3, 50));
    OK(cube_launch(client, tile_as_a_value, cube_infer(), counting(CUBE_F32, cube_shape(3, 50), 0),
                   cube_partition(y, cube_shape(3, 50))));
    EXPECT_EACH(y, 3 * (i - 149));
}

cube_tile_kernel(tile_of_other_units, cube_out(f32, y), cube_units(32)) {
    Strip strip;
    cube_tile_fill(strip, 1);
    cube_store(y, 0, cube_tile_sum(strip));
}

TEST(a_named_type_is_for_one_cube_size) {
    SKIP_UNLESS(device.backend != CUBE_BACKEND_CPU, "on the CPU a tile is not spread over units");
    OK(cube_launch(client, tile_of_other_units, cube_blocks(1), zeros(CUBE_F32, cube_shape(1))));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "this kernel's cube_units");
}
