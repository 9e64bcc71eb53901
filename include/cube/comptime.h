/* Checks and loops that the compiler settles. */
#ifndef CUBE_COMPTIME_H
#define CUBE_COMPTIME_H

#include "debug.h"

/* cube_static_assert(condition) or cube_static_assert(condition, "message"), on a constant. */
#define cube_static_assert(condition, ...) \
    CUBE__STATIC_ASSERT(condition, CUBE__FIRST(__VA_ARGS__ __VA_OPT__(, ) #condition))

/* For a condition that is known only after inlining, such as one on a helper's argument. An
 * optimised build fails unless the optimiser proves it. Any other build checks it as it runs. */
#define cube_comptime_assert(...) \
    ((__VA_ARGS__) \
         ? (void)0 \
         : CUBE__MUST_FOLD_AWAY(cube_comptime_assert_is_not_true_at_compile_time, #__VA_ARGS__))

CUBE__LATE_ERROR(cube_comptime_assert_is_not_true_at_compile_time,
                 "this cube_comptime_assert is not true at compile time");

/* Before a `for`: unroll it wholly, or `count` times. They are hints, and change no result. */
#define cube_unroll CUBE__UNROLL
#define cube_unroll_by(count) CUBE__UNROLL_BY(count)

#endif
