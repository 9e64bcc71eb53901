/* Fills one staged tile: with TMA if its view and offsets allow, and else with small copies, which
 * a team of units shares. The team is the cube, or one plane of it. */
#ifndef CUBE_DETAIL_TILE_FILL_H
#define CUBE_DETAIL_TILE_FILL_H

/* How TMA would make a fetch. Offsets go from the innermost axis. */
typedef struct cube__bulk_fetch {
    cube__site site;
    const char *name, *view_name;
    cube__staging shape;
    bool conceivable; /* a constant: the view is streamed, and a box suits the tile */
    bool possible;
    int box;
    const cube__stream_maps *maps;
    uint32_t rank;
    uint32_t at[CUBE__MAX_BULK_RANK];
} cube__bulk_fetch;

/* Chunk `index` of the tile. Neighbours in the count are neighbours in the view. */
CUBE__INLINE cube__chunk cube__chunk_of(const cube__fetch *fetch, char *to, uint32_t index) {
    const cube__staging shape = fetch->shape;
    const cube__patch *const patch = &fetch->patch;
    const uint32_t padded = cube__padded_rows(shape), width = 16 / shape.size;
    const uint32_t across = cube__panel_count(shape) * cube__panel_of(shape) / 16;
    const bool downwards = !shape.flat && patch->strides[2] > patch->strides[1];
    const uint32_t row = downwards ? index % (shape.layers * padded) : index / across;
    const uint32_t column = (downwards ? index / (shape.layers * padded) : index % across) * width;
    const cube__fetched_row found = cube__row_of(fetch, shape.layers > 1 ? row / padded : 0,
                                                 shape.layers > 1 ? row % padded : row);
    const uint32_t low = patch->low[2] > column ? patch->low[2] - column : 0;
    const uint32_t high = found.inside && patch->high[2] > column ? patch->high[2] - column : 0;
    const cube__chunk chunk = {
        to + cube__staged_offset(shape, row, column * shape.size),
        cube__displaced(found.first, column * patch->strides[2] * shape.size),
        patch->strides[2] * shape.size,
        shape.size,
        low < width ? low : width,
        high < width ? high : width};
    return chunk;
}

#include CUBE__TARGET_FETCH

/* A box that reaches past the tile's columns brings more of the tensor in place of zeros, which is
 * harmless if no instruction reads it. */
CUBE__INLINE int cube__box_for(cube__staging shape) {
    const bool fits = !shape.flat && shape.rows == cube__padded_rows(shape) &&
                      shape.columns * shape.size % (shape.size == 8 ? 128 : 32) == 0;
#define CUBE__BOX_ROW(name, bytes, box_rows) \
    fits &&cube__panel_of(shape) == bytes &&shape.rows % box_rows == 0 ? CUBE__##name##_BOX:
    return CUBE__STREAM_BOXES(CUBE__BOX_ROW) CUBE__BOX_KINDS;
}

CUBE__INLINE uint32_t cube__box_rows(int box) {
#define CUBE__BOX_HEIGHT(name, bytes, rows) box == CUBE__##name##_BOX ? rows:
    return CUBE__STREAM_BOXES(CUBE__BOX_HEIGHT) 1;
}

/* TMA's offsets have 32 bits, and start on 16 bytes. It knows the parameter's edges, and not those
 * that cube_sub made. */
CUBE__INLINE cube__bulk_fetch cube__plan_bulk(cube__site site, const char *name,
                                              cube__staging shape, cube__origin origin,
                                              bool eligible, const cube__mapping *source,
                                              const size_t *at, const size_t *extents, int rank) {
    cube__bulk_fetch plan = {site, name, origin.name, shape, false, false, cube__box_for(shape),
                             NULL, 0,    {0}};
    if (!CUBE__HAS_TMA || !(origin.flags & CUBE__STREAMED) || !eligible ||
        plan.box == CUBE__BOX_KINDS || rank < 2)
        return plan;
    const size_t reach = rank == 2 ? shape.rows : rank == 3 ? shape.layers : 1;
    size_t far = 0;
#define CUBE__BULK_STEP(axis) \
    plan.at[axis % CUBE__MAX_BULK_RANK] = \
        source->at[axis] + (axis < rank ? (uint32_t)at[axis < rank ? rank - 1 - axis : 0] : 0), \
                   far |= axis < rank ? at[axis < rank ? axis : 0] + (1U << 30) : 0
    CUBE__EACH_AXIS(CUBE__MAX_BULK_RANK, CUBE__BULK_STEP)
    plan.conceivable = true;
    plan.possible = source->built & (far >> 31 == 0) & (plan.at[0] * shape.size % 16 == 0) &
                    (!source->cut || (at[0] < extents[0] && reach <= extents[0] - at[0]));
    plan.maps = source->maps;
    plan.rank = source->rank;
    return plan;
}

/* For one unit. */
CUBE__INLINE void cube__fill_in_bulk(const cube__bulk_fetch *plan, char *to, cube_barrier full) {
    const cube__staging shape = plan->shape;
    const uint32_t panel = cube__panel_of(shape), rows = cube__box_rows(plan->box);
    const uint32_t down = shape.layers * shape.rows / rows;
    cube__expect_bytes(full, cube__panel_count(shape) * cube__panel_pitch(shape));
    CUBE__LANE_LOOP
    for (uint32_t box = 0; box < cube__panel_count(shape) * down; box++) {
        const uint32_t row = box % down * rows;
        const uint32_t at[] = {plan->at[0] + box / down * panel / shape.size,
                               plan->at[1] + row % shape.rows, plan->at[2] + row / shape.rows,
                               plan->at[3], plan->at[4]};
        cube__load_box(plan, at, to + box * rows * panel, full);
    }
}

CUBE__INLINE uint32_t cube__chunk_count(cube__staging shape) {
    return cube__panel_count(shape) * cube__panel_pitch(shape) / 16;
}

CUBE__INLINE void cube__fill_by_chunks(const cube__fetch *fetch, char *to, uint32_t member,
                                       uint32_t team) {
    CUBE__KEEP_LOOP
    for (uint32_t index = member; index < cube__chunk_count(fetch->shape); index += team)
        cube__copy_chunk(fetch, cube__chunk_of(fetch, to, index));
}

#endif
