/* Where an f32 loses the bits that tf32 lacks. */
#include "../harness/harness.h"

/* y[64, 64] = a[64, 32] x transposed b[64, 32]. Only a's load rounds. */
cube_kernel(tf32_product, cube_bulk_in(f32, a, 2, cube_tf32_box(64)),
            cube_bulk_in(f32, b, 2, cube_swizzled_box(64)), cube_out(f32, y, 2), cube_units(128),
            cube_needs(CUBE_FEATURE_SM90A)) {
    cube_shared_swizzled(f32, left, 0, 64);
    cube_shared_swizzled(f32, right, 8192, 64);
    cube_barriers(landed, 1, 1);
    const cube_barrier barrier = cube_barrier_at(landed, 0);
    if (UNIT_POS == 0) {
        cube_barrier_expect(barrier, 2 * 8192);
        cube_bulk_load(left, a, cube_at(0, 0), barrier);
        cube_bulk_load(right, b, cube_at(0, 0), barrier);
    }
    cube_barrier_wait(barrier, 0);
    cube_fragment(f32, sums, 64);
    cube_group_mma(sums, left, right, 0, false);
    cube_group_commit();
    cube_group_wait(0);
    cube_unroll
    for (u32 i = 0; i < cube_fragment_len(sums); i++)
        cube_store(y, cube_fragment_row(i), cube_fragment_column(i), cube_fragment_at(sums, i));
}

static cube_tensor as_column(cube_tensor values) {
    return cube_reshape(values, cube_shape(cube_elements(values), 1));
}

TEST(a_tf32_box_rounds_where_the_tensor_cores_would_cut) {
    SKIP_UNLESS(device.features & CUBE_FEATURE_SM90A, "it needs Hopper");
    const number near_step = 1 + 0x7p-13L, step = 1 + 0x1p-10L;
    const number given[] = {near_step, 0, 0, 0, 1 + 0x3p-13L, 0, 0, 0, -near_step, 0, 0, 0, NAN};
    const cube_tensor lines = tensor_of(HERE, CUBE_F32, given, 13);
    cube_tensor a = as_column(lines);
    a.shape[0] = a.strides[0] = 4;
    const cube_tensor y = zeros(CUBE_F32, cube_shape(64, 64));
    OK(cube_launch(client, tf32_product, cube_blocks(1), a, cube_slice(a, 0, 0, 1), y,
                   cube_shared_bytes(2 * 8192)));
    EXPECT(cube_slice(cube_index(y, 1, 0), 0, 0, 4), step, 1, -step, NAN);
}
