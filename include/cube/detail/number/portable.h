/* What a target uses where it has no instruction. This code gives the bits that the GPU's
 * instructions give, has no branches, and does not depend on how subnormal f32 values are treated.
 */
#ifndef CUBE_DETAIL_NUMBER_PORTABLE_H
#define CUBE_DETAIL_NUMBER_PORTABLE_H

#include "bits.h"

/* The f32 for a finite magnitude in a format with `mantissa` bits and this exponent bias. */
CUBE__INLINE float cube__decode(uint32_t magnitude, int mantissa, int bias) {
    const uint32_t normal = (magnitude << (23 - mantissa)) + ((uint32_t)(127 - bias) << 23);
    const float smallest = cube__bits_f32((uint32_t)(127 + 1 - bias - mantissa) << 23);
    const float subnormal = (float)(int32_t)magnitude * smallest;
    return cube__choose_f32((int32_t)magnitude < (1 << mantissa), subnormal,
                            cube__bits_f32(normal));
}

/* The nearest magnitude in such a format, ties to even, and at most `largest`. NaN gives `nan`. */
CUBE__INLINE uint32_t cube__encode(float x, int mantissa, int bias, int32_t largest, int32_t nan) {
    const int dropped = 23 - mantissa;
    const uint32_t magnitude = cube__f32_bits(x) & ~CUBE__F32_SIGN;
    const uint32_t rounded = magnitude + (1U << (dropped - 1)) - 1 + (magnitude >> dropped & 1);
    const int32_t normal = (int32_t)(rounded >> dropped) - ((127 - bias) << mantissa);
    /* Adding a power of two whose last bit is the format's smallest step does the rounding. */
    const uint32_t anchor = (uint32_t)(127 + 1 - bias + dropped) << 23;
    const uint32_t subnormal =
        cube__f32_bits(cube__bits_f32(magnitude) + cube__bits_f32(anchor)) - anchor;
    const uint32_t small = 0U - ((int32_t)magnitude < (127 + 1 - bias) << 23);
    const int32_t finite = normal < largest ? normal : largest;
    const int32_t large = cube__f32_is_nan(x) ? nan : finite;
    return (subnormal & small) | ((uint32_t)large & ~small);
}

/* The sign of x, moved to `position`. NaN has none. */
CUBE__INLINE uint32_t cube__sign_at(float x, int position) {
    return cube__f32_is_nan(x) ? 0 : cube__f32_bits(x) >> 31 << position;
}

CUBE__INLINE float cube__portable_widen_f16(cube_f16 x) {
    const int32_t magnitude = x.bits & 0x7fff;
    const uint32_t finite = cube__f32_bits(cube__decode((uint32_t)magnitude, 10, 15));
    const uint32_t infinite = magnitude >= 0x7c00 ? CUBE__F32_INFINITY : 0;
    const uint32_t wide = finite | infinite | (uint32_t)(x.bits >> 15) << 31;
    return cube__choose_f32(magnitude > 0x7c00, cube__bits_f32(~CUBE__F32_SIGN),
                            cube__bits_f32(wide));
}

CUBE__INLINE float cube__portable_widen_e4m3(cube_e4m3 x) {
    const uint32_t magnitude = x.bits & 0x7fU;
    const uint32_t wide = cube__f32_bits(cube__decode(magnitude, 3, 7));
    return cube__choose_f32(magnitude == 0x7f, cube__bits_f32(~CUBE__F32_SIGN),
                            cube__bits_f32(wide | (uint32_t)(x.bits >> 7) << 31));
}

CUBE__INLINE uint32_t cube__portable_encode_f16(float x) {
    return cube__encode(x, 10, 15, 0x7c00, 0x7fff) | cube__sign_at(x, 15);
}

CUBE__INLINE uint32_t cube__portable_encode_bf16(float x) {
    const uint32_t wide = cube__f32_bits(x);
    return cube__f32_is_nan(x) ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
}

CUBE__INLINE uint32_t cube__portable_encode_e4m3(float x) {
    return cube__encode(x, 3, 7, 0x7e, 0x7f) | cube__sign_at(x, 7);
}

CUBE__INLINE uint32_t cube__portable_encode_e5m2(float x) {
    return cube__encode(x, 2, 15, 0x7b, 0x7f) | cube__sign_at(x, 7);
}

/* NaN propagates, and -0 is below +0, so the order of the operands never matters. Flipping the
 * magnitude of a negative float gives an integer that sorts as the float does. */
#define CUBE__DEFINE_EXTREME(name, Signed, Unsigned, highest) \
    CUBE__INLINE cube_##name cube__portable_extreme_##name(bool largest, cube_##name a, \
                                                           cube_##name b) { \
        const Signed bits_a = (Signed)cube__##name##_bits(a); \
        const Signed bits_b = (Signed)cube__##name##_bits(b); \
        const Signed key_a = bits_a < 0 ? bits_a ^ highest : bits_a; \
        const Signed key_b = bits_b < 0 ? bits_b ^ highest : bits_b; \
        const cube_##name best = \
            cube__choose_##name(largest ? key_b > key_a : key_b < key_a, b, a); \
        const cube_##name nan = cube__bits_##name((Unsigned)highest); \
        return cube__choose_##name(cube__##name##_is_nan(a), nan, \
                                   cube__choose_##name(cube__##name##_is_nan(b), nan, best)); \
    }
CUBE__DEFINE_EXTREME(f32, int32_t, uint32_t, INT32_MAX)
CUBE__DEFINE_EXTREME(f64, int64_t, uint64_t, INT64_MAX)

#endif
