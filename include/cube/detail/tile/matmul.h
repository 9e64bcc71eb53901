/* Matmuls of tiles: the checks that all targets share. */
#ifndef CUBE_DETAIL_TILE_MATMUL_H
#define CUBE_DETAIL_TILE_MATMUL_H

#include "../abi/matmul_operand.h"
#include "accumulator.h"
#include "stream.h"

/* How many of `count` places from `at` on lie before `limit`. A negative `at` has wrapped round. */
CUBE__INLINE size_t cube__count_before(size_t limit, size_t at, size_t count) {
    return (int64_t)at >= (int64_t)limit ? 0 : limit - at < count ? limit - at : count;
}

/* The lines are counted along `axis`, which is one of the view's last two. */
CUBE__INLINE cube__factor cube__factor_in_view(const void *data, size_t size, const size_t *at,
                                               const size_t *shape, const size_t *strides, int rank,
                                               int axis, uint32_t lines, size_t depth) {
    const int other = 2 * rank - 3 - axis;
    const bool inside = cube__inside(at, shape, rank - 2);
    const cube__factor factor = {cube__displaced(data, cube__offset(at, strides, rank) * size),
                                 strides[axis],
                                 strides[other],
                                 (uint32_t)cube__count_before(0, at[axis], lines),
                                 (uint32_t)cube__count_before(shape[axis], at[axis], lines),
                                 cube__count_before(0, at[other], depth),
                                 inside ? cube__count_before(shape[other], at[other], depth) : 0};
    return factor;
}

#define CUBE__SUM_FOR(dtype) \
    (dtype == CUBE_I8 || dtype == CUBE_U8   ? (int)CUBE_I32 \
     : dtype == CUBE_F64                    ? (int)CUBE_F64 \
     : CUBE__IN_SET(dtype, CUBE__FLOAT_SET) ? (int)CUBE_F32 \
                                            : -1)

/* Declares `cube__Sum`, `cube__summed` and the constants of a product. Unless it is `sound`, an
 * error has been given, and the rest must compile without another. */
#define CUBE__BEGIN_PRODUCT(sound, a_dtype, b_dtype, tf32) \
    typedef CUBE__TILE_LANE(*cube__sums) cube__Sum; \
    enum { \
        cube__a_given = (a_dtype), \
        cube__b_given = (b_dtype), \
        cube__wanted_sum = CUBE__SUM_FOR((int)cube__a_given), \
        cube__one_type = \
            cube__a_given == cube__b_given || \
            (cube__wanted_sum == (int)CUBE_I32 && CUBE__SUM_FOR((int)cube__b_given) == CUBE_I32), \
        cube__summable = CUBE__BUILT_IN(cube__Sum) == cube__wanted_sum, \
        cube__right_types = cube__one_type && cube__summable, \
        cube__a_dtype = cube__right_types ? cube__a_given : CUBE__BUILT_IN(cube__Sum), \
        cube__b_dtype = cube__right_types ? cube__b_given : CUBE__BUILT_IN(cube__Sum), \
        cube__valid = (sound) && cube__right_types, \
        cube__tf32 = (tf32), \
        cube__size = cube__wanted_sum == (int)CUBE_I32 \
                         ? 1 \
                         : CUBE__DTYPE_SIZE(cube__a_dtype + 0, cube__Sum), \
        cube__layers = CUBE__EXTENT(*cube__sums, 0), \
        cube__rows = CUBE__EXTENT(*cube__sums, 1), \
        cube__columns = CUBE__EXTENT(*cube__sums, 2) \
    }; \
    CUBE__REQUIRE(!(sound) || cube__one_type, \
                  "the operands of a product have one type; cube_tile_copy converts one"); \
    CUBE__REQUIRE(!(sound) || !cube__one_type || cube__summable, \
                  "a product sums i8 in i32, f64 in f64, and the other floats in f32"); \
    CUBE__REQUIRE(!cube__valid || !(tf32) || (int)cube__a_given == CUBE_F32, \
                  "a tf32 product takes f32 operands"); \
    CUBE__REQUIRE(cube__rows + cube__columns <= 4096, \
                  "a product's rows and columns are at most 4096 together"); \
    CUBE__REQUIRE(CUBE__TILE_KIND(*cube__sums) < CUBE__PER_ROW, \
                  "a product's sums are an accumulator or a cube_tile"); \
    CUBE__REQUIRE_WRITABLE(*cube__sums); \
    CUBE__NOTE_NEED(0, 0, 0, CUBE__SUITS_WGMMA(*cube__sums) && cube__size == 2); \
    CUBE__NAME_LAYOUT(cube__summed, *cube__sums)

/* An accumulator of floats is rounded to the other operand's type. */
#define CUBE__GIVES_WAY(tile, other) \
    (CUBE__TILE_KIND(tile) == CUBE__ACCUMULATOR && CUBE__SAME(CUBE__TILE_LANE(tile), float) && \
     CUBE__SAME(CUBE__TILE_LANE(other), float))

#define CUBE__MULTIPLY_TILES(sums, a, b, tf32) \
    CUBE__MULTIPLY_TILES_NOW(sums, CUBE__UNFLIPPED(a), CUBE__IS_FLIPPED(a), CUBE__UNFLIPPED(b), \
                             CUBE__IS_FLIPPED(b), tf32)
#define CUBE__MULTIPLY_TILES_NOW(sums, a, a_flipped, b, b_flipped, tf32) \
    do { \
        const CUBE__LET cube__sums = CUBE__TILE_ADDRESS(sums); \
        const CUBE__LET cube__a_tile = CUBE__TILE_ADDRESS(a); \
        const CUBE__LET cube__b_tile = CUBE__TILE_ADDRESS(b); \
        enum { \
            cube__tiles = CUBE__IS_TILE(sums) && CUBE__IS_TILE(a) && CUBE__IS_TILE(b), \
            cube__a_deep = !a_flipped, \
            cube__b_deep = b_flipped, \
            cube__depth = CUBE__FLIPPED_EXTENT(*cube__a_tile, a_flipped, 2), \
            cube__a_layers = CUBE__EXTENT(*cube__a_tile, 0), \
            cube__b_layers = CUBE__EXTENT(*cube__b_tile, 0), \
            cube__meet = \
                CUBE__FLIPPED_EXTENT(*cube__b_tile, b_flipped, 1) == cube__depth && \
                (cube__a_layers == cube__b_layers || cube__a_layers == 1 || cube__b_layers == 1), \
            cube__made_0 = cube__a_layers > 1 ? cube__a_layers : cube__b_layers, \
            cube__made_1 = CUBE__FLIPPED_EXTENT(*cube__a_tile, a_flipped, 1), \
            cube__made_2 = CUBE__FLIPPED_EXTENT(*cube__b_tile, b_flipped, 2), \
            cube__fit = CUBE__EXTENT(*cube__sums, 0) == cube__made_0 && \
                        CUBE__EXTENT(*cube__sums, 1) == cube__made_1 && \
                        CUBE__EXTENT(*cube__sums, 2) == cube__made_2, \
            cube__given = CUBE__GIVES_WAY(*cube__b_tile, *cube__a_tile) && \
                                  CUBE__TILE_DTYPE(*cube__b_tile) == CUBE_F32 \
                              ? CUBE__TILE_DTYPE(*cube__a_tile) \
                              : CUBE__TILE_DTYPE(*cube__b_tile) \
        }; \
        CUBE__REQUIRE(cube__tiles, \
                      "cube_tile_mma takes tiles; cube_fetch or cube_tile_load makes " \
                      "one from a view, and cube_tile_mma_load takes views"); \
        CUBE__REQUIRE(CUBE__TILE_RANK(*cube__sums) > 1 && CUBE__TILE_RANK(*cube__a_tile) > 1 && \
                          CUBE__TILE_RANK(*cube__b_tile) > 1, \
                      "the tiles of a product have 2 axes, or 3 for a batch"); \
        CUBE__REQUIRE_SHAPE(!cube__tiles || cube__meet, \
                            CUBE__FLIPPED_SHAPE(*cube__a_tile, a_flipped), \
                            CUBE__FLIPPED_SHAPE(*cube__b_tile, b_flipped)) \
        CUBE__REQUIRE_SHAPE(!cube__tiles || !cube__meet || cube__fit, CUBE__SHAPE_OF(*cube__sums), \
                            (cube__made_0 > 1 ? 3 : 2, cube__made_0, cube__made_1, cube__made_2)) \
        CUBE__BEGIN_PRODUCT(cube__tiles &&cube__meet &&cube__fit, \
                            CUBE__GIVES_WAY(*cube__a_tile, *cube__b_tile) \
                                ? (int)cube__given \
                                : CUBE__TILE_DTYPE(*cube__a_tile), \
                            cube__given, tf32); \
        CUBE__CHECK(CUBE__ON_GPU || ((const void *)cube__sums != (const void *)cube__a_tile && \
                                     (const void *)cube__sums != (const void *)cube__b_tile), \
                    "a product's sums are not one of its operands"); \
        CUBE__NAME_LAYOUT(cube__a_layout, *cube__a_tile); \
        CUBE__NAME_LAYOUT(cube__b_layout, *cube__b_tile); \
        CUBE__PLAN_STAGING; \
        CUBE__REQUIRE( \
            CUBE__KERNEL_FLAGS || \
                !((cube__a_moves && CUBE__TILE_KIND(*cube__a_tile) == CUBE__STAGED_TILE) || \
                  (cube__b_moves && CUBE__TILE_KIND(*cube__b_tile) == CUBE__STAGED_TILE)), \
            "in a helper, a fetched operand has 8 rows or more"); \
        CUBE__PRODUCT_OF_TILES \
    } while (0)

/* On a GPU, operands in registers pass through the pool, a slice of the depth at a time. But a left
 * one of 16 bits is `held` if it lies as the instructions take it. */
#define CUBE__PLAN_STAGING \
    enum { \
        cube__is_held = CUBE__TILE_KIND(*cube__a_tile) == CUBE__ACCUMULATOR && cube__a_deep && \
                        cube__size == 2 && CUBE__SPREAD_BLOCKS(*cube__a_tile) == 1 && \
                        CUBE__SPREAD_BLOCKS(*cube__sums) == 1 && \
                        (int)cube__a_layers == (int)cube__layers && CUBE__HOLDS_OPERANDS, \
        cube__a_moves = !CUBE__IS_IN_PANELS(*cube__a_tile) && !cube__is_held, \
        cube__b_moves = !CUBE__IS_IN_PANELS(*cube__b_tile), \
        cube__moved_lines = cube__a_moves * cube__a_layers * cube__rows + \
                            cube__b_moves * cube__b_layers * cube__columns, \
        cube__slice = cube__moved_lines * cube__depth * cube__size <= 65536 \
                          ? (int)cube__depth \
                          : CUBE__SLICE_FOR(cube__moved_lines), \
        CUBE__SIDE_SHAPE(a, cube__rows, !cube__a_moves), \
        CUBE__SIDE_SHAPE(b, cube__columns, !cube__b_moves), \
        cube__staging_bytes = cube__a_moves * cube__a_bytes + cube__b_moves * cube__b_bytes \
    }; \
    CUBE__NOTE_NEED(CUBE__SCRATCH_LEVEL, cube__staging_bytes, 0, false)
#define CUBE__IS_IN_PANELS(tile) \
    (CUBE__TILE_KIND(tile) == CUBE__STAGED_TILE && !CUBE__IS_FLAT(CUBE__EXTENT(tile, 1)))
#define CUBE__SLICE_FOR(lines) \
    (((lines) <= 384 || cube__size == 8   ? 128 \
      : (lines) <= 768 || cube__size == 4 ? 64 \
                                          : 32) / \
     cube__size)

/* The enumerators for one side's staged tile, which has the `whole` depth or one slice. */
#define CUBE__SIDE_SHAPE(side, lines, whole) \
    cube__##side##_span = (whole) ? (int)cube__depth : (int)cube__slice, \
    cube__##side##_rows = cube__##side##_deep > 0 ? (int)(lines) : (int)cube__##side##_span, \
    cube__##side##_columns = cube__##side##_deep > 0 ? (int)cube__##side##_span : (int)(lines), \
    cube__##side##_bytes = CUBE__STAGED_BYTES(1U * cube__size, cube__##side##_layers, \
                                              cube__##side##_rows, cube__##side##_columns)

#define CUBE__MULTIPLY_VIEWS(sums, a, a_at, b, b_at, depth, tf32) \
    do { \
        const CUBE__LET cube__sums = CUBE__TILE_ADDRESS(sums); \
        CUBE__LOCATE_AT(cube__a_view, a, CUBE__OPEN a_at); \
        CUBE__LOCATE_AT(cube__b_view, b, CUBE__OPEN b_at); \
        CUBE__INDEX(cube__asked, depth); \
        const size_t cube__deepest = (int64_t)cube__asked < 0 ? 0 : cube__asked; \
        typedef CUBE__ELEMENT(cube__a_view) cube__Element; \
        CUBE__REQUIRE(CUBE__IS_TILE(sums) && CUBE__TILE_RANK(*cube__sums) == 2, \
                      "cube_tile_mma_load sums into a tile of 2 axes"); \
        CUBE__BEGIN_PRODUCT(CUBE__IS_TILE(sums), CUBE__BUILT_IN(cube__Element), \
                            CUBE__BUILT_IN(CUBE__ELEMENT(cube__b_view)), tf32); \
        CUBE__BIND_FACTOR(cube__a_factor, cube__a_view, 2, cube__rows); \
        CUBE__BIND_FACTOR(cube__b_factor, cube__b_view, 1, cube__columns); \
        const size_t cube__whole_depth = \
            cube__a_factor.end > cube__b_factor.end ? cube__a_factor.end : cube__b_factor.end; \
        enum { cube__slice = CUBE__SLICE_FOR(cube__rows + cube__columns) }; \
        CUBE__SIZE_RING(CUBE__SCRATCH_LEVEL, 0, \
                        CUBE__EITHER_WAY(cube__rows) + CUBE__EITHER_WAY(cube__columns)); \
        CUBE__PRODUCT_OF_VIEWS \
    } while (0)
#define CUBE__BIND_FACTOR(name, view, from_end, lines) \
    CUBE__REQUIRE(CUBE__RANK(view) >= 2, "the views of a product have 2 axes or more"); \
    cube__refuse_swizzled(CUBE__HERE, view.origin); \
    const cube__factor name = cube__factor_in_view( \
        view.data, sizeof(cube__Element), view##_at, view.shape, view.strides, CUBE__RANK(view), \
        CUBE__RANK(view) - from_end, lines, cube__deepest)

/* A slice is staged as it lies in its view, along the depth or across it. */
#define CUBE__EITHER_WAY(lines) \
    CUBE__LARGER(CUBE__STAGED_BYTES(1U * cube__size, 1, lines, cube__slice), \
                 CUBE__STAGED_BYTES(1U * cube__size, 1, cube__slice, lines))
#define CUBE__LARGER(a, b) ((a) > (b) ? (a) : (b))

#include CUBE__TARGET_TILE_MATMUL

#endif
