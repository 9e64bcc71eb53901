/* cube_fence keeps a store ahead of a later load, so of two cubes at least one sees the other. */
#include "harness/harness.h"

enum { MEET_EVERY = 500 };

cube_kernel(raise_and_look, cube_out(u32, raised, 2), cube_out(u32, seen, 2), cube_out(u32, met)) {
    for (u32 round = 0; round < cube_extent(raised, 1); round++) {
        if (round % MEET_EVERY == 0) {
            cube_atomic_add(met, 0, 1);
            while (cube_atomic_load(met, 0) < 2 * (round / MEET_EVERY + 1)) {
            }
        }
        cube_atomic_store(raised, CUBE_POS, round, 1);
        cube_fence();
        cube_store(seen, CUBE_POS, round, cube_atomic_load(raised, 1 - CUBE_POS, round));
    }
}

TEST(two_cubes_never_both_miss_a_fenced_store) {
    SKIP_UNLESS(device.processors > 1, "two cubes must run at once");
    const size_t rounds = device.backend == CUBE_BACKEND_CPU ? 100000 : 2000;
    const cube_tensor seen = zeros(CUBE_U32, cube_shape(2, rounds));
    OK(cube_launch(client, raise_and_look, cube_grid(cube_xyz(2), cube_xyz(1)),
                   zeros(CUBE_U32, cube_shape(2, rounds)), seen, zeros(CUBE_U32, cube_shape(1))));
    const number *found = values_of(HERE, seen);
    size_t missed = 0;
    for (size_t round = 0; round < rounds; round++)
        missed += found[round] == 0 && found[rounds + round] == 0;
    ck_assert_uint_eq(missed, 0);
}
