/* TMA, barrier objects and wgmma, whose maps libcube builds and whose work it simulates.
 * y[64, 32] is the left half of a[64, 64] x transposed b[64, 64]. */
#include "expect.h"

enum { ROWS = 64, COLUMNS = 32, DEPTH = 64 };
enum { OPERAND_BYTES = 2 * ROWS * DEPTH, Y_BYTES = 4 * ROWS * COLUMNS };

cube_kernel(one_step, cube_bulk_in(bf16, a, 2, cube_swizzled_box(ROWS)),
            cube_bulk_in(bf16, b, 2, cube_swizzled_box(ROWS)),
            cube_bulk_out(f32, y, 2, cube_swizzled_box(16)), cube_units(128),
            cube_needs(CUBE_FEATURE_SM90A)) {
    cube_shared_swizzled(bf16, left, 0, 1, ROWS);
    cube_shared_swizzled(bf16, right, OPERAND_BYTES, 1, ROWS);
    cube_shared_swizzled(f32, results, 2 * OPERAND_BYTES, 4, 16);
    cube_pipeline(ring, 1, 4, 1);
    if (UNIT_POS == 0) {
        const cube_stage stage = cube_pipeline_acquire(&ring, 2 * OPERAND_BYTES);
        cube_bulk_load(cube_row(left, 0), a, cube_at(0, 0), stage.barrier);
        cube_bulk_load(cube_row(right, 0), b, cube_at(0, 0), stage.barrier);
    }
    cube_sync();
    cube_fragment(f32, sums, ROWS);
    const u32 stage = cube_pipeline_wait(&ring);
    cube_group_mma(sums, cube_row(left, stage), cube_row(right, stage), 0, true);
    cube_group_commit();
    cube_group_wait(0);
    cube_fragment_store(cube_row(results, PLANE_POS), sums, 0);
    cube_fence_async();
    cube_plane_sync();
    if (UNIT_POS_PLANE == 0)
        cube_bulk_store(y, cube_row(results, PLANE_POS), cube_at(16 * PLANE_POS, 0));
    cube_bulk_commit();
    cube_bulk_wait(0);
}

int main(void) {
    static u16 lower[ROWS][DEPTH]; /* bf16 ones, up to the diagonal */
    static f32 found[ROWS][COLUMNS];
    cube_device_info info;
    cube_client *client = open_client(&info);
    if (!(info.features & CUBE_FEATURE_SM90A))
        return EXIT_SKIPPED;
    for (int row = 0; row < ROWS; row++)
        for (int term = 0; term <= row; term++)
            lower[row][term] = 0x3f80;
    cube_tensor a;
    const cube_tensor y = zeros(client, CUBE_F32, cube_shape(ROWS, COLUMNS));
    CUBE_CHECK(cube_upload(client, &a, CUBE_BF16, cube_shape(ROWS, DEPTH), lower));
    CUBE_CHECK(cube_launch(client, one_step, cube_grid(cube_xyz(1), cube_xyz(128)), a, a, y,
                           cube_shared_bytes(2 * OPERAND_BYTES + Y_BYTES + 1024)));
    CUBE_CHECK(cube_read(client, y, found, sizeof found));
    for (int row = 0; row < ROWS; row++)
        for (int column = 0; column < COLUMNS; column++)
            EXPECT(found[row][column] == (f32)(1 + (row < column ? row : column)));
    CUBE_CHECK(cube_close(client));
}
