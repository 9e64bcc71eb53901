/* Under a seed, an atomic load may miss a write, but only where no order forbids that. */
#include "planted.h"

enum { SEEDS = 24 };
enum { DATA, FLAG, RELAY, CELLS };

/* In how many schedules the kernel stores 1 to `odd`. A second `apart` unit is in another cube. */
static int count_odd(const cube_kernel *kernel, u32 first, u32 second, bool apart) {
    int count = 0;
    for (u64 seed = 1; seed <= SEEDS; seed++) {
        use_seed(seed);
        const cube_tensor odd = zeros(CUBE_U32, cube_shape(3));
        OK(cube_launch_ref(client, kernel,
                           cube_grid(cube_xyz(apart ? 3 : 1), cube_xyz(apart ? 1 : 3)), first,
                           second, zeros(CUBE_U32, cube_shape(CELLS)), odd));
        const number *seen = values_of(HERE, odd);
        count += seen[0] && seen[1];
    }
    return count;
}

#define LITMUS(name) \
    cube_kernel(name, cube_scalar(u32, first), cube_scalar(u32, second), cube_out(u32, cells), \
                cube_out(u32, odd))

cube_fn void pass_message(cube_view_mut(u32) cells, cube_view_mut(u32) odd, u32 sent,
                          u32 received) {
    if (ABSOLUTE_POS == 0) {
        cube_atomic_add(cells, DATA, 1);
        cube_atomic_store_explicit(cells, FLAG, 1, sent);
        cube_store(odd, 0, 1);
    } else if (ABSOLUTE_POS == 1) {
        while (!cube_atomic_load_explicit(cells, FLAG, received))
            continue;
        cube_store(odd, 1, !cube_atomic_load(cells, DATA));
    }
}

LITMUS(global_message) {
    pass_message(cells, odd, first, second);
}

LITMUS(shared_message) {
    cube_shared(u32, near, CELLS);
    cube_store(near, UNIT_POS, 0);
    cube_sync();
    pass_message(near, odd, first, second);
}

TEST(an_atomic_payload_needs_a_release_and_an_acquire) {
    ONLY_SIMULATED;
    for (int apart = 0; apart < 2; apart++) {
        const cube_kernel *kernel =
            apart ? cube_kernel_ref(global_message) : cube_kernel_ref(shared_message);
        ck_assert_int_gt(count_odd(kernel, CUBE_RELAXED, CUBE_ACQUIRE, apart), SEEDS / 3);
        ck_assert_int_gt(count_odd(kernel, CUBE_RELEASE, CUBE_RELAXED, apart), SEEDS / 3);
        ck_assert_int_eq(count_odd(kernel, CUBE_RELEASE, CUBE_ACQUIRE, apart), 0);
    }
}

/* The start of Peterson's lock: each side raises its flag, and looks at the other's. */
LITMUS(both_enter) {
    if (CUBE_POS == 2)
        return;
    cube_atomic_store_release(cells, CUBE_POS, 1);
    if (CUBE_POS ? second : first)
        cube_fence();
    cube_store(odd, CUBE_POS, !cube_atomic_load_acquire(cells, 1 - CUBE_POS));
}

TEST(a_store_and_then_a_load_need_a_full_fence_on_both_sides) {
    ONLY_SIMULATED;
    ck_assert_int_gt(count_odd(cube_kernel_ref(both_enter), false, false, true), SEEDS / 3);
    ck_assert_int_gt(count_odd(cube_kernel_ref(both_enter), true, false, true), SEEDS / 4);
    ck_assert_int_eq(count_odd(cube_kernel_ref(both_enter), true, true, true), 0);
}

/* The second unit sees the data and tells the third, with no release by the one that wrote it. */
LITMUS(hearsay) {
    if (CUBE_POS == 0) {
        cube_atomic_store(cells, DATA, 1);
    } else if (CUBE_POS == 1) {
        while (second ? cube_atomic_cas(cells, DATA, 7, 7) == 0 : !cube_atomic_load(cells, DATA))
            continue;
        cube_assert(cube_atomic_load(cells, DATA) == 1);
        cube_atomic_store_explicit(cells, RELAY, 1, first);
        cube_store(odd, 0, 1);
    } else {
        while (!cube_atomic_load_acquire(cells, RELAY))
            continue;
        cube_store(odd, 1, !cube_atomic_load(cells, DATA));
    }
}

TEST(a_value_once_seen_is_seen_by_all_that_follows) {
    ONLY_SIMULATED;
    ck_assert_int_gt(count_odd(cube_kernel_ref(hearsay), CUBE_RELAXED, false, true), 0);
    for (u32 swaps = 0; swaps < 2; swaps++)
        ck_assert_int_eq(count_odd(cube_kernel_ref(hearsay), CUBE_RELEASE, swaps, true), 0);
}
