/* Work that goes on behind a unit's back: the launch before, bulk stores, and a wgmma's operand. */
#include "../sim/planted.h"

cube_kernel(fill_columns, cube_out(i32, y, 2), cube_scalar(u32, first), cube_dependent) {
    cube_store(y, UNIT_POS / 2, first + UNIT_POS % 2, 1);
}

static cube_status fill_in_turn(cube_tensor one, u32 first, cube_tensor other, u32 second) {
    OK(cube_launch(client, fill_columns, ONE_CUBE(6), one, first));
    OK(cube_launch(client, fill_columns, ONE_CUBE(6), other, second));
    return cube_wait(client);
}

TEST(a_dependent_launch_keeps_off_only_what_the_earlier_one_touched) {
    ONLY_SIMULATED;
    const cube_tensor y = zeros(CUBE_I32, cube_shape(3, 4));
    OK(fill_in_turn(cube_slice(y, 1, 0, 2), 0, cube_slice(y, 1, 2, 4), 0));
    OK(fill_in_turn(y, 0, y, 2));
    FAILS(CUBE_ERROR_FAULT, fill_in_turn(y, 0, cube_slice(y, 1, 1, 3), 0), "the launch before");
}

cube_kernel(one_unit_waits, cube_out(i32, y), cube_scalar(bool, tells), cube_dependent) {
    if (UNIT_POS == 0)
        cube_wait_for_earlier();
    if (tells)
        cube_sync();
    cube_store(y, UNIT_POS, 1);
}

TEST(a_wait_for_the_earlier_launch_counts_for_those_that_follow_it) {
    ONLY_SIMULATED;
    const cube_tensor y = zeros(CUBE_I32, cube_shape(64));
    for (int i = 0; i < 2; i++)
        OK(cube_launch(client, one_unit_waits, ONE_CUBE(64), y, true));
    OK(cube_wait(client));
    for (int i = 0; i < 2; i++)
        OK(cube_launch(client, one_unit_waits, ONE_CUBE(64), y, false));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "the launch before", "unit (32, 0, 0)");
}

enum { WRITERS_FENCE, SENDERS_FENCE, NO_FENCE, SENDERS_FENCE_EARLY, ONE_SENDER_WAITS };

/* Each plane's last unit sends a row that atomics have counted into. */
cube_kernel(send_counts, cube_bulk_out(i32, y, 2, cube_plain_box(1, 32)), cube_scalar(u32, form),
            cube_needs(CUBE_FEATURE_SM90)) {
    cube_shared(i32, s, 2, 1, 32);
    const bool sends = UNIT_POS_PLANE == 31;
    cube_store(s, PLANE_POS, 0, UNIT_POS_PLANE, 0);
    cube_fence_async();
    cube_sync();
    cube_atomic_add(s, PLANE_POS, 0, UNIT_POS_PLANE / 2, 1);
    if (form == WRITERS_FENCE || form == ONE_SENDER_WAITS || (form == SENDERS_FENCE_EARLY && sends))
        cube_fence_async();
    cube_sync();
    if (!sends)
        return;
    if (form == SENDERS_FENCE)
        cube_fence_async();
    cube_bulk_store(y, cube_row(s, PLANE_POS), cube_at(PLANE_POS, 0));
    cube_bulk_commit();
    if (form != ONE_SENDER_WAITS || PLANE_POS == 1)
        cube_bulk_wait(0);
}

TEST(each_bulk_store_needs_its_fence_and_its_wait) {
    ONLY_SIMULATED;
    const cube_tensor y = zeros(CUBE_I32, cube_shape(2, 32));
    for (u32 form = 0; form <= ONE_SENDER_WAITS; form++) {
        OK(cube_launch(client, send_counts, ONE_CUBE(64), y, form));
        if (form <= SENDERS_FENCE)
            EXPECT(cube_slice(y, 1, 15, 17), 2, 0, 2, 0);
        else
            FAILS(CUBE_ERROR_FAULT, cube_wait(client), "a race on 's'",
                  form == ONE_SENDER_WAITS ? "may end" : "no cube_fence_async follows the atomic");
    }
}

/* Filling `operand` with `junk` stands for what the stack held. */
cube_kernel(refill, cube_out(f32, y), cube_scalar(u32, junk), cube_scalar(bool, waits),
            cube_units(128), cube_needs(CUBE_FEATURE_SM90A)) {
    cube_shared_swizzled(f16, ones, 0, 64);
    for (u32 i = UNIT_POS; i < 64 * 64; i += CUBE_DIM)
        cube_store(ones, i / 64, i % 64, 1);
    cube_fence_async();
    cube_sync();
    cube_fragment(f32, sums, 64);
    cube_operand operand;
    for (usize word = 0; word < sizeof operand / sizeof junk; word++)
        memcpy((char *)&operand + word * sizeof junk, &junk, sizeof junk);
    for (int round = 0; round < 2; round++) {
        cube_operand_load(operand, ones);                     // fault
        cube_group_mma_operand(sums, operand, ones, 0, true); // fault
        cube_group_commit();
        if (waits)
            cube_group_wait(0);
    }
    cube_group_wait(0);
    cube_store(y, UNIT_POS, cube_fragment_at(sums, 0));
}

TEST(an_operand_needs_no_initialiser) {
    ONLY_SIMULATED;
    const cube_tensor y = zeros(CUBE_F32, cube_shape(128));
    for (u32 junk = 0; junk < 3; junk++) {
        OK(cube_launch(client, refill, cube_blocks(1), y, junk, true, cube_shared_bytes(8192)));
        EXPECT(cube_slice(y, 0, 127, 128), 128);
    }
    OK(cube_launch(client, refill, cube_blocks(1), y, 1, false, cube_shared_bytes(8192)));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "a race on 'operand'");
    expect_blamed(CUBE_FAULT_RACE);
}
