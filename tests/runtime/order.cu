/* Orders and fences carry plain data between units; and atomics on views of higher rank. */
#include "harness/reference.h"

enum { NAMED, EXPLICIT, UPDATES, SWAPS, FENCES, HALF_FENCES, WAYS };
enum { CUBES = 16, UNITS = 40 };

cube_fn void publish(u32 way, cube_view_mut(u32) flags, usize i) {
    if (way == FENCES)
        cube_fence();
    if (way == HALF_FENCES)
        cube_fence_release();
    if (way == NAMED)
        cube_atomic_store_release(flags, i, 1);
    else if (way == EXPLICIT)
        (void)cube_atomic_exchange_explicit(flags, i, 1, CUBE_RELEASE);
    else if (way == UPDATES)
        (void)cube_atomic_add_explicit(flags, i, 1, CUBE_ACQ_REL);
    else if (way == SWAPS)
        (void)cube_atomic_cas_explicit(flags, i, 0, 1, CUBE_RELEASE);
    else
        cube_atomic_store(flags, i, 1);
}

cube_fn bool is_published(u32 way, cube_view_mut(u32) flags, usize i) {
    const u32 flag = way == NAMED      ? cube_atomic_load_acquire(flags, i)
                     : way == EXPLICIT ? cube_atomic_load_explicit(flags, i, CUBE_ACQUIRE)
                     : way == UPDATES  ? cube_atomic_or_explicit(flags, i, 0, CUBE_ACQUIRE)
                     : way == SWAPS    ? cube_atomic_cas_explicit(flags, i, 1, 1, CUBE_ACQ_REL)
                                       : cube_atomic_load(flags, i);
    if (way == FENCES)
        cube_fence();
    if (way == HALF_FENCES)
        cube_fence_acquire();
    return flag != 0;
}

/* Posts a message, and counts the others that are there already. Nobody waits. */
cube_fn u32 post(u32 way, cube_view_mut(u32) messages, cube_view_mut(u32) flags, usize mine) {
    u32 received = 0;
    cube_store(messages, mine, 100 + mine);
    publish(way, flags, mine);
    for (usize other = 0; other < cube_len(flags); other++) {
        if (other != mine && is_published(way, flags, other)) {
            cube_assert(cube_load(messages, other) == 100 + other);
            received++;
        }
    }
    return received;
}

cube_kernel(pass_messages, cube_scalar(u32, way), cube_out(u32, messages), cube_out(u32, flags),
            cube_out(u32, received)) {
    cube_shared(u32, near_messages, UNITS);
    cube_shared(u32, near_flags, UNITS);
    cube_store(near_flags, UNIT_POS, 0);
    cube_sync();
    cube_atomic_add(received, 0, post(way, near_messages, near_flags, UNIT_POS));
    if (UNIT_POS == 0)
        cube_atomic_add(received, 1, post(way, messages, flags, CUBE_POS));
}

TEST(a_release_and_an_acquire_carry_a_message) {
    for (u32 way = 0; way < WAYS; way++) {
        const cube_tensor received = zeros(CUBE_U32, cube_shape(2));
        OK(cube_launch(client, pass_messages, cube_grid(cube_xyz(CUBES), cube_xyz(UNITS)), way,
                       zeros(CUBE_U32, cube_shape(CUBES)), zeros(CUBE_U32, cube_shape(CUBES)),
                       received));
        const number *counts = values_of(HERE, received);
        ck_assert(counts[0] > 0 && counts[1] > 0);
    }
}

cube_kernel(update_grid, cube_scalar(i32, row), cube_in(i16, step, 2), cube_out(i16, cells, 2)) {
    cube_atomic_add(cells, row, UNIT_POS % 2, cube_atomic_load(step, 0, 1) + 0.75F);
    cube_atomic_cas(cells, 0, 1, 7, 70000);
}

TEST(atomics_convert_their_operands_and_check_each_axis) {
    const cube_tensor step = counting(CUBE_I16, cube_shape(1, 2), 1);
    const cube_tensor cells = counting(CUBE_I16, cube_shape(2, 3), 4);
    OK(cube_launch(client, update_grid, ONE_CUBE(5), 2, step, cube_transpose(cells, 0, 1)));
    EXPECT(cells, 4, 5, 12, 70000 - 65536, 8, 13);
    OK(cube_launch(client, update_grid, ONE_CUBE(1), 2, step, cells));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "'cells'", "index 2 on axis 0");
}
