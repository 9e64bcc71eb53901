/* A relaxed atomic for each element of a tile. Elements outside the view are left out. */
#ifndef CUBE_OPS_TILE_ATOMIC_H
#define CUBE_OPS_TILE_ATOMIC_H

#include "../detail/tile/atomic.h"

/* `at` is a cube_at, or one of the two places below. */
#define cube_tile_atomic_add(view, tile, at) CUBE__UPDATE_TILE(CUBE__ADD, view, tile, at)
#define cube_tile_atomic_sub(view, tile, at) CUBE__UPDATE_TILE(CUBE__SUBTRACT, view, tile, at)
#define cube_tile_atomic_min(view, tile, at) CUBE__UPDATE_TILE(CUBE__MIN, view, tile, at)
#define cube_tile_atomic_max(view, tile, at) CUBE__UPDATE_TILE(CUBE__MAX, view, tile, at)
#define cube_tile_atomic_and(view, tile, at) CUBE__UPDATE_TILE(CUBE__AND, view, tile, at)
#define cube_tile_atomic_or(view, tile, at) CUBE__UPDATE_TILE(CUBE__OR, view, tile, at)
#define cube_tile_atomic_xor(view, tile, at) CUBE__UPDATE_TILE(CUBE__XOR, view, tile, at)
#define cube_tile_atomic_store(view, tile, at) CUBE__UPDATE_TILE(CUBE__EXCHANGE, view, tile, at)

/* Where cube_tile_scatter would store, and where cube_tile_scatter_rows would with these offsets.
 */
#define cube_at_indices(indices) ()(CUBE__UPDATE_AT_INDICES, indices)
#define cube_at_rows(indices, ...) ()(CUBE__UPDATE_AT_ROWS, indices, __VA_ARGS__)

#endif
