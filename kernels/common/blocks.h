/* ggml's quantised formats. Each block is one or more pieces of 32 values. */
#ifndef CUBE_KERNELS_COMMON_BLOCKS_H
#define CUBE_KERNELS_COMMON_BLOCKS_H

#include <cube/kernels.h>

typedef struct q8_0_block {
    f16 scale;
    u8 bytes[32];
} q8_0_block;

/* Byte j holds value j in its low half, and value j + 16 in its high half. */
typedef struct q4_0_block {
    f16 scale;
    u8 nibbles[16];
} q4_0_block;

/* The same, with a fifth bit for each value. */
typedef struct q5_0_block {
    f16 scale;
    u8 fifths[4], nibbles[16];
} q5_0_block;

/* Each piece has 6-bit factors for the scale and the minimum. Two pieces share 32 bytes. */
typedef struct q4_k_block {
    f16 scale, minimum;
    u8 factors[12], nibbles[128];
} q4_k_block;

/* Each 16 values have a factor. Four pieces share 64 bytes of nibbles and 32 of top bits. */
typedef struct q6_k_block {
    u8 nibbles[128], tops[64];
    i8 factors[16];
    f16 scale;
} q6_k_block;

#define CUBE_STRUCTS q8_0_block, q4_0_block, q5_0_block, q4_k_block, q6_k_block
cube_declare_views();

enum { PIECE = 32, LOW_NIBBLES = 0x0f0f0f0f };
typedef cube_vec(u32, 8) Words;
typedef cube_vec(f32, 8) Values;
#define PIECES_IN(Block) (sizeof(Block) > sizeof(q8_0_block) ? 8U : 1U)

/* A value is scale * (byte - zero) - minimum, and each half of the bytes has a scale. */
typedef struct piece {
    Words bytes;
    f32 scales[2], minimum;
    i32 zero;
    bool is_signed;
} piece;

#define WORDS_AT(row, block, field, count) \
    cube_bitcast(cube_vec(u32, count), cube_load_field_vec(row, block, field, 4 * (count)))

cube_fn Words both_nibbles(cube_vec(u32, 4) words) {
    const Words shifts = {0, 0, 0, 0, 4, 4, 4, 4};
    return cube_vec_shuffle(words, words, 0, 1, 2, 3, 4, 5, 6, 7) >> shifts & (u32)LOW_NIBBLES;
}

cube_fn piece piece_of_q8_0_block(cube_view(q8_0_block) row, usize block, u32 index) {
    (void)index;
    const f32 scale = cube_load_field(row, block, scale);
    const piece made = {WORDS_AT(row, block, bytes[0], 8), {scale, scale}, 0, 0, true};
    return made;
}

cube_fn piece piece_of_q4_0_block(cube_view(q4_0_block) row, usize block, u32 index) {
    (void)index;
    const f32 scale = cube_load_field(row, block, scale);
    const piece made = {
        both_nibbles(WORDS_AT(row, block, nibbles[0], 4)), {scale, scale}, 0, 8, false};
    return made;
}

/* The multiplication moves four bits to bit 4 of four bytes. */
cube_fn piece piece_of_q5_0_block(cube_view(q5_0_block) row, usize block, u32 index) {
    (void)index;
    const Words shifts = {0, 4, 8, 12, 16, 20, 24, 28};
    const f32 scale = cube_load_field(row, block, scale);
    const Words fifths = cube_vec_splat(u32, 8, WORDS_AT(row, block, fifths[0], 1)[0]);
    const Words bytes = both_nibbles(WORDS_AT(row, block, nibbles[0], 4)) |
                        ((fifths >> shifts & 15U) * 0x02040810U & 0x10101010U);
    const piece made = {bytes & 0x1f1f1f1fU, {scale, scale}, 0, 16, false};
    return made;
}

/* The first four factors are the low 6 bits of `early`. The others have their low 4 bits in `late`,
 * and their top 2 in what `early` has left. */
cube_fn f32 q4_k_factor(u32 early, u32 late, u32 index) {
    const u32 four =
        index < 4 ? early & 0x3f3f3f3f : (late & LOW_NIBBLES) | (early >> 2 & 0x30303030);
    return (f32)(i32)(four >> index % 4 * 8 & 255);
}

cube_fn piece piece_of_q4_k_block(cube_view(q4_k_block) row, usize block, u32 index) {
    const u32 late = WORDS_AT(row, block, factors[8], 1)[0];
    const f32 scale = cube_load_field(row, block, scale) *
                      q4_k_factor(WORDS_AT(row, block, factors[0], 1)[0], late, index);
    const f32 minimum = cube_load_field(row, block, minimum) *
                        q4_k_factor(WORDS_AT(row, block, factors[4], 1)[0], late >> 4, index);
    const Words bytes = WORDS_AT(row, block, nibbles[index / 2 * PIECE], 8) >> index % 2 * 4;
    const piece made = {bytes & (u32)LOW_NIBBLES, {scale, scale}, minimum, 0, false};
    return made;
}

cube_fn piece piece_of_q6_k_block(cube_view(q6_k_block) row, usize block, u32 index) {
    const u32 half = index / 4, within = index % 4;
    const f32 scale = cube_load_field(row, block, scale);
    const Words low = WORDS_AT(row, block, nibbles[(2 * half + within % 2) * PIECE], 8);
    const Words tops = WORDS_AT(row, block, tops[half * PIECE], 8);
    const Words bytes =
        (low >> within / 2 * 4 & (u32)LOW_NIBBLES) | (tops >> 2 * within << 4 & 0x30303030U);
    const piece made = {bytes & 0x3f3f3f3fU,
                        {scale * (f32)cube_load_field(row, block, factors[2 * index]),
                         scale * (f32)cube_load_field(row, block, factors[2 * index + 1])},
                        0,
                        32,
                        false};
    return made;
}

/* Eight of a piece's values, with the bits that ggml gives them. */
cube_fn Values values_of(piece whole, u32 quarter) {
    const cube_vec(u32, 2) words = {whole.bytes[2 * quarter], whole.bytes[2 * quarter + 1]};
    const cube_vec(i32, 8) levels = whole.is_signed
                                        ? cube_vec_cast(i32, cube_bitcast(cube_vec(i8, 8), words))
                                        : cube_vec_cast(i32, cube_bitcast(cube_vec(u8, 8), words));
    return cube_vec_cast(f32, levels - whole.zero) * whole.scales[quarter / 2] - whole.minimum;
}

/* The axis of a sound tensor that its blocks run along. */
static inline int axis_of_blocks(cube_tensor x) {
    int axis = (int)x.rank - 1;
    const size_t block = cube_traits_of(x.dtype).block;
    while (axis > 0 && block && (x.strides[axis] != 1 || x.shape[axis] % block))
        axis--;
    return axis;
}

/* The view for a kernel, if they run along the last. */
static inline cube_tensor as_structs(cube_tensor x) {
    return cube_reinterpret(x, x.dtype == CUBE_Q8_0   ? cube_dtype_of(q8_0_block)
                               : x.dtype == CUBE_Q4_0 ? cube_dtype_of(q4_0_block)
                               : x.dtype == CUBE_Q5_0 ? cube_dtype_of(q5_0_block)
                               : x.dtype == CUBE_Q4_K ? cube_dtype_of(q4_k_block)
                                                      : cube_dtype_of(q6_k_block));
}

#endif
