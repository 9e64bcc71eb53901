/* The CPU's exp, log, tanh, erf, square roots and roundings, and its fast forms. */
#ifndef CUBE_DETAIL_TARGET_CPU_MATH_H
#define CUBE_DETAIL_TARGET_CPU_MATH_H

#include "elementary.h"

#define CUBE__FROM_CPU_MATH(c, index, function) \
    CUBE__DEFINE_MATH(function, CUBE__X, cube__vector_##function##_f32(x), \
                      cube__vector_##function##_f64(x))
CUBE__EACH(CUBE__FROM_CPU_MATH, ~, exp, log, tanh, erf)

/* A square root that may set errno is a call, and stops a loop from vectorising. */
#ifdef __clang__
#define CUBE__DEFINE_ROOT(Real, function) \
    CUBE__EXTERN __attribute__((const)) Real cube__##function##_alone(Real) __asm__(#function);
#else
#define CUBE__DEFINE_ROOT(Real, function) \
    CUBE__INLINE Real cube__##function##_alone(Real x) { \
        Real (*root)(Real) __attribute__((const)) = (__typeof__(root))__builtin_##function; \
        return root(x); \
    }
#endif
CUBE__DEFINE_ROOT(float, sqrtf)
CUBE__DEFINE_ROOT(double, sqrt)
CUBE__DEFINE_MATH(sqrt, CUBE__X, cube__sqrtf_alone(x), cube__sqrt_alone(x))
CUBE__DEFINE_MATH(rsqrt, CUBE__X, 1 / cube__sqrtf_alone(x), 1 / cube__sqrt_alone(x))

/* For x86, gcc vectorises rint but not the others, which must not raise the inexact flag. */
#if defined __x86_64__ && !defined __clang__
#define CUBE__DEFINE_ROUNDINGS(name, tag, number, c) \
    CUBE__DEFINE(cube_##name, cube__floor, name, cube_##name x) { \
        const cube_##name near = CUBE__CALL_FOR(cube__rint, name, x); \
        return CUBE__CALL_FOR(cube__copysign, name, cube__choose_##name(near > x, near - 1, near), \
                              x); \
    } \
    CUBE__DEFINE(cube_##name, cube__ceil, name, cube_##name x) { \
        return -CUBE__CALL_FOR(cube__floor, name, -x); \
    } \
    CUBE__DEFINE(cube_##name, cube__trunc, name, cube_##name x) { \
        const cube_##name size = CUBE__CALL_FOR(cube__copysign, name, x, 1); \
        return CUBE__CALL_FOR(cube__copysign, name, CUBE__CALL_FOR(cube__floor, name, size), x); \
    }
CUBE__REALS(CUBE__DEFINE_ROUNDINGS, ~)
#else
CUBE__EACH(CUBE__FROM_LIBM_1, ~, floor, ceil, trunc)
#endif

#include "fast_math.h"

#endif
