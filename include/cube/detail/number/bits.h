/* Floats as bits. Tests on bits give the same answer under fast-math flags. */
#ifndef CUBE_DETAIL_NUMBER_BITS_H
#define CUBE_DETAIL_NUMBER_BITS_H

#include "../../types.h"

#define CUBE__DEFINE_PUN(name, To, From) \
    CUBE__INLINE To name(From value) { \
        To result; \
        CUBE__COPY(&result, &value, sizeof result); \
        return result; \
    }
CUBE__DEFINE_PUN(cube__f32_bits, uint32_t, float)
CUBE__DEFINE_PUN(cube__f64_bits, uint64_t, double)
CUBE__DEFINE_PUN(cube__bits_f32, float, uint32_t)
CUBE__DEFINE_PUN(cube__bits_f64, double, uint64_t)

#define CUBE__F32_SIGN 0x80000000U
#define CUBE__F32_INFINITY 0x7f800000U
#define CUBE__F64_SIGN 0x8000000000000000U
#define CUBE__F64_INFINITY 0x7ff0000000000000U

/* The magnitudes are compared as signed integers, which AVX2 does in one instruction. */
CUBE__INLINE bool cube__f32_is_nan(float x) {
    return (int32_t)(cube__f32_bits(x) & ~CUBE__F32_SIGN) > (int32_t)CUBE__F32_INFINITY;
}

CUBE__INLINE bool cube__f64_is_nan(double x) {
    return (int64_t)(cube__f64_bits(x) & ~CUBE__F64_SIGN) > (int64_t)CUBE__F64_INFINITY;
}

/* condition ? a : b. A CPU compiler moves work into the branches of ?: and then will not vectorise
 * it, so there the choice is made on bits. */
#define CUBE__DEFINE_CHOOSE(name, Bits) \
    CUBE__INLINE cube_##name cube__choose_##name(bool condition, cube_##name a, cube_##name b) { \
        if (CUBE__ON_GPU) \
            return condition ? a : b; \
        const Bits mask = (Bits)0 - condition; \
        return cube__bits_##name((cube__##name##_bits(a) & mask) | \
                                 (cube__##name##_bits(b) & ~mask)); \
    }
CUBE__DEFINE_CHOOSE(f32, uint32_t)
CUBE__DEFINE_CHOOSE(f64, uint64_t)

#endif
