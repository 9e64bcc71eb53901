/* The CPU's ways with whole vectors: see view/vector_lanes.h. Each that gives false has done
 * nothing. */
#ifndef CUBE_DETAIL_TARGET_CPU_LANES_H
#define CUBE_DETAIL_TARGET_CPU_LANES_H

#include "conversions.h"

#define CUBE__CONVERTS_QUICKLY(to, from, count) \
    ((count) % 8 == 0 && (CUBE__IS_QUICK_PAIR(to, from) || CUBE__IS_QUICK_PAIR(from, to)))

#define CUBE__SHUFFLE_LANES(result, a, b, ...) \
    CUBE__NATIVE(result) = __builtin_shufflevector(CUBE__NATIVE(a), CUBE__NATIVE(b), __VA_ARGS__)

/* A register at a time, since gcc would copy a wider vector, or one in a struct, 16 bytes at a
 * time. */
CUBE__INLINE bool cube__copy_run(void *to, const void *from, size_t bytes) {
    if (bytes == 64 && CUBE__REGISTER_BYTES == 64)
        *(cube__u32x16 *)to = *(const cube__u32x16 *)from;
    else if (bytes % 32 != 0)
        CUBE__COPY(to, from, bytes);
    else
        for (size_t i = 0; i < bytes / 32; i++)
            ((cube__u32x8 *)to)[i] = ((const cube__u32x8 *)from)[i];
    return true;
}

/* The instructions take seven bits of a's bytes beside signed ones of b, so the top bits go by
 * themselves. That step folds away where they are known to be zeros, as they are for 4-bit values.
 */
CUBE__INLINE bool cube__dot_eight(bool a_signed, bool b_signed, CUBE__UNUSED void *sums,
                                  const void *a, CUBE__UNUSED const void *b) {
    if (a_signed == b_signed && CUBE__WITH_NEON(add_products, sums, a, b, a_signed, false))
        return true;
    if (!b_signed)
        return CUBE__WITH_AVX2(add_unsigned_products, sums, a, b);
    const cube__u32x8 top = *(const cube__u32x8 *)a & 0x80808080U;
    CUBE__UNUSED const cube__u32x8 rest = *(const cube__u32x8 *)a ^ top;
    CUBE__UNUSED const uint32_t any =
        top[0] | top[1] | top[2] | top[3] | top[4] | top[5] | top[6] | top[7];
    if (!CUBE__WITH_AVX2(add_small_products, sums, &rest, b, false) &&
        !CUBE__WITH_NEON(add_products, sums, &rest, b, true, false))
        return false;
    return (cube__is_known(any) && any == 0) ||
           CUBE__WITH_AVX2(add_small_products, sums, &top, b, a_signed) ||
           CUBE__WITH_NEON(add_products, sums, &top, b, true, true);
}

CUBE__INLINE bool cube__dot_run(bool a_signed, bool b_signed, void *sums, const void *a,
                                const void *b, size_t count) {
    if (count == 4) {
        const cube__u32x4 zeros = {0};
#define CUBE__PADDED(four) \
    __builtin_shufflevector(*(const cube__u32x4 *)four, zeros, 0, 1, 2, 3, 4, 5, 6, 7)
        const cube__u32x8 left = CUBE__PADDED(a), right = CUBE__PADDED(b);
        cube__u32x8 totals = CUBE__PADDED(sums);
        const bool done = cube__dot_eight(a_signed, b_signed, &totals, &left, &right);
        *(cube__u32x4 *)sums = __builtin_shufflevector(totals, totals, 0, 1, 2, 3);
        return done;
    }
    bool done = false;
    for (size_t at = 0; at + 32 <= 4 * count; at += 32)
        done = cube__dot_eight(a_signed, b_signed, (char *)sums + at, (const char *)a + at,
                               (const char *)b + at);
    return done;
}

/* Tables of 16 bytes, and of 8 or 16 words, by indices that are as wide as the entries. */
CUBE__INLINE bool cube__look_up_run(CUBE__UNUSED void *to, CUBE__UNUSED const void *table,
                                    size_t entries, size_t size, const void *indices,
                                    size_t count) {
    bool done = false;
    if (size == 1 && entries == 16) {
        for (size_t at = 0; at + 32 <= count; at += 32)
            done = CUBE__WITH_AVX2(look_up_32_bytes, (char *)to + at, table,
                                   (const char *)indices + at);
        const bool finished = done;
        for (size_t at = 0; !finished && at + 16 <= count; at += 16)
            done = CUBE__WITH_AVX2(look_up_16_bytes, (char *)to + at, table,
                                   (const char *)indices + at) ||
                   CUBE__WITH_NEON(look_up_16_bytes, (char *)to + at, table,
                                   (const char *)indices + at);
    }
    for (size_t i = 0; size == 4 && (entries == 8 || entries == 16) && i < count / 8; i++) {
        CUBE__UNUSED const cube__u32x8 at = ((const cube__u32x8 *)indices)[i];
        cube__i32x8 low = {0}, high = {0};
        done = CUBE__WITH_AVX2(look_up_words, &low, table, &at);
        if (entries == 16 && CUBE__WITH_AVX2(look_up_words, &high, (const char *)table + 32, &at))
            low = CUBE__BLEND((cube__i32x8)(at << 28) >> 31, high, low);
        ((cube__i32x8 *)to)[i] = low;
    }
    return done;
}

/* A struct's fields lie too far apart for a loop over them to vectorise. */
CUBE__INLINE float cube__widen_lone_f16(cube_f16 x) {
    CUBE__UNUSED float wide = 0;
    return CUBE__WITH_AVX2(widen_one_f16, &wide, x.bits) ? wide : cube__widen_f16(x);
}

#endif
