/* Element-by-element work on tiles. Where two tiles lie differently, one passes through scratch:
 * shared memory that all operations of one size use in turn. */
#ifndef CUBE_DETAIL_TILE_MAP_H
#define CUBE_DETAIL_TILE_MAP_H

#include "layout.h"

/* Products take most of shared memory. So an operation on an accumulator, which has `blocks`, uses
 * theirs unless it needs little. */
#define CUBE__SCRATCH_BYTES(blocks, bytes) \
    ((blocks) > 0 && (bytes) > 1024 && (bytes) < CUBE__PRODUCT_BYTES ? CUBE__PRODUCT_BYTES \
                                                                     : (bytes))

#define CUBE__BIND_SCRATCH(Lane, blocks, count) \
    enum { cube__scratch_bytes = (count) * sizeof(Lane) }; \
    CUBE__REQUIRE(cube__scratch_bytes <= CUBE__STATIC_SHARED_BYTES, \
                  "this operation moves the tile through shared memory, which holds 48 KB"); \
    Lane *const cube__scratch = (Lane *)CUBE__SCRATCH_OF( \
        CUBE__DIVIDE_UP(CUBE__SCRATCH_BYTES(blocks, cube__scratch_bytes), CUBE__SCRATCH_GRAIN))

/* The simulator sees scratch too, and so checks these operations' own barriers. */
CUBE__INLINE void cube__trace_scratch(cube__site site, int kind, const void *address, size_t size) {
    const cube__origin origin = {"tile", CUBE__IN_SHARED};
    cube__trace(site, origin, kind, address, size, 1);
}
#define CUBE__IN_SCRATCH(site, kind, address) \
    (*(cube__trace_scratch(site, kind, address, sizeof *(address)), address))

/* In scratch a row's length is odd, so that a column crosses all the banks. */
#define CUBE__SPILLED_SIZE(tile) (CUBE__TILE_ROWS(tile) * (CUBE__EXTENT(tile, 2) | 1))

/* An element's place in a spilled tile, or on the CPU in the tile itself. An extent of 1
 * broadcasts. */
CUBE__INLINE size_t cube__spilled_at(cube__layout layout, size_t a, size_t b, size_t c) {
    const size_t row =
        (layout.extents[0] > 1 ? a : 0) * layout.extents[1] + (layout.extents[1] > 1 ? b : 0);
    return row * (layout.extents[2] | CUBE__SPREAD) + (layout.extents[2] > 1 ? c : 0);
}
#define CUBE__SPILLED_HERE(layout) \
    cube__spilled_at(layout, cube__spot_now.at[0], cube__spot_now.at[1], cube__column)

/* Gives all of the tile's elements to all units. */
#define CUBE__DEFINE_SPILL(name) \
    CUBE__DEFINE(const cube_##name *, cube__spill, name, cube__site site, cube__layout layout, \
                 const cube_##name *lanes, cube_##name *scratch) { \
        if (!CUBE__SPREAD || cube__is_single(layout)) \
            return lanes; \
        cube__tile_barrier(site); \
        CUBE__EACH_ELEMENT( \
            layout, CUBE__IN_SCRATCH(site, CUBE__WRITE, scratch + CUBE__SPILLED_HERE(layout)) = \
                        lanes[cube__held]) \
        cube__tile_barrier(site); \
        return scratch; \
    }
CUBE__FOR_TYPES(CUBE__DEFINE_SPILL, CUBE__ARITHMETIC_NAMES)

/* Declares the layout `cube__source` and the elements `cube__spilled`, which are the unit's own
 * unless `moves`. They are on their way to `target`. */
#define CUBE__SPILL(tile, target, moves) \
    typedef CUBE__TILE_LANE(tile) cube__Spilled; \
    enum { cube__moves = (moves) && CUBE__TILE_SIZE(tile) > 1 }; \
    CUBE__BIND_LAYOUT(cube__source, tile); \
    CUBE__BIND_SCRATCH(cube__Spilled, CUBE__TILE_BLOCKS(tile) + CUBE__TILE_BLOCKS(target), \
                       cube__moves ? CUBE__SPILLED_SIZE(tile) : 0); \
    const cube__Spilled *const cube__spilled = \
        cube__moves ? CUBE__CALL(CUBE__ARITHMETIC, cube__spill, cube__Spilled, CUBE__HERE, \
                                 cube__source, (tile).cube__lanes, cube__scratch) \
                    : (tile).cube__lanes
#define CUBE__SPILLED(index) \
    (cube__moves ? CUBE__IN_SCRATCH(CUBE__HERE, CUBE__READ, cube__spilled + (index)) \
                 : cube__spilled[index])

/* Declares the layout `cube__tiled`, and what an expression for one element needs. */
#define CUBE__BEGIN_ELEMENTS(tile) \
    CUBE__BIND_LAYOUT(cube__tiled, tile); \
    enum { cube__per_element = CUBE__TILE_SIZE(tile) > 1, cube__lead = CUBE__FULL_AXIS(tile, 0) }

#define CUBE__SET_ELEMENT(tile, value, ...) \
    CUBE__UNUSED const CUBE__LET value = (tile).cube__lanes[cube__held]; \
    CUBE__NOTE_IN_ELEMENT(cube__per_element); \
    CUBE__ASSIGN((tile).cube__lanes[cube__held], __VA_ARGS__) \
    CUBE__NOTE_IN_ELEMENT(false)

#define CUBE__MAP_TILE(tile, value, ...) \
    do { \
        CUBE__BEGIN_ELEMENTS(tile); \
        CUBE__EACH_ELEMENT(cube__tiled, CUBE__SET_ELEMENT(tile, value, __VA_ARGS__)) \
    } while (0)

#define CUBE__BROADCASTS(tile, other, axis) \
    (CUBE__EXTENT(other, axis) == CUBE__EXTENT(tile, axis) || CUBE__EXTENT(other, axis) == 1)

/* Runs the statement for each element of the tile, with `name` as the other's. */
#define CUBE__PAIR_UP(tile, other, name, ...) \
    do { \
        CUBE__REQUIRE_SHAPE(CUBE__BROADCASTS(tile, other, 0) && \
                                CUBE__BROADCASTS(tile, other, 1) && \
                                CUBE__BROADCASTS(tile, other, 2), \
                            CUBE__SHAPE_OF(tile), CUBE__SHAPE_OF(other)) \
        enum { \
            cube__alike = CUBE__TILE_SIZE(tile) == CUBE__TILE_SIZE(other) && \
                          CUBE__TILE_WIDTH(tile) == CUBE__TILE_WIDTH(other) && \
                          CUBE__TILE_BLOCKS(tile) == CUBE__TILE_BLOCKS(other) \
        }; \
        CUBE__SPILL(other, tile, !cube__alike); \
        CUBE__BEGIN_ELEMENTS(tile); \
        CUBE__EACH_ELEMENT( \
            cube__tiled, const size_t cube__match = \
                             cube__alike ? cube__held : CUBE__SPILLED_HERE(cube__source); \
            CUBE__UNUSED const cube__Spilled name = CUBE__SPILLED(cube__match); __VA_ARGS__) \
    } while (0)

/* On the CPU, a tile that is transposed onto itself needs a copy. */
#define CUBE__TRANSPOSE(to, from) \
    do { \
        CUBE__REQUIRE_EXTENTS(to, CUBE__TILE_RANK(from) == 3 ? 3 : 2, CUBE__EXTENT(from, 0), \
                              CUBE__EXTENT(from, 2), CUBE__EXTENT(from, 1)) \
        CUBE__TYPE(from) cube__aside; \
        const bool cube__in_place = !CUBE__SPREAD && (const void *)&(to) == (const void *)&(from); \
        const CUBE__TYPE(from) *const cube__original = \
            cube__in_place ? (cube__aside = (from), &cube__aside) : &(from); \
        CUBE__SPILL(*cube__original, to, true); \
        CUBE__MAP_TILE(to, cube__old, \
                       CUBE__SPILLED(cube__spilled_at(cube__source, cube__spot_now.at[0], \
                                                      cube__column, cube__spot_now.at[1]))); \
    } while (0)

#define CUBE__PRINT_TILE(tile, text) \
    do { \
        CUBE__SPILL(tile, tile, true); \
        const uint32_t cube__columns = cube__source.extents[2]; \
        for (uint32_t cube__i = 0; cube__i < CUBE__TILE_SIZE(tile) && cube__unit() == 0; \
             cube__i++) { \
            const uint32_t cube__row = cube__i / cube__columns; \
            const cube__Spilled cube__shown = CUBE__SPILLED( \
                cube__spilled_at(cube__source, cube__row / cube__source.extents[1], \
                                 cube__row % cube__source.extents[1], cube__i % cube__columns)); \
            const char *const cube__before = cube__i ? "" : text ":\n"; \
            const char cube__after = (cube__i + 1) % cube__columns ? ' ' : '\n'; \
            if (cube_is_float(cube__Spilled)) \
                CUBE__PRINT("%s%g%c", cube__before, (double)cube__shown, cube__after); \
            else if (cube_is_signed(cube__Spilled)) \
                CUBE__PRINT("%s%lld%c", cube__before, (long long)cube__shown, cube__after); \
            else \
                CUBE__PRINT("%s%llu%c", cube__before, (unsigned long long)cube__shown, \
                            cube__after); \
        } \
    } while (0)

#endif
