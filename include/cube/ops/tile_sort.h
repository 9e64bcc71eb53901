/* Ordering a tile's elements. -0 is less than +0, and of equal elements the first comes first. */
#ifndef CUBE_OPS_TILE_SORT_H
#define CUBE_OPS_TILE_SORT_H

#include "../detail/tile/argmax.h"
#include "../detail/tile/sort.h"

/* The row-major index, as a u32, of the first NaN, or else of the first best element. */
#define cube_tile_argmin(tile) CUBE__OF_TILE(CUBE__FIND_BEST, tile, true)
#define cube_tile_argmax(tile) CUBE__OF_TILE(CUBE__FIND_BEST, tile, false)

/* The same along a constant axis. `to` has extent 1 there. */
#define cube_tile_argmin_along(to, from, axis) \
    CUBE__ON_TILES(CUBE__FIND_BEST_ALONG, (to, from), axis, true)
#define cube_tile_argmax_along(to, from, axis) \
    CUBE__ON_TILES(CUBE__FIND_BEST_ALONG, (to, from), axis, false)

enum { CUBE_ASCENDING = 0, CUBE_DESCENDING = 1 };

/* These order each row, with NaN as the greatest value. `indices` gets the columns that the sorted
 * elements came from. */
#define cube_tile_sort(tile, order) CUBE__ON_TILES(CUBE__SORT, (tile), order)
#define cube_tile_argsort(indices, from, order) \
    CUBE__ON_TILES(CUBE__ARGSORT, (indices, from), order)

/* The start of each sorted row: as many elements as `to` and `indices` have columns. */
#define cube_tile_top_k(to, indices, from, order) \
    CUBE__ON_TILES(CUBE__TOP_K, (to, indices, from), order)

#endif
