/* The fast forms, where no instruction gives one. */
#ifndef CUBE_DETAIL_TARGET_CPU_FAST_MATH_H
#define CUBE_DETAIL_TARGET_CPU_FAST_MATH_H

#define CUBE__AS_ACCURATE(c, index, function) CUBE__DEFINE_FAST_1(function, CUBE__F32(function, x))
CUBE__EACH(CUBE__AS_ACCURATE, ~, log, tanh, sin, cos, sqrt, rsqrt)
CUBE__DEFINE_FAST_1(exp, cube__short_exp(x))
CUBE__DEFINE_FAST_1(exp2, cube__short_exp2(x))
CUBE__DEFINE_FAST_1(log2, cube__vector_log_f32(x) * 1.44269504F)
CUBE__DEFINE_MATH(fast_div, CUBE__XY, x / y, x / y)
CUBE__DEFINE_MATH(fast_pow, CUBE__XY, cube__vector_exp_f32(y *cube__vector_log_f32(x)),
                  CUBE__LIBM(pow)(x, y))

#endif
