/* Listing a generic file's instances, and what each is built for. */
#ifndef CUBE_KERNELS_COMMON_CONFIG_H
#define CUBE_KERNELS_COMMON_CONFIG_H

#include <cube/kernels.h>

/* Turns a table of rows into CUBE_CONFIGS: AFTER_FIRST(~ TABLE(AS_CONFIG)). */
#define AS_CONFIG(...) , (__VA_ARGS__)
#define AFTER_FIRST(...) AFTER_FIRST_NOW(__VA_ARGS__)
#define AFTER_FIRST_NOW(first, ...) __VA_ARGS__

/* Turns it into the rows of an array, for the launcher. */
#define AS_ROW(...) {__VA_ARGS__},

/* An unrolled loop, in a file whose config has ROWS. */
#define EACH_ROW(row) \
    cube_unroll \
    for (u32 row = 0; row < cube_const(ROWS); row++)

/* Each level of SIMD takes as long again to compile, so the widest go to the types that gain most.
 */
#define SIMD_FOR(Type) \
    (cube_dtype_of(Type) == CUBE_F32 ? CUBE_SIMD_AVX512 \
     : cube_is_narrow(Type)          ? CUBE_SIMD_AVX2 \
                                     : CUBE_SIMD_PORTABLE)
#define LANES_FOR(Type) (cube_vec_width(Type) > 8 ? 8 : cube_vec_width(Type))

#endif
