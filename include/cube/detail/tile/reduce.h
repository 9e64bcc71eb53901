/* Reductions of tiles. Along a row, a unit first folds its piece, and then a group of
 * neighbouring lanes folds theirs with shuffles. Only the groups' totals pass through scratch. */
#ifndef CUBE_DETAIL_TILE_REDUCE_H
#define CUBE_DETAIL_TILE_REDUCE_H

#include "../../op.h"
#include "sources.h"

/* The ways: all to one; along rows, in groups or in an accumulator's blocks; down columns, in a
 * unit's own lanes, in each unit and then across them, or in an accumulator's strips; and any other
 * through a spilled tile. */
enum {
    CUBE__FOLD_ALL,
    CUBE__FOLD_GROUPS,
    CUBE__FOLD_BLOCKS,
    CUBE__FOLD_LANES,
    CUBE__FOLD_COLUMNS,
    CUBE__FOLD_STRIPS,
    CUBE__FOLD_SPILLED
};

/* The pieces in a group: as many as a plane holds without mixing rows. */
#define CUBE__GROUP_FOR(blocks, rows, across) \
    ((blocks)                                     ? ((across) | 4) & (0 - ((across) | 4)) \
     : (rows) == 1 || (across) % CUBE__PLANE == 0 ? CUBE__PLANE \
                                                  : (across) & (0 - (across)))

CUBE__INLINE uint32_t cube__group_of(cube__layout layout) {
    return CUBE__GROUP_FOR(layout.blocks, cube__rows_of(layout), cube__pieces_in_row(layout));
}

CUBE__INLINE uint32_t cube__groups_in_row(cube__layout layout) {
    return CUBE__DIVIDE_UP(cube__pieces_in_row(layout), cube__group_of(layout));
}

/* The distance between neighbours on an axis of a spilled tile. */
CUBE__INLINE size_t cube__spilled_step(cube__layout layout, int axis) {
    return cube__spilled_at(layout, axis == 0, axis == 1, axis == 2);
}

CUBE__INLINE uint32_t cube__lines_along(cube__layout layout, int axis) {
    return cube__rows_of(layout) * layout.extents[2] / layout.extents[axis];
}

/* Where one of the lines along an axis begins in a spilled tile. */
CUBE__INLINE size_t cube__line_start(cube__layout layout, int axis, uint32_t line) {
    const uint32_t inner = layout.extents[axis == 2 ? 1 : 2];
    return line % inner * cube__spilled_step(layout, axis == 2 ? 1 : 2) +
           line / inner * cube__spilled_step(layout, axis == 0);
}

/* On the CPU, this many running totals hide the latency of SIMD additions. */
#define CUBE__TOTALS 32

#define CUBE__APPLY_OP(name, a, b) CUBE__CALL_FOR(cube__combine, name, op, a, b)
#define CUBE__NEUTRAL(name) CUBE__CALL_FOR(cube__identity, name, op)

#define CUBE__DEFINE_FOLD_RUN(name) \
    CUBE__DEFINE(cube_##name, cube__fold_run, name, int op, const cube_##name *values, \
                 size_t count) { \
        cube_##name totals[CUBE__TOTALS]; \
        size_t width = CUBE__TOTALS; \
        while (width > count) \
            width /= 2; \
        for (size_t i = 0; i < width; i++) \
            totals[i] = values[i]; \
        for (size_t first = width; first + width <= count; first += width) \
            for (size_t i = 0; i < width; i++) \
                totals[i] = CUBE__APPLY_OP(name, totals[i], values[first + i]); \
        for (size_t i = 0; i < count % width; i++) \
            totals[i] = CUBE__APPLY_OP(name, totals[i], values[count - count % width + i]); \
        for (size_t half = width / 2; half > 0; half /= 2) \
            for (size_t i = 0; i < half; i++) \
                totals[i] = CUBE__APPLY_OP(name, totals[i], totals[half + i]); \
        return totals[0]; \
    }

#define CUBE__DEFINE_FOLD_PIECE(name) \
    CUBE__DEFINE(cube_##name, cube__fold_piece, name, cube__layout layout, int op, \
                 const cube_##name *lanes, uint32_t step) { \
        cube_##name total = CUBE__NEUTRAL(name); \
        CUBE__EACH_IN_STEPS(layout, step, 1, \
                            total = cube__in_piece \
                                        ? CUBE__APPLY_OP(name, total, lanes[cube__held]) \
                                        : lanes[cube__held]) \
        return cube__is_repeated(layout) && !cube__spot_of(layout, step).owned \
                   ? CUBE__NEUTRAL(name) \
                   : total; \
    }

#define CUBE__DEFINE_FOLD_ALL(name) \
    CUBE__DEFINE(cube_##name, cube__fold_all, name, cube__site site, cube__layout layout, int op, \
                 const cube_##name *lanes) { \
        if (!CUBE__SPREAD || cube__is_single(layout)) \
            return CUBE__CALL_FOR(cube__fold_run, name, op, lanes, \
                                  (size_t)cube__rows_of(layout) * layout.extents[2]); \
        cube_##name total = CUBE__CALL_FOR(cube__fold_piece, name, layout, op, lanes, 0); \
        CUBE__LANE_LOOP \
        for (uint32_t step = 1; step < cube__steps_of(layout); step++) \
            total = CUBE__APPLY_OP( \
                name, total, CUBE__CALL_FOR(cube__fold_piece, name, layout, op, lanes, step)); \
        return CUBE__CALL_FOR(cube__collect, name, site, layout.units > CUBE__PLANE, CUBE__REDUCE, \
                              op, total); \
    }

#define CUBE__DEFINE_REDUCE_ROWS(name) \
    CUBE__DEFINE(void, cube__reduce_rows, name, cube__site site, cube__layout layout, \
                 cube__layout reduced, int op, const cube_##name *from, cube_##name *to, \
                 cube_##name *scratch) { \
        const uint32_t group = cube__group_of(layout); \
        const uint32_t groups = cube__groups_in_row(layout); \
        cube__tile_barrier(site); \
        CUBE__LANE_LOOP \
        for (uint32_t step = 0; step < cube__steps_of(layout); step++) { \
            const cube__spot spot = cube__spot_of(layout, step); \
            cube_##name total = CUBE__CALL_FOR(cube__fold_piece, name, layout, op, from, step); \
            total = CUBE__CALL_FOR(cube__fold_group, name, site, op, total, 1, group); \
            if (spot.held && spot.piece % group == 0) \
                CUBE__IN_SCRATCH(site, CUBE__WRITE, scratch + spot.piece / group) = total; \
        } \
        cube__tile_barrier(site); \
        CUBE__EACH_ELEMENT(reduced, to[cube__held] = CUBE__CALL_FOR( \
                                        cube__fold_line, name, site, op, \
                                        scratch + cube__spot_now.piece * groups, groups, 1)) \
    }

/* In an accumulator, a unit folds all its pieces of a row before the shuffles. If a plane holds
 * whole rows, a tile for each row then has its totals. */
#define CUBE__DEFINE_REDUCE_BLOCKS(name) \
    CUBE__DEFINE(void, cube__reduce_blocks, name, cube__site site, cube__layout layout, \
                 cube__layout reduced, int op, const cube_##name *from, cube_##name *to, \
                 cube_##name *scratch) { \
        const uint32_t run = cube__squares_across(layout); \
        const uint32_t block = cube__unit_at(0) / CUBE__PLANE / cube__planes_down(layout); \
        const bool direct = \
            reduced.kind == CUBE__PER_ROW && reduced.blocks == 1 && layout.blocks == 1; \
        if (!direct) \
            cube__tile_barrier(site); \
        CUBE__LANE_LOOP \
        for (uint32_t first = 0; first < cube__steps_of(layout); first += run) { \
            const cube__spot spot = cube__spot_of(layout, first); \
            cube_##name total = CUBE__CALL_FOR(cube__fold_piece, name, layout, op, from, first); \
            cube_##name other = \
                CUBE__CALL_FOR(cube__fold_piece, name, layout, op, from, first + 1); \
            CUBE__EACH_IN_STEPS(layout, first + 2, run - 2, \
                                cube_##name *const chain = cube__in_piece ? &other : &total; \
                                *chain = CUBE__APPLY_OP(name, *chain, from[cube__held])) \
            total = CUBE__CALL_FOR(cube__fold_group, name, site, op, \
                                   CUBE__APPLY_OP(name, total, other), 1, 4); \
            const uint32_t row = spot.at[0] * layout.extents[1] + spot.at[1]; \
            if (direct) \
                to[first / run] = total; \
            else if (spot.at[0] < layout.extents[0] && spot.at[1] < layout.extents[1] && \
                     cube__unit_at(0) % 4 == 0) \
                CUBE__IN_SCRATCH(site, CUBE__WRITE, scratch + row * layout.blocks + block) = \
                    total; \
        } \
        if (direct) \
            return; \
        cube__tile_barrier(site); \
        CUBE__EACH_ELEMENT(reduced, \
                           to[cube__held] = CUBE__CALL_FOR( \
                               cube__fold_line, name, site, op, \
                               scratch + cube__spot_now.piece * layout.blocks, layout.blocks, 1)) \
    }

/* Down an accumulator's columns, scratch takes one row from each plane of a block. */
#define CUBE__DEFINE_REDUCE_STRIPS(name) \
    CUBE__DEFINE(void, cube__reduce_strips, name, cube__site site, cube__layout layout, \
                 cube__layout reduced, int op, const cube_##name *from, cube_##name *to, \
                 cube_##name *scratch) { \
        const uint32_t run = cube__squares_across(layout), down = cube__planes_down(layout); \
        const uint32_t columns = layout.extents[2]; \
        cube_##name *const mine = scratch + cube__unit_at(0) / CUBE__PLANE % down * columns; \
        cube__tile_barrier(site); \
        CUBE__LANE_LOOP \
        for (uint32_t lane = 0; lane < 2 * run; lane++) { \
            const uint32_t column = cube__spot_of(layout, lane / 2).at[2] + lane % 2; \
            cube_##name total = CUBE__NEUTRAL(name); \
            CUBE__LANE_LOOP \
            for (uint32_t step = lane / 2; step < cube__steps_of(layout); step += run) \
                if (cube__has_lane(layout, cube__spot_of(layout, step), lane % 2)) \
                    total = CUBE__APPLY_OP(name, total, from[2 * step + lane % 2]); \
            total = CUBE__CALL_FOR(cube__fold_group, name, site, op, total, 4, CUBE__PLANE); \
            if (column < columns && cube__lane_of_unit() < 4) \
                CUBE__IN_SCRATCH(site, CUBE__WRITE, mine + column) = total; \
        } \
        cube__tile_barrier(site); \
        CUBE__EACH_ELEMENT(reduced, \
                           to[cube__held] = CUBE__CALL_FOR(cube__fold_line, name, site, op, \
                                                           scratch + cube__column, down, columns)) \
    }

/* Down the columns of a plain tile whose steps hold whole rows, so that a unit keeps its columns.
 * Scratch takes one row from each plane, or from each row of a step. */
#define CUBE__SHARERS_FOR(across) (CUBE__PLANE % (across) == 0 ? CUBE__PLANE : (across))
#define CUBE__DEFINE_REDUCE_COLUMNS(name) \
    CUBE__DEFINE(void, cube__reduce_columns, name, cube__site site, cube__layout layout, \
                 cube__layout reduced, int op, const cube_##name *from, cube_##name *to, \
                 cube_##name *scratch) { \
        const uint32_t across = cube__pieces_in_row(layout), sharers = CUBE__SHARERS_FOR(across); \
        const uint32_t unit = cube__unit_at(0), pitch = across * layout.width; \
        cube_##name *const mine = scratch + unit / sharers * pitch + unit % across * layout.width; \
        cube__tile_barrier(site); \
        CUBE__LANE_LOOP \
        for (uint32_t lane = 0; lane < layout.width; lane++) { \
            cube_##name total = CUBE__NEUTRAL(name); \
            CUBE__LANE_LOOP \
            for (uint32_t step = 0; step < cube__steps_of(layout); step++) \
                if (cube__has_lane(layout, cube__spot_of(layout, step), lane)) \
                    total = step ? CUBE__APPLY_OP(name, total, from[step * layout.width + lane]) \
                                 : from[lane]; \
            total = CUBE__CALL_FOR(cube__fold_group, name, site, op, total, across, sharers); \
            if (unit % sharers < across) \
                CUBE__IN_SCRATCH(site, CUBE__WRITE, mine + lane) = total; \
        } \
        cube__tile_barrier(site); \
        CUBE__EACH_ELEMENT(reduced, to[cube__held] = CUBE__CALL_FOR( \
                                        cube__fold_line, name, site, op, scratch + cube__column, \
                                        layout.units / sharers, pitch)) \
    }

/* Where there are units to spare, several share a spilled line. Each folds every few elements into
 * the first of those. This gives how many are then left to fold. */
#define CUBE__DEFINE_SHORTEN_LINES(name) \
    CUBE__DEFINE(uint32_t, cube__shorten_lines, name, cube__site site, cube__layout layout, \
                 int op, int axis, cube_##name *scratch) { \
        const uint32_t lines = cube__lines_along(layout, axis), count = layout.extents[axis]; \
        const uint32_t spare = layout.units / lines, part = cube__unit_at(0) / lines; \
        const uint32_t parts = spare < count / 4 ? spare : count / 4; \
        const size_t step = cube__spilled_step(layout, axis); \
        if (parts < 2) \
            return count; \
        if (part < parts) { \
            cube_##name *const first = \
                scratch + cube__line_start(layout, axis, cube__unit_at(0) % lines) + part * step; \
            const cube_##name total = \
                CUBE__CALL_FOR(cube__fold_line, name, site, op, first, \
                               CUBE__DIVIDE_UP(count - part, parts), parts * step); \
            CUBE__IN_SCRATCH(site, CUBE__WRITE, first) = total; \
        } \
        cube__tile_barrier(site); \
        return parts; \
    }

/* Folds the lanes whose numbers differ in the bits from `nearest` up to `group`. */
#define CUBE__DEFINE_FOLD_GROUP(name) \
    CUBE__DEFINE(cube_##name, cube__fold_group, name, cube__site site, int op, cube_##name total, \
                 uint32_t nearest, uint32_t group) { \
        CUBE__LANE_LOOP \
        for (uint32_t distance = nearest; distance < group; distance *= 2) { \
            cube_##name other = total; \
            cube__shuffle_bytes(site, &other, sizeof other, cube__lane_of_unit() ^ distance); \
            total = CUBE__APPLY_OP(name, total, other); \
        } \
        return total; \
    }

#define CUBE__DEFINE_FOLD_LINE(name) \
    CUBE__DEFINE(cube_##name, cube__fold_line, name, cube__site site, int op, \
                 const cube_##name *first, size_t count, size_t step) { \
        cube_##name total = CUBE__IN_SCRATCH(site, CUBE__READ, first); \
        for (size_t i = 1; i < count; i++) \
            total = \
                CUBE__APPLY_OP(name, total, CUBE__IN_SCRATCH(site, CUBE__READ, first + i * step)); \
        return total; \
    }

#define CUBE__DEFINE_REDUCE(name) \
    CUBE__DEFINE(void, cube__reduce_tile, name, cube__site site, cube__layout layout, \
                 cube__layout reduced, int op, int axis, int way, const cube_##name *from, \
                 cube_##name *to, cube_##name *scratch) { \
        const size_t count = layout.extents[axis]; \
        const size_t step = cube__spilled_step(layout, axis); \
        if (way == CUBE__FOLD_ALL) { \
            to[0] = CUBE__CALL_FOR(cube__fold_all, name, site, layout, op, from); \
        } else if (CUBE__SPREAD && way == CUBE__FOLD_BLOCKS) { \
            CUBE__CALL_FOR(cube__reduce_blocks, name, site, layout, reduced, op, from, to, \
                           scratch); \
        } else if (CUBE__SPREAD && way == CUBE__FOLD_STRIPS) { \
            CUBE__CALL_FOR(cube__reduce_strips, name, site, layout, reduced, op, from, to, \
                           scratch); \
        } else if (CUBE__SPREAD && way == CUBE__FOLD_COLUMNS) { \
            CUBE__CALL_FOR(cube__reduce_columns, name, site, layout, reduced, op, from, to, \
                           scratch); \
        } else if (CUBE__SPREAD && way == CUBE__FOLD_LANES) { \
            const size_t lanes = (size_t)cube__steps_of(reduced) * reduced.width; \
            CUBE__EACH_ELEMENT( \
                layout, to[cube__held % lanes] = \
                            cube__held < lanes \
                                ? from[cube__held] \
                                : CUBE__APPLY_OP(name, to[cube__held % lanes], from[cube__held])) \
        } else if (CUBE__SPREAD && way == CUBE__FOLD_GROUPS) { \
            CUBE__CALL_FOR(cube__reduce_rows, name, site, layout, reduced, op, from, to, scratch); \
        } else if (CUBE__SPREAD) { \
            CUBE__CALL_FOR(cube__spill, name, site, layout, from, scratch); \
            const size_t left = \
                CUBE__CALL_FOR(cube__shorten_lines, name, site, layout, op, axis, scratch); \
            CUBE__EACH_ELEMENT(reduced, to[cube__held] = CUBE__CALL_FOR( \
                                            cube__fold_line, name, site, op, \
                                            scratch + CUBE__SPILLED_HERE(layout), left, step)) \
        } else if (axis == 2) { \
            for (size_t row = 0; row < cube__rows_of(layout); row++) \
                to[row] = CUBE__CALL_FOR(cube__fold_run, name, op, from + row * count, count); \
        } else { \
            CUBE__EACH_ELEMENT(reduced, to[cube__held] = from[CUBE__SPILLED_HERE(layout)]) \
            for (size_t i = 1; i < count; i++) \
                CUBE__EACH_ELEMENT(reduced, to[cube__held] = CUBE__APPLY_OP( \
                                                name, to[cube__held], \
                                                from[CUBE__SPILLED_HERE(layout) + i * step])) \
        } \
    }

#define CUBE__DEFINE_FOLDS(name) \
    CUBE__DEFINE_FOLD_RUN(name) \
    CUBE__DEFINE_FOLD_PIECE(name) \
    CUBE__DEFINE_FOLD_LINE(name) \
    CUBE__DEFINE_FOLD_ALL(name) \
    CUBE__DEFINE_FOLD_GROUP(name) \
    CUBE__DEFINE_REDUCE_ROWS(name) \
    CUBE__DEFINE_REDUCE_BLOCKS(name) \
    CUBE__DEFINE_REDUCE_STRIPS(name) \
    CUBE__DEFINE_REDUCE_COLUMNS(name) \
    CUBE__DEFINE_SHORTEN_LINES(name) \
    CUBE__DEFINE_REDUCE(name)
CUBE__FOR_TYPES(CUBE__DEFINE_FOLDS, CUBE__ARITHMETIC_NAMES)

#define CUBE__FOLD_TILE(tile, op) \
    CUBE__VALUE(({ \
        CUBE__BIND_LAYOUT(cube__folded, tile); \
        CUBE__CALL(CUBE__ARITHMETIC, cube__fold_all, CUBE__TILE_LANE(tile), CUBE__HERE, \
                   cube__folded, op, (tile).cube__lanes); \
    }))

/* Declares `cube__Lane`, `cube__along`, `cube__op`, `cube__folded`, `cube__way` and scratch. */
#define CUBE__BEGIN_FOLD(tile, op, axis, way) \
    typedef CUBE__TILE_LANE(tile) cube__Lane; \
    enum { cube__along = CUBE__FULL_AXIS(tile, axis), cube__way = (way) }; \
    enum { cube__across = CUBE__DIVIDE_UP(CUBE__EXTENT(tile, 2), CUBE__SPREAD_WIDTH(tile)) }; \
    CUBE__REQUIRE((axis) >= 0 && cube__along < 3, "the tile has no such axis"); \
    CUBE__BIND_OP(cube__op, op); \
    CUBE__CHECK((unsigned)cube__op <= CUBE_MAX, CUBE__OP_RULE); \
    CUBE__BIND_LAYOUT(cube__folded, tile); \
    CUBE__BIND_SCRATCH(cube__Lane, \
                       (int)cube__way == CUBE__FOLD_SPILLED \
                           ? CUBE__SPILLED_BYTES(tile) \
                           : sizeof(cube__Lane) * CUBE__TOTALS_FOR(tile, (int)cube__way))
#define CUBE__TOTALS_FOR(tile, way) \
    (way == CUBE__FOLD_BLOCKS   ? CUBE__TILE_ROWS(tile) * CUBE__SPREAD_BLOCKS(tile) \
     : way == CUBE__FOLD_STRIPS ? CUBE__EXTENT(tile, 2) * CUBE__SPREAD_UNITS(tile) / CUBE__PLANE / \
                                      (CUBE__SPREAD_BLOCKS(tile) ?: 1) \
     : way == CUBE__FOLD_COLUMNS \
         ? CUBE__SPREAD_UNITS(tile) / CUBE__SHARERS_FOR((uint32_t)cube__across) * cube__across * \
               CUBE__SPREAD_WIDTH(tile) \
     : way == CUBE__FOLD_GROUPS \
         ? CUBE__TILE_ROWS(tile) * \
               CUBE__DIVIDE_UP(cube__across, \
                               CUBE__GROUP_FOR(CUBE__SPREAD_BLOCKS(tile), CUBE__TILE_ROWS(tile), \
                                               (uint32_t)cube__across)) \
         : 0)

#define CUBE__WAY_TO_REDUCE(to, from) \
    (CUBE__TILE_SIZE(to) == 1                 ? CUBE__FOLD_ALL \
     : CUBE__TILE_KIND(from) >= CUBE__PER_ROW ? CUBE__FOLD_SPILLED \
     : CUBE__TILE_KIND(from) == CUBE__ACCUMULATOR \
         ? (cube__along == 2                                         ? CUBE__FOLD_BLOCKS \
            : CUBE__TILE_ROWS(to) == 1 && CUBE__EXTENT(from, 0) == 1 ? CUBE__FOLD_STRIPS \
                                                                     : CUBE__FOLD_SPILLED) \
     : cube__along == 2              ? CUBE__FOLD_GROUPS \
     : CUBE__HOLDS_COLUMNS(from, to) ? CUBE__FOLD_LANES \
     : CUBE__TILE_ROWS(to) == 1 && \
             CUBE__SPREAD_UNITS(from) % \
                     CUBE__DIVIDE_UP(CUBE__EXTENT(from, 2), CUBE__SPREAD_WIDTH(from)) == \
                 0 \
         ? CUBE__FOLD_COLUMNS \
         : CUBE__FOLD_SPILLED)

#define CUBE__REDUCED(tile, full_axis) \
    (cube__along == full_axis ? 1 : CUBE__EXTENT(tile, full_axis))
#define CUBE__REDUCE_TILE(to, from, op, axis) \
    do { \
        CUBE__BEGIN_FOLD(from, op, axis, CUBE__WAY_TO_REDUCE(to, from)); \
        CUBE__REQUIRE_EXTENTS(to, CUBE__TILE_RANK(from), CUBE__REDUCED(from, 0), \
                              CUBE__REDUCED(from, 1), CUBE__REDUCED(from, 2)) \
        CUBE__REQUIRE(CUBE__SAME(CUBE__TILE_LANE(to), cube__Lane), \
                      "cube_tile_reduce needs tiles of one type; cube_tile_copy converts"); \
        CUBE__REQUIRE_WRITABLE(to); \
        CUBE__BIND_LAYOUT(cube__reduced, to); \
        CUBE__CALL(CUBE__ARITHMETIC, cube__reduce_tile, cube__Lane, CUBE__HERE, cube__folded, \
                   cube__reduced, cube__op, cube__along, cube__way, (from).cube__lanes, \
                   (to).cube__lanes, cube__scratch); \
    } while (0)

#endif
