/* A run: the elements that one vector load or store covers, along a view's last axis. Each target
 * moves it through an array of 32-bit words, with these:
 *
 *   cube__load_run                      gives the words to read the lanes from
 *   cube__begin_store, cube__end_store  the first gives the words to write the lanes to
 *   cube__get_lane, cube__set_lane      lanes are set in rising order
 *   cube__widen_run, cube__narrow_run   all lanes to and from f32, if there is a quicker way
 *
 * With `careful`, any alignment and stride will do, and lanes outside the view read as `pad` and
 * are not stored. */
#ifndef CUBE_DETAIL_VIEW_VECTOR_ACCESS_H
#define CUBE_DETAIL_VIEW_VECTOR_ACCESS_H

#include "access.h"

/* One vector's place in a view. */
typedef struct cube__run {
    cube__site site;
    cube__origin origin;
    char *address; /* of lane 0 */
    size_t size;   /* of one element */
    size_t lanes;
    uint32_t axis;
    size_t index;
    size_t extent; /* of the last axis, or 0 if another index is outside the view */
    size_t stride;
} cube__run;

CUBE__INLINE size_t cube__run_alignment(cube__run run) {
    return run.size * run.lanes < 16 ? run.size * run.lanes : 16;
}

CUBE__INLINE bool cube__run_is_inside(cube__run run) {
    return run.index < (run.extent < run.lanes ? 0 : run.extent - run.lanes + 1);
}

CUBE__INLINE bool cube__run_is_aligned(cube__run run) {
    return (uintptr_t)run.address % cube__run_alignment(run) == 0;
}

CUBE__INLINE bool cube__run_is_whole(cube__run run) {
    return cube__run_is_inside(run) && (run.stride == 1 || run.lanes == 1) &&
           cube__run_is_aligned(run);
}

/* The same tests for a CPU, where each is one instruction and a branch that is not taken. The
 * first serves every access at one index. */
#define CUBE__RUN_IS_PACKED_INSIDE(run) \
    (!CUBE__UNLIKELY((int64_t)run.index < 0) && \
     !CUBE__UNLIKELY(run.index + run.lanes > run.extent) && \
     !CUBE__UNLIKELY(run.stride != 1 && run.lanes > 1))

CUBE__INLINE void cube__check_run(cube__run run, cube_fault_kind kind) {
    if (!cube__is_checked(run.origin))
        return;
    if (CUBE__SPREAD
            ? !CUBE__UNLIKELY(!cube__run_is_whole(run))
            : CUBE__RUN_IS_PACKED_INSIDE(run) && !CUBE__UNLIKELY(!cube__run_is_aligned(run)))
        return;
    size_t index = run.index;
    size_t figure = run.extent;
    if (!cube__run_is_inside(run)) {
        index = run.index < run.extent ? run.extent : run.index;
    } else {
        kind = run.stride == 1 ? CUBE_FAULT_MISALIGNED : CUBE_FAULT_STRIDED;
        figure = run.stride == 1 ? cube__run_alignment(run) : run.stride;
    }
    cube__fail_bounds(kind, run.site, run.origin, run.axis, index, figure);
}

#include CUBE__TARGET_VECTOR_ACCESS

#endif
