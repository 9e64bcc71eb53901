/* A helper in another C file sees the unit's position, and can wait, share memory and fault. */
#include "apart.h"

#include <string.h>

cube_kernel(positions, cube_out(u32, done)) {
    cube_assert(position_apart() ==
                ABSOLUTE_POS + 1000 * CUBE_POS_Y + 100000 * (usize)UNIT_POS_Y * CUBE_DIM);
    cube_atomic_add(done, 0, 1);
}

cube_kernel(mirrors, cube_out(u32, done)) {
    const u32 mirrored = mirrored_apart(UNIT_POS);
    cube_assert(mirrored == CUBE_DIM - 1 - UNIT_POS);
    cube_atomic_add(done, 0, 1);
}

cube_kernel(waits, cube_out(u32, done)) {
    cube_shared(u32, flag, 1);
    const u32 unit = UNIT_POS;
    if (unit == CUBE_DIM - 1)
        cube_store(flag, 0, 0);
    cube_sync();
    if (unit == CUBE_DIM - 1)
        cube_atomic_store(flag, 0, 1);
    await_apart(flag);
    cube_assert(unit == UNIT_POS);
    cube_atomic_add(done, 0, 1);
}

cube_kernel(loads, cube_in(u32, x)) {
    (void)load_apart(x);
}

static void expect(bool holds, const char *what) {
    if (holds)
        return;
    printf("%s: %s\n", what, cube_last_error());
    exit(EXIT_FAILURE);
}

int main(void) {
    const cube_kernel *kernels[] = {cube_kernel_ref(positions), cube_kernel_ref(mirrors),
                                    cube_kernel_ref(waits)};
    const cube_grid grid = cube_grid(cube_xyz(2, 3), cube_xyz(20, 2));
    cube_client *client;
    cube_tensor done;
    u32 count;
    CUBE_CHECK(cube_open(&client, NULL));
    CUBE_CHECK(cube_zeros(client, &done, CUBE_U32, cube_shape(1)));
    for (u32 i = 0; i < 3; i++) {
        CUBE_CHECK(cube_launch(client, stray_apart, grid, done));
        expect(cube_wait(client) == CUBE_ERROR_FAULT, "a stray store");
        CUBE_CHECK(cube_launch_ref(client, kernels[i], grid, done));
        CUBE_CHECK(cube_read(client, done, &count, sizeof count));
        expect(count == 240 * (i + 1), "each unit runs once");
    }
    CUBE_CHECK(cube_launch(client, loads, grid, done));
    expect(cube_wait(client) == CUBE_ERROR_FAULT && cube_last_fault()->at.unit[0] == 1 &&
               strstr(cube_last_fault()->at.file, "apart_helpers.c"),
           "a fault in a helper");
    CUBE_CHECK(cube_close(client));
    puts("verified");
}
