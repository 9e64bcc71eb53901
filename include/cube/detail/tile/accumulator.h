/* The types of accumulators, and of the tiles for their rows and columns: see layout.h. */
#ifndef CUBE_DETAIL_TILE_ACCUMULATOR_H
#define CUBE_DETAIL_TILE_ACCUMULATOR_H

#include "pool.h"

/* Planes go one below another, so that each holds whole rows, unless that leaves over a quarter of
 * their strips empty. f64 has no wgmma, and reads shared memory best in blocks that are near
 * square.
 */
#define CUBE__BLOCKS_FOR(Type, planes, layers, rows, columns) \
    (sizeof(Type) == 8 ? CUBE__MOST_BLOCKS(planes, 1LL * (planes) * (columns) / (rows) / (layers)) \
                       : CUBE__FEWEST_BLOCKS(planes, (layers)*CUBE__DIVIDE_UP(rows, 16)))
#define CUBE__MOST_BLOCKS(planes, square) \
    ((planes) % 8 == 0 && (square) >= 64   ? 8 \
     : (planes) % 4 == 0 && (square) >= 16 ? 4 \
     : (planes) % 2 == 0 && (square) >= 4  ? 2 \
                                           : 1)
#define CUBE__FEWEST_BLOCKS(planes, strips) \
    (CUBE__BLOCKS_WILL_DO(1, planes, strips)   ? 1 \
     : CUBE__BLOCKS_WILL_DO(2, planes, strips) ? 2 \
     : CUBE__BLOCKS_WILL_DO(4, planes, strips) ? 4 \
                                               : 8)
#define CUBE__BLOCKS_WILL_DO(blocks, planes, strips) \
    ((planes) % (2 * blocks) != 0 || \
     3 * CUBE__ROUND_UP(strips, (planes) / blocks ?: 1) <= 4 * (strips))

/* Declares the type `Name`, with constants whose names start with it. */
#define CUBE__ACCUMULATOR_TYPE(Name, Type, units, ...) \
    CUBE__REQUIRE(CUBE__COUNT(__VA_ARGS__) == 2 || CUBE__COUNT(__VA_ARGS__) == 3, \
                  "an accumulator has 2 axes, or 3 for a batch"); \
    CUBE__ACCUMULATOR_FILLED(Name, CUBE__CAT(cube__blocks_of_, Name), Type, ((units) ?: 32), \
                             CUBE__COUNT(__VA_ARGS__), CUBE__THREE_AXES(1, __VA_ARGS__))
#define CUBE__ACCUMULATOR_FILLED(...) CUBE__ACCUMULATOR_NOW(__VA_ARGS__)
#define CUBE__ACCUMULATOR_NOW(Name, blocks, Type, units, rank, a, b, c) \
    CUBE__REQUIRE_TILE(Type, a, b, c); \
    enum { \
        blocks = (a) * (b) * (c) > 1 \
                     ? CUBE__BLOCKS_FOR(Type, (int)units / 32, (int)(a), (int)(b), (int)(c)) \
                     : 0 \
    }; \
    CUBE__UNUSED typedef CUBE__STRUCT_OF( \
        Type, rank, a, b, c, blocks > 0 ? CUBE__ACCUMULATOR : CUBE__PLAIN_TILE, units, \
        blocks > 0 ? 2 : 1, blocks, \
        blocks > 0 ? CUBE__STRIPS_FOR(a, b, units / CUBE__PLANE / (blocks ?: 1)) * \
                         CUBE__BLOCK_EXTENT(c, blocks) / 2 \
                   : 1) Name

/* Where the units that hold a row or a column have no simple pattern, these are plain tiles. */
#define CUBE__DECLARE_PER_ROW(Type, name, tile) \
    enum { \
        cube__repeats_##name = CUBE__SPREAD_BLOCKS(tile) && CUBE__TILE_ROWS(tile) > 1 && \
                               CUBE__TILE_KIND(tile) != CUBE__PER_COLUMN \
    }; \
    CUBE__DECLARE_LIKE(Type, name, tile, CUBE__PER_ROW, CUBE__EXTENT(tile, 1), 1, 1, 1, \
                       2 * CUBE__STRIPS_FOR(CUBE__EXTENT(tile, 0), CUBE__EXTENT(tile, 1), \
                                            CUBE__SPREAD_UNITS(tile) / CUBE__PLANE / \
                                                (CUBE__SPREAD_BLOCKS(tile) ?: 1)))
#define CUBE__DECLARE_PER_COLUMN(Type, name, tile) \
    enum { \
        cube__repeats_##name = CUBE__EXTENT(tile, 0) == 1 && CUBE__EXTENT(tile, 2) > 1 && \
                               (CUBE__SPREAD_BLOCKS(tile) || CUBE__KEEPS_ONE_PIECE(tile)) \
    }; \
    CUBE__DECLARE_LIKE( \
        Type, name, tile, CUBE__PER_COLUMN, 1, CUBE__EXTENT(tile, 2), CUBE__SPREAD_WIDTH(tile), \
        CUBE__SPREAD_WIDTH(tile), \
        CUBE__SPREAD_BLOCKS(tile) \
            ? CUBE__BLOCK_EXTENT(CUBE__EXTENT(tile, 2), CUBE__SPREAD_BLOCKS(tile)) / 4 \
            : CUBE__SPREAD_WIDTH(tile))

/* Whether a unit has the same piece of each row that it holds. */
#define CUBE__KEEPS_ONE_PIECE(tile) \
    (CUBE__SPREAD_UNITS(tile) % \
         CUBE__DIVIDE_UP(CUBE__EXTENT(tile, 2), CUBE__SPREAD_WIDTH(tile)) == \
     0)
#define CUBE__DECLARE_LIKE(Type, name, tile, kind, b, c, width, plain_width, lanes) \
    CUBE__REQUIRE(CUBE__BUILT_IN(Type), "a tile holds numbers, not structs"); \
    CUBE__REQUIRE(CUBE__TILE_KIND(tile) != CUBE__STAGED_TILE || CUBE__KERNEL_FLAGS, \
                  "in a helper, cube_tile_copy must bring a fetched tile into a tile for this"); \
    CUBE__UNUSED CUBE__STRUCT_OF( \
        Type, CUBE__TILE_RANK(tile), CUBE__EXTENT(tile, 0), b, c, \
        cube__repeats_##name > 0 ? kind : CUBE__PLAIN_TILE, CUBE__SPREAD_UNITS(tile), \
        cube__repeats_##name > 0 ? width \
        : (c) > 1                ? plain_width \
                                 : 1, \
        cube__repeats_##name > 0 ? CUBE__SPREAD_BLOCKS(tile) : 0, \
        cube__repeats_##name > 0 \
            ? lanes \
            : CUBE__PLAIN_LANES(CUBE__SPREAD_UNITS(tile), (c) > 1 ? plain_width : 1, \
                                CUBE__EXTENT(tile, 0), b, c)) name = CUBE__ZEROS

#endif
