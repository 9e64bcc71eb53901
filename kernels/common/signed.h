/* Signed integers go through the kernels for unsigned ones, which halves their instances. */
#ifndef CUBE_KERNELS_COMMON_SIGNED_H
#define CUBE_KERNELS_COMMON_SIGNED_H

#include <cube/kernels.h>

#include "dtype.h"

#define UNSIGNED_AND_FLOATS u8, u16, u32, u64, CUBE_FLOATS

/* With `sign` as their top bit, flipping it puts signed integers in unsigned order. */
#define FLIPPED(value, sign) WITH_BITS_FLIPPED(value, cube_is_integer(value) ? (sign) : 0)
#define WITH_BITS_FLIPPED(value, bits) \
    cube_bitcast(__typeof__(value), \
                 (cube_bits(value))(cube_bitcast(cube_bits(value), value) ^ (bits)))

static inline uint64_t sign_of(cube_dtype dtype) {
    return is_signed(dtype) ? 1ULL << (cube_traits_of(dtype).bits - 1) : 0;
}

static inline cube_tensor as_unsigned(cube_tensor tensor) {
    if (is_signed(tensor.dtype))
        tensor.dtype = unsigned_of(cube_dtype_size(tensor.dtype));
    return tensor;
}

#endif
