/* Ten times the units or the tensors take at most 15 times the steps. */
#include "planted.h"

CUBE__EXTERN uint64_t cube__sim_steps(cube_client *simulated);

enum { FEW_UNITS = 2048, UNITS = 128 };

cube_fn u32 pick(usize salt, usize count) {
    const u32 mixed = (u32)(2 * ABSOLUTE_POS + salt) * 0x9e3779b1U;
    return (u32)((mixed ^ mixed >> 15) * 0x85ebca6bU % count);
}

cube_fn void lock(cube_view_mut(u32) locks, usize which) {
    while (cube_atomic_cas_explicit(locks, which, 0, 1, CUBE_ACQUIRE))
        continue;
}

cube_fn void bump(cube_view_mut(u32) totals, usize which) {
    cube_store(totals, which, cube_load(totals, which) + 1);
}

enum { ONE_LOCK, TWO_LOCKS, LOCK_AND_BARRIER, FENCED_COUNTS, LAST_UNIT_READS_ALL, PATTERNS };

cube_kernel(contend, cube_scalar(u32, pattern), cube_out(u32, locks), cube_out(u32, totals),
            cube_out(u32, own)) {
    const u32 first = pick(0, cube_len(locks) - 1), second = pick(1, cube_len(locks) - 1);
    cube_store(own, ABSOLUTE_POS, 1);
    if (pattern >= FENCED_COUNTS) {
        cube_atomic_add_explicit(locks, first, 1, CUBE_ACQ_REL);
        cube_atomic_add_explicit(locks, second, 1, CUBE_ACQ_REL);
    } else {
        const bool both = pattern == TWO_LOCKS && first != second;
        const u32 low = both ? cube_min(first, second) : first, high = cube_max(first, second);
        lock(locks, low);
        if (both) {
            lock(locks, high);
            bump(totals, high);
            cube_atomic_store_release(locks, high, 0);
        }
        bump(totals, low);
        cube_atomic_store_release(locks, low, 0);
    }
    if (pattern == LOCK_AND_BARRIER) {
        cube_sync();
        lock(locks, second);
        bump(totals, second);
        cube_atomic_store_release(locks, second, 0);
    }
    if (pattern == LAST_UNIT_READS_ALL &&
        cube_atomic_add_explicit(locks, cube_len(locks) - 1, 1, CUBE_ACQ_REL) == cube_len(own) - 1)
        for (usize unit = 0; unit < cube_len(own); unit++)
            cube_assert(cube_load(own, unit) == 1);
}

static u64 steps_to_contend(u32 pattern, size_t locks, size_t units) {
    const u64 before = cube__sim_steps(client);
    OK(cube_launch(client, contend, cube_grid(cube_xyz(units / UNITS), cube_xyz(UNITS)), pattern,
                   zeros(CUBE_U32, cube_shape(locks + 1)), zeros(CUBE_U32, cube_shape(locks)),
                   zeros(CUBE_U32, cube_shape(units))));
    OK(cube_wait(client));
    return cube__sim_steps(client) - before;
}

static void expect_linear(u32 pattern, size_t few_locks, size_t many_locks) {
    const u64 few = steps_to_contend(pattern, few_locks, FEW_UNITS);
    const u64 many = steps_to_contend(pattern, many_locks, 10 * FEW_UNITS);
    ck_assert_msg(few > 0 && many <= 15 * few,
                  "pattern %u with %zu locks takes %llu steps, then %llu", pattern, few_locks,
                  (unsigned long long)few, (unsigned long long)many);
}

TEST(locks_cost_the_same_for_each_unit) {
    ONLY_SIMULATED;
    for (u32 pattern = 0; pattern < PATTERNS; pattern++) {
        expect_linear(pattern, 1, 1);
        expect_linear(pattern, 61, 61);
        expect_linear(pattern, FEW_UNITS / 32, 10 * FEW_UNITS / 32);
    }
}

static u64 steps_to_hold(size_t count) {
    const u64 before = cube__sim_steps(client);
    cube_tensor *tensors = (cube_tensor *)scratch(count * sizeof *tensors);
    cube_status status = CUBE_OK;
    for (size_t i = 0; i < count && status == CUBE_OK; i++)
        status = cube_empty(client, &tensors[i], CUBE_U8, cube_shape(1));
    for (size_t i = 0; i < count && status == CUBE_OK; i++)
        status = cube_free(client, tensors[i]);
    OK(status);
    return cube__sim_steps(client) - before;
}

TEST(tensors_cost_nearly_the_same_each) {
    ONLY_SIMULATED;
    const u64 few = steps_to_hold(5000);
    ck_assert_uint_le(steps_to_hold(50000), 15 * few);
}
