/* Accesses in which each of a tile's rows has its own row of the view. */
#ifndef CUBE_DETAIL_TILE_ROWS_H
#define CUBE_DETAIL_TILE_ROWS_H

#include "../../view.h"
#include "pieces.h"

/* The piece in `row` of the view's `rows`, where the patch begins in row `first`. */
CUBE__INLINE cube__piece cube__piece_in_row(cube__patch patch, cube__spot spot, size_t row,
                                            size_t first, size_t rows) {
    patch.first = cube__displaced(patch.first, (row - first) * patch.strides[1] * patch.size);
    patch.low[1] = spot.at[1] = 0;
    patch.high[1] = row < rows;
    return cube__piece_of(patch, spot);
}
#define CUBE__PIECE_IN_ROW \
    cube__piece_in_row(cube__under, cube__spot_now, cube__rows[cube__step], \
                       cube__patched_at[cube__row_axis], cube__patched.shape[cube__row_axis])

/* Declares `cube__rows`, the view's row for each step, which `find` fills from the indices. */
#define CUBE__BEGIN_ROWS(tile, view, find, indices, ...) \
    CUBE__BEGIN_PATCH(tile, 0, view, __VA_ARGS__); \
    CUBE__REQUIRE(CUBE__RANK(cube__patched) > 1, "rows come from a view of rank 2 or more"); \
    enum { cube__row_axis = CUBE__RANK(cube__patched) > 1 ? CUBE__RANK(cube__patched) - 2 : 0 }; \
    size_t cube__rows[CUBE__TILE_STEPS(tile)] = CUBE__ZEROS; \
    find(tile, indices)

#define CUBE__ROWS_FROM_TILE(tile, indices) \
    CUBE__WITH_SOURCES(tile, (CUBE__TAKE_ROW), (cube__where, indices))

/* A piece's first lane is enough. */
#define CUBE__TAKE_ROW \
    CUBE__REQUIRE(CUBE__FLIPPED_EXTENT(CUBE__SOURCE(0), cube__flipped_0, 2) == 1, \
                  "the indices of rows are a column; cube_transposed makes one from a row"); \
    CUBE__INDEX(cube__listed, cube__where); \
    cube__rows[cube__step] = \
        (int64_t)cube__listed < 0 ? SIZE_MAX : cube__patched_at[cube__row_axis] + cube__listed; \
    break

#define CUBE__ROWS_FROM_VIEW(tile, list) \
    const CUBE__LET cube__list = (list); \
    CUBE__LANE_LOOP \
    for (uint32_t cube__step = 0; cube__step < CUBE__TILE_STEPS(tile); cube__step++) { \
        const cube__spot cube__next = cube__spot_of(cube__moved, cube__step); \
        const size_t cube__entry = cube__patched_at[cube__row_axis] + cube__next.at[1]; \
        cube__rows[cube__step] = SIZE_MAX; \
        if (cube__next.held && cube__entry < cube__list.shape[0]) { \
            CUBE__INDEX(cube__listed, cube_load(cube__list, cube__entry)); \
            cube__rows[cube__step] = cube__listed; \
        } \
    }

#define CUBE__READ_ROWS(tile, view, find, indices, pad, ...) \
    do { \
        CUBE__NAME_DESTINATION(cube__filled, tile); \
        CUBE__BEGIN_ROWS(*cube__filled, view, find, indices, __VA_ARGS__); \
        CUBE__BIND_PAD(pad) \
        CUBE__READ_PIECES(*cube__filled, CUBE__PIECE_IN_ROW) \
    } while (0)

#define CUBE__WRITE_ROWS(operation, view, tile, find, indices, ...) \
    do { \
        CUBE__NAME_TILE(cube__stored, tile); \
        CUBE__BEGIN_ROWS(*cube__stored, view, find, indices, __VA_ARGS__); \
        CUBE__WRITE_PIECES(operation, *cube__stored, CUBE__PIECE_IN_ROW, true); \
    } while (0)

#endif
