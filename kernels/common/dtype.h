/* The kinds of dtype that the families take. */
#ifndef CUBE_KERNELS_COMMON_DTYPE_H
#define CUBE_KERNELS_COMMON_DTYPE_H

#include <cube/types.h>

static inline bool is_signed(cube_dtype dtype) {
    return cube_traits_of(dtype).kind == CUBE_CLASS_SIGNED;
}

static inline bool is_integer(cube_dtype dtype) {
    return is_signed(dtype) || cube_traits_of(dtype).kind == CUBE_CLASS_UNSIGNED;
}

static inline bool is_struct(cube_dtype dtype) {
    return cube_traits_of(dtype).kind == CUBE_CLASS_STRUCT;
}

static inline bool is_quantised(cube_dtype dtype) {
    return cube_traits_of(dtype).kind == CUBE_CLASS_QUANTISED;
}

/* A float of `least` to `most` bits. */
static inline bool is_float_of(cube_dtype dtype, uint32_t least, uint32_t most) {
    const cube_dtype_traits traits = cube_traits_of(dtype);
    return traits.kind == CUBE_CLASS_FLOAT && traits.block == 1 && traits.bits >= least &&
           traits.bits <= most;
}

/* An integer, f16, bf16, f32 or f64. */
static inline bool is_numeric(cube_dtype dtype) {
    return is_integer(dtype) || is_float_of(dtype, 16, 64);
}

static inline cube_dtype unsigned_of(size_t bytes) {
    return bytes == 1 ? CUBE_U8 : bytes == 2 ? CUBE_U16 : bytes == 4 ? CUBE_U32 : CUBE_U64;
}

#endif
