/* Setting one tile's elements from other places in another. A route says from where, and a way how
 * they get there. */
#ifndef CUBE_DETAIL_TILE_MOVE_H
#define CUBE_DETAIL_TILE_MOVE_H

#include "operand.h"

/* `by` holds three offsets; nothing; the source's axis for each; or last, 1 for odd columns. */
enum { CUBE__SHIFTED, CUBE__RESHAPED, CUBE__PERMUTED, CUBE__OUT_OF_PAIRS, CUBE__INTO_PAIRS };
typedef struct cube__route {
    int kind;
    int32_t by[3];
} cube__route;

/* From a unit's own lanes, or those of the four units that share an accumulator's row; through
 * scratch that has the source's shape, or for a shift the destination's; or from a stage. */
enum { CUBE__BY_LANE, CUBE__BY_SHUFFLE, CUBE__BY_SPILL, CUBE__BY_WINDOW, CUBE__BY_STAGE };

CUBE__INLINE uint32_t cube__permuted(cube__route route, int axis, const uint32_t *at) {
    return route.by[0] == axis ? at[0] : route.by[1] == axis ? at[1] : at[2];
}

/* Where an element comes from. It is `held` if the source has such a place. */
CUBE__INLINE cube__spot cube__follow(cube__route route, cube__layout to, cube__layout from,
                                     cube__spot spot, uint32_t column) {
    const uint32_t at[3] = {spot.at[0], spot.at[1], column};
    const uint32_t flat = cube__flat_index(to, spot, column);
    spot.held = true;
    if (route.kind == CUBE__SHIFTED) {
        spot.at[0] = at[0] + (uint32_t)route.by[0];
        spot.at[1] = at[1] + (uint32_t)route.by[1];
        spot.at[2] = at[2] + (uint32_t)route.by[2];
        spot.held = spot.at[0] < from.extents[0] && spot.at[1] < from.extents[1] &&
                    spot.at[2] < from.extents[2];
    } else if (route.kind == CUBE__RESHAPED) {
        spot.at[0] = flat / from.extents[2] / from.extents[1];
        spot.at[1] = flat / from.extents[2] % from.extents[1];
        spot.at[2] = flat % from.extents[2];
    } else if (route.kind == CUBE__PERMUTED) {
        spot.at[0] = cube__permuted(route, 0, at);
        spot.at[1] = cube__permuted(route, 1, at);
        spot.at[2] = cube__permuted(route, 2, at);
    } else if (route.kind == CUBE__OUT_OF_PAIRS) {
        spot.at[2] = 2 * column + (uint32_t)route.by[2];
    } else {
        spot.at[2] = column / 2;
        spot.held = column % 2 == (uint32_t)route.by[2];
    }
    return spot;
}

CUBE__INLINE cube__route cube__shift_back(cube__route route) {
    const cube__route back = {CUBE__SHIFTED, {-route.by[0], -route.by[1], -route.by[2]}};
    return back;
}

/* The source's step for one of the destination's, in a shift that CUBE__SHIFTS_IN_LANES. */
CUBE__INLINE uint32_t cube__shifted_step(cube__route route, cube__layout to, cube__layout from,
                                         uint32_t step) {
    const int32_t rows = route.by[0] * (int32_t)from.extents[1] + route.by[1];
    if (to.blocks) {
        const uint32_t across = cube__squares_across(to);
        const int32_t half_strips = rows / 8 / (int32_t)cube__planes_down(to);
        return (step / across + (uint32_t)half_strips) * cube__squares_across(from) +
               step % across + (uint32_t)(route.by[2] / 8);
    }
    const int64_t first = (int64_t)step * to.units, across = cube__pieces_in_row(to);
    const int64_t pieces = route.by[2] / (int32_t)to.width;
    if (cube__rows_of(from) == 1)
        return (uint32_t)((first + rows * across + pieces) / to.units);
    return (
        uint32_t)(((first / across + rows) * cube__pieces_in_row(from) + first % across + pieces) /
                  to.units);
}

/* The source's lane for one of the destination's. A shuffle has two candidates, 0 and 1. */
CUBE__INLINE uint32_t cube__lane_for(cube__route route, cube__layout to, cube__layout from,
                                     uint32_t held, uint32_t candidate) {
    const uint32_t step = held / to.width, lane = held % to.width, odd = (uint32_t)route.by[2];
    uint32_t found;
    if (route.kind == CUBE__SHIFTED) {
        found = cube__shifted_step(route, to, from, step) * from.width + lane;
    } else if (route.kind == CUBE__RESHAPED) {
        found = held;
    } else if (!to.blocks) {
        found = route.kind == CUBE__OUT_OF_PAIRS ? 2 * held + odd : held / 2;
    } else {
        const uint32_t square = step % cube__squares_across(to);
        found = 2 * (step / cube__squares_across(to) * cube__squares_across(from)) +
                (route.kind == CUBE__OUT_OF_PAIRS ? 2 * (2 * square + candidate) + odd
                                                  : square / 2 * 2 + candidate);
    }
    return !cube__is_single(from) && found < cube__steps_of(from) * from.width ? found : 0;
}

/* Takes both candidates from the neighbour that holds the element, and says which one it is. */
CUBE__INLINE void cube__shuffle_pair(cube__site site, cube__route route, uint32_t held, void *low,
                                     void *high, size_t size, bool *takes_high) {
    const uint32_t member = cube__lane_of_unit() % 4;
    const bool out_of = route.kind == CUBE__OUT_OF_PAIRS;
    const uint32_t holder = out_of ? (2 * member + held % 2) % 4 : held / 2 % 2 * 2 + member / 2;
    *takes_high = out_of ? member / 2 : member % 2;
    if (!out_of && held % 2 != (uint32_t)route.by[2])
        return;
    cube__shuffle_bytes(site, low, size, cube__lane_of_unit() - member + holder);
    cube__shuffle_bytes(site, high, size, cube__lane_of_unit() - member + holder);
}

/* `way` is the best that the tiles' layouts allow, and the statement runs for an element that the
 * source lacks. On the CPU `cube__aside` is for a source that is the destination. */
#define CUBE__MOVE(to, from, way, kind, a, b, c, otherwise) \
    { \
        typedef CUBE__TILE_LANE(from) cube__Moved; \
        enum { \
            cube__way = CUBE__TILE_KIND(from) == CUBE__STAGED_TILE ? (int)CUBE__BY_STAGE \
                        : CUBE__TILE_SIZE(from) == 1               ? (int)CUBE__BY_LANE \
                                                                   : (int)(way), \
            cube__in_lanes = CUBE__SPREAD && (int)cube__way <= CUBE__BY_SHUFFLE, \
            cube__windowed = CUBE__SPREAD && (int)cube__way == CUBE__BY_WINDOW, \
            cube__may_clash = !CUBE__SPREAD && CUBE__TILE_SIZE(to) == CUBE__TILE_SIZE(from) \
        }; \
        const cube__route cube__path = {kind, {a, b, c}}; \
        CUBE__NAME_LAYOUT(cube__source, from); \
        CUBE__SETTLE(from); \
        CUBE__BIND_LAYOUT(cube__target, to); \
        CUBE__BIND_SCRATCH(cube__Moved, (int)cube__way == CUBE__BY_SPILL \
                                            ? CUBE__SPILLED_BYTES(from) \
                                        : (int)cube__way == CUBE__BY_WINDOW \
                                            ? CUBE__TILE_ROWS(to) * (CUBE__EXTENT(to, 2) | 1) * \
                                                  sizeof(cube__Moved) \
                                            : 0); \
        cube__Moved cube__aside[cube__in_lanes || cube__may_clash ? CUBE__HELD_COUNT(to) : 1]; \
        const cube__Moved *cube__values = (from).cube__lanes; \
        CUBE__OFFER_MOVED(to, from) \
        CUBE__EACH_ELEMENT(cube__target, CUBE__TAKE_MOVED(to, from, otherwise)) \
    }

#define CUBE__OFFER_MOVED(to, from) \
    if (cube__in_lanes) { \
        CUBE__LANE_LOOP \
        for (uint32_t cube__i = 0; cube__i < CUBE__HELD_COUNT(to); cube__i++) { \
            cube__Moved cube__low = CUBE__CANDIDATE(0), cube__high = CUBE__CANDIDATE(1); \
            bool cube__takes_high = false; \
            if ((int)cube__way == CUBE__BY_SHUFFLE) \
                cube__shuffle_pair(CUBE__HERE, cube__path, cube__i, &cube__low, &cube__high, \
                                   sizeof cube__low, &cube__takes_high); \
            cube__aside[cube__i] = cube__takes_high ? cube__high : cube__low; \
        } \
    } else if (cube__windowed) { \
        cube__tile_barrier(CUBE__HERE); \
        CUBE__EACH_ELEMENT(cube__source, CUBE__OFFER_IN_WINDOW) \
        cube__tile_barrier(CUBE__HERE); \
        cube__values = cube__scratch; \
    } else if ((int)cube__way == CUBE__BY_SPILL && CUBE__SPREAD) { \
        cube__values = CUBE__CALL(CUBE__ARITHMETIC, cube__spill, cube__Moved, CUBE__HERE, \
                                  cube__source, cube__values, cube__scratch); \
    } else if (cube__may_clash && (const void *)&(to) == (const void *)&(from)) { \
        CUBE__COPY(cube__aside, cube__values, sizeof cube__aside); \
        cube__values = cube__aside; \
    }
#define CUBE__CANDIDATE(which) \
    cube__values[cube__lane_for(cube__path, cube__target, cube__source, cube__i, which)]
#define CUBE__OFFER_IN_WINDOW \
    const cube__spot cube__there = cube__follow(cube__shift_back(cube__path), cube__source, \
                                                cube__target, cube__spot_now, cube__column); \
    if (cube__there.held && cube__spot_now.owned) \
    CUBE__IN_SCRATCH(CUBE__HERE, CUBE__WRITE, cube__scratch + CUBE__SPILLED_THERE(cube__target)) = \
        cube__values[cube__held]
#define CUBE__SPILLED_THERE(layout) \
    cube__spilled_at(layout, cube__there.at[0], cube__there.at[1], cube__there.at[2])

#define CUBE__TAKE_MOVED(to, from, otherwise) \
    const cube__spot cube__there = \
        cube__follow(cube__path, cube__target, cube__source, cube__spot_now, cube__column); \
    const size_t cube__place = \
        cube__windowed ? CUBE__SPILLED_HERE(cube__target) : CUBE__SPILLED_THERE(cube__source); \
    uint32_t cube__words[4]; \
    if (cube__there.held) { \
        CUBE__ASSIGN( \
            (to).cube__lanes[cube__held], \
            (cube__Moved)((int)cube__way == CUBE__BY_STAGE \
                              ? CUBE__READ_STAGED(from, cube__there.at[0], cube__there.at[1], \
                                                  cube__there.at[2], 1, 0, cube__words) \
                          : cube__in_lanes ? cube__aside[cube__held] \
                                           : CUBE__IN_SCRATCH(CUBE__HERE, CUBE__READ, \
                                                              cube__values + cube__place))) \
    } else { \
        otherwise; \
    }

#endif
