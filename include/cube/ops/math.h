/* Maths on f32 and f64, and on vectors of them. docs/numerics.md gives each function's error. */
#ifndef CUBE_OPS_MATH_H
#define CUBE_OPS_MATH_H

#include "../detail/number/math.h"

/* As in the C library, in the precision of the operands. */
#define cube_sqrt(x) CUBE__MATH_1(sqrt, x)
#define cube_cbrt(x) CUBE__MATH_1(cbrt, x)
#define cube_exp(x) CUBE__MATH_1(exp, x)
#define cube_exp2(x) CUBE__MATH_1(exp2, x)
#define cube_expm1(x) CUBE__MATH_1(expm1, x)
#define cube_log(x) CUBE__MATH_1(log, x)
#define cube_log2(x) CUBE__MATH_1(log2, x)
#define cube_log10(x) CUBE__MATH_1(log10, x)
#define cube_log1p(x) CUBE__MATH_1(log1p, x)
#define cube_sin(x) CUBE__MATH_1(sin, x)
#define cube_cos(x) CUBE__MATH_1(cos, x)
#define cube_tan(x) CUBE__MATH_1(tan, x)
#define cube_asin(x) CUBE__MATH_1(asin, x)
#define cube_acos(x) CUBE__MATH_1(acos, x)
#define cube_atan(x) CUBE__MATH_1(atan, x)
#define cube_sinh(x) CUBE__MATH_1(sinh, x)
#define cube_cosh(x) CUBE__MATH_1(cosh, x)
#define cube_tanh(x) CUBE__MATH_1(tanh, x)
#define cube_asinh(x) CUBE__MATH_1(asinh, x)
#define cube_acosh(x) CUBE__MATH_1(acosh, x)
#define cube_atanh(x) CUBE__MATH_1(atanh, x)
#define cube_erf(x) CUBE__MATH_1(erf, x)
#define cube_erfc(x) CUBE__MATH_1(erfc, x)
#define cube_lgamma(x) CUBE__MATH_1(lgamma, x)
#define cube_tgamma(x) CUBE__MATH_1(tgamma, x)
#define cube_floor(x) CUBE__MATH_1(floor, x)
#define cube_ceil(x) CUBE__MATH_1(ceil, x)
#define cube_trunc(x) CUBE__MATH_1(trunc, x)
#define cube_round(x) CUBE__MATH_1(round, x)
#define cube_rint(x) CUBE__MATH_1(rint, x)
#define cube_pow(x, y) CUBE__MATH_2(pow, x, y)
#define cube_atan2(x, y) CUBE__MATH_2(atan2, x, y)
#define cube_hypot(x, y) CUBE__MATH_2(hypot, x, y)
#define cube_fmod(x, y) CUBE__MATH_2(fmod, x, y)
#define cube_copysign(x, y) CUBE__MATH_2(copysign, x, y)
#define cube_fmin(x, y) CUBE__MATH_2(fmin, x, y)
#define cube_fmax(x, y) CUBE__MATH_2(fmax, x, y)
#define cube_fma(x, y, z) \
    CUBE__TERNARY(CUBE__FOR_REALS, x, y, z, \
                  CUBE__CALL_REAL(cube__fma, cube__Lane, CUBE__A, CUBE__B, CUBE__C))

/* 1 / sqrt(x). */
#define cube_rsqrt(x) CUBE__MATH_1(rsqrt, x)

/* Less accurate for f32, and on the GPU one or two instructions. For f64, the same as above. */
#define cube_fast_sqrt(x) CUBE__MATH_1(fast_sqrt, x)
#define cube_fast_rsqrt(x) CUBE__MATH_1(fast_rsqrt, x)
#define cube_fast_exp(x) CUBE__MATH_1(fast_exp, x)
#define cube_fast_exp2(x) CUBE__MATH_1(fast_exp2, x)
#define cube_fast_log(x) CUBE__MATH_1(fast_log, x)
#define cube_fast_log2(x) CUBE__MATH_1(fast_log2, x)
#define cube_fast_sin(x) CUBE__MATH_1(fast_sin, x)
#define cube_fast_cos(x) CUBE__MATH_1(fast_cos, x)
#define cube_fast_tanh(x) CUBE__MATH_1(fast_tanh, x)
#define cube_fast_erf(x) CUBE__MATH_1(fast_erf, x)
#define cube_fast_div(x, y) CUBE__MATH_2(fast_div, x, y)
#define cube_fast_pow(x, y) CUBE__MATH_2(fast_pow, x, y)

/* These take integers too. NaN propagates, and -0 is below +0. The lowest integer is its own abs.
 */
#define cube_min(x, y) CUBE__COMBINED(CUBE__FOR_NUMBERS, CUBE__MIN, x, y)
#define cube_max(x, y) CUBE__COMBINED(CUBE__FOR_NUMBERS, CUBE__MAX, x, y)
#define cube_abs(x) \
    CUBE__UNARY(CUBE__FOR_NUMBERS, x, CUBE__CALL(CUBE__ARITHMETIC, cube__abs, cube__Lane, CUBE__A))
#define cube_clamp(x, low, high) cube_min(cube_max(x, low), high)

/* Tests of one scalar, which hold under fast-math flags. */
#define cube_is_finite(x) CUBE__CLASS_IS(0, x)
#define cube_is_inf(x) CUBE__CLASS_IS(1, x)
#define cube_is_nan(x) CUBE__CLASS_IS(2, x)

#endif
