/* Barriers and plane operations in the shapes of code that a driver finds hard. */
#include "harness/harness.h"

enum { MEETING_UNITS = 96, TURNS = 24 };

cube_fn u32 from_next_unit(u32 value) {
    cube_shared(u32, passed, MEETING_UNITS);
    cube_sync();
    cube_store(passed, UNIT_POS, value);
    cube_sync();
    return cube_load(passed, (UNIT_POS + 1) % MEETING_UNITS);
}

/* In one loop, only some rounds have a barrier, and the rest differ in length between units. */
cube_kernel(pass_round, cube_scalar(u32, chosen), cube_scalar(u32, rounds), cube_out(u32, y)) {
    u32 value = UNIT_POS, kept[4] = {0};
    cube_unroll
    for (u32 turn = 0; turn < TURNS; turn++)
        if (chosen >> turn & 1)
            value = from_next_unit(value) + turn;
    for (u32 round = 0; round < rounds; round++) {
        if (chosen >> round & 1)
            value = from_next_unit(value);
        for (u32 i = 0; i < value % 5; i++)
            kept[(value + i) % 4] += i;
    }
    cube_store(y, UNIT_POS, value + 1000 * kept[rounds % 4]);
}

TEST(barriers_may_lie_under_many_conditions) {
    enum { CHOSEN = 0xa6c935, ROUNDS = 9 };
    const cube_tensor y = zeros(CUBE_U32, cube_shape(MEETING_UNITS));
    number expected[MEETING_UNITS];
    OK(cube_launch(client, pass_round, ONE_CUBE(MEETING_UNITS), CHOSEN, ROUNDS, y));
    for (u32 unit = 0; unit < MEETING_UNITS; unit++) {
        u32 from = unit, added = 0, value = 0, kept = 0;
        for (u32 turn = 0; turn < TURNS; turn++)
            if (CHOSEN >> turn & 1)
                from++, added += turn;
        for (u32 round = 0; round < ROUNDS; round++) {
            from += CHOSEN >> round & 1;
            value = from % MEETING_UNITS + added;
            for (u32 i = 0; i < value % 5; i++)
                kept += (value + i) % 4 == ROUNDS % 4 ? i : 0;
        }
        expected[unit] = value + 1000 * kept;
    }
    expect_values(HERE, y, expected, MEETING_UNITS);
}

/* Plane p doubles its lanes p times, and the cube waits for the slowest. */
cube_kernel(planes_part, cube_out(u32, y), cube_needs(CUBE_FEATURE_LONE_PLANES)) {
    cube_shared(u32, results, 3);
    u32 value = 1;
    for (u32 round = 0; round < PLANE_POS; round++)
        value += cube_plane_shuffle_xor(value, 1);
    if (UNIT_POS_PLANE == 0)
        cube_store(results, PLANE_POS, value);
    cube_sync();
    if (UNIT_POS < 3)
        cube_store(y, UNIT_POS, cube_load(results, UNIT_POS));
}

TEST(planes_may_part_or_the_device_refuses) {
    const cube_tensor y = zeros(CUBE_U32, cube_shape(3));
    const cube_status status = cube_launch(client, planes_part, ONE_CUBE(MEETING_UNITS), y);
    if (device.features & CUBE_FEATURE_LONE_PLANES) {
        OK(status);
        EXPECT(y, 1, 2, 4);
    } else {
        FAILS(CUBE_ERROR_UNSUPPORTED, status, "LONE_PLANES");
    }
}

cube_kernel(strays_between_barriers, cube_in(u32, x), cube_out(u32, y)) {
    const u32 value = from_next_unit(cube_load(x, from_next_unit(UNIT_POS)));
    cube_store(y, UNIT_POS, value);
}

TEST(a_fault_between_barriers_has_its_line_and_the_client_goes_on) {
    const cube_tensor y = zeros(CUBE_U32, cube_shape(MEETING_UNITS));
    const cube_tensor x = counting(CUBE_U32, cube_shape(MEETING_UNITS), 0);
    OK(cube_launch(client, strays_between_barriers, ONE_CUBE(MEETING_UNITS),
                   cube_slice(x, 0, 0, MEETING_UNITS - 1), y));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "meetings.cu:", "index 95", "unit (94, 0, 0)");
    OK(cube_launch(client, strays_between_barriers, ONE_CUBE(MEETING_UNITS), x, y));
    EXPECT(cube_slice(y, 0, 93, 96), 95, 0, 1);
}

cube_kernel(seeks_an_end, cube_in(u32, text), cube_out(u32, y)) {
    u32 length = 0;
    while (cube_load(text, length) != 9)
        length++;
    cube_store(y, UNIT_POS, from_next_unit(length));
}

TEST(a_fault_ends_a_loop_that_nothing_else_would) {
    OK(cube_launch(client, seeks_an_end, ONE_CUBE(MEETING_UNITS), TENSOR(CUBE_U32, 1, 2),
                   zeros(CUBE_U32, cube_shape(MEETING_UNITS))));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "'text'", "index 2");
}

cube_kernel(keeps_much, cube_out(u32, y)) {
    u32 kept[1 << 12];
    for (u32 i = 0; i < 1 << 12; i++)
        kept[i] = i * UNIT_POS;
    cube_sync();
    cube_store(y, UNIT_POS, kept[UNIT_POS]);
}

TEST(many_variables_fit_or_are_refused) {
    SKIP_UNLESS(ON_OPENCL, "the other devices have limits of their own");
    const cube_tensor y = zeros(CUBE_U32, cube_shape(1024));
    const cube_status status = cube_launch(client, keeps_much, ONE_CUBE(1024), y);
    if (status != CUBE_OK) {
        FAILS(CUBE_ERROR_LIMIT, status, "1024 units");
        OK(cube_launch(client, keeps_much, ONE_CUBE(32), y));
    }
    EXPECT(cube_slice(y, 0, 2, 4), 4, 9);
}
