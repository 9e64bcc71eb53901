/* A unit that spins on any atomic stops when the one that it waits for has faulted. */
#include "harness/harness.h"

enum { LOAD, SWAP, EXCHANGE, OR, AND, XOR, MIN, MAX, SUBTRACT, WAYS };
enum { SHUT = 2, OPEN = 1 << 20 };

/* Each way leaves a shut gate far from open, and an open one far from shut. */
cube_fn i32 look(u32 way, cube_view_mut(i32) gate) {
    switch (way) {
    case LOAD:
        return cube_atomic_load(gate, 0);
    case SWAP:
        return cube_atomic_cas(gate, 0, OPEN, OPEN);
    case EXCHANGE:
        return cube_atomic_exchange(gate, 0, SHUT);
    case OR:
        return cube_atomic_or(gate, 0, 1);
    case AND:
        return cube_atomic_and(gate, 0, ~1);
    case XOR:
        return cube_atomic_xor(gate, 0, 1);
    case MIN:
        return cube_atomic_min(gate, 0, OPEN);
    case MAX:
        return cube_atomic_max(gate, 0, 1);
    default: {
        const i32 count = cube_atomic_sub(gate, 0, 1);
        cube_atomic_add(gate, 0, 1);
        return count;
    }
    }
}

/* Unit 0 waits for the last unit, which opens the gate unless `keys` is empty. */
cube_kernel(wait_at_gate, cube_scalar(u32, way), cube_scalar(bool, near), cube_in(i32, keys),
            cube_out(i32, far_gate), cube_out(i32, passed)) {
    cube_shared(i32, near_gate, 1);
    const cube_view_mut(i32) gate = near ? near_gate : far_gate;
    if (UNIT_POS == 0)
        cube_store(gate, 0, SHUT);
    cube_sync();
    if (UNIT_POS == CUBE_DIM - 1)
        cube_atomic_store(gate, 0, cube_load(keys, 0));
    if (UNIT_POS == 0) {
        while (look(way, gate) < OPEN / 2)
            continue;
        cube_store(passed, 0, 1);
    }
}

TEST(a_spin_wait_ends_when_its_partner_faults) {
    SKIP_UNLESS(strcmp(device.isa, "spirv") != 0, "no unit may wait for another there");
    const cube_tensor gate = zeros(CUBE_I32, cube_shape(1));
    for (u32 trial = 0; trial < 4 * WAYS; trial++) {
        const u32 way = trial / 4;
        const bool near = trial % 2;
        const cube_grid grid = ONE_CUBE(trial / 2 % 2 ? 64 : 2);
        const cube_tensor passed = zeros(CUBE_I32, cube_shape(1));
        OK(cube_launch(client, wait_at_gate, grid, way, near, CUBE_NONE, gate, passed));
        FAILS(CUBE_ERROR_FAULT, cube_wait(client), "'keys'");
        EXPECT(passed, 0);
        OK(cube_launch(client, wait_at_gate, grid, way, near, TENSOR(CUBE_I32, OPEN), gate,
                       passed));
        EXPECT(passed, 1);
    }
}
