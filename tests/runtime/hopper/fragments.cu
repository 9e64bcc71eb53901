/* Loading a fragment, a fragment of few columns, and a plain view in dynamic shared memory. */
#include "../sim/planted.h"

/* y[64, 16] = x[64, 64] x transposed x[16, 64], where x goes through a fragment. With `rows` as 1,
 * each plane's first row of x stands for its 16. */
cube_kernel(reloaded, cube_out(f32, y, 2), cube_in(bf16, x, 2), cube_scalar(u32, rows),
            cube_units(128), cube_needs(CUBE_FEATURE_SM90A)) {
    cube_shared_swizzled(bf16, staged, 0, 4, 16);
    cube_shared_at(f32, results, 8192, 64, 16);
    for (u32 i = UNIT_POS; i < 64 * 64; i += 128)
        cube_store(staged, i / 1024, i / 64 % 16, i % 64, cube_load(x, i / 64, i % 64));
    cube_fence_async();
    cube_sync();

    cube_fragment(f32, loaded, 64);
    cube_fragment(f32, sums, 16);
    cube_operand left;
    cube_fragment_load(loaded, cube_sub(cube_row(staged, PLANE_POS), 0, rows), 0);
    cube_operand_pack(bf16, left, loaded, 0);
    cube_group_mma_operand(sums, left, cube_row(staged, 0), 0, false);
    cube_group_commit();
    cube_group_wait(0);
    cube_unroll
    for (u32 i = 0; i < cube_fragment_len(sums); i++)
        cube_store(results, cube_fragment_row(i), cube_fragment_column(i),
                   cube_fragment_at(sums, i));
    cube_sync();
    for (u32 i = UNIT_POS; i < 64 * 16; i += 128)
        cube_store(y, i / 16, i % 16, cube_load(results, i / 16, i % 16));
}

TEST(a_loaded_fragment_has_the_views_rows_or_its_one_row) {
    SKIP_UNLESS(device.features & CUBE_FEATURE_SM90A, "it needs Hopper");
    number *values = (number *)scratch(sizeof(number) * 64 * 64);
    for (size_t i = 0; i < (size_t)64 * 64; i++)
        values[i] = (number)(i * i % 23) - 11;
    const cube_tensor x =
        cube_reshape(tensor_of(HERE, CUBE_BF16, values, (size_t)64 * 64), cube_shape(64, 64));
    const cube_tensor y = zeros(CUBE_F32, cube_shape(64, 16));
    for (u32 rows = 1; rows <= 16; rows += 15) {
        number *expected = (number *)scratch(sizeof(number) * 64 * 16);
        for (size_t at = 0; at < (size_t)64 * 16; at++)
            for (size_t k = 0, row = at / 256 * 16 + at / 16 % rows; k < 64; k++)
                expected[at] += values[row * 64 + k] * values[at % 16 * 64 + k];
        OK(cube_launch(client, reloaded, cube_blocks(1), y, x, rows, cube_shared_bytes(12288)));
        expect_values(HERE, y, expected, (size_t)64 * 16);
    }
    OK(cube_launch(client, reloaded, cube_blocks(1), y, x, 16, cube_shared_bytes(12284)));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "results");
}
