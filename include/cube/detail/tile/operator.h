/* Reductions and scans with the caller's operator, in spilled tiles. The operator's text may stand
 * only once, so all the work is one loop over chains. Each line is cut into chunks, and the rounds
 * are: along each chunk; across the chunks' ends, with a reach that doubles; and for a scan, from
 * each chunk's end into the next chunk. */
#ifndef CUBE_DETAIL_TILE_OPERATOR_H
#define CUBE_DETAIL_TILE_OPERATOR_H

#include "operand.h"
#include "reduce.h"

typedef struct cube__chunks {
    uint32_t lines, count, length;
} cube__chunks;

/* The element at `source` is the left operand for `count` elements from `first`. */
typedef struct cube__chain {
    size_t source, first;
    uint32_t count;
} cube__chain;

/* An odd length spreads the chunks over the banks. */
CUBE__INLINE cube__chunks cube__chunks_of(cube__layout layout, int axis) {
    const uint32_t lines = cube__lines_along(layout, axis);
    const uint32_t sharers = lines < layout.units ? layout.units / lines : 1;
    const uint32_t length = CUBE__DIVIDE_UP(layout.extents[axis], sharers) | 1;
    const cube__chunks chunks = {lines, CUBE__DIVIDE_UP(layout.extents[axis], length), length};
    return chunks;
}

CUBE__INLINE bool cube__has_round(cube__chunks chunks, bool scans, uint32_t reach) {
    return reach < chunks.count || (scans && chunks.count > 1 && reach < 2 * chunks.count);
}

/* `reach` is 0 in the first round, and passes all the chunks in a scan's last. */
CUBE__INLINE cube__chain cube__chain_of(cube__layout layout, int axis, uint32_t reach,
                                        uint32_t task) {
    const cube__chunks chunks = cube__chunks_of(layout, axis);
    const uint32_t line = axis == 2 ? task / chunks.count : task % chunks.lines;
    const uint32_t chunk = axis == 2 ? task % chunks.count : task / chunks.lines;
    const uint32_t begin = chunk * chunks.length, left = layout.extents[axis] - begin;
    const uint32_t last = begin + (left < chunks.length ? left : chunks.length) - 1;
    uint32_t source = begin, first = begin + 1, count = last - begin;
    if (reach >= chunks.count) {
        source = begin - 1;
        first = begin;
        count = chunk ? count : 0;
    } else if (reach) {
        source = (chunk & (0 - reach)) * chunks.length - 1;
        first = last;
        count = (chunk & reach) != 0;
    }
    const size_t start = cube__line_start(layout, axis, line);
    const size_t step = cube__spilled_step(layout, axis);
    const cube__chain chain = {start + source * step, start + first * step, count};
    return chain;
}

/* The steps for list `i`, which is (to, from, left, right, expression). */
#define CUBE__FOR_LIST(step, i, list) CUBE__FOR_LIST_NOW(step, i, CUBE__OPEN list)
#define CUBE__FOR_LIST_NOW(step, ...) step(__VA_ARGS__)

#define CUBE__NAME_FOLDED(i, to, from, ...) \
    CUBE__NAME_DESTINATION(cube__to_##i, to); \
    CUBE__NAME_TILE(cube__from_##i, from); \
    typedef CUBE__TILE_LANE(*cube__from_##i) cube__Lane_##i; \
    CUBE__BIND_LAYOUT(cube__layout_##i, *cube__from_##i); \
    CUBE__REQUIRE_SHAPE_OF(*cube__from_##i, *cube__from_0)
#define CUBE__ADD_FOLDED(i, ...) +CUBE__SPILLED_BYTES(*cube__from_##i)

/* Where nothing is spilled, a scan works in the lanes, and a reduction in a copy. */
#define CUBE__OFFER_FOLDED(i, ...) \
    cube__Lane_##i \
        cube__aside_##i[cube__spills || cube__scans ? 1 : CUBE__TILE_SIZE(*cube__from_0)]; \
    cube__Lane_##i *const cube__values_##i = cube__spills ? (cube__Lane_##i *)cube__free \
                                             : cube__scans \
                                                 ? (cube__Lane_##i *)cube__from_##i->cube__lanes \
                                                 : cube__aside_##i; \
    if (cube__spills) { \
        CUBE__CALL(CUBE__ARITHMETIC, cube__write_out, cube__Lane_##i, CUBE__HERE, \
                   cube__layout_##i, cube__from_##i->cube__lanes, cube__values_##i); \
        cube__free += CUBE__SPILLED_BYTES(*cube__from_##i); \
    } else if (!cube__scans) { \
        CUBE__COPY(cube__aside_##i, cube__from_##i->cube__lanes, sizeof cube__aside_##i); \
    }

#define CUBE__FOLDED_AT(i, access, place) \
    CUBE__IN_SCRATCH(CUBE__HERE, access, cube__values_##i + (place))
#define CUBE__START_CHAIN(i, ...) \
    cube__Lane_##i cube__carry_##i = CUBE__FOLDED_AT(i, CUBE__READ, cube__links.source);
#define CUBE__BIND_OPERANDS(i, to, from, left, right, ...) \
    CUBE__UNUSED const cube__Lane_##i left = cube__carry_##i; \
    CUBE__UNUSED const cube__Lane_##i right = CUBE__FOLDED_AT(i, CUBE__READ, cube__place);
#define CUBE__APPLY_OPERATOR(i, to, from, left, right, ...) \
    cube__Lane_##i cube__result_##i; \
    CUBE__ASSIGN(cube__result_##i, __VA_ARGS__) \
    cube__carry_##i = cube__reach ? cube__carry_##i : cube__result_##i; \
    if (cube__scans || cube__link + 1 == cube__links.count) \
        CUBE__FOLDED_AT(i, CUBE__WRITE, cube__place) = cube__result_##i;

/* A reduction's result is at the end of its line. */
#define CUBE__TAKE_FOLDED(i, ...) \
    CUBE__REQUIRE_EXTENTS(*cube__to_##i, CUBE__TILE_RANK(*cube__from_0), \
                          CUBE__FOLDED_EXTENT(i, 0), CUBE__FOLDED_EXTENT(i, 1), \
                          CUBE__FOLDED_EXTENT(i, 2)) \
    if (cube__spills || !cube__scans) { \
        CUBE__BIND_LAYOUT(cube__taken, *cube__to_##i); \
        CUBE__EACH_ELEMENT( \
            cube__taken, \
            const size_t cube__place = \
                CUBE__SPILLED_HERE(cube__layout_0) + \
                (cube__scans ? 0 : CUBE__EXTENT(*cube__from_0, cube__along) - 1) * cube__stride; \
            CUBE__ASSIGN(cube__to_##i->cube__lanes[cube__held], \
                         (cube__Lane_##i)(cube__spills \
                                              ? CUBE__FOLDED_AT(i, CUBE__READ, cube__place) \
                                              : cube__values_##i[cube__place]))) \
    }
#define CUBE__FOLDED_EXTENT(i, axis) \
    (!cube__scans && cube__along == axis ? 1 : CUBE__EXTENT(*cube__from_##i, axis))

#define CUBE__RUN_CHAIN(...) \
    CUBE__EACH(CUBE__FOR_LIST, CUBE__START_CHAIN, __VA_ARGS__) \
    for (uint32_t cube__link = 0; cube__link < cube__links.count; cube__link++) { \
        enum { cube__per_element = CUBE__FOR_EACH_HOLDER }; \
        const size_t cube__place = cube__links.first + cube__link * cube__stride; \
        CUBE__EACH(CUBE__FOR_LIST, CUBE__BIND_OPERANDS, __VA_ARGS__) \
        CUBE__EACH(CUBE__FOR_LIST, CUBE__APPLY_OPERATOR, __VA_ARGS__) \
    }

#define CUBE__FOLD_WITH(scans, axis, ...) \
    do { \
        CUBE__EACH(CUBE__FOR_LIST, CUBE__NAME_FOLDED, __VA_ARGS__) \
        CUBE__NAME_AXIS(cube__along, *cube__from_0, axis); \
        enum { \
            cube__scans = scans, \
            cube__spills = CUBE__SPREAD && CUBE__TILE_SIZE(*cube__from_0) > 1 \
        }; \
        CUBE__BIND_SCRATCH(char, 0 CUBE__EACH(CUBE__FOR_LIST, CUBE__ADD_FOLDED, __VA_ARGS__)); \
        CUBE__UNUSED char *cube__free = cube__scratch; \
        const cube__chunks cube__cut = cube__chunks_of(cube__layout_0, cube__along); \
        const size_t cube__stride = cube__spilled_step(cube__layout_0, cube__along); \
        cube__tile_barrier(CUBE__HERE); \
        CUBE__EACH(CUBE__FOR_LIST, CUBE__OFFER_FOLDED, __VA_ARGS__) \
        cube__tile_barrier(CUBE__HERE); \
        for (uint32_t cube__reach = 0; cube__has_round(cube__cut, scans, cube__reach); \
             cube__reach += cube__reach ?: 1) { \
            for (uint32_t cube__task = CUBE__SPREAD ? cube__unit() : 0; \
                 cube__task < cube__cut.lines * cube__cut.count; \
                 cube__task += cube__layout_0.units) { \
                const cube__chain cube__links = \
                    cube__chain_of(cube__layout_0, cube__along, cube__reach, cube__task); \
                if (cube__links.count > 0) { \
                    CUBE__RUN_CHAIN(__VA_ARGS__) \
                } \
            } \
            cube__tile_barrier(CUBE__HERE); \
        } \
        CUBE__EACH(CUBE__FOR_LIST, CUBE__TAKE_FOLDED, __VA_ARGS__) \
    } while (0)

#define CUBE__REDUCE_WITH(...) CUBE__FOLD_WITH(0, __VA_ARGS__)

/* A scan's list gains its tile a second time, as the destination. */
#define CUBE__SCAN_WITH(...) CUBE__SCAN_WITH_NOW(__VA_ARGS__)
#define CUBE__SCAN_WITH_NOW(axis, ...) \
    CUBE__SCAN_LISTS(axis CUBE__EACH(CUBE__IN_PLACE, ~, __VA_ARGS__))
#define CUBE__IN_PLACE(c, i, list) , (CUBE__FIRST list, CUBE__OPEN list)
#define CUBE__SCAN_LISTS(...) CUBE__FOLD_WITH(1, __VA_ARGS__)

#endif
