/* The GPU's exp, log, tanh, erf, square roots and roundings, and its fast forms. */
#ifndef CUBE_DETAIL_TARGET_CUDA_MATH_H
#define CUBE_DETAIL_TARGET_CUDA_MATH_H

CUBE__EACH(CUBE__FROM_LIBM_1, ~, exp, log, tanh, erf, sqrt, rsqrt, floor, ceil, trunc)

#define CUBE__FROM_INSTRUCTION(function, instruction) \
    CUBE__INLINE float cube__approximate_##function(float x) { \
        asm(instruction " %0, %0;" : "+f"(x)); \
        return x; \
    } \
    CUBE__DEFINE_FAST_1(function, cube__approximate_##function(x))
CUBE__FROM_INSTRUCTION(exp2, "ex2.approx.ftz.f32")
CUBE__FROM_INSTRUCTION(log2, "lg2.approx.ftz.f32")
CUBE__FROM_INSTRUCTION(sin, "sin.approx.ftz.f32")
CUBE__FROM_INSTRUCTION(cos, "cos.approx.ftz.f32")
CUBE__FROM_INSTRUCTION(tanh, "tanh.approx.f32")
CUBE__FROM_INSTRUCTION(sqrt, "sqrt.approx.ftz.f32")
CUBE__FROM_INSTRUCTION(rsqrt, "rsqrt.approx.ftz.f32")
CUBE__DEFINE_FAST_1(exp, cube__approximate_exp2(x * 1.44269504F))
CUBE__DEFINE_FAST_1(log, cube__approximate_log2(x) * 0.693147181F)
CUBE__DEFINE_MATH(fast_div, CUBE__XY, __fdividef(x, y), x / y)
CUBE__DEFINE_MATH(fast_pow, CUBE__XY, __powf(x, y), pow(x, y))

#endif
