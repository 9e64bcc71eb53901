/* The maths functions for one f32 or f64, on each target. */
#ifndef CUBE_DETAIL_NUMBER_MATH_H
#define CUBE_DETAIL_NUMBER_MATH_H

#include "combine.h"
#include "lanewise.h"

/* Defines a family from an expression for each precision. */
#define CUBE__DEFINE_MATH(function, parameters, single, twice) \
    CUBE__DEFINE(float, cube__##function, f32, parameters(float)) { \
        return single; \
    } \
    CUBE__DEFINE(double, cube__##function, f64, parameters(double)) { \
        return twice; \
    }
#define CUBE__X(Real) Real x
#define CUBE__XY(Real) Real x, Real y
#define CUBE__XYZ_OF(Real) Real x, Real y, Real z
#define CUBE__F32(function, ...) CUBE__CALL_FOR(cube__##function, f32, __VA_ARGS__)
#define CUBE__F64(function, ...) CUBE__CALL_FOR(cube__##function, f64, __VA_ARGS__)

#define CUBE__FROM_LIBM_1(c, index, function) \
    CUBE__DEFINE_MATH(function, CUBE__X, CUBE__LIBM(function##f)(x), CUBE__LIBM(function)(x))
#define CUBE__FROM_LIBM_2(c, index, function) \
    CUBE__DEFINE_MATH(function, CUBE__XY, CUBE__LIBM(function##f)(x, y), CUBE__LIBM(function)(x, y))

CUBE__EACH(CUBE__FROM_LIBM_1, ~, cbrt, exp2, expm1, log2, log10, log1p, sin, cos, tan, asin, acos,
           atan, sinh, cosh, asinh, acosh, atanh, erfc, lgamma, tgamma, round, rint)
CUBE__EACH(CUBE__FROM_LIBM_2, ~, pow, atan2, hypot, fmod, copysign)
CUBE__DEFINE_MATH(fma, CUBE__XYZ_OF, CUBE__LIBM(fmaf)(x, y, z), CUBE__LIBM(fma)(x, y, z))

/* A fast form is an expression for f32. For f64 it is the accurate function. */
#define CUBE__DEFINE_FAST_1(function, single) \
    CUBE__DEFINE_MATH(fast_##function, CUBE__X, single, CUBE__F64(function, x))

#include CUBE__TARGET_MATH

/* Formula 7.1.26 of Abramowitz and Stegun's Handbook of Mathematical Functions. */
CUBE__INLINE float cube__short_erf(float x) {
    const float t = CUBE__F32(fast_div, 1, 1 + 0.3275911F * CUBE__LIBM(fabsf)(x));
    const float upper = 1.421413741F + t * (-1.453152027F + t * 1.061405429F);
    const float series = t * (0.254829592F + t * (-0.284496736F + t * upper));
    return CUBE__F32(copysign, 1 - series * CUBE__F32(fast_exp, -x * x), x);
}
CUBE__DEFINE_FAST_1(erf, cube__short_erf(x))

/* Like cube_min and cube_max, but NaN loses to a number. */
#define CUBE__SKIPPING_NAN(name, largest) \
    cube__extreme_##name(largest, cube__choose_##name(cube__##name##_is_nan(x), y, x), \
                         cube__choose_##name(cube__##name##_is_nan(y), x, y))
CUBE__DEFINE_MATH(fmin, CUBE__XY, CUBE__SKIPPING_NAN(f32, false), CUBE__SKIPPING_NAN(f64, false))
CUBE__DEFINE_MATH(fmax, CUBE__XY, CUBE__SKIPPING_NAN(f32, true), CUBE__SKIPPING_NAN(f64, true))

#define CUBE__DEFINE_INTEGER_ABS(name) \
    CUBE__DEFINE(cube_##name, cube__abs, name, cube_##name x) { \
        return (cube_##name)(x > 0 || !CUBE__IS_SIGNED(cube_##name) ? (uint64_t)x \
                                                                    : 0 - (uint64_t)x); \
    }
CUBE__FOR_INTEGER_TYPES(CUBE__DEFINE_INTEGER_ABS)
CUBE__DEFINE_MATH(abs, CUBE__X, cube__bits_f32(cube__f32_bits(x) & ~CUBE__F32_SIGN),
                  cube__bits_f64(cube__f64_bits(x) & ~CUBE__F64_SIGN))

/* How a magnitude compares with infinity's: below it, equal, or above, which is NaN. */
CUBE__DEFINE(int, cube__beyond_finite, f32, float x) {
    return cube__f32_is_nan(x) + (cube__f32_bits(x) << 1 >= CUBE__F32_INFINITY << 1);
}
CUBE__DEFINE(int, cube__beyond_finite, f64, double x) {
    return cube__f64_is_nan(x) + (cube__f64_bits(x) << 1 >= CUBE__F64_INFINITY << 1);
}

#define CUBE__MATH_1(function, x) \
    CUBE__UNARY(CUBE__FOR_REALS, x, CUBE__CALL_REAL(cube__##function, cube__Lane, CUBE__A))
#define CUBE__MATH_2(function, x, y) \
    CUBE__BINARY(CUBE__FOR_REALS, x, y, \
                 CUBE__CALL_REAL(cube__##function, cube__Lane, CUBE__A, CUBE__B))

#define CUBE__CLASS_IS(class, x) \
    CUBE__VALUE(({ \
        const CUBE__LET cube__classified = (x); \
        CUBE__REQUIRE(CUBE__IN_GROUP(cube__classified, CUBE__REALS), \
                      "this test takes one f32 or f64"); \
        (bool)(CUBE__CALL_REAL(cube__beyond_finite, cube__classified, cube__classified) == class); \
    }))

#endif
