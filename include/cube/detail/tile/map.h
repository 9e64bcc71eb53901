/* Element-by-element work on tiles. Where two tiles lie differently, one passes through scratch. */
#ifndef CUBE_DETAIL_TILE_MAP_H
#define CUBE_DETAIL_TILE_MAP_H

#include "staged.h"

/* In scratch a row's length is odd, so that a column crosses all the banks. */
#define CUBE__SPILLED_BYTES(tile) \
    (CUBE__TILE_SIZE(tile) == 1 \
         ? 0 \
         : CUBE__ROUND_UP(CUBE__TILE_ROWS(tile) * (CUBE__CARRIED(tile, cube__extent_2) | 1) * \
                              sizeof(tile).cube__lanes[0], \
                          8))

/* An element's place in a spilled tile, or on the CPU in the tile itself. An extent of 1
 * broadcasts. */
CUBE__INLINE size_t cube__spilled_at(cube__layout layout, size_t a, size_t b, size_t c) {
    const size_t row =
        (layout.extents[0] > 1 ? a : 0) * layout.extents[1] + (layout.extents[1] > 1 ? b : 0);
    return row * (layout.extents[2] | CUBE__SPREAD) + (layout.extents[2] > 1 ? c : 0);
}
#define CUBE__SPILLED_HERE(layout) \
    cube__spilled_at(layout, cube__spot_now.at[0], cube__spot_now.at[1], cube__column)

/* The second gives all of the tile's elements to all units. */
#define CUBE__DEFINE_SPILL(name) \
    CUBE__DEFINE(void, cube__write_out, name, cube__site site, cube__layout layout, \
                 const cube_##name *lanes, cube_##name *scratch) { \
        CUBE__EACH_ELEMENT(layout, if (cube__spot_now.owned) CUBE__IN_SCRATCH( \
                                       site, CUBE__WRITE, scratch + CUBE__SPILLED_HERE(layout)) = \
                                       lanes[cube__held]) \
    } \
    CUBE__DEFINE(const cube_##name *, cube__spill, name, cube__site site, cube__layout layout, \
                 const cube_##name *lanes, cube_##name *scratch) { \
        if (!CUBE__SPREAD || cube__is_single(layout)) \
            return lanes; \
        cube__tile_barrier(site); \
        CUBE__CALL_FOR(cube__write_out, name, site, layout, lanes, scratch); \
        cube__tile_barrier(site); \
        return scratch; \
    }
CUBE__FOR_TYPES(CUBE__DEFINE_SPILL, CUBE__ARITHMETIC_NAMES)

/* Declares the layout `cube__source`, and all the elements as CUBE__SPILLED(cube__spilled_at(...)).
 */
#define CUBE__SPILL(tile) \
    typedef CUBE__TILE_LANE(tile) cube__Spilled; \
    enum { cube__moves = CUBE__TILE_SIZE(tile) > 1 }; \
    CUBE__BIND_LAYOUT(cube__source, tile); \
    CUBE__BIND_SCRATCH(cube__Spilled, CUBE__SPILLED_BYTES(tile)); \
    const cube__Spilled *const cube__spilled = \
        CUBE__CALL(CUBE__ARITHMETIC, cube__spill, cube__Spilled, CUBE__HERE, cube__source, \
                   (tile).cube__lanes, cube__scratch)
#define CUBE__SPILLED(index) \
    (cube__moves ? CUBE__IN_SCRATCH(CUBE__HERE, CUBE__READ, cube__spilled + (index)) \
                 : cube__spilled[index])

/* Declares the layout `cube__tiled`, and what an expression for one element needs. */
#define CUBE__BEGIN_ELEMENTS(tile) \
    CUBE__BIND_LAYOUT(cube__tiled, tile); \
    enum { \
        cube__per_element = CUBE__TILE_KIND(tile) >= CUBE__PER_ROW ? CUBE__FOR_EACH_HOLDER \
                                                                   : CUBE__TILE_SIZE(tile) > 1, \
        cube__lead = CUBE__FULL_AXIS(tile, 0) \
    }

#define CUBE__ASSIGN_ELEMENT(tile, ...) \
    CUBE__REQUIRE_WRITABLE(tile); \
    CUBE__NOTE_IN_ELEMENT(cube__per_element); \
    CUBE__ASSIGN((tile).cube__lanes[cube__held], __VA_ARGS__) \
    CUBE__NOTE_IN_ELEMENT(false)
#define CUBE__SET_ELEMENT(tile, value, ...) \
    CUBE__UNUSED const CUBE__LET value = (tile).cube__lanes[cube__held]; \
    CUBE__ASSIGN_ELEMENT(tile, __VA_ARGS__)

#define CUBE__MAP_TILE(tile, value, ...) \
    do { \
        CUBE__BEGIN_ELEMENTS(tile); \
        CUBE__EACH_ELEMENT(cube__tiled, CUBE__SET_ELEMENT(tile, value, __VA_ARGS__)) \
    } while (0)

#define CUBE__PRINT_TILE(tile, text) \
    do { \
        CUBE__SPILL(tile); \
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
