/* Tiles: arrays of constant shape that a cube_tile_kernel works on whole. A tile argument is a
 * variable, which these macros may name several times. */
#ifndef CUBE_OPS_TILE_H
#define CUBE_OPS_TILE_H

#include "../detail/tile/access.h"
#include "../detail/tile/scan.h"
#include "../detail/tile/sources.h"
#include "tile_index.h"

/* cube_tile(f32, t, 16, 64) declares t as zeros. It has 1 to 3 axes, and holds cube_compute(Type).
 */
#define cube_tile(Type, name, ...) \
    CUBE__REQUIRE( \
        CUBE__KERNEL_FLAGS &CUBE__TILED, \
        "cube_tile is for the body of a cube_tile_kernel; a helper uses cube_tile_type"); \
    CUBE__DECLARE_TILE(CUBE__UNUSED, Type, CUBE__KERNEL_UNITS, CUBE__KERNEL_LANES, __VA_ARGS__) \
    name = CUBE__ZEROS

/* Names the type of a tile, for helpers of kernels that have this many units. */
#define cube_tile_type(name, Type, units, ...) \
    CUBE__DECLARE_TILE(typedef, Type, units, 16 / sizeof(Type), __VA_ARGS__) name

/* A constant. */
#define cube_tile_extent(tile, axis) CUBE__EXTENT(tile, CUBE__FULL_AXIS(tile, axis))

/* Where a tile's first element lies in a view: one offset, perhaps negative, for each of the view's
 * axes. The tile runs along the last ones. */
#define cube_at(...) (__VA_ARGS__)

/* Elements outside the view load as `pad`, and are not stored. With no cube_at, the view is a
 * cube_part of the tile's shape. */
#define cube_tile_load(tile, view, at, pad) \
    CUBE__LOAD_TILE(CUBE__UNFLIPPED(tile), CUBE__IS_FLIPPED(tile), view, pad, CUBE__OPEN at)
#define cube_tile_store(view, tile, ...) \
    CUBE__IF(CUBE__IS_EMPTY(__VA_ARGS__)) \
    (CUBE__STORE_SLAB, CUBE__STORE_AT)(view, CUBE__UNFLIPPED(tile), CUBE__IS_FLIPPED(tile), \
                                       __VA_ARGS__)

/* Sets each element to an expression, in which `value` is that element, `other_value` the matching
 * one of the other tile, and cube_tile_index(axis) its place. An extent of 1 in `other` broadcasts.
 */
#define cube_tile_map(tile, value, ...) CUBE__ON_TILES(CUBE__MAP_TILE, (tile), value, __VA_ARGS__)
#define cube_tile_zip(tile, value, other, other_value, ...) \
    CUBE__WITH_SOURCES(tile, (CUBE__SET_ELEMENT(*cube__to, value, __VA_ARGS__)), \
                       (other_value, other))
#define cube_tile_index(axis) cube__index_on(cube__spot_now, cube__column, (axis) + cube__lead)

/* cube_tile_set(t, (x, a), (y, b), x * y) is the same for up to 8 tiles, each in its own type. */
#define cube_tile_set(tile, ...) CUBE__SET_TILE(tile, CUBE__LAST_FIRST(__VA_ARGS__))

/* Stands for the tile with its last two axes swapped: as a source of the operations above, as an
 * operand of a product, and in a load or a store. */
#define cube_transposed(tile) ()(tile)

/* cube_tile_zip with what cube_tile_load would give, but without the registers for a second tile.
 */
#define cube_tile_zip_load(tile, value, view, at, pad, loaded, ...) \
    CUBE__ZIP_LOAD(tile, view, pad, loaded, CUBE__SET_ELEMENT(tile, value, __VA_ARGS__), \
                   CUBE__OPEN at)

/* These convert as cube_cast does. cube_tile_copy broadcasts. */
#define cube_tile_fill(tile, value) \
    do { \
        const CUBE__LET cube__filler = (value); \
        cube_tile_map(tile, cube__old, cube__filler); \
    } while (0)
#define cube_tile_copy(to, from) cube_tile_zip(to, cube__old, from, cube__new, cube__new)

/* Swaps the last two axes. */
#define cube_tile_transpose(to, from) CUBE__ON_TILES(CUBE__TRANSPOSE, (to, from))

/* Over the whole tile, as a scalar. Integers wrap, and NaN propagates. */
#define cube_tile_sum(tile) CUBE__OF_TILE(CUBE__FOLD_TILE, tile, CUBE_SUM)
#define cube_tile_prod(tile) CUBE__OF_TILE(CUBE__FOLD_TILE, tile, CUBE_PROD)
#define cube_tile_min(tile) CUBE__OF_TILE(CUBE__FOLD_TILE, tile, CUBE_MIN)
#define cube_tile_max(tile) CUBE__OF_TILE(CUBE__FOLD_TILE, tile, CUBE_MAX)

/* Along a constant axis, with CUBE_SUM, CUBE_PROD, CUBE_MIN or CUBE_MAX. `to` has extent 1 there.
 */
#define cube_tile_reduce(to, from, op, axis) CUBE__ON_TILES(CUBE__REDUCE_TILE, (to, from), op, axis)
#define cube_tile_scan(tile, op, axis, exclusive) \
    CUBE__ON_TILES(CUBE__SCAN_TILE, (tile), op, axis, exclusive)

/* Prints the tile's name, and then a line for each row. */
#define cube_tile_print(tile) CUBE__ON_TILES(CUBE__PRINT_TILE, (tile), #tile)

/* In a tile kernel, a scalar store or an atomic happens once for the cube, or in the expression of
 * a map once for each element. A helper that such an expression calls must get its view through
 * this. */
#define cube_per_element(view) \
    CUBE__VALUE(({ \
        CUBE__REQUIRE_ONE_HOLDER; \
        CUBE__LET cube__loose = (view); \
        cube__loose.origin.flags &= cube__per_element ? ~(uint32_t)CUBE__TILED : UINT32_MAX; \
        cube__loose; \
    }))

#endif
