/* The CPU's exp, log, tanh, erf and rsqrt, and its fast forms. */
#ifndef CUBE_DETAIL_TARGET_CPU_MATH_H
#define CUBE_DETAIL_TARGET_CPU_MATH_H

#include "elementary.h"

#define CUBE__FROM_CPU_MATH(c, index, function) \
    CUBE__DEFINE_MATH(function, CUBE__X, cube__vector_##function##_f32(x), \
                      cube__vector_##function##_f64(x))
CUBE__EACH(CUBE__FROM_CPU_MATH, ~, exp, log, tanh, erf)
CUBE__DEFINE_MATH(rsqrt, CUBE__X, 1 / __builtin_sqrtf(x), 1 / __builtin_sqrt(x))

#define CUBE__AS_ACCURATE(c, index, function) CUBE__DEFINE_FAST_1(function, CUBE__F32(function, x))
CUBE__EACH(CUBE__AS_ACCURATE, ~, log, tanh, sin, cos, sqrt, rsqrt)
CUBE__DEFINE_FAST_1(exp, cube__short_exp(x))
CUBE__DEFINE_FAST_1(exp2, cube__short_exp(x * 0.693147181F))
CUBE__DEFINE_FAST_1(log2, cube__vector_log_f32(x) * 1.44269504F)
CUBE__DEFINE_MATH(fast_div, CUBE__XY, x / y, x / y)
CUBE__DEFINE_MATH(fast_pow, CUBE__XY, cube__vector_exp_f32(y *cube__vector_log_f32(x)),
                  __builtin_pow(x, y))

#endif
