/* Helpers that take a part. */
#include "../harness/harness.h"

cube_tile_type(Corner, i32, 128, 2, 4);

cube_fn void store_corner(cube_part_view(i32, slab, 2, 4)) {
    Corner values;
    cube_tile_fill(values, (i32)(10 * cube_part_begin(slab, 0) + cube_part_begin(slab, 1)));
    cube_tile_store(slab, values);
}

cube_fn void pass_on(cube_part_view(i32, y, 2, 4)) {
    store_corner(cube_pass_part(y));
}

cube_tile_kernel(corners, cube_part(i32, out, 2, 4)) {
    pass_on(cube_pass_part(out));
}

cube_fn void count_row(cube_part_view(i32, row, 1, CUBE_ALL)) {
    cube_store(row, 0, 0, (i32)(cube_part_begin(row, 0) + cube_len(row)));
}

cube_tile_kernel(counted_rows, cube_part(i32, out, 1, CUBE_ALL)) {
    count_row(cube_pass_part(out));
}

TEST(a_helper_stores_to_its_callers_part) {
    const cube_tensor out = zeros(CUBE_I32, cube_shape(3, 5));
    OK(cube_launch(client, corners, cube_infer(), cube_partition(out, cube_shape(2, 4))));
    EXPECT(out, 0, 0, 0, 0, 4, 0, 0, 0, 0, 4, 20, 20, 20, 20, 24);
}

TEST(a_helper_takes_a_part_of_whole_rows) {
    const cube_tensor out = zeros(CUBE_I32, cube_shape(2, 3));
    OK(cube_launch(client, counted_rows, cube_infer(),
                   cube_partition(out, cube_shape(1, CUBE_ALL))));
    EXPECT(out, 3, 0, 0, 4, 0, 0);
}
