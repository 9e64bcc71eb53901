/* Which call of a barrier a unit is at, whatever the compiler makes of frames and helpers. */
#include "planted.h"

#ifdef CUBE_SIM

#include <unistd.h>

cube_kernel(aligned_frame, cube_out(u32, y)) {
    volatile char page[64] __attribute__((aligned(4096)));
    page[UNIT_POS % 64] = 1;
    cube_store(y, UNIT_POS, cube_block_sum((u32)page[UNIT_POS % 64]) + cube_plane_sum(1U));
}

TEST(a_frame_may_have_any_alignment) {
    const cube_tensor y = zeros(CUBE_U32, cube_shape(96));
    OK(cube_launch(client, aligned_frame, ONE_CUBE(96), y));
    EXPECT(cube_slice(y, 0, 94, 96), 128, 128);
}

static __attribute__((noinline)) void inner(bool whole_cube) {
    if (whole_cube)
        cube_sync(); // fault
    else
        cube_plane_sync(); // fault
}

static __attribute__((noinline)) void outer(bool whole_cube) {
    inner(whole_cube);
}

cube_kernel(two_calls, cube_scalar(bool, whole_cube), cube_out(u32, y)) {
    if (UNIT_POS % 2) {
        outer(whole_cube);
        cube_store(y, UNIT_POS, 1);
    } else {
        cube_atomic_add(y, UNIT_POS, 2);
        outer(whole_cube);
    }
}

/* An optimiser would like to copy each call into the branches round it. */
cube_kernel(one_call, cube_scalar(bool, whole_cube), cube_out(u32, y)) {
    const bool odd = UNIT_POS % 2;
    u32 count = 0;
    for (u32 round = 0; round < cube_len(y) / 16; round++) {
        if (odd)
            count += cube_load(y, UNIT_POS);
        outer(whole_cube);
        if (odd)
            cube_store(y, UNIT_POS, count + 1);
    }
}

/* Launches with standard error in a file, and says whether the simulator warned there. */
static bool warns(const cube_kernel *kernel, bool whole_cube) {
    char line[512] = "";
    FILE *log = tmpfile();
    const int saved = dup(STDERR_FILENO);
    ck_assert(log && dup2(fileno(log), STDERR_FILENO) >= 0);
    const cube_status status =
        cube_launch_ref(client, kernel, ONE_CUBE(64), whole_cube, zeros(CUBE_U32, cube_shape(64)));
    ck_assert(dup2(saved, STDERR_FILENO) >= 0 && close(saved) == 0);
    OK(status);
    rewind(log);
    const bool warned = fgets(line, sizeof line, log) && strstr(line, "make it a cube_fn");
    (void)fclose(log);
    return warned;
}

TEST(one_call_of_a_plain_helper_is_no_fault) {
    for (int whole_cube = 0; whole_cube < 2; whole_cube++) {
        ck_assert(!warns(cube_kernel_ref(one_call), whole_cube) || !CUBE__KEEPS_CALLS);
        OK(cube_wait(client));
    }
}

cube_kernel(two_direct_calls, cube_scalar(bool, whole_cube), cube_out(u32, y)) {
    if (UNIT_POS % 2) {
        inner(whole_cube);
        cube_store(y, UNIT_POS, 1);
    } else {
        cube_atomic_add(y, UNIT_POS, 2);
        inner(whole_cube);
    }
}

TEST(two_calls_of_a_plain_helper_are_a_fault_or_else_a_warning) {
    for (int form = 0; form < (CUBE__KEEPS_CALLS ? 4 : 2); form++) {
        use_seed(0);
        const bool warned = warns(
            form < 2 ? cube_kernel_ref(two_direct_calls) : cube_kernel_ref(two_calls), form % 2);
        ck_assert(warned != CUBE__KEEPS_CALLS);
        if (warned)
            continue;
        FAILS(CUBE_ERROR_FAULT, cube_wait(client), "in another call of the same code");
        expect_blamed(form % 2 ? CUBE_FAULT_BARRIER : CUBE_FAULT_PLANE);
    }
}

#endif
