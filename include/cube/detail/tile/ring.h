/* A stream on the GPU and in the simulator: a ring of stages in the pool, each with two barrier
 * objects. `full` ends a phase when every plane has come and the loads have landed, and `empty`
 * when every plane is done with the stage. A fetch that TMA makes in the first step is `owned` from
 * then on by one of the last planes, and the others pass it over. If all are owned, those planes
 * fill the ring `alone`, and arrive for the rest. With CUBE__FETCHES_AT_ONCE there is one stage,
 * and only the barriers round its filling and those of cube__set_pool. */
#ifndef CUBE_DETAIL_TILE_RING_H
#define CUBE_DETAIL_TILE_RING_H

#include "fill.h"

/* A place in the ring: a stage, and whether the laps so far are odd. */
typedef struct cube__turn {
    uint32_t stage, parity;
} cube__turn;

typedef struct cube__stream {
    cube__site site;
    const char *name;
    cube__pool before;
    char *memory;
    uint64_t *cells;
    uint32_t units, cell_count, bytes, stages, steps;
    uint32_t step, taken, filled;
    cube__turn in_use, filling;
    uint32_t to_fill; /* the steps that this plane has a part in filling */
    uint32_t owned;   /* a bit for each fetch */
    uint32_t alone;
    uint32_t fences;  /* whether wgmma may read what small copies write */
    uint32_t lagging; /* 1 if a wgmma may still read the stage of the step before */
    CUBE__STREAM_CHECKS
} cube__stream;

/* One step's loads, at one of the fetches. */
typedef struct cube__filling {
    char *next;
    cube_barrier full;
    uint32_t units, fetch;
    uint32_t owned, in_bulk; /* a bit for each fetch */
    bool has_panels;
    uint64_t digest; /* of the offsets, for the simulator */
} cube__filling;

CUBE__INLINE cube_barrier cube__cell_of(const cube__stream *stream, uint32_t stage, bool empty) {
    const cube_barrier cell = {stream->cells + empty * CUBE__MOST_STAGES + stage, stream->name};
    return cell;
}

/* Owners are in one warpgroup, so that only one is held up. */
CUBE__INLINE uint32_t cube__most_owners(uint32_t units) {
    return units < CUBE__GROUP_UNITS ? units / CUBE__PLANE : CUBE__GROUP_UNITS / CUBE__PLANE;
}

CUBE__INLINE uint32_t cube__planes_after(uint32_t units) {
    return units / CUBE__PLANE - 1 - cube__plane_of_unit();
}

CUBE__INLINE bool cube__is_owner(const cube__filling *filling) {
    return cube__planes_after(filling->units) == filling->fetch % cube__most_owners(filling->units);
}

CUBE__INLINE bool cube__is_owned(const cube__filling *filling) {
    return filling->owned >> filling->fetch & 1;
}

CUBE__INLINE bool cube__has_part(const cube__filling *filling, bool may_be_owned) {
    return !may_be_owned || !cube__is_owned(filling) | cube__is_owner(filling);
}

CUBE__INLINE void cube__next_fetch(cube__filling *filling, cube__staging shape) {
    filling->next += CUBE__ROUND_UP(16 * cube__chunk_count(shape), CUBE__POOL_GRAIN);
    filling->has_panels = filling->has_panels || !shape.flat;
    filling->fetch++;
}

CUBE__INLINE void cube__move_on(const cube__stream *stream, cube__turn *turn) {
    const bool wraps = turn->stage + 1 == stream->stages;
    turn->stage = wraps ? 0 : turn->stage + 1;
    turn->parity ^= wraps;
}

/* The barrier also ends the pool's earlier use. A new barrier object takes the odd phase before its
 * first as ended, so every stage starts empty. Where copies are made at once, cube__set_pool has
 * that barrier. */
CUBE__INLINE cube__stream cube__begin_stream(cube__site site, const char *name, void *cells,
                                             uint32_t bytes, uint32_t least, uint32_t most,
                                             uint32_t steps, uint32_t units, bool watched) {
    cube__stream stream = CUBE__ZEROS;
    stream.site = site;
    stream.name = name;
    stream.memory = cube__pool_top(site, name, least * bytes);
    stream.cells = (uint64_t *)cube__keep_address(cells);
    stream.units = units ? units : cube__units_on(0);
    stream.bytes = bytes;
    stream.steps = stream.to_fill = steps;
    stream.filling.parity = 1;
    cube__pool pool = stream.before = cube__get_pool();
    const uint32_t more = pool.spare / bytes < most - least ? pool.spare / bytes : most - least;
    stream.stages = least + more;
    pool.top += stream.stages * bytes;
    pool.used += least * bytes;
    pool.spare -= more * bytes;
    cube__set_pool(pool);
    if (cube__unit_at(0) < 2 * most)
        cube__init_cell(site, cube__cell_of(&stream, cube__unit_at(0) / 2, cube__unit_at(0) % 2),
                        stream.units / CUBE__PLANE);
    stream.cell_count = 2 * most;
    cube__fence_async();
    if (!CUBE__FETCHES_AT_ONCE)
        cube__barrier(site, true);
    CUBE__BEGIN_CHECKS(stream, watched);
    return stream;
}

/* A target whose copies are made at once fills one step, between two barriers, as that step begins.
 */
#if CUBE__FETCHES_AT_ONCE
#define CUBE__WHILE_FILLING(stream) if ((stream)->step < (stream)->steps)
#else
#define CUBE__WHILE_FILLING(stream) \
    CUBE__KEEP_LOOP \
    while (cube__must_fill(stream))
#endif

CUBE__INLINE bool cube__must_fill(const cube__stream *stream) {
    return (stream->filled < stream->to_fill) &
           (stream->filled < stream->step + stream->stages - stream->lagging);
}

CUBE__INLINE cube__filling cube__filling_of(const cube__stream *stream) {
    const uint32_t stage = stream->filling.stage;
    const cube__filling filling = {stream->memory + stage * stream->bytes,
                                   cube__cell_of(stream, stage, false),
                                   stream->units,
                                   0,
                                   stream->owned,
                                   0,
                                   false,
                                   0};
    return filling;
}

CUBE__INLINE cube__filling cube__begin_fill(const cube__stream *stream) {
    cube__await(stream->site, cube__cell_of(stream, stream->filling.stage, true),
                stream->filling.parity);
    return cube__filling_of(stream);
}

/* Says whether TMA makes the fetch. */
CUBE__INLINE bool cube__try_bulk(cube__filling *filling, const cube__bulk_fetch *bulk,
                                 cube__staging shape) {
    filling->in_bulk |= (uint32_t)bulk->possible << filling->fetch;
    if (bulk->possible && cube__is_owner(filling) && cube__is_elected())
        cube__fill_in_bulk(bulk, shape, filling->next, filling->full);
    return bulk->possible;
}

/* Says whether it has only set the cursor, for cube__copy_at_cursor. A fetch that TMA could have
 * made gets no such code. An owner finishes and fences its small copies itself, since the others
 * expect none. */
CUBE__INLINE bool cube__fill_in_pieces(const cube__filling *filling, const cube__fetch *fetch,
                                       const cube__bulk_fetch *bulk, cube__cursor *cursor) {
    const bool owned = bulk->conceivable && cube__is_owned(filling);
    if (!bulk->conceivable && cube__set_cursor(cursor, fetch, filling->units))
        return true;
    cube__fill_by_chunks(fetch, filling->next, cube__unit_anew() % (owned ? CUBE__PLANE : 1024),
                         owned ? CUBE__PLANE : filling->units);
    if (owned) {
        cube__finish_copies();
        cube__fence_async();
    }
    return false;
}

CUBE__INLINE void cube__end_fill(cube__stream *stream, const cube__filling *filling) {
    const uint32_t most = cube__most_owners(stream->units);
    const uint32_t owners = filling->fetch < most ? filling->fetch : most;
    const uint32_t after = cube__planes_after(stream->units);
    const bool all_in_bulk = filling->in_bulk == UINT32_MAX >> (32 - filling->fetch);
    if (!stream->alone && !all_in_bulk)
        cube__arrive_after_copies(filling->full);
    cube__barrier(stream->site, CUBE__FETCHES_AT_ONCE);
    if (cube__is_elected())
        cube__arrive_at(stream->site, filling->full,
                        stream->alone && after == 0 ? stream->units / CUBE__PLANE - owners + 1 : 1);
    CUBE__KEEP_DIGEST(stream, filling->digest);
    if (CUBE__UNLIKELY(stream->filled == 0)) {
        cube__keep_branch();
        stream->owned = filling->in_bulk;
        stream->alone = all_in_bulk;
        stream->fences = !all_in_bulk && filling->has_panels;
        stream->to_fill = !all_in_bulk || after < owners ? stream->steps : 0;
    }
    stream->filled++;
    cube__move_on(stream, &stream->filling);
}

CUBE__INLINE char *cube__stage_in_use(const cube__stream *stream) {
    return stream->memory + stream->in_use.stage * stream->bytes;
}

CUBE__INLINE void cube__take_step(cube__stream *stream) {
    if (!CUBE__FETCHES_AT_ONCE)
        cube__await(stream->site, cube__cell_of(stream, stream->in_use.stage, false),
                    stream->in_use.parity);
    if (stream->fences)
        cube__fence_for_products();
    stream->taken++;
    cube__set_newest(0);
}

/* This step's wgmmas stay in flight, if the ring can spare their stage for that long. */
CUBE__INLINE void cube__end_step(cube__stream *stream) {
    const uint32_t stage = stream->in_use.stage, newest = cube__get_newest();
    const bool lags = newest > 0 && stream->stages > 2;
    if (lags)
        cube__await_products(newest);
    else
        cube__finish_products();
    if (!CUBE__FETCHES_AT_ONCE)
        cube__barrier(stream->site, false);
    if (cube__is_elected()) {
        if (stream->lagging)
            cube__arrive_at(stream->site,
                            cube__cell_of(stream, (stage ? stage : stream->stages) - 1, true), 1);
        if (!lags)
            cube__arrive_at(stream->site, cube__cell_of(stream, stage, true), 1);
    }
    stream->lagging = lags;
    stream->step++;
    cube__move_on(stream, &stream->in_use);
}

/* After a `break` or a `return`, loads are still on their way. */
CUBE__INLINE void cube__end_stream(cube__stream *stream) {
    cube__finish_products();
    if (stream->taken > stream->step)
        cube__move_on(stream, &stream->in_use);
    CUBE__KEEP_LOOP
    while (!CUBE__FETCHES_AT_ONCE && stream->taken < stream->filled) {
        cube__take_step(stream);
        cube__move_on(stream, &stream->in_use);
    }
    CUBE__END_CHECKS(stream);
    if (!CUBE__FETCHES_AT_ONCE)
        cube__barrier(stream->site, true);
    if (cube__unit_at(0) < stream->cell_count)
        cube__drop_cell(cube__cell_of(stream, cube__unit_at(0) / 2, cube__unit_at(0) % 2));
    cube__set_pool(stream->before);
}

#ifdef __cplusplus
CUBE__INLINE void cube__exit_context(cube__stream *stream) {
    cube__end_stream(stream);
}
#define CUBE__STREAM_VARIABLE(name, ...) cube__guard<cube__stream> name(__VA_ARGS__)
#else
#define CUBE__STREAM_VARIABLE(name, ...) \
    __attribute__((cleanup(cube__end_stream))) cube__stream name = __VA_ARGS__
#endif

#define CUBE__BESIDE_FETCH(name) cube__cursor cube__beside_##name = CUBE__ZEROS
#define CUBE__RING_CELLS(name) \
    CUBE__SHARED_MEMORY(cube__cells, name, 2 * CUBE__MOST_STAGES * sizeof(uint64_t))
#define CUBE__BEGIN_STREAM(name, steps, units, watched) \
    CUBE__RING_CELLS(name); \
    cube__begin_stream(CUBE__HERE, name, cube__cells, cube__stage_bytes, cube__least, cube__most, \
                       steps, units, watched)

/* The fetches are evaluated here, with `index` set to a step that is still to come. */
#define CUBE__NEXT_STEP(stream, index, ...) \
    (CUBE__VALUE(({ \
         CUBE__PASS(_MARK, true, __VA_ARGS__) \
         CUBE__WHILE_FILLING(&stream) { \
             cube__filling cube__loads = cube__begin_fill(&stream); \
             index = stream.filled; \
             CUBE__PASS(_FILL, index, __VA_ARGS__) \
             cube__end_fill(&stream, &cube__loads); \
         } \
         index = stream.step; \
         char *cube__staged = cube__stage_in_use(&stream); \
         CUBE__PASS(_PLACE, ~, __VA_ARGS__) \
         CUBE__PASS(_MARK, false, __VA_ARGS__) \
         stream.step < stream.steps; \
     })) && \
     CUBE__VALUE(({ \
         cube__take_step(&stream); \
         CUBE__CHECK_STEP_OF(stream, __VA_ARGS__) \
         true; \
     })))

#define CUBE__FILL_FETCH(index, nth, name, view, at, indices, ...) \
    const CUBE__LET cube__view_of_##name = (view); \
    if (cube__has_part(&cube__loads, \
                       cube__may_go_in_bulk(CUBE__STAGING_OF(name), cube__view_of_##name.origin, \
                                            CUBE__IS_EMPTY indices))) { \
        CUBE__LOCATE_AT(cube__viewed, cube__view_of_##name, CUBE__OPEN at); \
        const cube__bulk_fetch cube__boxes = \
            cube__plan_bulk(CUBE__HERE, #name, CUBE__STAGING_OF(name), cube__viewed.origin, \
                            CUBE__IS_EMPTY indices, &cube__viewed.source, cube__viewed_at, \
                            cube__viewed.shape, CUBE__RANK(cube__viewed)); \
        const bool cube__started = \
            cube__try_bulk(&cube__loads, &cube__boxes, CUBE__STAGING_OF(name)); \
        bool cube__at_cursor = \
            !cube__boxes.conceivable && CUBE__FOLLOW_FETCH(index, name, view, at, indices); \
        if (CUBE__SIMULATING || CUBE__UNLIKELY(!cube__started && !cube__at_cursor)) { \
            CUBE__AIM(name, indices); \
            if (CUBE__SIMULATING && cube__is_owner(&cube__loads)) \
                cube__loads.digest = CUBE__DIGEST(cube__loads.digest, &cube__wanted); \
            cube__at_cursor = \
                !cube__started && cube__fill_in_pieces(&cube__loads, &cube__wanted, &cube__boxes, \
                                                       &cube__beside_##name); \
        } \
        if (cube__at_cursor) \
            cube__copy_at_cursor(&cube__beside_##name, CUBE__STAGING_OF(name), \
                                 !CUBE__IS_EMPTY indices, cube__loads.next, cube__loads.units); \
    } \
    cube__next_fetch(&cube__loads, CUBE__STAGING_OF(name));
#define CUBE__PLACE_FETCH(id, index, tile, ...) \
    tile.cube__state.data = cube__staged; \
    tile.cube__state.label = #tile; \
    cube__staged += CUBE__BYTES_OF_STAGED(tile);

#endif
