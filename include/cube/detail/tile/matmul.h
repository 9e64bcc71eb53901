/* Matmuls of tiles: the accumulator's layout, and the checks that all targets share. */
#ifndef CUBE_DETAIL_TILE_MATMUL_H
#define CUBE_DETAIL_TILE_MATMUL_H

#include "../abi/matmul_operand.h"
#include "access.h"

/* As many blocks side by side as leave them nearest to square. Of two such shapes, f64 reads shared
 * memory best for the wide one, and the other types for the tall one. */
#define CUBE__BLOCKS_FOR(Type, planes, rows, columns) \
    CUBE__MOST_BLOCKS(planes, (sizeof(Type) == 8 ? 1LL : 2LL) * (planes) * (columns) / (rows))
#define CUBE__MOST_BLOCKS(planes, square) \
    ((planes) % 8 == 0 && (square) >= 64   ? 8 \
     : (planes) % 4 == 0 && (square) >= 16 ? 4 \
     : (planes) % 2 == 0 && (square) >= 4  ? 2 \
                                           : 1)

#define CUBE__DECLARE_ACCUMULATOR(prefix, Type, units, rows, columns) \
    CUBE__DECLARE_BLOCKED(prefix, Type, CUBE__SHARING_UNITS(units), rows, columns, \
                          (CUBE__SPREAD && (rows) * (columns) > 1), \
                          CUBE__BLOCKS_FOR(Type, (units) / CUBE__PLANE, rows, columns))
#define CUBE__DECLARE_BLOCKED(prefix, Type, units, rows, columns, spread, blocks) \
    CUBE__DECLARE_LAID_OUT(prefix, Type, 2, 1, rows, columns, units, spread ? 2 : (columns), \
                           spread ? blocks : 0, \
                           spread ? CUBE__BLOCK_EXTENT(rows, units / CUBE__PLANE / blocks) * \
                                        CUBE__BLOCK_EXTENT(columns, blocks) / 64 \
                                  : (rows))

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

/* Declares `cube__Sum`, `cube__summed` and the constants of a product. */
#define CUBE__BEGIN_PRODUCT(sums, dtype, other_dtype, tf32) \
    typedef CUBE__TILE_LANE(sums) cube__Sum; \
    enum { \
        cube__given = (dtype), \
        cube__rounded = (tf32) ? (int)CUBE__TF32 : (int)cube__given, \
        cube__rows = CUBE__EXTENT(sums, 1), \
        cube__columns = CUBE__EXTENT(sums, 2) \
    }; \
    CUBE__REQUIRE(CUBE__TILE_RANK(sums) == 2, "the tiles of a product have 2 axes"); \
    CUBE__REQUIRE((int)cube__given == (other_dtype), "the operands of a product have one type"); \
    CUBE__REQUIRE(CUBE__BUILT_IN(cube__Sum) == CUBE__SUM_FOR((int)cube__given), \
                  "a product sums i8 in i32, f64 in f64, and the other floats in f32"); \
    CUBE__REQUIRE(!(tf32) || (int)cube__given == CUBE_F32, "a tf32 product takes f32 operands"); \
    CUBE__REQUIRE(cube__rows + cube__columns <= 4096, \
                  "a product's rows and columns are at most 4096 together"); \
    CUBE__BIND_LAYOUT(cube__summed, sums)
#define CUBE__SUM_FOR(dtype) \
    (dtype == CUBE_I8                       ? (int)CUBE_I32 \
     : dtype == CUBE_F64                    ? (int)CUBE_F64 \
     : CUBE__IN_SET(dtype, CUBE__FLOAT_SET) ? (int)CUBE_F32 \
                                            : -1)

#define CUBE__MULTIPLY_TILES(sums, a, b, tf32) \
    do { \
        CUBE__BEGIN_PRODUCT(sums, CUBE__TILE_DTYPE(a), CUBE__TILE_DTYPE(b), tf32); \
        enum { cube__depth = CUBE__EXTENT(a, 2) }; \
        CUBE__REQUIRE(CUBE__TILE_RANK(a) == 2 && CUBE__TILE_RANK(b) == 2, \
                      "the tiles of a product have 2 axes"); \
        CUBE__REQUIRE_SHAPE(CUBE__EXTENT(b, 1) == cube__depth, CUBE__SHAPE_OF(a), \
                            CUBE__SHAPE_OF(b)) \
        CUBE__REQUIRE_EXTENTS(sums, 2, 1, CUBE__EXTENT(a, 1), CUBE__EXTENT(b, 2)) \
        CUBE__CHECK(CUBE__ON_GPU || ((const void *)&(sums) != (const void *)&(a) && \
                                     (const void *)&(sums) != (const void *)&(b)), \
                    "a product's sums are not one of its operands"); \
        CUBE__BIND_LAYOUT(cube__a_layout, a); \
        CUBE__BIND_LAYOUT(cube__b_layout, b); \
        CUBE__PRODUCT_OF_TILES(sums, a, b) \
    } while (0)

#define CUBE__MULTIPLY_VIEWS(sums, a, a_at, b, b_at, depth, tf32) \
    do { \
        CUBE__LOCATE_AT(cube__a_view, a, CUBE__OPEN a_at); \
        CUBE__LOCATE_AT(cube__b_view, b, CUBE__OPEN b_at); \
        CUBE__INDEX(cube__asked, depth); \
        const size_t cube__deepest = (int64_t)cube__asked < 0 ? 0 : cube__asked; \
        typedef CUBE__ELEMENT(cube__a_view) cube__Element; \
        CUBE__BEGIN_PRODUCT(sums, CUBE__BUILT_IN(cube__Element), \
                            CUBE__BUILT_IN(CUBE__ELEMENT(cube__b_view)), tf32); \
        CUBE__BIND_FACTOR(cube__a, cube__a_view, 2, cube__rows); \
        CUBE__BIND_FACTOR(cube__b, cube__b_view, 1, cube__columns); \
        const size_t cube__depth = cube__a.end > cube__b.end ? cube__a.end : cube__b.end; \
        CUBE__PRODUCT_OF_VIEWS(sums) \
    } while (0)
#define CUBE__LOCATE_AT(...) CUBE__LOCATE(__VA_ARGS__)
#define CUBE__BIND_FACTOR(name, view, from_end, lines) \
    CUBE__REQUIRE(CUBE__RANK(view) >= 2, "the views of a product have 2 axes or more"); \
    cube__refuse_swizzled(CUBE__HERE, view.origin); \
    const cube__factor name = cube__factor_in_view( \
        view.data, sizeof(cube__Element), view##_at, view.shape, view.strides, CUBE__RANK(view), \
        CUBE__RANK(view) - from_end, lines, cube__deepest)

#include CUBE__TARGET_TILE_MATMUL

#endif
