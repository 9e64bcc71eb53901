/* Moving elements between tiles of different shapes. These convert as cube_cast does, and a
 * destination may be its own source. */
#ifndef CUBE_OPS_TILE_SHAPE_H
#define CUBE_OPS_TILE_SHAPE_H

#include "../detail/tile/shape.h"

/* The same elements in row-major order. */
#define cube_tile_reshape(to, from) CUBE__ON_TILES(CUBE__RESHAPE, (to, from))

/* cube_tile_permute(to, from, 2, 0, 1): each axis of `to` is that constant axis of `from`. */
#define cube_tile_permute(to, from, ...) CUBE__ON_TILES(CUBE__PERMUTE, (to, from), __VA_ARGS__)

/* cube_tile_load and cube_tile_store, with a tile in the view's place. */
#define cube_tile_extract(to, from, at, pad) \
    CUBE__ON_TILES(CUBE__EXTRACT, (to, from), pad, CUBE__OPEN at)
#define cube_tile_insert(to, from, at) CUBE__ON_TILES(CUBE__INSERT, (to, from), CUBE__OPEN at)

/* `front` and then `back` make up the whole along a constant axis. */
#define cube_tile_split(front, back, from, axis) \
    CUBE__ON_TILES(CUBE__SPLIT_TILE, (front, back, from), axis)
#define cube_tile_join(to, front, back, axis) \
    CUBE__ON_TILES(CUBE__JOIN_TILES, (to, front, back), axis)

/* `even` and `odd` are the whole's columns 0, 2, 4... and 1, 3, 5... */
#define cube_tile_deinterleave(even, odd, from) \
    CUBE__ON_TILES(CUBE__DEINTERLEAVE, (even, odd, from))
#define cube_tile_interleave(to, even, odd) CUBE__ON_TILES(CUBE__INTERLEAVE, (to, even, odd))

/* Declares zeros in the shape of a tile, but with half the columns, which lie so that the two
 * operations above need no shared memory. */
#define cube_tile_per_pair(Type, name, tile) \
    CUBE__DECLARE_BESIDE(CUBE__DECLARE_PER_PAIR, Type, name, tile)

#endif
