/* Runs on the CPU: see view/vector_access.h. Lanes go straight to and from the view's memory, since
 * a copy in pieces of another width stalls the processor. The words serve only tails and strides.
 */
#ifndef CUBE_DETAIL_TARGET_CPU_VECTOR_ACCESS_H
#define CUBE_DETAIL_TARGET_CPU_VECTOR_ACCESS_H

#include "conversions.h"

#define cube__widen_run(dtype, wide, from, count) \
    (CUBE__IN_SET(dtype, CUBE__HALF_SET) && (count) % 8 == 0 && \
     (cube__convert_run(CUBE_F32, wide, dtype, from, count), true))
#define cube__narrow_run(dtype, to, wide, count) \
    (CUBE__IN_SET(dtype, CUBE__SMALL_SET | CUBE__HALF_SET) && (count) % 8 == 0 && \
     (cube__convert_run(dtype, to, CUBE_F32, wide, count), true))

CUBE__INLINE uint64_t cube__get_lane(const void *from, size_t size, size_t lane) {
#define CUBE__GET_AS(Bits) \
    Bits bits; \
    CUBE__COPY(&bits, (const char *)from + lane * sizeof bits, sizeof bits); \
    return bits
    CUBE__BY_WIDTH(size, CUBE__GET_AS);
}

#define cube__read_lane(words, run, size, lanes, lane) \
    ((void)((words)[0] = 0), cube__get_lane(run, size, lane))

/* The checks between loads leave room for few of them in flight, so each asks for a later line. */
#define CUBE__PREFETCH_BYTES 1024

#define cube__read_unaligned(words, run, bytes, alignment, offset) \
    ((void)((words)[0] = 0), \
     (bytes) >= 16 ? __builtin_prefetch((const char *)(run) + CUBE__PREFETCH_BYTES) : (void)0, \
     (const void *)(run))

CUBE__INLINE void cube__set_lane(void *to, size_t size, size_t lane, uint64_t value) {
#define CUBE__SET_AS(Bits) \
    const Bits bits = (Bits)value; \
    CUBE__COPY((char *)to + lane * sizeof bits, &bits, sizeof bits)
    CUBE__BY_WIDTH(size, CUBE__SET_AS);
}

CUBE__INLINE bool cube__run_is_direct(cube__run run, bool careful) {
    return !careful || CUBE__RUN_IS_PACKED_INSIDE(run);
}

/* The run begins inside a packed row, and passes its end. */
CUBE__INLINE void cube__move_ragged(int access, uint32_t *words, const cube__run *run,
                                    uint64_t pad) {
    const size_t inside = run->extent - run->index;
    cube__trace(run->site, run->origin, access, run->address, run->size, inside);
    for (size_t lane = inside; access == CUBE__READ && lane < run->lanes; lane++)
        cube__set_lane(words, run->size, lane, pad);
    CUBE__COPY(access == CUBE__READ ? (void *)words : run->address,
               access == CUBE__READ ? (void *)run->address : words, inside * run->size);
}

/* One copy for the whole file, out of the way of the loops that call it. */
static CUBE__UNUSED CUBE__ANYWHERE __attribute__((noinline, cold)) void
cube__move_lanes(int access, uint32_t *words, const cube__run *run, uint64_t pad) {
    if (!CUBE__SIMULATING && run->stride == 1 && run->index < run->extent) {
        cube__move_ragged(access, words, run, pad);
        return;
    }
    for (size_t lane = 0; lane < run->lanes; lane++) {
        if (run->index + lane >= run->extent) {
            cube__set_lane(words, run->size, lane, pad);
            continue;
        }
        char *element = run->address + lane * run->stride * run->size;
        cube__trace(run->site, run->origin, access, element, run->size, 1);
        if (access == CUBE__READ)
            cube__set_lane(words, run->size, lane, cube__get_lane(element, run->size, 0));
        else
            cube__set_lane(element, run->size, 0, cube__get_lane(words, run->size, lane));
    }
}

CUBE__INLINE const void *cube__load_run(uint32_t *words, cube__run run, bool careful,
                                        uint64_t pad) {
    if (cube__run_is_direct(run, careful)) {
        cube__trace(run.site, run.origin, CUBE__READ, run.address, run.size, run.lanes);
        if (!(run.origin.flags & CUBE__IN_SHARED))
            __builtin_prefetch(run.address + CUBE__PREFETCH_BYTES);
        return run.address;
    }
    const cube__run spilled = run;
    cube__move_lanes(CUBE__READ, words, &spilled, pad);
    return words;
}

CUBE__INLINE void *cube__begin_store(uint32_t *words, cube__run run, bool careful) {
    if (!cube__run_is_direct(run, careful))
        return words;
    cube__trace(run.site, run.origin, CUBE__WRITE, run.address, run.size, run.lanes);
    return run.address;
}

CUBE__INLINE void cube__end_store(uint32_t *words, cube__run run, bool careful) {
    if (cube__run_is_direct(run, careful))
        return;
    const cube__run spilled = run;
    cube__move_lanes(CUBE__WRITE, words, &spilled, 0);
}

#endif
