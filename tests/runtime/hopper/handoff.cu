/* An arrival in another cube publishes global writes, even to a line that its cache holds. */
#include "../harness/harness.h"

enum { PAIRS = 16, LINE = 32 };

cube_kernel(hand_over, cube_out(i32, mail, 2), cube_out(i32, got, 2), cube_units(1),
            cube_cluster(2)) {
    cube_barriers(steps, 2, 1);
    const cube_barrier cached = cube_barrier_at(steps, 0), sent = cube_barrier_at(steps, 1);
    const usize pair = CUBE_POS / 2;
    if (CUBE_POS_CLUSTER == 1) {
        cube_store(got, pair, 1, cube_load(mail, pair, 1));
        cube_barrier_arrive_in(cached, 0);
        cube_barrier_wait(sent, 0);
        cube_store(got, pair, 0, cube_load(mail, pair, 0));
    } else {
        cube_barrier_wait(cached, 0);
        cube_store(mail, pair, 0, (i32)pair + 1);
        cube_barrier_arrive_in(sent, 1);
    }
    cube_cluster_sync();
}

TEST(a_wait_acquires_from_the_cluster) {
    SKIP_UNLESS(device.features & CUBE_FEATURE_SM90, "clusters need sm_90");
    const cube_tensor got = zeros(CUBE_I32, cube_shape(PAIRS, 2));
    OK(cube_launch(client, hand_over, cube_blocks(2 * PAIRS),
                   zeros(CUBE_I32, cube_shape(PAIRS, LINE)), got));
    const number *found = values_of(HERE, got);
    for (int pair = 0; pair < PAIRS; pair++)
        ck_assert(found[2 * pair] == pair + 1);
}
