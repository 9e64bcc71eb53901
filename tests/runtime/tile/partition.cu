/* Partitions, prefixes of them, and the grids that they allow. */
#include "fill_rows.h"

#include "../harness/reference.h"

#define FILL(grid, binding) cube_launch(client, tile_fill_rows, grid, binding)
#define REFUSED(call, ...) FAILS(CUBE_ERROR_INVALID, call, __VA_ARGS__)
#define SLAB cube_shape(16, 8)

static cube_tensor matrix(size_t rows, size_t columns) {
    return zeros(CUBE_F32, cube_shape(rows, columns));
}

/* The matrix has 7 in its first rows and columns, and 0 elsewhere. */
static void expect_filled(cube_tensor z, size_t rows, size_t columns) {
    number *expected = new_numbers(cube_elements(z));
    for (size_t i = 0; i < cube_elements(z); i++)
        expected[i] = i / z.shape[1] < rows && i % z.shape[1] < columns ? 7 : 0;
    expect_values(HERE, z, expected, cube_elements(z));
}

TEST(prefix_binding_writes_the_covered_prefix_and_nothing_else) {
    const cube_tensor z = matrix(40, 8);
    OK(FILL(cube_blocks(2, 1, 1), cube_partition_prefix(z, SLAB)));
    expect_filled(z, 32, 8);
}

TEST(prefix_binding_still_rejects_the_oob_direction_and_cannot_infer) {
    const cube_tensor z = matrix(40, 8);
    REFUSED(FILL(cube_blocks(4, 1, 1), cube_partition_prefix(z, SLAB)), "exceeds", "'out'");
    REFUSED(FILL(cube_infer(), cube_partition_prefix(z, SLAB)), "partial-coverage");
    expect_filled(z, 0, 0);
}

TEST(default_binding_keeps_strict_equality) {
    const cube_tensor z = matrix(40, 8);
    REFUSED(FILL(cube_blocks(2, 1, 1), cube_partition(z, SLAB)), "does not match");
    REFUSED(FILL(cube_blocks(4), cube_partition(z, SLAB)), "does not match");
    REFUSED(FILL(cube_blocks(1, 3), cube_partition(z, SLAB)), "does not match");
    OK(FILL(cube_grid(cube_xyz(3), cube_xyz(128)), cube_partition(z, SLAB)));
    expect_filled(z, 40, 8);
}

TEST(a_prefix_is_bounded_axis_by_axis) {
    const cube_tensor z = matrix(70, 20);
    REFUSED(FILL(cube_blocks(6, 1), cube_partition_prefix(z, SLAB)), "exceeds", "axis 0");
    REFUSED(FILL(cube_blocks(1, 4), cube_partition_prefix(z, SLAB)), "exceeds", "axis 1");
    REFUSED(FILL(cube_blocks(1, 1, 2), cube_partition_prefix(z, SLAB)), "exceeds", "axis 2");
    OK(FILL(cube_blocks(0, 2), cube_partition_prefix(z, SLAB)));
    expect_filled(z, 0, 0);
    OK(FILL(cube_blocks(5, 2), cube_partition_prefix(z, SLAB)));
    expect_filled(z, 70, 16);
}

TEST(ragged_edges_are_clipped) {
    const cube_tensor z = matrix(20, 20);
    const cube_tensor corner = cube_slice(cube_slice(z, 0, 0, 17), 1, 0, 11);
    OK(FILL(cube_infer(), cube_partition(cube_transpose(corner, 0, 1), SLAB)));
    expect_filled(z, 17, 11);
}

TEST(the_partition_picks_the_instance) {
    const cube_tensor z = matrix(20, 20);
    OK(FILL(cube_blocks(2, 3), cube_partition_prefix(z, cube_shape(4, 3))));
    expect_filled(z, 8, 9);
}

TEST(an_empty_tensor_has_no_blocks) {
    OK(FILL(cube_infer(), cube_partition(matrix(0, 8), SLAB)));
    OK(FILL(cube_infer(), cube_partition(matrix(40, 0), SLAB)));
    REFUSED(FILL(cube_blocks(1), cube_partition_prefix(matrix(0, 8), SLAB)), "exceeds");
}

/* Each row of y counts on from its number, and `counts` has one entry for each block. */
cube_tile_kernel(tile_numbers_rows, cube_part(i32, y, 2, CUBE_ALL), cube_part(i32, counts, 1),
                 cube_units(32)) {
    cube_tile(i32, t, 2, 8);
    for (usize first = 0; first < cube_extent(y, 1); first += 8) {
        cube_tile_map(t, v,
                      (cube_part_begin(y, 0) + cube_tile_index(0)) * cube_extent(y, 1) + first +
                          cube_tile_index(1));
        cube_tile_store(y, t, cube_at(0, first));
    }
    if (cube_len(counts))
        cube_store(counts, 0, cube_len(y));
}

#define NUMBER(grid, y, counts) \
    cube_launch(client, tile_numbers_rows, grid, cube_partition(y, cube_shape(2, CUBE_ALL)), counts)

TEST(several_outputs_share_one_block_grid) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(5, 21));
    const cube_tensor counts = zeros(CUBE_I32, cube_shape(4));
    const cube_shape one = cube_shape(1);
    REFUSED(NUMBER(cube_infer(), y, cube_partition(counts, one)), "does not match", "'counts'",
            "'y'");
    REFUSED(NUMBER(cube_blocks(3), y, cube_partition(counts, one)), "does not match", "'counts'");
    OK(NUMBER(cube_infer(), y, cube_partition(cube_slice(counts, 0, 1, 4), one)));
    expect_values(HERE, y, values_of(HERE, counting(CUBE_I32, cube_shape(105), 0)), 105);
    EXPECT(counts, 0, 42, 42, 21);
    OK(NUMBER(cube_infer(), y, cube_partition_prefix(counts, one)));
    EXPECT(counts, 42, 42, 21, 21);
    REFUSED(NUMBER(cube_infer(), y, cube_partition_prefix(cube_slice(counts, 0, 0, 2), one)),
            "exceeds");
    REFUSED(NUMBER(cube_infer(), y, cube_partition(cube_slice(cube_index(y, 0, 0), 0, 0, 3), one)),
            "overlap");
}

TEST(a_part_may_be_absent) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(3, 1));
    OK(NUMBER(cube_infer(), y, CUBE_NONE));
    OK(NUMBER(cube_infer(), y, cube_partition(CUBE_NONE, cube_shape(1))));
    EXPECT(y, 0, 1, 2);
    REFUSED(NUMBER(cube_infer(), CUBE_NONE, CUBE_NONE), "no cube_partition to infer");
}

cube_tile_kernel(tile_stores_at, cube_scalar(i32, i), cube_part(i32, y, 2), cube_in(i32, x)) {
    cube_store(y, i, cube_len(x));
}

TEST(a_cube_reaches_only_its_own_slab) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(4));
    OK(cube_launch(client, tile_stores_at, cube_blocks(1), 2,
                   cube_partition_prefix(y, cube_shape(2)), CUBE_NONE));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "'y'", "index 2", "extent is 2");
}

TEST(a_wrong_binding_is_refused) {
    const cube_tensor z = matrix(40, 8);
    const cube_tensor y = zeros(CUBE_I32, cube_shape(4));
    REFUSED(FILL(cube_blocks(3), z), "takes a cube_partition", "[16, 8]");
    REFUSED(FILL(cube_infer(), cube_partition(z, cube_shape(8, 8))), "[8, 8]", "does not match");
    REFUSED(FILL(cube_infer(), cube_partition(z, cube_shape(0, CUBE_ALL))), "[0, CUBE_ALL]");
    REFUSED(FILL(cube_infer(), cube_partition(z, cube_shape(16))), "[16]", "does not match");
    REFUSED(FILL(cube_infer(), cube_partition(cube_index(z, 0, 0), SLAB)), "rank");
    REFUSED(FILL(cube_infer(), cube_partition(cube_slice(z, 0, 0, 41), SLAB)), "cube_slice");
    REFUSED(FILL(cube_infer(), cube_partition(cube_broadcast(matrix(1, 8), SLAB), SLAB)),
            "broadcast");
    REFUSED(FILL(cube_over(3), cube_partition(z, SLAB)), "cube_over");
    REFUSED(FILL(cube_grid(cube_xyz(3), cube_xyz(64)), cube_partition(z, SLAB)), "128");
    REFUSED(cube_launch(client, tile_stores_at, cube_infer(), 0, CUBE_NONE,
                        cube_partition(y, cube_shape(2))),
            "'x'", "no cube_part");
    FAILS(CUBE_ERROR_LIMIT,
          FILL(cube_infer(), cube_partition(matrix(1, 3 << 16), cube_shape(4, 3))), "65535");
}
