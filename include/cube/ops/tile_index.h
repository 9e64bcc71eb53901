/* Tile accesses through indices and under masks. Indices and masks are tiles, and broadcast. A mask
 * selects the elements where it is not zero. */
#ifndef CUBE_OPS_TILE_INDEX_H
#define CUBE_OPS_TILE_INDEX_H

#include "../detail/tile/indexed.h"
#include "../detail/tile/rows.h"

/* Elements of a view of rank 1. An index outside it is a fault, unless the mask leaves it out. */
#define cube_tile_gather(tile, view, indices) \
    CUBE__ON_TILES(CUBE__GATHER_TILE, (tile), view, indices)
#define cube_tile_gather_if(tile, view, indices, mask, pad) \
    CUBE__GATHER_PADDED(tile, view, pad, cube__keep != 0, false, (cube__where, indices), \
                        (cube__keep, mask))
#define cube_tile_scatter(view, indices, tile) \
    CUBE__SCATTER(CUBE__PLAIN_STORE, view, tile, true, false, (cube__where, indices))
#define cube_tile_scatter_if(view, indices, tile, mask) \
    CUBE__SCATTER(CUBE__PLAIN_STORE, view, tile, cube__keep != 0, false, (cube__where, indices), \
                  (cube__keep, mask))

/* An index outside the view gives `pad`. */
#define cube_tile_gather_or(tile, view, indices, pad) \
    CUBE__GATHER_PADDED(tile, view, pad, true, true, (cube__where, indices))

/* cube_tile_store, for the elements that the mask selects. */
#define cube_tile_store_if(view, tile, at, mask) CUBE__STORE_MASKED(view, tile, mask, CUBE__OPEN at)

/* A load and a store in which row r of the tile is the view's row first + indices[r]. `indices` is
 * a column, and `first` stands in the row's place in the cube_at. A negative index is outside. */
#define cube_tile_gather_rows(tile, view, indices, at, pad) \
    CUBE__ON_TILES(CUBE__READ_ROWS, (tile), view, CUBE__ROWS_FROM_TILE, indices, pad, CUBE__OPEN at)
#define cube_tile_scatter_rows(view, indices, tile, at) \
    CUBE__WRITE_ROWS(CUBE__PLAIN_STORE, view, tile, CUBE__ROWS_FROM_TILE, indices, CUBE__OPEN at)

/* The same with the row list[first + r], as in cube_fetch_rows. `list` is a view of rank 1. */
#define cube_tile_load_rows(tile, view, list, at, pad) \
    CUBE__ON_TILES(CUBE__READ_ROWS, (tile), view, CUBE__ROWS_FROM_VIEW, list, pad, CUBE__OPEN at)
#define cube_tile_store_rows(view, list, tile, at) \
    CUBE__WRITE_ROWS(CUBE__PLAIN_STORE, view, tile, CUBE__ROWS_FROM_VIEW, list, CUBE__OPEN at)

#endif
