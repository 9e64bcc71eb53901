/* Element-by-element work that reads other tiles, which broadcast. A unit takes a source's element
 * from its own lanes if it holds it, and else from shared memory. */
#ifndef CUBE_DETAIL_TILE_SOURCES_H
#define CUBE_DETAIL_TILE_SOURCES_H

#include "map.h"

/* Which of a unit's lanes match the target's: the same, the one for its row or for its column, or
 * none. */
enum { CUBE__SAME_LANE, CUBE__ROW_LANE, CUBE__COLUMN_LANE, CUBE__FROM_SCRATCH, CUBE__FROM_STAGE };

#define CUBE__WAY_FOR(to, from, flipped) \
    (CUBE__TILE_KIND(from) == CUBE__STAGED_TILE                          ? CUBE__FROM_STAGE \
     : CUBE__TILE_SIZE(from) == 1                                        ? CUBE__ROW_LANE \
     : (flipped) || CUBE__SPREAD_BLOCKS(to) != CUBE__SPREAD_BLOCKS(from) ? CUBE__FROM_SCRATCH \
     : CUBE__TILE_KIND(to) == CUBE__ACCUMULATOR && CUBE__TILE_KIND(from) == CUBE__PER_ROW && \
             CUBE__TILE_ROWS(to) == CUBE__TILE_ROWS(from) \
         ? CUBE__ROW_LANE \
     : CUBE__SPREAD_WIDTH(to) != CUBE__SPREAD_WIDTH(from) ? CUBE__FROM_SCRATCH \
     : CUBE__TILE_KIND(to) == CUBE__TILE_KIND(from) && \
             CUBE__TILE_SIZE(to) == CUBE__TILE_SIZE(from) \
         ? CUBE__SAME_LANE \
     : CUBE__HOLDS_COLUMNS(to, from) || \
             (CUBE__TILE_KIND(from) == CUBE__PER_COLUMN && !CUBE__SPREAD_BLOCKS(from)) \
         ? CUBE__COLUMN_LANE \
         : CUBE__FROM_SCRATCH)

/* Whether each unit holds the elements of a row for just the columns that it holds of a tile. */
#define CUBE__HOLDS_COLUMNS(tile, row) \
    (CUBE__TILE_ROWS(row) == 1 && CUBE__EXTENT(tile, 2) == CUBE__EXTENT(row, 2) && \
     CUBE__SPREAD_WIDTH(tile) == CUBE__SPREAD_WIDTH(row) && \
     CUBE__SPREAD_BLOCKS(tile) == CUBE__SPREAD_BLOCKS(row) && \
     (CUBE__SPREAD_BLOCKS(row) \
          ? CUBE__TILE_KIND(tile) == CUBE__ACCUMULATOR && CUBE__TILE_KIND(row) == CUBE__PER_COLUMN \
          : CUBE__EXTENT(row, 2) % (CUBE__SPREAD_WIDTH(row) * CUBE__SPREAD_UNITS(row)) == 0))

/* Where a source has the match of the target's lane `held`, which lies at a spot and a column. */
CUBE__INLINE size_t cube__match(int way, bool flipped, cube__layout to, cube__layout from,
                                size_t held, cube__spot spot, uint32_t column) {
    if (way == CUBE__SAME_LANE || cube__is_single(from))
        return way == CUBE__SAME_LANE ? held : 0;
    if (!CUBE__SPREAD || way == CUBE__FROM_SCRATCH)
        return cube__spilled_at(from, spot.at[0], flipped ? column : spot.at[1],
                                flipped ? spot.at[1] : column);
    return way == CUBE__ROW_LANE ? held / 2 / cube__squares_across(to)
                                 : held % (cube__steps_of(from) * from.width);
}

/* The steps for source `i`, which is (name, tile). `cube__from_i` points to the tile. */
#define CUBE__SOURCE(i) (*cube__from_##i)
#define CUBE__NAME_SOURCE(c, i, pair) CUBE__NAME_SOURCE_NOW(i, CUBE__SECOND pair)
#define CUBE__NAME_SOURCE_NOW(i, given) \
    CUBE__REQUIRE_TILES(CUBE__IS_TILE(CUBE__UNFLIPPED(given))); \
    const CUBE__LET cube__from_##i = CUBE__TILE_ADDRESS(CUBE__UNFLIPPED(given)); \
    enum { \
        cube__flipped_##i = CUBE__IS_FLIPPED(given), \
        cube__way_##i = CUBE__WAY_FOR(*cube__to, CUBE__SOURCE(i), cube__flipped_##i), \
        cube__spills_##i = (int)cube__way_##i == CUBE__FROM_SCRATCH, \
        cube__bytes_##i = cube__spills_##i ? CUBE__SPILLED_BYTES(CUBE__SOURCE(i)) : 0 \
    }; \
    CUBE__REQUIRE_SHAPE( \
        CUBE__BROADCASTS(i, 0) && CUBE__BROADCASTS(i, 1) && CUBE__BROADCASTS(i, 2), \
        CUBE__SHAPE_OF(*cube__to), CUBE__FLIPPED_SHAPE(CUBE__SOURCE(i), cube__flipped_##i)) \
    CUBE__NAME_LAYOUT(cube__layout_##i, CUBE__SOURCE(i)); \
    CUBE__SETTLE(CUBE__SOURCE(i));
#define CUBE__BROADCASTS(i, axis) \
    (CUBE__FLIPPED_EXTENT(CUBE__SOURCE(i), cube__flipped_##i, axis) == 1 || \
     CUBE__FLIPPED_EXTENT(CUBE__SOURCE(i), cube__flipped_##i, axis) == \
         CUBE__EXTENT(*cube__to, axis))
#define CUBE__ADD_SPILLED(c, i, pair) CUBE__CAT(+cube__bytes_, i)

/* On the CPU, a tile that is transposed onto itself needs a copy. */
#define CUBE__OFFER_SOURCE(c, i, pair) CUBE__OFFER_SOURCE_NOW(i)
#define CUBE__OFFER_SOURCE_NOW(i) \
    typedef CUBE__TILE_LANE(CUBE__SOURCE(i)) cube__Lane_##i; \
    enum { cube__may_clash_##i = !CUBE__SPREAD && cube__flipped_##i && cube__spills_##i }; \
    cube__Lane_##i cube__aside_##i[cube__may_clash_##i ? CUBE__TILE_SIZE(CUBE__SOURCE(i)) : 1]; \
    uint32_t cube__words_##i[4]; \
    const cube__Lane_##i *cube__values_##i = CUBE__SOURCE(i).cube__lanes; \
    if (CUBE__SPREAD && cube__spills_##i) { \
        CUBE__CALL(CUBE__ARITHMETIC, cube__write_out, cube__Lane_##i, CUBE__HERE, \
                   cube__layout_##i, cube__values_##i, (cube__Lane_##i *)cube__free); \
        cube__values_##i = (const cube__Lane_##i *)cube__free; \
        cube__free += cube__bytes_##i; \
    } else if (cube__may_clash_##i && (const void *)cube__to == (const void *)cube__from_##i) { \
        CUBE__COPY(cube__aside_##i, cube__values_##i, sizeof cube__aside_##i); \
        cube__values_##i = cube__aside_##i; \
    }

#define CUBE__TAKE_SOURCE(c, i, pair) CUBE__TAKE_SOURCE_NOW(i, CUBE__FIRST pair)
#define CUBE__TAKE_SOURCE_NOW(i, name) \
    const cube__Lane_##i *const cube__match_##i = \
        cube__values_##i + cube__match(cube__way_##i, cube__flipped_##i, cube__tiled, \
                                       cube__layout_##i, cube__held, cube__spot_now, \
                                       cube__column); \
    CUBE__UNUSED const cube__Lane_##i name = \
        (int)cube__way_##i == CUBE__FROM_STAGE \
            ? CUBE__READ_STAGED( \
                  CUBE__SOURCE(i), cube__layout_##i.extents[0] > 1 ? cube__spot_now.at[0] : 0, \
                  CUBE__STAGED_INDEX(i, 1), CUBE__STAGED_INDEX(i, 2), \
                  cube__flipped_##i > 0 || cube__layout_##i.extents[2] == 1 ? 1 \
                                                                            : cube__tiled.width, \
                  cube__in_piece, cube__words_##i) \
        : cube__spills_##i ? CUBE__IN_SCRATCH(CUBE__HERE, CUBE__READ, cube__match_##i) \
                           : *cube__match_##i;
#define CUBE__STAGED_INDEX(i, axis) \
    (cube__layout_##i.extents[axis] == 1      ? 0 \
     : (axis == 2) != (bool)cube__flipped_##i ? cube__column \
                                              : cube__spot_now.at[1])

/* Runs a statement, which is in parentheses, for each element of `*cube__to`, with the sources'
 * names bound. */
#define CUBE__WITH_SOURCES(tile, statement, ...) \
    do { \
        CUBE__REQUIRE_TILES(CUBE__IS_TILE(tile)); \
        const CUBE__LET cube__to = CUBE__TILE_ADDRESS(tile); \
        CUBE__EACH(CUBE__NAME_SOURCE, ~, __VA_ARGS__) \
        CUBE__BIND_SCRATCH(char, 0 CUBE__EACH(CUBE__ADD_SPILLED, ~, __VA_ARGS__)); \
        CUBE__UNUSED char *cube__free = cube__scratch; \
        if (cube__asked_for > 0) \
            cube__tile_barrier(CUBE__HERE); \
        CUBE__EACH(CUBE__OFFER_SOURCE, ~, __VA_ARGS__) \
        if (cube__asked_for > 0) \
            cube__tile_barrier(CUBE__HERE); \
        CUBE__BEGIN_ELEMENTS(*cube__to); \
        CUBE__EACH_ELEMENT(cube__tiled, \
                           CUBE__EACH(CUBE__TAKE_SOURCE, ~, __VA_ARGS__) CUBE__OPEN statement) \
    } while (0)

#define CUBE__SET_TILE(...) CUBE__SET_TILE_NOW(__VA_ARGS__)
#define CUBE__SET_TILE_NOW(tile, expression, ...) \
    CUBE__WITH_SOURCES(tile, (CUBE__ASSIGN_ELEMENT(*cube__to, expression)), __VA_ARGS__)

#define CUBE__TRANSPOSE(to, from) \
    do { \
        CUBE__REQUIRE_EXTENTS(to, CUBE__TILE_RANK(from) == 3 ? 3 : 2, CUBE__EXTENT(from, 0), \
                              CUBE__EXTENT(from, 2), CUBE__EXTENT(from, 1)) \
        CUBE__SET_TILE(to, cube__new, (cube__new, ()(from))); \
    } while (0)

#endif
