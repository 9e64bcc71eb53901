/* Scans of tiles, through the same groups and scratch as reductions: see reduce.h. */
#ifndef CUBE_DETAIL_TILE_SCAN_H
#define CUBE_DETAIL_TILE_SCAN_H

#include "reduce.h"

/* Units share out the lines along the axis, and scan each in place. */
#define CUBE__DEFINE_SCAN_LINES(name) \
    CUBE__DEFINE(void, cube__scan_lines, name, cube__site site, cube__layout layout, int op, \
                 int axis, bool exclusive, cube_##name *all) { \
        for (uint32_t line = CUBE__SPREAD ? cube__unit() : 0; \
             line < cube__lines_along(layout, axis); line += layout.units) { \
            cube_##name *at = all + cube__line_start(layout, axis, line); \
            cube_##name total = CUBE__NEUTRAL(name); \
            for (uint32_t i = 0; i < layout.extents[axis]; \
                 i++, at += cube__spilled_step(layout, axis)) { \
                const cube_##name before = total; \
                total = CUBE__APPLY_OP(name, before, CUBE__IN_SCRATCH(site, CUBE__READ, at)); \
                CUBE__IN_SCRATCH(site, CUBE__WRITE, at) = exclusive ? before : total; \
            } \
        } \
    }

/* Scans one step's pieces within their groups, and gives the total up to this piece's end. */
#define CUBE__DEFINE_SCAN_GROUP(name) \
    CUBE__DEFINE(cube_##name, cube__scan_group, name, cube__site site, cube__layout layout, \
                 int op, bool exclusive, cube_##name *lanes, uint32_t step) { \
        const uint32_t member = cube__lane_of_unit() % cube__group_of(layout); \
        cube_##name total = CUBE__CALL_FOR(cube__fold_piece, name, layout, op, lanes, step); \
        CUBE__LANE_LOOP \
        for (uint32_t distance = 1; distance < cube__group_of(layout); distance *= 2) { \
            cube_##name earlier = total; \
            cube__shuffle_bytes(site, &earlier, sizeof earlier, \
                                (cube__lane_of_unit() - distance) % CUBE__PLANE); \
            total = member >= distance ? CUBE__APPLY_OP(name, earlier, total) : total; \
        } \
        cube_##name running = total; \
        cube__shuffle_bytes(site, &running, sizeof running, \
                            (cube__lane_of_unit() - 1) % CUBE__PLANE); \
        running = member ? running : CUBE__NEUTRAL(name); \
        CUBE__EACH_IN_STEPS(layout, step, 1, const cube_##name before = running; \
                            running = CUBE__APPLY_OP(name, before, lanes[cube__held]); \
                            lanes[cube__held] = exclusive ? before : running) \
        return total; \
    }

/* `carry` is the total of the row's groups before `next`. */
#define CUBE__DEFINE_SCAN_ROWS(name) \
    CUBE__DEFINE(void, cube__scan_rows, name, cube__site site, cube__layout layout, int op, \
                 bool exclusive, cube_##name *lanes, cube_##name *scratch) { \
        const uint32_t group = cube__group_of(layout); \
        const uint32_t groups = cube__groups_in_row(layout); \
        if (groups > 1) \
            cube__tile_barrier(site); \
        CUBE__LANE_LOOP \
        for (uint32_t step = 0; step < cube__steps_of(layout); step++) { \
            const cube__spot spot = cube__spot_of(layout, step); \
            const cube_##name total = \
                CUBE__CALL_FOR(cube__scan_group, name, site, layout, op, exclusive, lanes, step); \
            if (groups > 1 && spot.held && spot.piece % group == group - 1) \
                CUBE__IN_SCRATCH(site, CUBE__WRITE, scratch + spot.piece / group) = total; \
        } \
        if (groups == 1) \
            return; \
        cube__tile_barrier(site); \
        cube_##name carry = CUBE__NEUTRAL(name); \
        uint32_t next = 0; \
        CUBE__LANE_LOOP \
        for (uint32_t step = 0; step < cube__steps_of(layout); step++) { \
            const cube__spot spot = cube__spot_of(layout, step); \
            const uint32_t mine = spot.piece / group; \
            if (cube__rows_of(layout) > 1 && next <= mine - mine % groups) { \
                next = mine - mine % groups; \
                carry = CUBE__NEUTRAL(name); \
            } \
            CUBE__KEEP_LOOP \
            for (; spot.held && next < mine; next++) \
                carry = CUBE__APPLY_OP(name, carry, \
                                       CUBE__IN_SCRATCH(site, CUBE__READ, scratch + next)); \
            CUBE__EACH_IN_STEPS(layout, step, 1, \
                                lanes[cube__held] = \
                                    CUBE__APPLY_OP(name, carry, lanes[cube__held])) \
        } \
    }

#define CUBE__DEFINE_SCAN(name) \
    CUBE__DEFINE(void, cube__scan_tile, name, cube__site site, cube__layout layout, int op, \
                 int axis, bool exclusive, cube_##name *lanes, cube_##name *scratch) { \
        if (cube__is_single(layout)) { \
            lanes[0] = exclusive ? CUBE__NEUTRAL(name) : lanes[0]; \
        } else if (!CUBE__SPREAD) { \
            CUBE__CALL_FOR(cube__scan_lines, name, site, layout, op, axis, exclusive, lanes); \
        } else if (axis == 2 && !cube__is_repeated(layout)) { \
            CUBE__CALL_FOR(cube__scan_rows, name, site, layout, op, exclusive, lanes, scratch); \
        } else { \
            CUBE__CALL_FOR(cube__spill, name, site, layout, lanes, scratch); \
            CUBE__CALL_FOR(cube__scan_lines, name, site, layout, op, axis, exclusive, scratch); \
            cube__tile_barrier(site); \
            CUBE__EACH_ELEMENT(layout, lanes[cube__held] = \
                                           CUBE__IN_SCRATCH(site, CUBE__READ, \
                                                            scratch + CUBE__SPILLED_HERE(layout))) \
        } \
    }

#define CUBE__DEFINE_SCANS(name) \
    CUBE__DEFINE_SCAN_LINES(name) \
    CUBE__DEFINE_SCAN_GROUP(name) \
    CUBE__DEFINE_SCAN_ROWS(name) \
    CUBE__DEFINE_SCAN(name)
CUBE__FOR_TYPES(CUBE__DEFINE_SCANS, CUBE__ARITHMETIC_NAMES)

#define CUBE__SCAN_TILE(tile, op, axis, exclusive) \
    do { \
        CUBE__REQUIRE_WRITABLE(tile); \
        CUBE__BEGIN_FOLD(tile, op, axis, \
                         cube__along == 2 && CUBE__TILE_KIND(tile) < CUBE__PER_ROW \
                             ? CUBE__FOLD_GROUPS \
                             : CUBE__FOLD_SPILLED); \
        CUBE__CALL(CUBE__ARITHMETIC, cube__scan_tile, cube__Lane, CUBE__HERE, cube__folded, \
                   cube__op, cube__along, (exclusive), (tile).cube__lanes, cube__scratch); \
    } while (0)

#endif
