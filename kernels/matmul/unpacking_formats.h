/* Each format of ../common/blocks.h, as a unit of a wgmma holds it: two neighbouring values of
 * every eight. unpacking_hopper.cu includes this once for each instance, so it has no guard. */

#undef Block
#if cube_const(0) == AS_Q8_0
#define Block q8_0_block
#elif cube_const(0) == AS_Q4_0
#define Block q4_0_block
#elif cube_const(0) == AS_Q5_0
#define Block q5_0_block
#elif cube_const(0) == AS_Q4_K
#define Block q4_k_block
#else
#define Block q6_k_block
#endif

#define PAIR_OF(field, n) (u32) cube_load(pairs, block + offsetof(Block, field) / 2 + (n))
#define OWN_PAIR_OF(field, n) PAIR_OF(field, 4 * (n) + UNIT_POS % 4)
#define BYTE_OF(field, n) (PAIR_OF(field, (n) / 2) >> (n) % 2 * 8 & 255)
#define FLOAT_OF(field) half_from(PAIR_OF(field, 0))
#define LEVEL(pair, shift, mask, zero) level_in(pair, 8 * odd + (shift), mask, zero, exponent)

/* One of the unit's values in that eight of a block, whose bytes begin at pairs[block]. */
cube_fn f32 cube_local(weight_at)(cube_view(u16) pairs, usize block, u32 eight, u32 odd,
                                  u32 exponent) {
#if cube_const(0) == AS_Q8_0
    return LEVEL(OWN_PAIR_OF(bytes, eight) ^ 0x8080, 0, 255, 128) * FLOAT_OF(scale);
#elif cube_const(0) == AS_Q4_0
    return LEVEL(OWN_PAIR_OF(nibbles, eight % 2), eight / 2 * 4, 15, 8) * FLOAT_OF(scale);
#elif cube_const(0) == AS_Q5_0
    const u32 fifths = PAIR_OF(fifths, eight / 2) >> UNIT_POS % 4 * 2 >> eight % 2 * 8 & 3;
    const u32 low = OWN_PAIR_OF(nibbles, eight % 2) >> eight / 2 * 4 & 0x0f0f;
    return LEVEL(low | (fifths * 0x810 & 0x1010), 0, 31, 16) * FLOAT_OF(scale);
#elif cube_const(0) == AS_Q4_K
    const u32 index = eight / 4, late = BYTE_OF(factors, 8 + index % 4);
    return LEVEL(OWN_PAIR_OF(nibbles, index / 2 * 4 + eight % 4), index % 2 * 4, 15, 0) *
               (FLOAT_OF(scale) * q4_k_factor(BYTE_OF(factors, index % 4), late, index & 4)) -
           FLOAT_OF(minimum) * q4_k_factor(BYTE_OF(factors, 4 + index % 4), late >> 4, index & 4);
#else
    const u32 low = OWN_PAIR_OF(nibbles, eight / 16 * 8 + eight % 8) >> eight / 8 % 2 * 4 & 0x0f0f;
    const u32 top =
        OWN_PAIR_OF(tops, eight / 16 * 4 + eight % 4) >> eight / 4 % 4 * 2 << 4 & 0x3030;
    return LEVEL(low | top, 0, 63, 32) * (FLOAT_OF(scale) * (f32)(i8)BYTE_OF(factors, eight / 2));
#endif
}
