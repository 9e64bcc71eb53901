/* Calls that mix f32 with one 16-bit dtype. A kernel takes each tensor as a pair of views, of its
 * type T and of f32, one of which is absent. */
#ifndef CUBE_KERNELS_NORM_MIXED_H
#define CUBE_KERNELS_NORM_MIXED_H

#include <cube/kernels.h>

#define MIXED_IN(name, rank) cube_in(T, name, rank), cube_in(f32, wide_##name, rank)
#define MIXED_OUT(name, rank) cube_out(T, name, rank), cube_out(f32, wide_##name, rank)
#define IS_WIDE(name) (cube_is_narrow(T) && cube_len(wide_##name))
#define IS_GIVEN(name) (cube_len(name) || IS_WIDE(name))

#define LOAD_MIXED(tile, name, at, pad) \
    do { \
        if (IS_WIDE(name)) \
            cube_tile_load(tile, wide_##name, at, (f32)(pad)); \
        else \
            cube_tile_load(tile, name, at, pad); \
    } while (0)

#define STORE_MIXED(name, tile, at) \
    do { \
        if (IS_WIDE(name)) \
            cube_tile_store(wide_##name, tile, at); \
        else \
            cube_tile_store(name, tile, at); \
    } while (0)

/* The arguments for such a pair, where T is `type`. */
#define MIXED(tensor, type) \
    (tensor).dtype == (type) ? (tensor) : CUBE_NONE, (tensor).dtype == (type) ? CUBE_NONE : (tensor)

/* `type` starts as x's dtype, and takes in that of one tensor after another. */
cube_status cube_library_mix(cube_dtype *type, const char *name, cube_tensor tensor);

#endif
