/* The stacks of the CPU's units. */
#include "../harness/ration.h"
#include "hazards.h"

#define ON_THE_CPU() SKIP_UNLESS(device.backend == CUBE_BACKEND_CPU, "it is about the CPU")

TEST(a_unit_that_never_waits_keeps_its_deep_stack_through_many_atomics) {
    ON_THE_CPU();
    const cube_tensor y = zeros(CUBE_U32, cube_shape(3));
    /* This leaves shallow stacks behind. */
    OK(cube_launch(client, narrow_product, ONE_CUBE(4), 1, zeros(CUBE_F64, cube_shape(4)),
                   zeros(CUBE_F32, cube_shape(4))));
    OK(cube_launch(client, deep_and_busy, ONE_CUBE(3), y));
    EXPECT(y, 69999, 69999, 69999);
}

TEST(units_that_spin_make_do_where_deep_stacks_are_refused) {
    ON_THE_CPU();
    const cube_tensor y = zeros(CUBE_I32, cube_shape(2));
    OK(cube_launch(client, set_late, ONE_CUBE(1), 1, y));
    refuse_request_after(2);
    const cube_status status = cube_launch(client, set_late, ONE_CUBE(8), 70000, y);
    ck_assert(stop_refusing());
    OK(status);
    EXPECT(cube_index(y, 0, 1), 1 + 8 * 70000);
}
