/* f16 and bf16 to and from f32, eight lanes at a time, with the results of narrow.h. Compilers give
 * a short loop that mixes 16-bit and 32-bit lanes only half the SIMD width, so this is explicit. */
#ifndef CUBE_DETAIL_TARGET_CPU_HALVES_H
#define CUBE_DETAIL_TARGET_CPU_HALVES_H

typedef uint16_t cube__eight_halves __attribute__((vector_size(16), aligned(1), may_alias));
typedef int32_t cube__eight_words __attribute__((vector_size(32), aligned(1), may_alias));
typedef uint32_t cube__eight_bits __attribute__((vector_size(32)));
typedef float cube__eight_floats __attribute__((vector_size(32)));

/* Lanes of -1 where a < b, for lanes that are not negative; and a choice by such a mask. */
#define CUBE__BELOW(a, b) (((a) - (b)) >> 31)
#define CUBE__BLEND(mask, yes, no) (((yes) & (mask)) | ((no) & ~(mask)))

CUBE__INLINE void cube__widen_eight(int dtype, void *to, const void *from) {
    const cube__eight_words bits =
        __builtin_convertvector(*(const cube__eight_halves *)from, cube__eight_words);
    cube__eight_words wide = (cube__eight_words)((cube__eight_bits)bits << 16);
    if (dtype == CUBE_F16) {
        const cube__eight_words magnitude = bits & 0x7fff;
        const cube__eight_words subnormal =
            (cube__eight_words)(__builtin_convertvector(magnitude, cube__eight_floats) * 0x1p-24F);
        const cube__eight_words finite =
            CUBE__BLEND(CUBE__BELOW(magnitude, 0x400), subnormal, (magnitude << 13) + 0x38000000);
        wide = (wide & INT32_MIN) | finite | (CUBE__BELOW(0x7bff, magnitude) & 0x7f800000);
        wide = CUBE__BLEND(CUBE__BELOW(0x7c00, magnitude), INT32_MAX, wide);
    }
    *(cube__eight_words *)to = wide;
}

CUBE__INLINE void cube__narrow_eight(int dtype, void *to, const void *from) {
    const cube__eight_words wide = *(const cube__eight_words *)from;
    const cube__eight_words magnitude = wide & INT32_MAX;
    const cube__eight_bits bits = (cube__eight_bits)wide;
    cube__eight_words narrow = (cube__eight_words)((bits + 0x7fff + (bits >> 16 & 1)) >> 16);
    if (dtype == CUBE_F16) {
        const cube__eight_words normal = (magnitude - 0x38000000 + 0xfff + (wide >> 13 & 1)) >> 13;
        const cube__eight_words subnormal =
            (cube__eight_words)((cube__eight_floats)magnitude + 0.5F) - 0x3f000000;
        narrow = CUBE__BLEND(CUBE__BELOW(magnitude, 0x47800000), normal, 0x7c00);
        narrow = CUBE__BLEND(CUBE__BELOW(magnitude, 0x38800000), subnormal, narrow);
        narrow |= wide >> 16 & 0x8000;
    }
    narrow = CUBE__BLEND(CUBE__BELOW(0x7f800000, magnitude), 0x7fff, narrow);
    *(cube__eight_halves *)to = __builtin_convertvector(narrow, cube__eight_halves);
}

CUBE__INLINE bool cube__widen_run(int dtype, void *wide, const void *from, size_t count) {
    if ((dtype != CUBE_F16 && dtype != CUBE_BF16) || count % 8 != 0)
        return false;
    for (size_t i = 0; i < count; i += 8)
        cube__widen_eight(dtype, (char *)wide + 4 * i, (const char *)from + 2 * i);
    return true;
}

CUBE__INLINE bool cube__narrow_run(int dtype, void *to, const void *wide, size_t count) {
    if ((dtype != CUBE_F16 && dtype != CUBE_BF16) || count % 8 != 0)
        return false;
    for (size_t i = 0; i < count; i += 8)
        cube__narrow_eight(dtype, (char *)to + 2 * i, (const char *)wide + 4 * i);
    return true;
}

#endif
