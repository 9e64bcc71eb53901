/* Conversions between lanes of different widths, with the results of number/convert.h. Compilers
 * give a short loop that mixes widths only part of a register, so these go eight lanes at a time.
 */
#ifndef CUBE_DETAIL_TARGET_CPU_CONVERSIONS_H
#define CUBE_DETAIL_TARGET_CPU_CONVERSIONS_H

#include "simd.h"

/* Lanes of -1 where a < b, for lanes that are not negative; and a choice by such a mask. gcc would
 * take a comparison of vectors that are wider than a register one lane at a time. */
#define CUBE__BELOW(a, b) (((a) - (b)) >> 31)
#define CUBE__BLEND(mask, yes, no) (((yes) & (mask)) | ((no) & ~(mask)))

/* Integers of `size` 1 or 2 to 32 bits, and back. */
CUBE__INLINE void cube__extend_eight(size_t size, bool is_signed, void *to, const void *from) {
    if (size == 1 ? CUBE__WITH_AVX2(extend_bytes, to, from, is_signed)
                  : CUBE__WITH_AVX2(extend_shorts, to, from, is_signed))
        return;
    const cube__i16x8 shorts =
        size == 2   ? *(const cube__i16x8 *)from
        : is_signed ? __builtin_convertvector(*(const cube__i8x8 *)from, cube__i16x8)
                    : __builtin_convertvector(*(const cube__u8x8 *)from, cube__i16x8);
    *(cube__i32x8 *)to = is_signed ? __builtin_convertvector(shorts, cube__i32x8)
                                   : __builtin_convertvector((cube__u16x8)shorts, cube__i32x8);
}

CUBE__INLINE void cube__truncate_eight(size_t size, void *to, const void *from) {
    const cube__u16x8 shorts = __builtin_convertvector(*(const cube__u32x8 *)from, cube__u16x8);
    const cube__u8x16 bytes = __builtin_convertvector(
        __builtin_shufflevector(shorts, shorts, 0, 1, 2, 3, 4, 5, 6, 7, 0, 1, 2, 3, 4, 5, 6, 7),
        cube__u8x16);
    if (size == 2)
        *(cube__u16x8 *)to = shorts;
    else
        *(cube__u8x8 *)to = __builtin_shufflevector(bytes, bytes, 0, 1, 2, 3, 4, 5, 6, 7);
}

/* f16 or bf16 to f32, and back. */
CUBE__INLINE void cube__widen_eight(int dtype, void *to, const void *from) {
    if (dtype == CUBE_F16 &&
        (CUBE__WITH_AVX2(widen_f16, to, from) || CUBE__WITH_NEON(widen_f16, to, from)))
        return;
    cube__i32x8 bits;
    cube__extend_eight(2, false, &bits, from);
    cube__i32x8 wide = (cube__i32x8)((cube__u32x8)bits << 16);
    if (dtype == CUBE_F16) {
        const cube__i32x8 magnitude = bits & 0x7fff;
        const cube__i32x8 subnormal =
            (cube__i32x8)(__builtin_convertvector(magnitude, cube__f32x8) * 0x1p-24F);
        const cube__i32x8 finite =
            CUBE__BLEND(CUBE__BELOW(magnitude, 0x400), subnormal, (magnitude << 13) + 0x38000000);
        wide = (wide & INT32_MIN) | finite | (CUBE__BELOW(0x7bff, magnitude) & 0x7f800000);
        wide = CUBE__BLEND(CUBE__BELOW(0x7c00, magnitude), INT32_MAX, wide);
    }
    *(cube__i32x8 *)to = wide;
}

CUBE__INLINE void cube__narrow_eight(int dtype, void *to, const void *from) {
    if (dtype == CUBE_F16
            ? CUBE__WITH_AVX2(narrow_f16, to, from) || CUBE__WITH_NEON(narrow_f16, to, from)
            : CUBE__WITH_AVX2(narrow_bf16, to, from))
        return;
    const cube__i32x8 wide = *(const cube__i32x8 *)from;
    const cube__i32x8 magnitude = wide & INT32_MAX;
    const cube__u32x8 bits = (cube__u32x8)wide;
    cube__i32x8 narrow = (cube__i32x8)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
    if (dtype == CUBE_F16) {
        const cube__i32x8 normal =
            (cube__i32x8)(((cube__u32x8)magnitude - 0x37fff001 + (bits >> 13 & 1)) >> 13);
        const cube__i32x8 subnormal = (cube__i32x8)((cube__f32x8)magnitude + 0.5F) - 0x3f000000;
        narrow = CUBE__BLEND(CUBE__BELOW(magnitude, 0x47800000), normal, 0x7c00);
        narrow = CUBE__BLEND(CUBE__BELOW(magnitude, 0x38800000), subnormal, narrow);
        narrow |= wide >> 16 & 0x8000;
    }
    narrow = CUBE__BLEND(CUBE__BELOW(0x7f800000, magnitude), 0x7fff, narrow);
    cube__truncate_eight(2, to, &narrow);
}

/* f32 to 32-bit lanes that hold an integer of `size` 1 or 2. */
CUBE__INLINE void cube__saturate_eight(size_t size, bool is_signed, void *to, const void *from) {
    const int32_t highest = (1 << (8 * size - is_signed)) - 1;
    const cube__i32x8 bits = *(const cube__i32x8 *)from;
    const cube__i32x8 magnitude = bits & INT32_MAX;
    const cube__i32x8 most =
        CUBE__BLEND(bits >> 31, (int32_t)cube__f32_bits(is_signed ? (float)highest + 1 : 0),
                    (int32_t)cube__f32_bits((float)highest));
    const cube__i32x8 kept = CUBE__BLEND(CUBE__BELOW(magnitude, most), magnitude, most) &
                             ~CUBE__BELOW(0x7f800000, magnitude);
    *(cube__i32x8 *)to =
        __builtin_convertvector((cube__f32x8)(kept | (bits & INT32_MIN)), cube__i32x8);
}

enum {
    CUBE__BYTE_SET = 1 << CUBE_I8 | 1 << CUBE_U8,
    CUBE__SHORT_SET = 1 << CUBE_I16 | 1 << CUBE_U16,
    CUBE__HALF_SET = 0 CUBE__HALVES(CUBE__GROUP_BIT, ~),
    CUBE__SMALL_SET = CUBE__BYTE_SET | CUBE__SHORT_SET
};

/* Whether cube__convert_run takes this pair of dtypes, in either order. */
#define CUBE__IS_QUICK_PAIR(a, b) \
    (a == CUBE_F32 ? CUBE__IN_SET(b, CUBE__SMALL_SET | CUBE__HALF_SET) \
                   : (a == CUBE_I32 || a == CUBE_U32) && CUBE__IN_SET(b, CUBE__SMALL_SET))

CUBE__INLINE size_t cube__size_in_pair(int dtype) {
    return CUBE__IN_SET(dtype, CUBE__BYTE_SET)                     ? 1
           : CUBE__IN_SET(dtype, CUBE__SHORT_SET | CUBE__HALF_SET) ? 2
                                                                   : 4;
}

CUBE__INLINE void cube__convert_eight(int to_dtype, void *to, int from_dtype, const void *from) {
    const bool widens = cube__size_in_pair(to_dtype) == 4;
    const int small = widens ? from_dtype : to_dtype;
    const bool is_signed = small == CUBE_I8 || small == CUBE_I16;
    cube__i32x8 words;
    if (CUBE__IN_SET(from_dtype, CUBE__HALF_SET)) {
        cube__widen_eight(from_dtype, to, from);
    } else if (CUBE__IN_SET(to_dtype, CUBE__HALF_SET)) {
        cube__narrow_eight(to_dtype, to, from);
    } else if (widens) {
        cube__extend_eight(cube__size_in_pair(small), is_signed, &words, from);
        *(cube__i32x8 *)to = to_dtype == CUBE_F32
                                 ? (cube__i32x8) __builtin_convertvector(words, cube__f32x8)
                                 : words;
    } else {
        words = *(const cube__i32x8 *)from;
        if (from_dtype == CUBE_F32)
            cube__saturate_eight(cube__size_in_pair(small), is_signed, &words, from);
        cube__truncate_eight(cube__size_in_pair(small), to, &words);
    }
}

/* Stores two runs of `bytes` as one where a register holds both. Else the load of the whole would
 * wait for the two stores to finish. */
CUBE__INLINE void cube__store_both(void *to, const void *low, const void *high, size_t bytes) {
    if (bytes == 8) {
        const cube__u64x2 both = {(*(const cube__u64x1 *)low)[0], (*(const cube__u64x1 *)high)[0]};
        *(cube__u64x2 *)to = both;
    } else if (bytes == 16 && CUBE__REGISTER_BYTES >= 32) {
        *(cube__u32x8 *)to = __builtin_shufflevector(
            *(const cube__u32x4 *)low, *(const cube__u32x4 *)high, 0, 1, 2, 3, 4, 5, 6, 7);
    } else if (bytes == 16) {
        ((cube__u32x4 *)to)[0] = *(const cube__u32x4 *)low;
        ((cube__u32x4 *)to)[1] = *(const cube__u32x4 *)high;
    } else if (CUBE__REGISTER_BYTES >= 64) {
        *(cube__u32x16 *)to =
            __builtin_shufflevector(*(const cube__u32x8 *)low, *(const cube__u32x8 *)high, 0, 1, 2,
                                    3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
    } else {
        ((cube__u32x8 *)to)[0] = *(const cube__u32x8 *)low;
        ((cube__u32x8 *)to)[1] = *(const cube__u32x8 *)high;
    }
}

/* `count` is a multiple of 8. */
CUBE__INLINE void cube__convert_run(int to_dtype, void *to, int from_dtype, const void *from,
                                    size_t count) {
    const size_t made = 8 * cube__size_in_pair(to_dtype),
                 taken = 8 * cube__size_in_pair(from_dtype);
    for (size_t i = 0; i + 1 < count / 8; i += 2) {
        cube__u32x8 low, high;
        cube__convert_eight(to_dtype, &low, from_dtype, (const char *)from + i * taken);
        cube__convert_eight(to_dtype, &high, from_dtype, (const char *)from + (i + 1) * taken);
        cube__store_both((char *)to + i * made, &low, &high, made);
    }
    if (count % 16)
        cube__convert_eight(to_dtype, (char *)to + (count / 8 - 1) * made, from_dtype,
                            (const char *)from + (count / 8 - 1) * taken);
}

#endif
