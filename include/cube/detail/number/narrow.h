/* f16, bf16, e4m3 and e5m2 to and from f32. */
#ifndef CUBE_DETAIL_NUMBER_NARROW_H
#define CUBE_DETAIL_NUMBER_NARROW_H

#include "portable.h"

#include CUBE__TARGET_NUMBERS

CUBE__INLINE float cube__widen_bf16(cube_bf16 x) {
    return cube__bits_f32((uint32_t)x.bits << 16);
}

CUBE__INLINE float cube__widen_e5m2(cube_e5m2 x) {
    const cube_f16 half = {(uint16_t)(x.bits << 8)};
    return cube__widen_f16(half);
}

#define CUBE__DEFINE_NARROW(name, Bits) \
    CUBE__INLINE cube_##name cube__narrow_##name(float x) { \
        const cube_##name narrow = {(Bits)cube__encode_##name(x)}; \
        return narrow; \
    }
CUBE__DEFINE_NARROW(f16, uint16_t)
CUBE__DEFINE_NARROW(bf16, uint16_t)
CUBE__DEFINE_NARROW(e4m3, uint8_t)
CUBE__DEFINE_NARROW(e5m2, uint8_t)

#endif
