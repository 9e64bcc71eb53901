/* The simulator itself: its reports, its schedule, and what it counts as written. */
#include "planted.h"

enum { RACE_LINE = __LINE__ + 3 };
cube_kernel(corner_race, cube_out(i16, grid, 2)) {
    if (CUBE_POS_Y == 1 && UNIT_POS_X == 2 && UNIT_POS_Y == 9)
        cube_store(grid, 1, 2, 5);
    if (CUBE_POS_Y == 2 && UNIT_POS == 1)
        cube_atomic_load(grid, 1, 2);
}

TEST(a_race_names_both_parties) {
    ONLY_SIMULATED;
    const cube_tensor grid = zeros(CUBE_I16, cube_shape(3, 5));
    OK(cube_launch(client, corner_race, cube_grid(cube_xyz(1, 3), cube_xyz(4, 10)), grid));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "kernel corner_race", "race on 'grid' at offset 7",
          "the atomic load here, in unit (1, 0, 0) of cube (0, 2, 0)", "after the store at ",
          "in unit (2, 9, 0) of cube (0, 1, 0)");
    const cube_fault *fault = cube_last_fault();
    ck_assert(fault->at.line == RACE_LINE + 2 && fault->at.access == CUBE_ACCESS_ATOMIC_LOAD);
    ck_assert(fault->other.line == RACE_LINE && fault->other.access == CUBE_ACCESS_STORE);
    ck_assert_str_eq(fault->other.file, __FILE__);
}

cube_kernel(draw_tickets, cube_out(i32, next), cube_out(i32, tickets)) {
    cube_store(tickets, ABSOLUTE_POS, cube_atomic_add(next, 0, 1));
}

static const number *tickets_with(u64 seed) {
    use_seed(seed);
    const cube_tensor tickets = zeros(CUBE_I32, cube_shape(6 * 64));
    OK(cube_launch(client, draw_tickets, cube_grid(cube_xyz(6), cube_xyz(64)),
                   zeros(CUBE_I32, cube_shape(1)), tickets));
    return values_of(HERE, tickets);
}

static int differences(const number *a, const number *b) {
    int count = 0;
    for (int i = 0; i < 6 * 64; i++)
        count += a[i] != b[i];
    return count;
}

TEST(runs_repeat_and_a_seed_varies_the_schedule) {
    ONLY_SIMULATED;
    ck_assert_int_eq(differences(tickets_with(0), tickets_with(0)), 0);
    ck_assert_int_eq(differences(tickets_with(7), tickets_with(7)), 0);
    ck_assert_int_gt(differences(tickets_with(7), tickets_with(0)), 100);
    ck_assert_int_gt(differences(tickets_with(7), tickets_with(8)), 100);
}

cube_kernel(copy_bytes, cube_in(u8, x, 1), cube_out(u8, y, 1)) {
    if (ABSOLUTE_POS < cube_len(x))
        cube_store(y, ABSOLUTE_POS, cube_load(x, ABSOLUTE_POS));
}

static cube_status read_in_kernel(cube_tensor x) {
    OK(cube_launch(client, copy_bytes, cube_over(x.shape[0]), x, zeros(CUBE_U8, cube_shape_of(x))));
    return cube_wait(client);
}

TEST(memory_is_written_by_a_copy_a_kernel_or_a_lent_pointer) {
    ONLY_SIMULATED;
    cube_tensor t;
    void *pointer;
    OK(cube_empty(client, &t, CUBE_U8, cube_shape(1000, 3)));
    const cube_tensor columns[] = {cube_index(t, 1, 0), cube_index(t, 1, 1), cube_index(t, 1, 2)};
    OK(cube_write(client, columns[0], scratch(1000), 1000));
    OK(read_in_kernel(columns[0]));
    FAILS(CUBE_ERROR_FAULT, read_in_kernel(columns[1]), "'x' is read at offset 0", "uninitialised");
    OK(cube_launch(client, copy_bytes, cube_over(999), cube_slice(columns[0], 0, 1, 1000),
                   columns[1]));
    OK(read_in_kernel(cube_slice(columns[1], 0, 0, 999)));
    FAILS(CUBE_ERROR_FAULT, read_in_kernel(columns[1]), "offset 2997");
    OK(cube_data(client, cube_slice(t, 0, 0, 500), &pointer));
    FAILS(CUBE_ERROR_FAULT, read_in_kernel(columns[2]), "offset 1500");

    OK(cube_free(client, t));
    OK(cube_empty(client, &t, CUBE_U8, cube_shape(3000)));
    FAILS(CUBE_ERROR_FAULT, read_in_kernel(t), "uninitialised");
    OK(cube_wrap(client, &t, CUBE_U8, cube_shape(64), NULL, scratch(64)));
    OK(read_in_kernel(t));
}

cube_kernel(grid_barrier, cube_out(u32, arrived), cube_out(u32, y)) {
    cube_store(y, 2 * CUBE_POS, 1);
    cube_atomic_add_explicit(arrived, 0, 1, CUBE_RELEASE);
    while (cube_atomic_load_acquire(arrived, 0) < CUBE_COUNT)
        continue;
    cube_assert(cube_load(y, (2 * CUBE_POS + 2) % (2 * CUBE_COUNT)) == 1);
}

static cube_status meet_across(size_t cubes) {
    OK(cube_launch(client, grid_barrier, cube_grid(cube_xyz(cubes), cube_xyz(1)),
                   zeros(CUBE_U32, cube_shape(1)), zeros(CUBE_U32, cube_shape(2 * cubes))));
    return cube_wait(client);
}

TEST(as_many_cubes_as_there_are_processors_may_wait_for_each_other) {
    OK(meet_across(device.processors));
}

TEST(more_cubes_than_fit_deadlock) {
    ONLY_SIMULATED;
    FAILS(CUBE_ERROR_FAULT, meet_across(5), "deadlock", "only 4 cubes run at once");
    cube_client_desc desc;
    memset(&desc, 0, sizeof desc);
    desc.threads = 1000;
    OK(cube_close(client));
    OK(cube_open_with(&client, &desc));
    OK(meet_across(132));
    FAILS(CUBE_ERROR_FAULT, meet_across(133), "deadlock", "only 132 cubes run at once");
}

cube_kernel(wait_for_neighbour, cube_out(u32, flags), cube_scalar(u32, waiter),
            cube_scalar(u32, awaited)) {
    cube_atomic_store(flags, CUBE_POS, 1);
    while (CUBE_POS == waiter && !cube_atomic_load(flags, awaited))
        continue;
}

TEST(in_a_larger_grid_a_cube_waits_only_for_earlier_ones) {
    ONLY_SIMULATED;
    OK(cube_launch(client, wait_for_neighbour, cube_grid(cube_xyz(9), cube_xyz(1)),
                   zeros(CUBE_U32, cube_shape(9)), 7, 6));
    OK(cube_wait(client));
    OK(cube_launch(client, wait_for_neighbour, cube_grid(cube_xyz(9), cube_xyz(1)),
                   zeros(CUBE_U32, cube_shape(9)), 6, 7));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "deadlock", "wait for a later one",
          "cube (6, 0, 0)");
}

cube_kernel(counts_its_tries, cube_out(u32, flag), cube_out(u64, tries)) {
    if (CUBE_POS == CUBE_COUNT - 1)
        cube_atomic_store(flag, 0, 1);
    while (!cube_atomic_load(flag, 0))
        cube_atomic_add(tries, 0, 1);
}

TEST(a_spin_wait_may_change_memory) {
    const cube_tensor flag = zeros(CUBE_U32, cube_shape(1));
    OK(cube_launch(client, counts_its_tries,
                   cube_grid(cube_xyz(cube_min(device.processors, 3)), cube_xyz(1)), flag,
                   zeros(CUBE_U64, cube_shape(1))));
    EXPECT(flag, 1);
}

/* Neither looks at anything new for millions of steps, and both end. */
cube_kernel(long_loops, cube_in(u32, x), cube_out(u32, y)) {
    u32 sum = 0;
    for (u32 i = 0; i < 1U << 21; i++)
        sum += cube_load(x, 0) + (i % 4 ? 0 : cube_atomic_load(x, 1));
    cube_store(y, 0, sum);
}

TEST(a_long_loop_is_no_deadlock) {
    const cube_tensor y = zeros(CUBE_U32, cube_shape(1));
    OK(cube_launch(client, long_loops, ONE_CUBE(1), TENSOR(CUBE_U32, 1, 4), y));
    EXPECT(y, 1 << 22);
}

TEST(a_kernel_runs_only_where_it_was_built_to) {
    const bool simulated = device.backend == CUBE_BACKEND_SIM;
    OK(cube_close(client));
    OK(cube_open(&client, simulated ? "cpu" : "sim"));
    FAILS(CUBE_ERROR_UNSUPPORTED,
          cube_launch(client, copy_bytes, cube_over(1), CUBE_NONE, CUBE_NONE),
          simulated ? "was built for the simulator" : "cube-sim");
}
