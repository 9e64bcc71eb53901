/* Helpers that take tensors for bulk copies. */
#include "../harness/harness.h"

enum { ROWS = 8, COLUMNS = 32 };

cube_fn void fetch(cube_view_mut(f32, 2) box, cube_bulk_view(f32, from, 2), cube_barrier full) {
    cube_bulk_prepare(from);
    cube_barrier_expect(full, sizeof(f32) * ROWS * COLUMNS);
    cube_bulk_load(box, from, cube_at(ROWS, 0), full);
    cube_barrier_wait(full, 0);
}

cube_fn void move(cube_bulk_view_mut(f32, to, 2), cube_bulk_view(f32, from, 2), cube_barrier full) {
    cube_shared_swizzled(f32, box, 0, ROWS);
    fetch(box, cube_pass_bulk(from), full);
    cube_bulk_store(to, box, cube_at(0, 0));
    cube_bulk_commit();
    cube_bulk_wait(0);
}

cube_kernel(lower_half, cube_bulk_in(f32, x, 2, cube_swizzled_box(ROWS)),
            cube_bulk_out(f32, y, 2, cube_swizzled_box(ROWS)), cube_needs(CUBE_FEATURE_SM90)) {
    cube_barriers(full, 1, 1);
    move(cube_pass_bulk(y), cube_pass_bulk(x), cube_barrier_at(full, 0));
}

TEST(helpers_make_bulk_copies) {
    SKIP_UNLESS(device.features & CUBE_FEATURE_SM90, "bulk copies need sm_90");
    const cube_tensor x = counting(CUBE_F32, cube_shape(2 * ROWS, COLUMNS), 0);
    const cube_tensor y = zeros(CUBE_F32, cube_shape(ROWS, COLUMNS));
    OK(cube_launch(client, lower_half, ONE_CUBE(1), x, y, cube_shared_bytes(2048)));
    const number *found = values_of(HERE, y);
    for (int i = 0; i < ROWS * COLUMNS; i++)
        ck_assert(found[i] == ROWS * COLUMNS + i);
}
