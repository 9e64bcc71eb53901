/* The portable target's exp, log, tanh, erf, square roots and roundings, and its fast forms. */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_MATH_H
#define CUBE_DETAIL_TARGET_PORTABLE_MATH_H

#ifdef __NVPTX__
extern "C" __device__ float __nv_fast_fdividef(float, float), __nv_fast_powf(float, float);
#define __fdividef __nv_fast_fdividef
#define __powf __nv_fast_powf
#include "../cuda/math.h"
#else
/* OpenCL sets no bound on the error of its native functions. */
#include "../cpu/elementary.h"

#define CUBE__FROM_ELEMENTARY(c, index, function) \
    CUBE__DEFINE_MATH(function, CUBE__X, cube__vector_##function##_f32(x), \
                      cube__vector_##function##_f64(x))
CUBE__EACH(CUBE__FROM_ELEMENTARY, ~, exp, log, tanh, erf)
CUBE__EACH(CUBE__FROM_LIBM_1, ~, sqrt, rsqrt, floor, ceil, trunc)

#include "../cpu/fast_math.h"
#endif

#endif
