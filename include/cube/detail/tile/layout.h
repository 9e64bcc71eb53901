/* How a tile lies in its cube. Its shape is filled up to three axes with leading 1s, and each row
 * is cut into pieces of `width` elements. Counting pieces in row-major order, at step s a unit
 * holds piece s * units + unit. So a plane's pieces are neighbours in memory.
 *
 * An accumulator lies as both mma.sync and wgmma need it. Its columns are cut into `blocks`, and
 * its rows into strips of 16, which the planes of a block take in turn. A strip is cut into squares
 * of 8 x 8, one for each step in row-major order. Lane l holds a piece of 2 in row l / 4. A tile
 * for each row or column of another is held by all the units that hold that row or column.
 *
 * On the CPU there is one unit and a piece is a whole row, which makes the tile a plain array. A
 * tile of one element is held by every unit, so that it is as quick as a scalar. */
#ifndef CUBE_DETAIL_TILE_LAYOUT_H
#define CUBE_DETAIL_TILE_LAYOUT_H

#include "../../debug.h"
#include "../sync/collective.h"

/* A staged tile has lanes too, which lie plainly, and are loaded when an operation needs them. */
enum { CUBE__PLAIN_TILE, CUBE__STAGED_TILE, CUBE__ACCUMULATOR, CUBE__PER_ROW, CUBE__PER_COLUMN };

typedef struct cube__layout {
    uint32_t extents[3];
    uint32_t units;
    uint32_t width;
    uint32_t blocks; /* that lie side by side in an accumulator; 0 in a plain tile */
    uint32_t kind;
} cube__layout;

/* Where one piece lies in the tile. */
typedef struct cube__spot {
    CUBE__LOOSE uint32_t piece;
    uint32_t at[3];
    bool held;  /* the tile has such a piece */
    bool owned; /* and this unit is the one to write it out */
} cube__spot;

CUBE__INLINE uint32_t cube__rows_of(cube__layout layout) {
    return layout.extents[0] * layout.extents[1];
}

CUBE__INLINE uint32_t cube__pieces_in_row(cube__layout layout) {
    return CUBE__DIVIDE_UP(layout.extents[2], layout.width);
}

/* One of `count` blocks along an extent, in whole instructions. */
#define CUBE__BLOCK_EXTENT(extent, count) (CUBE__DIVIDE_UP(extent, 16 * ((count) ?: 1)) * 16)

/* How many strips a plane holds. */
#define CUBE__STRIPS_FOR(layers, rows, down) \
    CUBE__DIVIDE_UP((layers)*CUBE__DIVIDE_UP(rows, 16), (down) ?: 1)

CUBE__INLINE uint32_t cube__planes_down(cube__layout layout) {
    return layout.units / CUBE__PLANE / layout.blocks;
}

CUBE__INLINE uint32_t cube__strips_of(cube__layout layout) {
    return CUBE__STRIPS_FOR(layout.extents[0], layout.extents[1], cube__planes_down(layout));
}

CUBE__INLINE uint32_t cube__block_columns(cube__layout layout) {
    return CUBE__BLOCK_EXTENT(layout.extents[2], layout.blocks);
}

/* The steps that go along one row of an accumulator. */
CUBE__INLINE uint32_t cube__squares_across(cube__layout layout) {
    return layout.kind == CUBE__PER_ROW ? 1 : cube__block_columns(layout) / 8;
}

CUBE__INLINE uint32_t cube__steps_of(cube__layout layout) {
    if (CUBE__SPREAD && layout.blocks)
        return (layout.kind == CUBE__PER_COLUMN ? 1 : 2 * cube__strips_of(layout)) *
               cube__squares_across(layout);
    return CUBE__DIVIDE_UP(cube__rows_of(layout) * cube__pieces_in_row(layout), layout.units);
}

/* Whether several units hold each element. */
CUBE__INLINE bool cube__is_repeated(cube__layout layout) {
    return CUBE__SPREAD && layout.kind >= CUBE__PER_ROW;
}

CUBE__INLINE bool cube__is_single(cube__layout layout) {
    return cube__rows_of(layout) * layout.extents[2] == 1;
}

CUBE__INLINE cube__spot cube__spot_in_block(cube__layout layout, uint32_t step) {
    const uint32_t unit = cube__unit_at(0) % layout.units;
    const uint32_t down = cube__planes_down(layout), across = cube__squares_across(layout);
    const uint32_t block = unit / CUBE__PLANE / down;
    const uint32_t strip = unit / CUBE__PLANE % down + step / across / 2 * down;
    const uint32_t in_layer = CUBE__DIVIDE_UP(layout.extents[1], 16);
    const uint32_t layer = layout.extents[0] > 1 ? strip / in_layer : 0;
    const bool has_rows = layout.kind != CUBE__PER_COLUMN;
    const bool has_columns = layout.kind != CUBE__PER_ROW;
    const uint32_t row =
        has_rows ? (strip - layer * in_layer) * 16 + step / across % 2 * 8 + unit / 4 % 8 : 0;
    const uint32_t column = has_columns ? (block * across + step % across) * 8 + unit % 4 * 2 : 0;
    const bool rows_fit = cube__strips_of(layout) * down * 16 == cube__rows_of(layout);
    const bool columns_fit = layout.blocks * across * 8 == layout.extents[2];
    const bool held = (rows_fit || (layer < layout.extents[0] && row < layout.extents[1])) &&
                      (columns_fit || column < layout.extents[2]);
    const bool is_first = !has_rows      ? strip == 0 && unit / 4 % 8 == 0
                          : !has_columns ? block == 0 && unit % 4 == 0
                                         : true;
    const cube__spot spot = {(layer * layout.extents[1] + row) * cube__pieces_in_row(layout) +
                                 column / 2,
                             {layer, row, column},
                             held,
                             held && is_first};
    return spot;
}

/* Each form of row and piece is the one that leaves most to the compiler in its case. */
CUBE__INLINE cube__spot cube__spot_of(cube__layout layout, uint32_t step) {
    if (CUBE__SPREAD && layout.blocks)
        return cube__spot_in_block(layout, step);
    const uint32_t unit =
        CUBE__SPREAD && !cube__is_single(layout) ? cube__unit_at(0) % layout.units : 0;
    const uint32_t across = cube__pieces_in_row(layout);
    if (cube__is_repeated(layout)) {
        const cube__spot shared = {
            unit % across, {0, 0, unit % across * layout.width}, true, unit < across};
        return shared;
    }
    const uint32_t pieces = cube__rows_of(layout) * across;
    const uint32_t first = step * layout.units;
    const bool in_one_row = cube__rows_of(layout) == 1 || across % layout.units == 0;
    const bool whole_rows = layout.units % across == 0;
    const uint32_t row = in_one_row   ? first / across
                         : whole_rows ? first / across + unit / across
                                      : (first + unit) / across;
    const uint32_t piece =
        in_one_row ? first % across + unit : (whole_rows ? unit : first + unit) % across;
    const bool held = first + layout.units <= pieces || first + unit < pieces;
    const cube__spot spot = {
        first + unit,
        {layout.extents[0] == 1 ? 0 : row / layout.extents[1],
         layout.extents[0] == 1 ? row : row % layout.extents[1], piece * layout.width},
        held,
        held && (!CUBE__SPREAD || !cube__is_single(layout) || cube__unit_at(0) == 0)};
    return spot;
}

/* Whether a piece has this lane: the last of a row may be short. */
CUBE__INLINE bool cube__has_lane(cube__layout layout, cube__spot spot, uint32_t lane) {
    return spot.held &&
           (layout.extents[2] % layout.width == 0 || spot.at[2] + lane < layout.extents[2]);
}

CUBE__INLINE uint32_t cube__index_on(cube__spot spot, uint32_t column, int axis) {
    return axis == 2 ? column : spot.at[axis == 1];
}

/* Runs the statement for each element that this unit holds in some steps. `cube__held` counts them,
 * and `cube__spot_now` and `cube__column` say where each lies. */
#define CUBE__EACH_IN_STEPS(layout, first, steps, ...) \
    CUBE__LANE_LOOP \
    for (uint32_t cube__step = (first); cube__step < (first) + (steps); cube__step++) { \
        const cube__spot cube__spot_now = cube__spot_of(layout, cube__step); \
        CUBE__LANE_LOOP \
        for (uint32_t cube__in_piece = 0; cube__in_piece < (layout).width; cube__in_piece++) { \
            CUBE__UNUSED const uint32_t cube__column = cube__spot_now.at[2] + cube__in_piece; \
            CUBE__UNUSED const size_t cube__held = \
                (size_t)cube__step * (layout).width + cube__in_piece; \
            if (cube__has_lane(layout, cube__spot_now, cube__in_piece)) { \
                __VA_ARGS__; \
            } \
        } \
    }
#define CUBE__EACH_ELEMENT(layout, ...) \
    CUBE__EACH_IN_STEPS(layout, 0, cube__steps_of(layout), __VA_ARGS__)

#include "given.h"

#endif
