/* With CUBE_PORTABLE=1 the simulator reports what only CUDA promises. */
#include "planted.h"

static void reopen_portably(void) {
    OK(cube_close(client));
    ck_assert_int_eq(setenv("CUBE_PORTABLE", "1", 1), 0);
    const cube_status status = cube_open(&client, "sim");
    ck_assert_int_eq(unsetenv("CUBE_PORTABLE"), 0);
    OK(status);
}

enum { RETURNS = 1, PARTS, SPINS };

cube_kernel(takes_a_liberty, cube_scalar(u32, liberty), cube_out(u32, gate), cube_out(u32, y)) {
    u32 value = 1;
    if (liberty == RETURNS && UNIT_POS >= 32)
        return;  // fault
    cube_sync(); // fault
    if (liberty != PARTS || PLANE_POS == 1)
        value = cube_plane_any(true); // fault
    if (liberty == SPINS && ABSOLUTE_POS == 0)
        while (!cube_atomic_load(gate, 0)) // fault
            continue;
    if (ABSOLUTE_POS == 64)
        cube_atomic_store(gate, 0, 1);
    cube_store(y, ABSOLUTE_POS, value);
}

static cube_status run_with(u32 liberty) {
    OK(cube_launch(client, takes_a_liberty, cube_grid(cube_xyz(2), cube_xyz(64)), liberty,
                   zeros(CUBE_U32, cube_shape(1)), zeros(CUBE_U32, cube_shape(128))));
    return cube_wait(client);
}

TEST(the_portable_mode_reports_each_liberty) {
    ONLY_SIMULATED;
    for (u32 liberty = 0; liberty <= SPINS; liberty++)
        OK(run_with(liberty));
    reopen_portably();
    OK(run_with(0));
    FAILS(CUBE_ERROR_FAULT, run_with(RETURNS), "barrier");
    expect_blamed(CUBE_FAULT_BARRIER);
    FAILS(CUBE_ERROR_FAULT, run_with(PARTS), "CUBE_FEATURE_LONE_PLANES");
    expect_blamed(CUBE_FAULT_LONE_PLANE);
    FAILS(CUBE_ERROR_FAULT, run_with(SPINS), "OpenCL");
    expect_blamed(CUBE_FAULT_DEADLOCK);
}

cube_kernel(says_so, cube_out(u32, y), cube_needs(CUBE_FEATURE_EARLY_RETURN)) {
    cube_store(y, 0, 1);
}

TEST(the_portable_mode_refuses_a_kernel_that_needs_a_guarantee) {
    ONLY_SIMULATED;
    OK(cube_launch(client, says_so, ONE_CUBE(1), zeros(CUBE_U32, cube_shape(1))));
    reopen_portably();
    FAILS(CUBE_ERROR_UNSUPPORTED,
          cube_launch(client, says_so, ONE_CUBE(1), zeros(CUBE_U32, cube_shape(1))),
          "EARLY_RETURN");
}
