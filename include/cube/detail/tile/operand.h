/* Naming the tiles that an operation is given, and declaring those that it needs on the way. */
#ifndef CUBE_DETAIL_TILE_OPERAND_H
#define CUBE_DETAIL_TILE_OPERAND_H

#include "../number/integer.h"
#include "sources.h"

/* Declares `name` as a pointer to the tile. */
#define CUBE__NAME_TILE(name, tile) \
    CUBE__REQUIRE_TILES(CUBE__IS_TILE(tile)); \
    const CUBE__LET name = CUBE__TILE_ADDRESS(tile)
#define CUBE__NAME_DESTINATION(name, tile) \
    CUBE__NAME_TILE(name, tile); \
    CUBE__REQUIRE_WRITABLE(*name)

/* Declares the constant `name` as the axis among all three. */
#define CUBE__NAME_AXIS(name, tile, axis) \
    CUBE__REQUIRE((axis) >= 0 && (axis) < CUBE__TILE_RANK(tile), "the tile has no such axis"); \
    enum { name = (axis) >= 0 && (axis) < CUBE__TILE_RANK(tile) ? CUBE__FULL_AXIS(tile, axis) : 2 }

/* An element's place in row-major order. */
CUBE__INLINE uint32_t cube__flat_index(cube__layout layout, cube__spot spot, uint32_t column) {
    return (spot.at[0] * layout.extents[1] + spot.at[1]) * layout.extents[2] + column;
}

#define CUBE__HELD_COUNT(tile) (sizeof(tile).cube__lanes / sizeof(tile).cube__lanes[0])
#define CUBE__LANE_KIND(tile) \
    (CUBE__TILE_KIND(tile) == CUBE__STAGED_TILE ? (uint32_t)CUBE__PLAIN_TILE \
                                                : CUBE__TILE_KIND(tile))

/* The type of a tile with these three extents, which lies as another does. */
#define CUBE__TILE_LIKE(Type, tile, ...) CUBE__TILE_LIKE_NOW(Type, tile, __VA_ARGS__)
#define CUBE__TILE_LIKE_NOW(Type, tile, a, b, c) \
    CUBE__STRUCT_OF(Type, 3, a, b, c, CUBE__LANE_KIND(tile), CUBE__SPREAD_UNITS(tile), \
                    CUBE__SPREAD_WIDTH(tile), CUBE__SPREAD_BLOCKS(tile), CUBE__HELD_COUNT(tile))

#define CUBE__REQUIRE_SHAPE_OF(tile, other) \
    CUBE__REQUIRE_EXTENTS(tile, CUBE__TILE_RANK(other), CUBE__EXTENT(other, 0), \
                          CUBE__EXTENT(other, 1), CUBE__EXTENT(other, 2))

#define CUBE__REQUIRE_INDICES(tile, count) \
    CUBE__REQUIRE(CUBE__IN_SET(CUBE__TILE_DTYPE(tile), CUBE__INTEGER_SET) && \
                      (count)-1 <= UINT64_MAX >> (64 - CUBE__VALUE_BITS((tile).cube__lanes[0])), \
                  "a tile of indices has an integer type that holds the largest one")

#endif
