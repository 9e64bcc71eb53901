/* The operations that change a tile's shape: what each requires, and which way of move.h the tiles'
 * layouts allow. */
#ifndef CUBE_DETAIL_TILE_SHAPE_H
#define CUBE_DETAIL_TILE_SHAPE_H

#include "move.h"

#define CUBE__LIE_ALIKE(to, from) \
    (CUBE__TILE_KIND(to) == CUBE__TILE_KIND(from) && CUBE__TILE_SIZE(to) > 1 && \
     (CUBE__SPREAD_BLOCKS(to) || CUBE__TILE_KIND(to) == CUBE__PLAIN_TILE) && \
     CUBE__SPREAD_BLOCKS(to) == CUBE__SPREAD_BLOCKS(from))
#define CUBE__SAME_EXTENT(to, from, axis) (CUBE__EXTENT(to, axis) == CUBE__EXTENT(from, axis))
#define CUBE__PIECES_ACROSS(tile) \
    ((int)CUBE__DIVIDE_UP(CUBE__EXTENT(tile, 2), CUBE__SPREAD_WIDTH(tile)))
#define CUBE__BLOCK_COLUMNS(tile) \
    CUBE__BLOCK_EXTENT(CUBE__EXTENT(tile, 2), CUBE__SPREAD_BLOCKS(tile))

#define CUBE__RESHAPE(to, from) \
    do { \
        CUBE__NAME_DESTINATION(cube__to, to); \
        CUBE__NAME_TILE(cube__from, from); \
        CUBE__REQUIRE(CUBE__TILE_SIZE(*cube__to) == CUBE__TILE_SIZE(*cube__from), \
                      "cube_tile_reshape keeps the number of elements"); \
        CUBE__MOVE(*cube__to, *cube__from, \
                   CUBE__RESHAPES_IN_LANES(*cube__to, *cube__from) ? CUBE__BY_LANE \
                                                                   : CUBE__BY_SPILL, \
                   CUBE__RESHAPED, 0, 0, 0, ) \
    } while (0)
#define CUBE__RESHAPES_IN_LANES(to, from) \
    (CUBE__LIE_ALIKE(to, from) && CUBE__SPREAD_WIDTH(to) == CUBE__SPREAD_WIDTH(from) && \
     (CUBE__SPREAD_BLOCKS(to) \
          ? CUBE__SAME_EXTENT(to, from, 2) && \
                (CUBE__SAME_EXTENT(to, from, 1) || \
                 (CUBE__EXTENT(to, 1) | CUBE__EXTENT(from, 1)) % 16 == 0) \
          : CUBE__SAME_EXTENT(to, from, 2) || \
                (CUBE__EXTENT(to, 2) | CUBE__EXTENT(from, 2)) % CUBE__SPREAD_WIDTH(to) == 0))

/* The axes that a tile lacks stay where they are. */
#define CUBE__PERMUTE(to, from, ...) \
    CUBE__PERMUTE_FILLED(to, from, CUBE__COUNT(__VA_ARGS__), CUBE__THREE_AXES(0, __VA_ARGS__))
#define CUBE__PERMUTE_FILLED(...) CUBE__PERMUTE_NOW(__VA_ARGS__)
#define CUBE__PERMUTE_NOW(to, from, count, a, b, c) \
    do { \
        CUBE__NAME_DESTINATION(cube__to, to); \
        CUBE__NAME_TILE(cube__from, from); \
        enum { \
            cube__a = count < 3 ? 0 : (a), \
            cube__b = count < 2 ? 1 : (b) + 3 - count, \
            cube__c = (c) + 3 - count, \
            cube__permutes = \
                count == CUBE__TILE_RANK(*cube__from) && \
                (CUBE__AXIS_BIT(cube__a) | CUBE__AXIS_BIT(cube__b) | CUBE__AXIS_BIT(cube__c)) == 7 \
        }; \
        CUBE__REQUIRE(cube__permutes, "cube_tile_permute names each axis of the tile once"); \
        CUBE__REQUIRE_EXTENTS(*cube__to, count, CUBE__PERMUTED_EXTENT(0, cube__a), \
                              CUBE__PERMUTED_EXTENT(1, cube__b), \
                              CUBE__PERMUTED_EXTENT(2, cube__c)) \
        CUBE__MOVE(*cube__to, *cube__from, CUBE__BY_SPILL, CUBE__PERMUTED, cube__a, cube__b, \
                   cube__c, ) \
    } while (0)
#define CUBE__AXIS_BIT(axis) (((axis) == 0) | ((axis) == 1) << 1 | ((axis) == 2) << 2)
#define CUBE__PERMUTED_EXTENT(axis, source) \
    (cube__permutes ? CUBE__EXTENT(*cube__from, source) : CUBE__EXTENT(*cube__to, axis))

/* Whether constant offsets leave each element in the unit that holds it. */
#define CUBE__SHIFTS_IN_LANES(to, from, a, b, c) \
    (CUBE__LIE_ALIKE(to, from) && CUBE__SPREAD_WIDTH(to) == CUBE__SPREAD_WIDTH(from) && \
     (CUBE__SAME_EXTENT(to, from, 1) || \
      ((a) == 0 && CUBE__EXTENT(to, 0) == 1 && CUBE__EXTENT(from, 0) == 1)) && \
     (CUBE__SPREAD_BLOCKS(to) \
          ? CUBE__SHIFTS_SQUARES(to, from, a, b, c) \
          : (c) % (int)CUBE__SPREAD_WIDTH(to) == 0 && \
                CUBE__SHIFTS_STEPS(to, from, (a) * (int64_t)CUBE__EXTENT(from, 1) + (b), \
                                   (c) / (int)CUBE__SPREAD_WIDTH(to), \
                                   (int)CUBE__SPREAD_UNITS(to))))
#define CUBE__SHIFTS_SQUARES(to, from, a, b, c) \
    ((a) == 0 && (b) % (int)(CUBE__SPREAD_UNITS(to) / 2 / (CUBE__SPREAD_BLOCKS(to) ?: 1)) == 0 && \
     (CUBE__SPREAD_BLOCKS(to) == 1 \
          ? (c) % 8 == 0 \
          : (c) == 0 && CUBE__BLOCK_COLUMNS(to) == CUBE__BLOCK_COLUMNS(from)))
#define CUBE__SHIFTS_STEPS(to, from, rows, pieces, units) \
    (CUBE__TILE_ROWS(from) == 1 ? ((rows)*CUBE__PIECES_ACROSS(to) + (pieces)) % (units) == 0 \
     : CUBE__TILE_ROWS(to) == 1 || CUBE__PIECES_ACROSS(to) == CUBE__PIECES_ACROSS(from) \
         ? ((rows)*CUBE__PIECES_ACROSS(from) + (pieces)) % (units) == 0 \
         : CUBE__PIECES_ACROSS(to) % (units) == 0 && CUBE__PIECES_ACROSS(from) % (units) == 0 && \
               (pieces) % (units) == 0)
#define CUBE__WAY_TO_SHIFT(to, from, known, a, b, c) \
    ((known) && CUBE__SHIFTS_IN_LANES(to, from, a, b, c) ? CUBE__BY_LANE \
     : CUBE__TILE_SIZE(to) < CUBE__TILE_SIZE(from)       ? CUBE__BY_WINDOW \
                                                         : CUBE__BY_SPILL)

/* An offset this far misses any tile. Biased by twice as much, a constant one is never 0. */
#define CUBE__FAR 65536
#define CUBE__BIND_OFFSET(i, sign, value) \
    CUBE__INDEX(cube__offset_##i, value); \
    const int32_t cube__biased_##i = cube__offset_##i + CUBE__FAR < 2 * CUBE__FAR \
                                         ? sign(int32_t) cube__offset_##i + 2 * CUBE__FAR \
                                         : CUBE__FAR; \
    CUBE__LOCAL_CONSTANT(cube__known_##i, CUBE__IF_CONSTANT(cube__biased_##i, cube__biased_##i)); \
    enum { cube__by_##i = cube__known_##i - 2 * CUBE__FAR }

/* The offsets are in the tile `outer`. */
#define CUBE__SHIFT(outer, sign, otherwise, ...) \
    CUBE__REQUIRE(CUBE__COUNT(__VA_ARGS__) == CUBE__TILE_RANK(outer), \
                  "wrong number of offsets: give one for each axis of the tile that they lie in"); \
    CUBE__SHIFT_FILLED(sign, otherwise, CUBE__THREE_AXES(0, __VA_ARGS__))
#define CUBE__SHIFT_FILLED(...) CUBE__SHIFT_NOW(__VA_ARGS__)
#define CUBE__SHIFT_NOW(sign, otherwise, a, b, c) \
    CUBE__BIND_OFFSET(0, sign, a); \
    CUBE__BIND_OFFSET(1, sign, b); \
    CUBE__BIND_OFFSET(2, sign, c); \
    CUBE__MOVE(*cube__to, *cube__from, \
               CUBE__WAY_TO_SHIFT(*cube__to, *cube__from, \
                                  cube__known_0 > 0 && cube__known_1 > 0 && cube__known_2 > 0, \
                                  cube__by_0, cube__by_1, cube__by_2), \
               CUBE__SHIFTED, cube__biased_0 - 2 * CUBE__FAR, cube__biased_1 - 2 * CUBE__FAR, \
               cube__biased_2 - 2 * CUBE__FAR, otherwise)

#define CUBE__EXTRACT(to, from, pad, ...) \
    do { \
        CUBE__NAME_DESTINATION(cube__to, to); \
        CUBE__NAME_TILE(cube__from, from); \
        CUBE__TILE_LANE(*cube__to) cube__padding; \
        CUBE__ASSIGN(cube__padding, pad) \
        CUBE__SHIFT(*cube__from, +, cube__to->cube__lanes[cube__held] = cube__padding, \
                    __VA_ARGS__) \
    } while (0)

#define CUBE__INSERT(to, from, ...) \
    do { \
        CUBE__NAME_DESTINATION(cube__to, to); \
        CUBE__NAME_TILE(cube__from, from); \
        CUBE__SHIFT(*cube__to, -, , __VA_ARGS__) \
    } while (0)

#define CUBE__BEGIN_PARTS(axis) \
    CUBE__NAME_AXIS(cube__along, *cube__whole, axis); \
    CUBE__REQUIRE(CUBE__PARTS_FIT(0) && CUBE__PARTS_FIT(1) && CUBE__PARTS_FIT(2), \
                  "two parts add up to the whole on the axis, and match it on the others")
#define CUBE__PARTS_FIT(axis) \
    (cube__along == axis ? CUBE__EXTENT(*cube__one, axis) + CUBE__EXTENT(*cube__other, axis) == \
                               CUBE__EXTENT(*cube__whole, axis) \
                         : CUBE__SAME_EXTENT(*cube__one, *cube__whole, axis) && \
                               CUBE__SAME_EXTENT(*cube__other, *cube__whole, axis))
#define CUBE__SHIFT_ALONG(to, from, by) \
    { \
        enum { \
            cube__by_0 = cube__along == 0 ? (by) : 0, \
            cube__by_1 = cube__along == 1 ? (by) : 0, \
            cube__by_2 = cube__along == 2 ? (by) : 0 \
        }; \
        CUBE__MOVE(to, from, CUBE__WAY_TO_SHIFT(to, from, 1, cube__by_0, cube__by_1, cube__by_2), \
                   CUBE__SHIFTED, cube__by_0, cube__by_1, cube__by_2, ) \
    }

#define CUBE__SPLIT_TILE(first, second, from, axis) \
    do { \
        CUBE__NAME_DESTINATION(cube__one, first); \
        CUBE__NAME_DESTINATION(cube__other, second); \
        CUBE__NAME_TILE(cube__whole, from); \
        CUBE__BEGIN_PARTS(axis); \
        CUBE__SHIFT_ALONG(*cube__one, *cube__whole, 0) \
        CUBE__SHIFT_ALONG(*cube__other, *cube__whole, (int)CUBE__EXTENT(*cube__one, cube__along)) \
    } while (0)

#define CUBE__JOIN_TILES(to, first, second, axis) \
    do { \
        CUBE__NAME_DESTINATION(cube__whole, to); \
        CUBE__NAME_TILE(cube__one, first); \
        CUBE__NAME_TILE(cube__other, second); \
        CUBE__BEGIN_PARTS(axis); \
        CUBE__SHIFT_ALONG(*cube__whole, *cube__one, 0) \
        CUBE__SHIFT_ALONG(*cube__whole, *cube__other, -(int)CUBE__EXTENT(*cube__one, cube__along)) \
    } while (0)

#define CUBE__IS_HALF(half) \
    (CUBE__SAME_EXTENT(half, *cube__whole, 0) && CUBE__SAME_EXTENT(half, *cube__whole, 1) && \
     2 * CUBE__EXTENT(half, 2) == CUBE__EXTENT(*cube__whole, 2))
#define CUBE__REQUIRE_HALVES \
    CUBE__REQUIRE(CUBE__IS_HALF(*cube__even) && CUBE__IS_HALF(*cube__odd), \
                  "the even and the odd tile have the whole's rows, and half of its columns")
#define CUBE__WAY_FOR_PAIRS(half) \
    (!CUBE__LIE_ALIKE(half, *cube__whole) ? CUBE__BY_SPILL \
     : CUBE__SPREAD_BLOCKS(half) \
         ? (CUBE__SPREAD_BLOCKS(half) == 1 || \
                    2 * CUBE__BLOCK_COLUMNS(half) == CUBE__BLOCK_COLUMNS(*cube__whole) \
                ? CUBE__BY_SHUFFLE \
                : CUBE__BY_SPILL) \
     : 2 * CUBE__SPREAD_WIDTH(half) == CUBE__SPREAD_WIDTH(*cube__whole) ? CUBE__BY_LANE \
                                                                        : CUBE__BY_SPILL)
#define CUBE__TAKE_HALF(half, odd) \
    CUBE__MOVE(half, *cube__whole, CUBE__WAY_FOR_PAIRS(half), CUBE__OUT_OF_PAIRS, 0, 0, odd, )
#define CUBE__GIVE_HALF(half, odd) \
    CUBE__MOVE(*cube__whole, half, CUBE__WAY_FOR_PAIRS(half), CUBE__INTO_PAIRS, 0, 0, odd, )

#define CUBE__DEINTERLEAVE(even, odd, from) \
    do { \
        CUBE__NAME_DESTINATION(cube__even, even); \
        CUBE__NAME_DESTINATION(cube__odd, odd); \
        CUBE__NAME_TILE(cube__whole, from); \
        CUBE__REQUIRE_HALVES; \
        CUBE__TAKE_HALF(*cube__even, 0) \
        CUBE__TAKE_HALF(*cube__odd, 1) \
    } while (0)

#define CUBE__INTERLEAVE(to, even, odd) \
    do { \
        CUBE__NAME_DESTINATION(cube__whole, to); \
        CUBE__NAME_TILE(cube__even, even); \
        CUBE__NAME_TILE(cube__odd, odd); \
        CUBE__REQUIRE_HALVES; \
        CUBE__GIVE_HALF(*cube__even, 0) \
        CUBE__GIVE_HALF(*cube__odd, 1) \
    } while (0)

/* A plain tile's pieces are halved. An accumulator's cannot be, so it keeps its blocks. */
#define CUBE__DECLARE_PER_PAIR(Type, name, tile) \
    CUBE__REQUIRE(CUBE__BUILT_IN(Type), "a tile holds numbers, not structs"); \
    CUBE__REQUIRE(CUBE__EXTENT(tile, 2) % 2 == 0, "pairs need an even number of columns"); \
    CUBE__REQUIRE(CUBE__TILE_KIND(tile) != CUBE__STAGED_TILE || CUBE__KERNEL_FLAGS, \
                  "in a helper, cube_tile_copy must bring a fetched tile into a tile for this"); \
    enum { \
        cube__pairs_##name = CUBE__DIVIDE_UP(CUBE__EXTENT(tile, 2), 2), \
        cube__blocks_##name = CUBE__TILE_SIZE(tile) > 2 ? CUBE__SPREAD_BLOCKS(tile) : 0, \
        cube__width_##name = \
            cube__blocks_##name > 0 ? 2 : CUBE__DIVIDE_UP(CUBE__SPREAD_WIDTH(tile), 2) \
    }; \
    CUBE__UNUSED CUBE__STRUCT_OF( \
        Type, CUBE__TILE_RANK(tile), CUBE__EXTENT(tile, 0), CUBE__EXTENT(tile, 1), \
        cube__pairs_##name, \
        cube__blocks_##name > 0 ? CUBE__TILE_KIND(tile) : (uint32_t)CUBE__PLAIN_TILE, \
        CUBE__SPREAD_UNITS(tile), cube__width_##name, cube__blocks_##name, \
        cube__blocks_##name > 0 \
            ? CUBE__HELD_COUNT(tile) * \
                  CUBE__BLOCK_EXTENT(cube__pairs_##name, cube__blocks_##name) / \
                  CUBE__BLOCK_COLUMNS(tile) \
            : CUBE__PLAIN_LANES(CUBE__SPREAD_UNITS(tile), cube__width_##name, \
                                CUBE__EXTENT(tile, 0), CUBE__EXTENT(tile, 1), cube__pairs_##name)) \
        name = CUBE__ZEROS

#endif
