/* How a tile lies in its cube. Its shape is filled up to three axes with leading 1s, and each row
 * is cut into pieces of `width` elements. Counting pieces in row-major order, at step s a unit
 * holds piece s * units + unit. So a plane's pieces are neighbours in memory.
 *
 * An accumulator lies as tensor cores need it. Each plane has one block of it, which is cut into
 * squares of 8 x 8, one for each step in row-major order. Lane l holds a piece of 2 in row l / 4.
 *
 * On the CPU there is one unit and a piece is a whole row, which makes the tile a plain array. A
 * tile of one element is held by every unit, so that it is as quick as a scalar. */
#ifndef CUBE_DETAIL_TILE_LAYOUT_H
#define CUBE_DETAIL_TILE_LAYOUT_H

#include "../../debug.h"
#include "../sync/collective.h"

typedef struct cube__layout {
    uint32_t extents[3];
    uint32_t units;
    uint32_t width;
    uint32_t blocks; /* that lie side by side in an accumulator; 0 in any other tile */
} cube__layout;

/* Where one piece lies in the tile. */
typedef struct cube__spot {
    uint32_t piece;
    uint32_t at[3];
    bool held;  /* the tile has such a piece */
    bool owned; /* and this unit is the one to write it out */
} cube__spot;

#define CUBE__DIVIDE_UP(a, b) (((a) + (b)-1) / (b))

CUBE__INLINE uint32_t cube__rows_of(cube__layout layout) {
    return layout.extents[0] * layout.extents[1];
}

CUBE__INLINE uint32_t cube__pieces_in_row(cube__layout layout) {
    return CUBE__DIVIDE_UP(layout.extents[2], layout.width);
}

/* One of `count` blocks along an extent, in whole instructions. */
#define CUBE__BLOCK_EXTENT(extent, count) (CUBE__DIVIDE_UP(extent, 16 * ((count) ?: 1)) * 16)

CUBE__INLINE uint32_t cube__block_rows(cube__layout layout) {
    return CUBE__BLOCK_EXTENT(layout.extents[1], layout.units / CUBE__PLANE / layout.blocks);
}

CUBE__INLINE uint32_t cube__block_columns(cube__layout layout) {
    return CUBE__BLOCK_EXTENT(layout.extents[2], layout.blocks);
}

CUBE__INLINE uint32_t cube__steps_of(cube__layout layout) {
    if (CUBE__SPREAD && layout.blocks)
        return cube__block_rows(layout) * cube__block_columns(layout) / 64;
    return CUBE__DIVIDE_UP(cube__rows_of(layout) * cube__pieces_in_row(layout), layout.units);
}

CUBE__INLINE bool cube__is_single(cube__layout layout) {
    return cube__rows_of(layout) * layout.extents[2] == 1;
}

CUBE__INLINE cube__spot cube__spot_in_block(cube__layout layout, uint32_t step) {
    const uint32_t unit = cube__unit_at(0) % layout.units;
    const uint32_t plane = unit / CUBE__PLANE;
    const uint32_t rows = cube__block_rows(layout);
    const uint32_t columns = cube__block_columns(layout);
    const uint32_t row = plane / layout.blocks * rows + unit / 4 % 8 + step / (columns / 8) * 8;
    const uint32_t column = plane % layout.blocks * columns + unit % 4 * 2 + step * 8 % columns;
    const bool exact =
        rows * columns * (layout.units / CUBE__PLANE) == layout.extents[1] * layout.extents[2];
    const bool held = exact || (row < layout.extents[1] && column < layout.extents[2]);
    const cube__spot spot = {
        row * cube__pieces_in_row(layout) + column / 2, {0, row, column}, held, held};
    return spot;
}

/* Each form of row and piece is the one that leaves most to the compiler in its case. */
CUBE__INLINE cube__spot cube__spot_of(cube__layout layout, uint32_t step) {
    if (CUBE__SPREAD && layout.blocks)
        return cube__spot_in_block(layout, step);
    const uint32_t unit =
        CUBE__SPREAD && !cube__is_single(layout) ? cube__unit_at(0) % layout.units : 0;
    const uint32_t across = cube__pieces_in_row(layout);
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

/* A tile's type holds `cube__lanes`, and carries the rest as constants. */
#define CUBE__TILE_MEMBERS(Lane, dtype, rank, a, b, c, units, width, blocks, steps) \
    Lane cube__lanes[(steps) * (width)]; \
    CUBE__CARRY(cube__tile_dtype, dtype); \
    CUBE__CARRY(cube__tile_rank, rank); \
    CUBE__CARRY(cube__extent_0, a); \
    CUBE__CARRY(cube__extent_1, b); \
    CUBE__CARRY(cube__extent_2, c); \
    CUBE__CARRY(cube__tile_units, units); \
    CUBE__CARRY(cube__tile_width, width); \
    CUBE__CARRY(cube__tile_blocks, blocks);

#ifdef __cplusplus
template <class Lane, size_t dtype, size_t rank, size_t a, size_t b, size_t c, size_t units,
          size_t width, size_t blocks, size_t steps>
struct cube_tile {
    CUBE__TILE_MEMBERS(Lane, dtype, rank, a, b, c, units, width, blocks, steps)
};
#define CUBE__TILE_STRUCT(Lane, dtype, rank, a, b, c, units, width, blocks, steps) \
    cube_tile<Lane, (dtype), (rank), (a), (b), (c), (units), (width), (blocks), (steps)>
#else
// clang-format off
#define CUBE__TILE_STRUCT(...) struct { CUBE__TILE_MEMBERS(__VA_ARGS__) }
// clang-format on
#endif

#define CUBE__DECLARE_TILE(prefix, Type, units, lanes, ...) \
    CUBE__REQUIRE(CUBE__COUNT(__VA_ARGS__) <= 3, "a tile has 1 to 3 axes"); \
    CUBE__DECLARE_FILLED(prefix, Type, CUBE__SHARING_UNITS(units), lanes, \
                         CUBE__COUNT(__VA_ARGS__), CUBE__THREE_AXES(1, __VA_ARGS__))
#define CUBE__SHARING_UNITS(units) (CUBE__SPREAD && (units) ? (units) : 1)
#define CUBE__DECLARE_FILLED(...) CUBE__DECLARE_FILLED_NOW(__VA_ARGS__)
#define CUBE__DECLARE_FILLED_NOW(prefix, Type, units, lanes, rank, a, b, c) \
    CUBE__DECLARE_IN_PIECES(prefix, Type, rank, a, b, c, units, \
                            (CUBE__SPREAD ? CUBE__PIECE_WIDTH(lanes, c) : (c)))
#define CUBE__DECLARE_IN_PIECES(prefix, Type, rank, a, b, c, units, width) \
    CUBE__DECLARE_LAID_OUT(prefix, Type, rank, a, b, c, units, width, 0, \
                           CUBE__DIVIDE_UP((a) * (b)*CUBE__DIVIDE_UP(c, width), units))
#define CUBE__DECLARE_LAID_OUT(prefix, Type, rank, a, b, c, ...) \
    CUBE__REQUIRE(CUBE__BUILT_IN(Type), "a tile holds numbers, not structs"); \
    CUBE__REQUIRE((a) > 0 && (b) > 0 && (c) > 0 && 1LL * (a) * (b) * (c) <= 65536, \
                  "a tile has from 1 to 65536 elements"); \
    prefix CUBE__TILE_STRUCT(CUBE__PICK_TYPE(CUBE__SAME(Type, bool), uint8_t, cube_compute(Type)), \
                             CUBE__BUILT_IN(Type), rank, a, b, c, __VA_ARGS__)

/* The last three of the arguments, with `filler` before them if there are fewer. */
#define CUBE__THREE_AXES(filler, ...) \
    CUBE__FIRST_THREE( \
        CUBE__LAST_FIRST(CUBE__LAST_FIRST(CUBE__LAST_FIRST(filler, filler, __VA_ARGS__))), ~)
#define CUBE__FIRST_THREE(...) CUBE__FIRST_THREE_NOW(__VA_ARGS__)
#define CUBE__FIRST_THREE_NOW(a, b, c, ...) a, b, c

/* `lanes`, or for a short row the power of two that covers it. */
#define CUBE__PIECE_WIDTH(lanes, c) \
    ((size_t)(c) >= (lanes) ? (lanes) : (c) > 8 ? 16 : (c) > 4 ? 8 : (c) > 2 ? 4 : (c))

#define CUBE__TILE_LANE(tile) CUBE__TYPE((tile).cube__lanes[0])
#define CUBE__TILE_RANK(tile) ((int)CUBE__CARRIED(tile, cube__tile_rank))
#define CUBE__TILE_WIDTH(tile) ((uint32_t)CUBE__CARRIED(tile, cube__tile_width))
#define CUBE__TILE_UNITS(tile) ((uint32_t)CUBE__CARRIED(tile, cube__tile_units))
#define CUBE__TILE_BLOCKS(tile) ((uint32_t)CUBE__CARRIED(tile, cube__tile_blocks))
#define CUBE__TILE_DTYPE(tile) ((int)CUBE__CARRIED(tile, cube__tile_dtype))
#define CUBE__TILE_STEPS(tile) \
    ((uint32_t)(sizeof(tile).cube__lanes / sizeof(tile).cube__lanes[0]) / CUBE__TILE_WIDTH(tile))
#define CUBE__FULL_AXIS(tile, axis) ((axis) + 3 - CUBE__TILE_RANK(tile))
#define CUBE__EXTENT(tile, full_axis) \
    ((uint32_t)((full_axis) == 0   ? CUBE__CARRIED(tile, cube__extent_0) \
                : (full_axis) == 1 ? CUBE__CARRIED(tile, cube__extent_1) \
                                   : CUBE__CARRIED(tile, cube__extent_2)))
#define CUBE__EXTENTS(tile) \
    CUBE__CARRIED(tile, cube__extent_0), CUBE__CARRIED(tile, cube__extent_1), \
        CUBE__CARRIED(tile, cube__extent_2)
#define CUBE__TILE_ROWS(tile) \
    (CUBE__CARRIED(tile, cube__extent_0) * CUBE__CARRIED(tile, cube__extent_1))
#define CUBE__TILE_SIZE(tile) (CUBE__TILE_ROWS(tile) * CUBE__CARRIED(tile, cube__extent_2))

/* A named type may have been made for a kernel of another size. */
#define CUBE__BIND_LAYOUT(name, tile) \
    const cube__layout name = {{CUBE__EXTENTS(tile)}, \
                               CUBE__TILE_UNITS(tile), \
                               CUBE__TILE_WIDTH(tile), \
                               CUBE__TILE_BLOCKS(tile)}; \
    CUBE__CHECK(cube__units_on(0) == name.units, "the tile's type is for this kernel's " \
                                                 "cube_units")

/* Subtracting pointers to arrays of two shapes is an error that shows both. Each side is a rank and
 * three extents. */
struct cube_tile_shapes_differ {
    char unused;
};
#define CUBE__REQUIRE_SHAPE(fits, one, other) \
    { \
        CUBE__NAME_SHAPE(cube__One, CUBE__OPEN one) \
        CUBE__NAME_SHAPE(cube__Other, CUBE__OPEN other) \
        typedef CUBE__PICK_TYPE(fits, cube__One, cube__Other) cube__Two; \
        (void)sizeof((cube__One *)0 - (cube__Two *)0); \
    }
#ifdef __cplusplus
#define CUBE__SHAPE_BY_RANK(rank, A, B, C) cube__pick<(rank) == 1, A, cube__pick<(rank) == 2, B, C>>
#else
#define CUBE__SHAPE_BY_RANK(rank, A, B, C) \
    CUBE__PICK_TYPE((rank) == 1, __typeof__(A), \
                    CUBE__PICK_TYPE((rank) == 2, __typeof__(B), __typeof__(C)))
#endif
#define CUBE__NAME_SHAPE(...) CUBE__NAME_SHAPE_NOW(__VA_ARGS__)
#define CUBE__NAME_SHAPE_NOW(Name, rank, a, b, c) \
    typedef CUBE__SHAPE_BY_RANK(rank, struct cube_tile_shapes_differ[c], \
                                struct cube_tile_shapes_differ[b][c], \
                                struct cube_tile_shapes_differ[a][b][c]) Name;
#define CUBE__SHAPE_OF(tile) (CUBE__TILE_RANK(tile), CUBE__EXTENTS(tile))

/* The tile must have this rank and these three extents. */
#define CUBE__REQUIRE_EXTENTS(tile, rank, a, b, c) \
    CUBE__REQUIRE_SHAPE(CUBE__EXTENT(tile, 0) == (a) && CUBE__EXTENT(tile, 1) == (b) && \
                            CUBE__EXTENT(tile, 2) == (c), \
                        CUBE__SHAPE_OF(tile), (rank, a, b, c))

#endif
