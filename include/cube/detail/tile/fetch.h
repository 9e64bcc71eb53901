/* What one fetch takes from a view, on every target. */
#ifndef CUBE_DETAIL_TILE_FETCH_H
#define CUBE_DETAIL_TILE_FETCH_H

#include "access.h"

/* The rows of a cube_fetch_rows. The patch then has the view's row 0, and bounds the indices. */
typedef struct cube__row_list {
    const char *first;
    cube__origin origin;
    size_t stride; /* in bytes */
    size_t rows;   /* of the view */
    int dtype;     /* 0 in any other fetch */
} cube__row_list;

typedef struct cube__fetch {
    cube__patch patch;
    cube__staging shape;
    const char *name;
    cube__row_list list;
} cube__fetch;

CUBE__INLINE cube__fetch cube__fetch_of(cube__site site, const char *name, cube__staging shape,
                                        cube__origin origin, const void *data, const size_t *at,
                                        const size_t *extents, const size_t *strides, int rank) {
    const cube__layout layout = {{shape.layers, shape.rows, shape.columns}, 1, 1, 0, 0};
    const cube__fetch fetch = {
        cube__patch_of(site, origin, layout, data, shape.size, at, extents, strides, rank),
        shape,
        name,
        {NULL, origin, 0, 0, 0}};
    return fetch;
}

CUBE__INLINE size_t cube__index_size(int dtype) {
    return (size_t)1 << (dtype - CUBE_I8) % 4;
}

/* Makes the fetch's row r the one that entry `first + r` of the indices names. */
CUBE__INLINE void cube__list_rows(cube__fetch *fetch, cube__origin origin, const void *indices,
                                  int dtype, size_t stride, size_t count, size_t first,
                                  size_t rows) {
    const size_t bytes = stride * cube__index_size(dtype);
    const cube__row_list list = {cube__displaced(indices, first * bytes), origin, bytes, rows,
                                 dtype};
    cube__refuse_swizzled(fetch->patch.site, origin);
    fetch->list = list;
    fetch->patch.low[1] = cube__within((int64_t)(0 - first), fetch->shape.rows);
    fetch->patch.high[1] = cube__within((int64_t)(count - first), fetch->shape.rows);
    fetch->patch.whole = false;
}

CUBE__INLINE const char *cube__index_address(const cube__fetch *fetch, uint32_t row) {
    return cube__displaced(fetch->list.first, row * fetch->list.stride);
}

CUBE__INLINE size_t cube__listed_row(const cube__fetch *fetch, uint32_t row) {
    const char *const entry = cube__index_address(fetch, row);
    cube__trace(fetch->patch.site, fetch->list.origin, CUBE__READ, entry,
                cube__index_size(fetch->list.dtype), 1);
#define CUBE__INDEX_ROW(name, tag, number, c) \
    fetch->list.dtype == number ? (size_t) * (const cube_##name *)entry:
    return CUBE__INTEGERS(CUBE__INDEX_ROW, ~) 0;
}

/* Where one of the tile's rows begins in the view, or would. */
typedef struct cube__fetched_row {
    const char *first;
    bool inside;
} cube__fetched_row;

CUBE__INLINE cube__fetched_row cube__row_of(const cube__fetch *fetch, uint32_t layer,
                                            uint32_t row) {
    const cube__patch *const patch = &fetch->patch;
    bool inside = (layer >= patch->low[0]) & (layer < patch->high[0]) & (row >= patch->low[1]) &
                  (row < patch->high[1]);
    size_t in_view = row;
    if (fetch->list.dtype) {
        in_view = inside ? cube__listed_row(fetch, row) : SIZE_MAX;
        inside = in_view < fetch->list.rows;
    }
    const cube__fetched_row found = {
        cube__displaced(patch->first,
                        (layer * patch->strides[0] + in_view * patch->strides[1]) * patch->size),
        inside};
    return found;
}

/* A fetch is the item (_FETCH, name, view, at, indices, rank, layers, rows, columns), in which
 * `indices` is () or (a view). One that lacks its cube_at or its extents gets rank 0. */
#define CUBE__FETCH_ITEM(name, view, at, indices, ...) \
    CUBE__IF(CUBE__IF(CUBE__IS_EMPTY(__VA_ARGS__))(0, CUBE__IS_LIST(at))) \
    (CUBE__WHOLE_FETCH, CUBE__FAULTY_FETCH)(name, view, at, indices, __VA_ARGS__)
#define CUBE__FAULTY_FETCH(name, view, ...) (_FETCH, name, view, (0, 0), (), 0, 1, 1, 1)
#define CUBE__WHOLE_FETCH(name, view, at, indices, ...) \
    (_FETCH, name, view, at, indices, CUBE__COUNT(__VA_ARGS__), CUBE__THREE_AXES(1, __VA_ARGS__))

/* A null pointer to the staged tile's type. */
#define CUBE__STAGED_TYPE(view, rank, a, b, c) \
    CUBE__VALUE(({ \
        typedef __typeof__(view) cube__View; \
        typedef CUBE__ELEMENT(CUBE__SOME(cube__View)) cube__Stored; \
        CUBE__REQUIRE(rank > 0, "a fetch takes a name, a view, a cube_at and constant extents"); \
        CUBE__REQUIRE(rank <= 3 && rank <= CUBE__RANK(CUBE__SOME(cube__View)) + ((a) * (b) == 1), \
                      "a fetched tile has 1 to 3 axes, and no more than the view"); \
        CUBE__REQUIRE_TILE(cube__Stored, a, b, c); \
        enum { \
            cube__sharing = CUBE__KERNEL_UNITS ?: 1024, \
            cube__wide = CUBE__PIECE_WIDTH(CUBE__KERNEL_LANES ?: 1, c) \
        }; \
        (CUBE__PLAIN_STRUCT(cube__Stored, CUBE__STAGED_TILE, cube__sharing, cube__wide, rank, a, \
                            b, c) *)0; \
    }))
#define CUBE__BYTES_OF_STAGED(tile) \
    (CUBE__IS_FLAT(CUBE__EXTENT(tile, 1)) \
         ? CUBE__ROUND_UP(CUBE__TILE_ROWS(tile) * \
                              CUBE__ROUND_UP(CUBE__STORED_SIZE(tile) * CUBE__EXTENT(tile, 2), 16), \
                          CUBE__POOL_GRAIN) \
         : CUBE__STAGED_BYTES(CUBE__STORED_SIZE(tile), CUBE__EXTENT(tile, 0), \
                              CUBE__EXTENT(tile, 1), CUBE__EXTENT(tile, 2)))

/* Declares `cube__wanted`, from the located view `cube__viewed`. */
#define CUBE__AIM(name, indices) \
    CUBE__IF(CUBE__IS_EMPTY indices)(CUBE__AIM_PLAINLY, CUBE__AIM_BY_LIST)(name, indices)
#define CUBE__LOCATE_AT(...) CUBE__LOCATE(__VA_ARGS__)
#define CUBE__AIM_PLAINLY(name, indices) \
    cube__fetch cube__wanted = cube__fetch_of( \
        CUBE__HERE, #name, CUBE__STAGING_OF(name), cube__viewed.origin, cube__viewed.data, \
        cube__viewed_at, cube__viewed.shape, cube__viewed.strides, CUBE__RANK(cube__viewed))
#define CUBE__AIM_BY_LIST(name, indices) \
    const CUBE__LET cube__listed = indices; \
    enum { cube__row_axis = CUBE__RANK(cube__viewed) > 1 ? CUBE__RANK(cube__viewed) - 2 : 0 }; \
    CUBE__REQUIRE(CUBE__RANK(cube__viewed) > 1 && CUBE__RANK(cube__listed) == 1 && \
                      cube_is_integer(*cube__listed.data), \
                  "cube_fetch_rows takes a view that has rows, and one of integers with rank 1"); \
    const size_t cube__first_entry = cube__viewed_at[cube__row_axis]; \
    cube__viewed_at[cube__row_axis] = 0; \
    CUBE__AIM_PLAINLY(name, ~); \
    cube__list_rows(&cube__wanted, cube__listed.origin, cube__listed.data, \
                    CUBE__BUILT_IN(*cube__listed.data), cube__listed.strides[0], \
                    cube__listed.shape[0], cube__first_entry, cube__viewed.shape[cube__row_axis])

#endif
