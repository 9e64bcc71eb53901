/* Matmuls of spread tiles. Whatever its operands were, a target multiplies two staged tiles, or one
 * in registers by a staged one. */
#ifndef CUBE_DETAIL_TILE_STAGED_MATMUL_H
#define CUBE_DETAIL_TILE_STAGED_MATMUL_H

/* Whether wgmma can make the product. It reads 64 rows at a time, from the start of a panel, and
 * bytes only along the depth. It would sum fp8 with too few bits. */
#define CUBE__TAKES_WGMMA \
    (CUBE__HAS_WGMMA && CUBE__SUITS_WGMMA(*cube__sums) && \
     (cube__size == 2 || ((int)cube__a_dtype == CUBE_I8 && (int)cube__b_dtype == CUBE_I8 && \
                          cube__a_deep && cube__b_deep && cube__block % 64 == 0)) && \
     (cube__layers == 1 || cube__rows % 64 == 0 || \
      (cube__b_layers == 1 && cube__a_deep && cube__size == 2)) && \
     (cube__is_held || (cube__layers * CUBE__DIVIDE_UP(cube__rows, 16)) % cube__down == 0) && \
     cube__block * CUBE__SPREAD_BLOCKS(*cube__sums) < cube__columns + 16U && \
     (cube__b_deep || CUBE__SPREAD_BLOCKS(*cube__sums) == 1 || \
      cube__block * 2 % CUBE__PANEL_FOR(2, cube__columns) == 0))

/* Declares `cube__flies`, and the operands `cube__a` and `cube__b`, with no memory yet. */
#define CUBE__NAME_OPERANDS \
    enum { \
        cube__block = CUBE__BLOCK_EXTENT(cube__columns, CUBE__SPREAD_BLOCKS(*cube__sums)), \
        cube__down = CUBE__SPREAD_UNITS(*cube__sums) / CUBE__PLANE / \
                             (CUBE__SPREAD_BLOCKS(*cube__sums) ?: 1) \
                         ?: 1, \
        cube__flies = CUBE__TAKES_WGMMA \
    }; \
    CUBE__NAME_OPERAND(a); \
    CUBE__NAME_OPERAND(b)
#define CUBE__NAME_OPERAND(side) \
    cube__staged_operand cube__##side = {{cube__##side##_dtype, cube__size, cube__##side##_layers, \
                                          cube__##side##_rows, cube__##side##_columns, false}, \
                                         cube__##side##_deep > 0, \
                                         0, \
                                         NULL, \
                                         "tile"}

/* Where an element of a tile in registers goes in its slice, which starts at depth `first`. */
CUBE__INLINE char *cube__place_in_slice(cube__staged_operand operand, cube__spot spot,
                                        uint32_t column, uint32_t first) {
    const uint32_t k = (operand.deep ? column : spot.at[1]) - first;
    const uint32_t offset =
        cube__operand_offset(operand, spot.at[0], operand.deep ? spot.at[1] : column, k);
    return (char *)operand.data + offset;
}

CUBE__INLINE bool cube__is_in_slice(cube__staged_operand operand, cube__layout layout,
                                    cube__spot spot, uint32_t column, uint32_t first) {
    const uint32_t span = operand.deep ? operand.shape.columns : operand.shape.rows;
    return spot.owned && (span >= layout.extents[operand.deep ? 2 : 1] ||
                          (operand.deep ? column : spot.at[1]) - first < span);
}

/* Zeroes a slice if the tile's elements will not fill it. */
CUBE__INLINE void cube__clear_slice(cube__site site, cube__staged_operand operand, uint32_t depth) {
    const cube__staging shape = operand.shape;
    const uint32_t lines = operand.deep ? shape.rows : shape.columns;
    if (cube__chunk_count(shape) * 16 == shape.layers * lines * depth * shape.size)
        return;
    CUBE__KEEP_LOOP
    for (uint32_t i = cube__unit_at(0); i < 2 * cube__chunk_count(shape); i += cube__units_on(0))
        CUBE__IN_SCRATCH(site, CUBE__WRITE, (uint64_t *)operand.data + i) = 0;
    cube__tile_barrier(site);
}

#include CUBE__TARGET_MMA

#define CUBE__STAGE_SIDE(side, memory) \
    if (cube__##side##_moves > 0) { \
        cube__##side.data = memory; \
        cube__clear_slice(CUBE__HERE, cube__##side, cube__count); \
        CUBE__LOAD_LANES(cube__##side##_layout, *cube__##side##_tile); \
        CUBE__STAGE_PIECES(side) \
    } else if (CUBE__TILE_KIND(*cube__##side##_tile) == CUBE__STAGED_TILE) { \
        cube__##side.data = cube__##side##_tile->cube__state.data; \
        cube__##side.name = cube__##side##_tile->cube__state.label; \
    } \
    cube__##side.first = cube__##side##_moves > 0 ? 0 : cube__first;

#define CUBE__PRODUCT_OF_TILES \
    CUBE__NAME_OPERANDS; \
    CUBE__SETTLE(*cube__a_tile); \
    CUBE__SETTLE(*cube__b_tile); \
    CUBE__LANE_LOOP \
    for (uint32_t cube__first = 0; cube__first < cube__depth; cube__first += cube__slice) { \
        const uint32_t cube__count = \
            (uint32_t)cube__count_before(cube__depth, cube__first, cube__slice); \
        char *cube__free = NULL; \
        if (cube__staging_bytes > 0) { \
            cube__free = cube__pool_top(CUBE__HERE, "tile", cube__staging_bytes); \
            cube__tile_barrier(CUBE__HERE); \
        } \
        CUBE__STAGE_SIDE(a, cube__free) \
        CUBE__STAGE_SIDE(b, cube__free + cube__a_moves * cube__a_bytes) \
        if (cube__staging_bytes > 0 && cube__flies > 0) \
            cube__fence_async(); \
        if (cube__staging_bytes > 0) \
            cube__tile_barrier(CUBE__HERE); \
        CUBE__MULTIPLY_STAGED(cube__count, *cube__a_tile, cube__a_layout) \
    }

/* One view of a cube_tile_mma_load, with the depth cut off where the product ends. */
typedef struct cube__view_side {
    cube__site site;
    cube__origin origin;
    const void *data;
    const cube__mapping *source;
    const size_t *at, *shape, *strides;
    int rank;
    bool left;
    size_t depth;
    uint32_t whole_slices; /* that end inside the view */
    cube__cursor cursor;
} cube__view_side;
#define CUBE__VIEW_SIDE(view, factor, left) \
    { \
        CUBE__HERE, view.origin, view.data, &view.source, view##_at, view.shape, view.strides, \
            CUBE__RANK(view), left, cube__whole_depth, (uint32_t)(factor.end / cube__slice), \
            CUBE__ZEROS \
    }

CUBE__INLINE bool cube__runs_along_depth(cube__factor factor) {
    return factor.depth_stride == 1 ||
           (factor.line_stride != 1 && factor.depth_stride < factor.line_stride);
}

CUBE__INLINE void cube__fill_slice(cube__filling *filling, cube__view_side *side,
                                   cube__staged_operand operand, uint32_t step) {
    const int rank = side->rank;
    const bool swapped = operand.deep != side->left;
    const int along = operand.deep ? rank - 1 : rank - 2;
    const uint32_t slice = operand.deep ? operand.shape.columns : operand.shape.rows;
    size_t at[CUBE_MAX_RANK], shape[CUBE_MAX_RANK], strides[CUBE_MAX_RANK];
#define CUBE__SIDE_STEP(axis) \
    at[axis] = side->at[CUBE__SIDE_AXIS(axis)], shape[axis] = side->shape[CUBE__SIDE_AXIS(axis)], \
    strides[axis] = side->strides[CUBE__SIDE_AXIS(axis)]
#define CUBE__SIDE_AXIS(axis) (swapped && axis >= rank - 2 ? 2 * rank - 3 - axis : axis)
    CUBE__EACH_AXIS(rank, CUBE__SIDE_STEP)
    const size_t end = at[along] + side->depth;
    const bool is_cut = (int64_t)end < (int64_t)shape[along];
    shape[along] = !is_cut ? shape[along] : (int64_t)end < 0 ? 0 : end;
    at[along] += (size_t)step * slice;
    cube__bulk_fetch bulk = cube__plan_bulk(side->site, "tile", operand.shape, side->origin,
                                            !swapped, side->source, at, shape, rank);
    bulk.possible = bulk.possible && (!is_cut || (size_t)(step + 1) * slice <= side->depth);
    bool at_cursor = !bulk.conceivable && side->cursor.valid & (step < side->whole_slices);
    cube__advance_cursor(&side->cursor, 1,
                         slice * (operand.deep ? 1 : strides[along]) * operand.shape.size);
    if (!at_cursor && cube__has_part(filling, bulk.conceivable) &&
        !cube__try_bulk(filling, &bulk, operand.shape)) {
        const cube__fetch fetch = cube__fetch_of(side->site, "tile", operand.shape, side->origin,
                                                 side->data, at, shape, strides, rank);
        at_cursor = cube__fill_in_pieces(filling, &fetch, &bulk, &side->cursor);
    }
    if (at_cursor)
        cube__copy_at_cursor(&side->cursor, operand.shape, false, filling->next, filling->units);
    cube__next_fetch(filling, operand.shape);
}

/* Starts the loads that have room, and points the operands at the next slices, if there are any. */
CUBE__INLINE bool cube__next_slices(cube__stream *stream, cube__view_side *sides,
                                    cube__staged_operand *a, cube__staged_operand *b) {
    CUBE__WHILE_FILLING(stream) {
        cube__filling filling = cube__begin_fill(stream);
        cube__fill_slice(&filling, sides, *a, stream->filled);
        cube__fill_slice(&filling, sides + 1, *b, stream->filled);
        cube__end_fill(stream, &filling);
    }
    a->data = cube__stage_in_use(stream);
    b->data = a->data + CUBE__STAGED_BYTES(a->shape.size, 1, a->shape.rows, a->shape.columns);
    if (stream->step == stream->steps)
        return false;
    cube__take_step(stream);
    return true;
}

/* A stream for each way that the two views may lie. ptxas cannot follow fresh sums into them. */
#define CUBE__PRODUCT_OF_VIEWS \
    enum { cube__a_layers = 1, cube__b_layers = 1, cube__is_held = 0, cube__depth = cube__slice }; \
    cube__view_side cube__sides[] = {CUBE__VIEW_SIDE(cube__a_view, cube__a_factor, true), \
                                     CUBE__VIEW_SIDE(cube__b_view, cube__b_factor, false)}; \
    const uint32_t cube__slices = \
        cube__count_steps(CUBE__HERE, CUBE__DIVIDE_UP(cube__whole_depth, cube__slice)); \
    const int cube__ways = \
        2 * cube__runs_along_depth(cube__a_factor) + cube__runs_along_depth(cube__b_factor); \
    CUBE__SETTLE(*cube__sums); \
    CUBE__STREAM_VARIABLE(cube__flow, CUBE__VALUE(({ \
                              CUBE__BEGIN_STREAM("tile", cube__slices, cube__summed.units, false); \
                          }))); \
    CUBE__SLICE_BY_SLICE(1, 0) \
    else CUBE__SLICE_BY_SLICE(1, 1) else CUBE__SLICE_BY_SLICE(0, 0) else CUBE__SLICE_BY_SLICE(0, 1)
#define CUBE__SLICE_BY_SLICE(a_deep, b_deep) \
    if (cube__ways == 2 * a_deep + b_deep) { \
        enum { \
            cube__a_deep = a_deep, \
            cube__b_deep = b_deep, \
            CUBE__SIDE_SHAPE(a, cube__rows, false), \
            CUBE__SIDE_SHAPE(b, cube__columns, false) \
        }; \
        CUBE__NAME_OPERANDS; \
        CUBE__KEEP_LOOP \
        while (cube__next_slices(&cube__flow, cube__sides, &cube__a, &cube__b)) { \
            CUBE__MULTIPLY_STAGED(cube__slice, *cube__sums, cube__summed) \
            cube__end_step(&cube__flow); \
        } \
        CUBE__SETTLE(*cube__sums); \
    }

#endif
