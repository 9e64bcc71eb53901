/* Planted bugs in how the cubes of a cluster start, signal and end. */
#include "../sim/planted.h"

PLANTED(neighbour_written_before_it_starts, 4, 32, 128, UNSTARTED, "s", cube_cluster(2)) {
    cube_shared(i32, s, 32);
    if (bug)
        cube_sync();
    else
        cube_cluster_sync();
    cube_atomic_store(cube_shared_in(s, 1 - CUBE_POS_CLUSTER), UNIT_POS, 1); // fault
    cube_cluster_sync();
    cube_store(y, ABSOLUTE_POS, cube_load(s, UNIT_POS));
}

PLANTED(neighbour_that_never_says_it_has_started, 2, 1, 5, UNSTARTED, "s", cube_cluster(2)) {
    cube_shared(i32, s, 1);
    if (CUBE_POS == 1 && !bug)
        cube_atomic_store(flags, 0, 1);
    while (CUBE_POS == 0 && !bug && !cube_atomic_load(flags, 0))
        continue;
    if (CUBE_POS == 0)
        cube_store(cube_shared_in(s, 1), 0, 5); // fault
    cube_cluster_sync();
    if (CUBE_POS == 1)
        cube_store(y, 0, cube_load(s, 0));
}

/* An order on a shared view holds for one cube, and a fence for the device. */
PLANTED(cluster_lock_in_shared_memory, 2, 8, 16, RACE, "y", cube_cluster(2)) {
    cube_shared(i32, lock, 1);
    if (UNIT_POS == 0)
        cube_store(lock, 0, 0);
    cube_cluster_sync();
    cube_let(first, cube_shared_in(lock, 0));
    while (cube_atomic_cas_explicit(first, 0, 0, 1, CUBE_ACQUIRE))
        continue;
    if (!bug)
        cube_fence_acquire();
    cube_store(y, 0, cube_load(y, 0) + 1); // fault
    if (!bug)
        cube_fence_release();
    cube_atomic_store_release(first, 0, 0);
    cube_cluster_sync();
}

PLANTED(cube_that_borrows_its_lock, 2, 8, 16, RACE, "y", cube_cluster(2)) {
    cube_shared(i32, lock, 1);
    if (UNIT_POS == 0)
        cube_store(lock, 0, 0);
    cube_cluster_sync();
    cube_let(far, cube_shared_in(lock, 1 - CUBE_POS));
    while (cube_atomic_exchange_explicit(far, 0, 1, bug ? CUBE_RELAXED : CUBE_ACQUIRE))
        continue;
    cube_store(y, CUBE_POS, cube_load(y, CUBE_POS) + 1); // fault
    cube_atomic_store_release(far, 0, 0);
    cube_cluster_sync();
}

PLANTED(only_the_last_reader_reports_back, 2, 64, 64, UNFINISHED, "s", cube_cluster(2)) {
    cube_shared(i32, s, 64);
    cube_store(s, UNIT_POS, 1);
    cube_barriers(done, 1, bug ? 32 : 64);
    if (CUBE_POS == 0) {
        cube_barrier_wait(cube_barrier_at(done, 0), 0);
        return;
    }
    cube_store(y, UNIT_POS, cube_load(cube_shared_in(s, 0), UNIT_POS)); // fault
    if (!bug || PLANE_POS == 1)
        cube_barrier_arrive_in(cube_barrier_at(done, 0), 0);
}

/* Cube 2 starts the second row, and shares a cluster with cube 0. */
cube_kernel(follow_by_position, cube_out(u32, turn), cube_units(1), cube_cluster(1, 2)) {
    while (cube_atomic_load(turn, 0) != CUBE_POS)
        continue;
    cube_atomic_add(turn, 0, 1);
}

TEST(a_cube_may_wait_for_an_earlier_one_in_a_later_cluster) {
    ONLY_SIMULATED;
    const cube_tensor turn = zeros(CUBE_U32, cube_shape(1));
    OK(cube_launch(client, follow_by_position, cube_blocks(2, 4), turn));
    EXPECT(turn, 8);
}
