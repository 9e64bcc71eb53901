/* Persistent kernels, where each cube takes one block after another. */
#include "../harness/reference.h"

/* Adds 1 to its slab of y, and notes when its turn came. */
cube_tile_kernel(tile_takes_turns, cube_part(i32, y, 2, 3, 4), cube_part(i32, turns, 1, 1, 1),
                 cube_out(i32, clock), cube_persistent(2), cube_units(64)) {
    cube_tile(i32, t, 2, 3, 4);
    cube_tile_load(t, y, cube_at(0, 0, 0), 0);
    cube_tile_map(t, v, v + 1);
    cube_tile_store(y, t);
    const i32 turn = cube_atomic_add(clock, 0, 1);
    if (cube_len(turns) == 0)
        return;
    cube_store(turns, 0, 0, 0, turn);
}

#define TAKE_TURNS(grid, binding, y, turns, clock) \
    cube_launch(client, tile_takes_turns, grid, binding(y, cube_shape(2, 3, 4)), \
                cube_partition(turns, cube_shape(1, 1, 1)), clock)

TEST(each_block_is_handed_out_once) {
    const cube_grid grids[] = {cube_infer(), cube_blocks(1), cube_blocks(7), cube_blocks(50)};
    const cube_tensor y = counting(CUBE_I32, cube_shape(9, 10, 5), 0);
    const cube_tensor clock = zeros(CUBE_I32, cube_shape(1));
    for (int i = 0; i < 4; i++) {
        OK(TAKE_TURNS(grids[i], cube_partition, y, CUBE_NONE, clock));
        expect_values(HERE, y, values_of(HERE, counting(CUBE_I32, cube_shape(450), i + 1)), 450);
        EXPECT(clock, (i + 1) * 5 * 4 * 2);
    }
}

TEST(blocks_come_in_groups_of_rows) {
    const cube_tensor turns = zeros(CUBE_I32, cube_shape(3, 3, 2));
    OK(TAKE_TURNS(cube_blocks(1), cube_partition, zeros(CUBE_I32, cube_shape(6, 9, 8)), turns,
                  zeros(CUBE_I32, cube_shape(1))));
    EXPECT(cube_index(turns, 2, 0), 0, 2, 4, 1, 3, 5, 6, 7, 8);
    EXPECT(cube_index(turns, 2, 1), 9, 11, 13, 10, 12, 14, 15, 16, 17);
}

TEST(a_persistent_kernel_has_no_work_in_an_empty_tensor) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(4, 0, 4));
    const cube_tensor clock = zeros(CUBE_I32, cube_shape(1));
    OK(TAKE_TURNS(cube_infer(), cube_partition, y, CUBE_NONE, clock));
    OK(TAKE_TURNS(cube_blocks(3), cube_partition, y, CUBE_NONE, clock));
    EXPECT(clock, 0);
}

TEST(a_persistent_kernel_refuses_other_grids) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(4, 6, 4));
    FAILS(CUBE_ERROR_INVALID,
          TAKE_TURNS(cube_blocks(2, 2), cube_partition, y, CUBE_NONE, CUBE_NONE), "on x alone");
    FAILS(CUBE_ERROR_INVALID, TAKE_TURNS(cube_blocks(0), cube_partition, y, CUBE_NONE, CUBE_NONE),
          "at least one cube");
    FAILS(CUBE_ERROR_INVALID,
          TAKE_TURNS(cube_blocks(1), cube_partition_prefix, y, CUBE_NONE, CUBE_NONE),
          "partial-coverage", "takes cube_partition");
    FAILS(CUBE_ERROR_INVALID,
          TAKE_TURNS(cube_blocks(1), cube_partition, y, zeros(CUBE_I32, cube_shape(2, 2, 2)),
                     CUBE_NONE),
          "does not match");
}

/* A slab that spans an axis of extent 0 is still a block. */
cube_tile_kernel(tile_visits_rows, cube_part(i32, y, 1, CUBE_ALL), cube_out(i32, visits),
                 cube_persistent(1), cube_units(32)) {
    cube_store(visits, cube_part_begin(y, 0), cube_load(visits, cube_part_begin(y, 0)) + 1);
}

TEST(a_persistent_kernel_visits_empty_rows) {
    const cube_tensor visits = zeros(CUBE_I32, cube_shape(3));
    OK(cube_launch(client, tile_visits_rows, cube_infer(),
                   cube_partition(zeros(CUBE_I32, cube_shape(3, 0)), cube_shape(1, CUBE_ALL)),
                   visits));
    EXPECT(visits, 1, 1, 1);
    OK(cube_launch(client, tile_visits_rows, cube_blocks(2),
                   cube_partition(zeros(CUBE_I32, cube_shape(1, 0)), cube_shape(1, CUBE_ALL)),
                   visits));
    EXPECT(visits, 2, 1, 1);
}
