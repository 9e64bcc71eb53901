/* Several producers that fill one ring in turn. */
#include "../harness/harness.h"

enum { TURN_STAGES = 3, TURN_STEPS = 20 };

/* y[step] = the first element of row `step` of x. Plane 0 consumes, and the others produce. */
cube_kernel(filled_in_turn, cube_bulk_in(f32, x, 2, cube_plain_box(1, 32)), cube_out(f32, y),
            cube_units(32 * (1 + TURN_STAGES)), cube_needs(CUBE_FEATURE_SM90)) {
    cube_shared(f32, stages, TURN_STAGES, 1, 32);
    cube_pipeline(ring, TURN_STAGES, 1, 1);
    if (PLANE_POS > 0) {
        cube_pipeline_skip(&ring, PLANE_POS - 1);
        for (u32 step = PLANE_POS - 1; step < TURN_STEPS && UNIT_POS_PLANE == 0;
             step += TURN_STAGES) {
            const cube_stage stage = cube_pipeline_acquire(&ring, 32 * sizeof(f32));
            cube_bulk_load(cube_row(stages, stage.index), x, cube_at(step, 0), stage.barrier);
            cube_pipeline_skip(&ring, TURN_STAGES - 1);
        }
        return;
    }
    for (u32 step = 0; step < TURN_STEPS; step++) {
        const f32 first = cube_load(stages, cube_pipeline_wait(&ring), 0, 0);
        cube_pipeline_release(&ring);
        if (UNIT_POS == 0)
            cube_store(y, step, first);
    }
}

TEST(producers_take_turns_at_one_ring) {
    SKIP_UNLESS(device.features & CUBE_FEATURE_SM90, "it needs Hopper");
    const cube_tensor y = zeros(CUBE_F32, cube_shape(TURN_STEPS));
    OK(cube_launch(client, filled_in_turn, cube_blocks(1),
                   counting(CUBE_F32, cube_shape(TURN_STEPS, 32), 1), y));
    number expected[TURN_STEPS];
    for (size_t step = 0; step < TURN_STEPS; step++)
        expected[step] = 1 + 32 * (number)step;
    expect_values(HERE, y, expected, TURN_STEPS);
}
