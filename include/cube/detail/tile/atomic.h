/* A tile's atomics at each kind of place. A place that is no cube_at is ()(macro, arguments...). */
#ifndef CUBE_DETAIL_TILE_ATOMIC_H
#define CUBE_DETAIL_TILE_ATOMIC_H

#include "indexed.h"
#include "rows.h"

#define CUBE__UPDATE_TILE(operation, view, tile, at) \
    CUBE__UPDATE_PLACED(operation, view, tile, \
                        CUBE__IF(CUBE__IS_MARKED(at))(CUBE__UNMARK, CUBE__OFFSETS_AS_PLACE)(at))
#define CUBE__OFFSETS_AS_PLACE(at) CUBE__UPDATE_AT_OFFSETS, CUBE__OPEN at
#define CUBE__UPDATE_PLACED(...) CUBE__UPDATE_PLACED_NOW(__VA_ARGS__)
#define CUBE__UPDATE_PLACED_NOW(operation, view, tile, macro, ...) \
    macro(operation, view, tile, __VA_ARGS__)

#define CUBE__UPDATE_AT_OFFSETS(operation, view, tile, ...) \
    do { \
        CUBE__NAME_TILE(cube__stored, CUBE__UNFLIPPED(tile)); \
        CUBE__BEGIN_PATCH(*cube__stored, CUBE__IS_FLIPPED(tile), view, __VA_ARGS__); \
        CUBE__WRITE_PIECES(operation, *cube__stored, CUBE__PIECE_IN_PATCH, true); \
    } while (0)

#define CUBE__UPDATE_AT_INDICES(operation, view, tile, indices) \
    CUBE__SCATTER(operation, view, tile, true, true, (cube__where, indices))

#define CUBE__UPDATE_AT_ROWS(operation, view, tile, indices, ...) \
    CUBE__WRITE_ROWS(operation, view, tile, CUBE__ROWS_FROM_TILE, indices, __VA_ARGS__)

#endif
