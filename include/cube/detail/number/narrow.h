/* f16, bf16, e4m3 and e5m2 to and from f32. The portable code gives the bits that the GPU's
 * instructions give, has no branches, and does not depend on how subnormal f32 values are treated.
 */
#ifndef CUBE_DETAIL_NUMBER_NARROW_H
#define CUBE_DETAIL_NUMBER_NARROW_H

#include "bits.h"

#if defined __CUDA_ARCH__
#define CUBE__ARCH __CUDA_ARCH__
#else
#define CUBE__ARCH 0
#endif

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

CUBE__INLINE float cube__widen_f16(cube_f16 x) {
#if CUBE__ARCH
    float wide;
    asm("cvt.f32.f16 %0, %1;" : "=f"(wide) : "h"(x.bits));
    return wide;
#else
    const int32_t magnitude = x.bits & 0x7fff;
    const uint32_t finite = cube__f32_bits(cube__decode((uint32_t)magnitude, 10, 15));
    const uint32_t infinite = magnitude >= 0x7c00 ? CUBE__F32_INFINITY : 0;
    const uint32_t wide = finite | infinite | (uint32_t)(x.bits >> 15) << 31;
    return cube__choose_f32(magnitude > 0x7c00, cube__bits_f32(~CUBE__F32_SIGN),
                            cube__bits_f32(wide));
#endif
}

CUBE__INLINE float cube__widen_bf16(cube_bf16 x) {
    return cube__bits_f32((uint32_t)x.bits << 16);
}

CUBE__INLINE float cube__widen_e5m2(cube_e5m2 x) {
    const cube_f16 half = {(uint16_t)(x.bits << 8)};
    return cube__widen_f16(half);
}

CUBE__INLINE float cube__widen_e4m3(cube_e4m3 x) {
#if CUBE__ARCH >= 890
    uint32_t pair;
    asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(pair) : "h"((uint16_t)x.bits));
    const cube_f16 half = {(uint16_t)pair};
    return cube__widen_f16(half);
#else
    const uint32_t magnitude = x.bits & 0x7fU;
    const uint32_t wide = cube__f32_bits(cube__decode(magnitude, 3, 7));
    return cube__choose_f32(magnitude == 0x7f, cube__bits_f32(~CUBE__F32_SIGN),
                            cube__bits_f32(wide | (uint32_t)(x.bits >> 7) << 31));
#endif
}

/* The GPU narrows two values with one instruction: `low` goes to the lower bits. */
#if CUBE__ARCH >= 800
#define CUBE__DEFINE_NARROW_PAIR(name, Pair, constraint, instruction) \
    CUBE__INLINE Pair cube__narrow_pair_##name(float low, float high) { \
        Pair pair; \
        asm(instruction " %0, %1, %2;" : "=" constraint(pair) : "f"(high), "f"(low)); \
        return pair; \
    }
CUBE__DEFINE_NARROW_PAIR(f16, uint32_t, "r", "cvt.rn.f16x2.f32")
CUBE__DEFINE_NARROW_PAIR(bf16, uint32_t, "r", "cvt.rn.bf16x2.f32")
#endif
#if CUBE__ARCH >= 890
CUBE__DEFINE_NARROW_PAIR(e4m3, uint16_t, "h", "cvt.rn.satfinite.e4m3x2.f32")
CUBE__DEFINE_NARROW_PAIR(e5m2, uint16_t, "h", "cvt.rn.satfinite.e5m2x2.f32")
#endif

CUBE__INLINE cube_f16 cube__narrow_f16(float x) {
#if CUBE__ARCH >= 800
    const uint32_t bits = cube__narrow_pair_f16(x, 0);
#else
    const uint32_t bits = cube__encode(x, 10, 15, 0x7c00, 0x7fff) | cube__sign_at(x, 15);
#endif
    const cube_f16 narrow = {(uint16_t)bits};
    return narrow;
}

CUBE__INLINE cube_bf16 cube__narrow_bf16(float x) {
#if CUBE__ARCH >= 800
    const uint32_t bits = cube__narrow_pair_bf16(x, 0);
#else
    const uint32_t wide = cube__f32_bits(x);
    const uint32_t bits = cube__f32_is_nan(x) ? 0x7fff : (wide + 0x7fff + (wide >> 16 & 1)) >> 16;
#endif
    const cube_bf16 narrow = {(uint16_t)bits};
    return narrow;
}

CUBE__INLINE cube_e4m3 cube__narrow_e4m3(float x) {
#if CUBE__ARCH >= 890
    const uint32_t bits = cube__narrow_pair_e4m3(x, 0);
#else
    const uint32_t bits = cube__encode(x, 3, 7, 0x7e, 0x7f) | cube__sign_at(x, 7);
#endif
    const cube_e4m3 narrow = {(uint8_t)bits};
    return narrow;
}

CUBE__INLINE cube_e5m2 cube__narrow_e5m2(float x) {
#if CUBE__ARCH >= 890
    const uint32_t bits = cube__narrow_pair_e5m2(x, 0);
#else
    const uint32_t bits = cube__encode(x, 2, 15, 0x7b, 0x7f) | cube__sign_at(x, 7);
#endif
    const cube_e5m2 narrow = {(uint8_t)bits};
    return narrow;
}

#endif
