/* A group's product, for each type and each form of its operands. */
#include "../harness/harness.h"

#define CUBE_TYPES (f16, f32), (bf16, f32), (e4m3, f32), (e5m2, f32), (i8, i32), (f32, f32)
#include CUBE_GENERIC_BEGIN

#define TERMS (128 / sizeof(T))
#define HELD 4
#define TWICE(multiply, left, transposes) \
    for (u32 round = 0; round < 2; round++) { \
        multiply(sums, left, right, transposes, round); \
        cube_group_commit(); \
        cube_group_wait(0); \
    }

/* y[64, 128] = a[64, terms] x b[terms, 128], twice over. `form` is the transposes, or HELD. */
cube_kernel(group_product, cube_in(T, a, 2), cube_in(T, b, 2), cube_out(U, y, 2),
            cube_scalar(u32, form), cube_units(128), cube_needs(CUBE_FEATURE_SM90A)) {
    cube_shared_swizzled(T, left, 0, 64);
    cube_shared_swizzled(T, right, 8192, 128);
    const u32 line = UNIT_POS;
    for (u32 term = 0; term < TERMS; term++) {
        const bool flips_a = form & CUBE_TRANSPOSE_A, flips_b = form & CUBE_TRANSPOSE_B;
        if (line < 64)
            cube_store(left, flips_a ? term : line, flips_a ? line : term,
                       cube_load(a, line, term));
        cube_store(right, flips_b ? line / 64 * 64 + term : line, flips_b ? line % 64 : term,
                   cube_load(b, term, line));
    }
    cube_fence_async();
    cube_sync();

    cube_fragment(U, sums, 128);
    cube_operand held = {};
    cube_operand_load(held, left);
    cube_fragment_at(sums, 5) = 99;
    if (form == HELD)
        TWICE(cube_group_mma_operand, held, 0)
    if (form == 0)
        TWICE(cube_group_mma, left, 0)
#if cube_type_is(T, f16) || cube_type_is(T, bf16)
    if (form == CUBE_TRANSPOSE_A)
        TWICE(cube_group_mma, left, CUBE_TRANSPOSE_A)
    if (form == CUBE_TRANSPOSE_B)
        TWICE(cube_group_mma, left, CUBE_TRANSPOSE_B)
    if (form == (CUBE_TRANSPOSE_A | CUBE_TRANSPOSE_B))
        TWICE(cube_group_mma, left, CUBE_TRANSPOSE_A | CUBE_TRANSPOSE_B)
#endif
    cube_unroll
    for (u32 i = 0; i < cube_fragment_len(sums); i++)
        cube_store(y, cube_fragment_row(i), cube_fragment_column(i), cube_fragment_at(sums, i));
}

TEST(a_group_multiplies_in_every_form) {
    SKIP_UNLESS(device.features & CUBE_FEATURE_SM90A, "it needs Hopper");
    number *given = (number *)scratch(sizeof(number) * 192 * TERMS);
    number *expected = (number *)scratch(sizeof(number) * 64 * 128);
    const number *right = given + 64 * TERMS;
    for (size_t i = 0; i < 192 * TERMS; i++)
        given[i] = (number)(random_bits() % 9) - 4;
    for (size_t at = 0; at < (size_t)64 * 128; at++)
        for (size_t k = 0; k < TERMS; k++)
            expected[at] += 2 * given[at / 128 * TERMS + k] * right[k * 128 + at % 128];
    const cube_tensor a = tensor_of(HERE, cube_dtype_of(T), given, 64 * TERMS);
    const cube_tensor b = tensor_of(HERE, cube_dtype_of(T), right, 128 * TERMS);
    for (u32 form = 0; form <= HELD; form += sizeof(T) == 2 ? 1 : HELD) {
        const cube_tensor y = zeros(cube_dtype_of(U), cube_shape(64, 128));
        OK(cube_launch(
            client, group_product, cube_blocks(1), cube_reshape(a, cube_shape(64, TERMS)),
            cube_reshape(b, cube_shape(TERMS, 128)), y, form, cube_shared_bytes(3 * 8192)));
        expect_values(HERE, y, expected, (size_t)64 * 128);
    }
}

#include CUBE_GENERIC_END
