/* What cube_tile_stream expands to. The outer loops run once, and are there to declare variables:
 *
 *   for (step, the count of steps)
 *   for (each staged tile)
 *   for (the target's state, with a clean-up; start loads, and wait for this step's; end the step)
 *       the body
 *
 * The passes over the fetches are called as in kernel/parameters.h. */
#ifndef CUBE_DETAIL_TILE_STREAM_H
#define CUBE_DETAIL_TILE_STREAM_H

#include "../kernel/parameters.h"
#include "../sync/async.h"
#include "../value/context_guard.h"
#include "fetch.h"

/* A target whose copies are made at once has no use for a second stage. */
#ifndef CUBE__FETCHES_AT_ONCE
#define CUBE__FETCHES_AT_ONCE 0
#endif

#define CUBE__SETTING_FETCH(...)
#define CUBE__DECLARE_ATTRIBUTE(...)
#define CUBE__BYTES_ATTRIBUTE(...)
#define CUBE__FILL_ATTRIBUTE(...)
#define CUBE__PLACE_ATTRIBUTE(...)
#define CUBE__MARK_ATTRIBUTE(...)
#define CUBE__MARK_FETCH(evaluating, index, name, ...) name.cube__state.fresh = evaluating;

#define CUBE__FOR_ONCE(...) for (__VA_ARGS__; cube__once_more; cube__once_more = 0)
#define CUBE__DECLARE_FETCH(id, index, name, view, at, indices, ...) \
    CUBE__FOR_ONCE(CUBE__UNUSED const CUBE__LET cube__type_of_##name = \
                       CUBE__STAGED_TYPE(view, __VA_ARGS__)) \
    CUBE__FOR_ONCE(CUBE__UNUSED __typeof__(*cube__type_of_##name) name) \
    CUBE__FOR_ONCE(CUBE__BESIDE_FETCH(name))
#define CUBE__BYTES_FETCH(id, index, name, ...) +CUBE__BYTES_OF_STAGED(name)

/* By default a stream has two stages if any GPU has room for them, and up to four. */
#define CUBE__LEAST_STAGES(asked, bytes) \
    (CUBE__FETCHES_AT_ONCE ? 1 : (asked) > 0 ? (asked) : (bytes) > 48 * 1024 ? 1 : 2)
#define CUBE__STAGES_AT_MOST(asked) ((asked) > 0 ? (asked) : 4)

/* Declares the constants of a stream's ring. */
#define CUBE__SIZE_RING(level, asked, bytes) \
    enum { cube__stage_bytes = (bytes), cube__asked_stages = (asked) ?: CUBE__KERNEL_STAGES }; \
    enum { \
        cube__least = CUBE__LEAST_STAGES((int)cube__asked_stages, (int)cube__stage_bytes), \
        cube__most = CUBE__STAGES_AT_MOST((int)cube__asked_stages) \
    }; \
    CUBE__REQUIRE(cube__most <= CUBE__MOST_STAGES, "cube_stages is from 1 to 8"); \
    CUBE__NOTE_NEED(level, 1U * cube__least * cube__stage_bytes, \
                    1U * (cube__most - cube__least) * cube__stage_bytes, false)

CUBE__INLINE uint32_t cube__count_steps(cube__site site, size_t steps) {
    if (CUBE__UNLIKELY((int64_t)steps > INT32_MAX))
        cube__fail(CUBE_FAULT_ASSERT, site, "a stream has under 2^31 steps", 0, 0, 0);
    return (int64_t)steps < 0 CUBE__AFTER_FAULT(|| steps > INT32_MAX) ? 0 : (uint32_t)steps;
}

CUBE__INLINE void cube__require_step(cube__site site, size_t seen, uint32_t step) {
    if (CUBE__UNLIKELY(seen != step))
        cube__fail(CUBE_FAULT_ASSERT, site, "a stream's body does not change its step", 0, 0, 0);
}

#include CUBE__TARGET_STREAM

#define CUBE__STREAM(index, steps, ...) \
    for (size_t cube__steps = CUBE__VALUE(({ \
             CUBE__INDEX(cube__counted, steps); \
             cube__count_steps(CUBE__HERE, cube__counted); \
         })), \
                index = 0, cube__once_more = 1; \
         cube__once_more; cube__once_more = 0) \
        CUBE__PASS(_DECLARE, ~, __VA_ARGS__) \
    CUBE__FOR_ONCE(CUBE__STREAM_VARIABLE( \
        cube__flow, CUBE__VALUE(({ \
            CUBE__REQUIRE( \
                CUBE__SETTING(CUBE__STRANGERS, __VA_ARGS__) == 0, \
                "after its count, a stream takes cube_fetch, cube_fetch_rows and cube_stages"); \
            CUBE__SIZE_RING(CUBE__RING_LEVEL, CUBE__SETTING(CUBE__STAGES, __VA_ARGS__), \
                            0 CUBE__PASS(_BYTES, ~, __VA_ARGS__)); \
            CUBE__BEGIN_STREAM("stream", (uint32_t)cube__steps, CUBE__KERNEL_UNITS, true); \
        })))) \
    for (CUBE__UNUSED char(*cube__nesting)[2 + CUBE__NESTING] = 0; \
         CUBE__NEXT_STEP(cube__flow, index, __VA_ARGS__); \
         cube__require_step(CUBE__HERE, index, cube__flow.step), cube__end_step(&cube__flow))

/* A stream of one step, which ends with its scope. */
#define CUBE__FETCH_ONCE(item) CUBE__FETCH_ONCE_NOW(item, CUBE__OPEN item)
#define CUBE__FETCH_ONCE_NOW(...) CUBE__FETCH_ONCE_OPENED(__VA_ARGS__)
#define CUBE__FETCH_ONCE_OPENED(item, class, name, view, at, indices, ...) \
    CUBE__UNUSED const CUBE__LET cube__type_of_##name = CUBE__STAGED_TYPE(view, __VA_ARGS__); \
    CUBE__UNUSED __typeof__(*cube__type_of_##name) name; \
    CUBE__BESIDE_FETCH(name); \
    CUBE__STREAM_VARIABLE(cube__flow_of_##name, CUBE__VALUE(({ \
                              CUBE__SIZE_RING(CUBE__POOL_LEVELS, 1, CUBE__BYTES_OF_STAGED(name)); \
                              CUBE__BEGIN_STREAM(#name, 1, CUBE__KERNEL_UNITS, false); \
                          }))); \
    CUBE__UNUSED size_t cube__step_of_##name = 0; \
    (void)CUBE__NEXT_STEP(cube__flow_of_##name, cube__step_of_##name, item)

#endif
