/* The primitives of tile/fill.h and tile/ring.h in the simulator, and its checks of a stream. */
#ifndef CUBE_DETAIL_TARGET_SIM_FETCH_H
#define CUBE_DETAIL_TARGET_SIM_FETCH_H

#define CUBE__HAS_TMA true
#define cube__init_cell cube__set_barrier
#define cube__await cube__wait
#define cube__fence_for_products cube__fence_async

/* Every chunk is worked out anew. */
typedef struct cube__cursor {
    uint32_t valid;
} cube__cursor;
#define cube__set_cursor(cursor, fetch, units) ((void)(cursor), false)
#define cube__advance_cursor(...) (void)0
#define cube__copy_at_cursor(...) (void)0
#define CUBE__FOLLOW_FETCH(...) false

#define cube__keep_branch() (void)0
#define cube__unit_anew cube__unit
#define cube__keep_address(cells) (cells)

CUBE__INLINE bool cube__is_elected(void) {
    return cube__lane_of_unit() == 0;
}

CUBE__INLINE void cube__drop_cell(cube_barrier cell) {
    cube__sim_drop_barrier(cube__here.runtime, cell);
}

CUBE__INLINE void cube__arrive_at(cube__site site, cube_barrier cell, uint32_t count) {
    for (uint32_t i = 0; i < count; i++)
        cube__arrive(site, cell);
}

CUBE__INLINE void cube__expect_bytes(cube_barrier cell, uint32_t bytes) {
    cube__sim_expect(cube__here.runtime, cell, bytes);
}

CUBE__INLINE void cube__arrive_after_copies(cube_barrier cell) {
    cube__sim_arrive_after_copies(cube__here.runtime, cell);
}

CUBE__INLINE void cube__finish_copies(void) {
    cube__commit(CUBE__COPIES);
    cube__drain(CUBE__COPIES, 0);
}

CUBE__INLINE void cube__load_box(const cube__bulk_fetch *plan, const uint32_t *at, char *to,
                                 cube_barrier full) {
    CUBE__IN_SIM(cube__sim_load_box, plan->site, plan->view_name, plan->name,
                 &plan->maps->boxes[plan->box], at, to, full);
}

CUBE__INLINE cube__access cube__read_of(cube__site site, cube__origin origin, const char *address,
                                        size_t size, size_t count) {
    const bool in_shared = origin.flags & CUBE__IN_SHARED;
    const cube__access access = {
        site, origin.name, (char *)address, (uint32_t)size, (uint32_t)count, CUBE__READ, in_shared};
    return access;
}

CUBE__INLINE void cube__copy_chunk(const cube__fetch *fetch, cube__chunk chunk) {
    const cube__access from =
        cube__read_of(fetch->patch.site, fetch->patch.origin, chunk.from, chunk.size, 1);
    CUBE__IN_SIM(cube__sim_copy_chunk, &from, fetch->name, &chunk);
}

/* When its step runs, the plane that may own a fetch evaluates it again. It must come to the same
 * place, and from then on the simulator watches that memory. */
#define CUBE__STREAM_CHECKS \
    uint32_t watched_since; \
    uint64_t digests[CUBE__MOST_STAGES];
#define CUBE__BEGIN_CHECKS(stream, watched) \
    (stream).watched_since = (watched) ? cube__sim_begin_watching(cube__here.runtime) : 0
#define CUBE__END_CHECKS(stream) \
    ((stream)->watched_since ? cube__sim_stop_watching(cube__here.runtime) : (void)0)
#define CUBE__KEEP_DIGEST(stream, digest) (stream)->digests[(stream)->filling.stage] = (digest)
#define CUBE__DIGEST cube__digest

static inline uint64_t cube__digest(uint64_t digest, const cube__fetch *fetch) {
    const cube__patch *const patch = &fetch->patch;
    const uint64_t parts[] = {(uintptr_t)patch->first, (uintptr_t)fetch->list.first,
                              patch->low[0],           patch->low[1],
                              patch->low[2],           patch->high[0],
                              patch->high[1],          patch->high[2]};
    for (size_t i = 0; i < sizeof parts / sizeof *parts; i++)
        digest = (digest ^ digest >> 29 ^ parts[i]) * 0x9e3779b97f4a7c15U;
    return digest;
}

static inline void cube__watch_fetch(const cube__fetch *fetch, uint32_t since) {
    const cube__patch *const patch = &fetch->patch;
    const uint32_t rows = fetch->shape.rows, run = patch->strides[2] == 1 ? UINT32_MAX : 1;
    for (uint32_t row = cube__lane_of_unit(); row < fetch->shape.layers * rows;
         row += CUBE__PLANE) {
        const cube__fetched_row found = cube__row_of(fetch, row / rows, row % rows);
        if (fetch->list.dtype && row >= patch->low[1] && row < patch->high[1]) {
            const cube__access entry =
                cube__read_of(patch->site, fetch->list.origin, cube__index_address(fetch, row),
                              cube__index_size(fetch->list.dtype), 1);
            cube__sim_watch(cube__here.runtime, &entry, since);
        }
        for (uint32_t column = patch->low[2]; found.inside && column < patch->high[2];) {
            const uint32_t count = run < patch->high[2] - column ? run : patch->high[2] - column;
            const cube__access read = cube__read_of(
                patch->site, patch->origin,
                cube__displaced(found.first, column * patch->strides[2] * patch->size), patch->size,
                count);
            cube__sim_watch(cube__here.runtime, &read, since);
            column += count;
        }
    }
}

#define CUBE__CHECK_STEP_OF(stream, ...) \
    if (stream.watched_since) { \
        cube__filling cube__again = cube__filling_of(&stream); \
        CUBE__PASS(_RECHECK, stream.watched_since, __VA_ARGS__) \
        CUBE__CHECK( \
            !cube__again.digest || cube__again.digest == stream.digests[stream.in_use.stage], \
            "a fetch's offsets use only the step, and values that the loop does not change"); \
    }
#define CUBE__RECHECK_ATTRIBUTE(...)
#define CUBE__RECHECK_FETCH(since, index, name, view, at, indices, ...) \
    if (cube__is_owner(&cube__again)) { \
        CUBE__LOCATE_AT(cube__viewed, view, CUBE__OPEN at); \
        CUBE__AIM(name, indices); \
        cube__again.digest = cube__digest(cube__again.digest, &cube__wanted); \
        cube__watch_fetch(&cube__wanted, since); \
    } \
    cube__next_fetch(&cube__again, CUBE__STAGING_OF(name));

#endif
