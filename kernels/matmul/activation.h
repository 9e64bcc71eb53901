/* The activations and their slopes, for every path of cube_matmul. */
#ifndef CUBE_KERNELS_MATMUL_ACTIVATION_H
#define CUBE_KERNELS_MATMUL_ACTIVATION_H

#include <cube/kernels.h>

#include "../common/exponent.h"

/* cube_activation on an f32 or an f64 variable. NaN stays NaN. Far below 0 each gate is exactly 0,
 * so what it multiplies is kept finite. */
#define GATED(v) ((v) < -1000 ? -1000 : (v))
#define REAL_LIKE(v, constant) ((__typeof__(v))(constant))
#define SIGMOID(v) (1 / (1 + cube_exp(-(v))))
#define ACTIVATED(v, activation) \
    ((activation) == CUBE_NO_ACTIVATION ? (v) \
     : (activation) == CUBE_RELU        ? ((v) < 0 ? 0 : (v)) \
     : (activation) == CUBE_GELU \
         ? GATED(v) / 2 * (1 + cube_erf(REAL_LIKE(v, 0.70710678118654752440) * (v))) \
         : GATED(v) * SIGMOID((activation) == CUBE_SILU \
                                  ? (v) \
                                  : REAL_LIKE(v, 1.59576912160573071176) * \
                                        ((v) + REAL_LIKE(v, 0.044715) * (v) * (v) * (v))))

/* The gate of CUBE_SILU or CUBE_GELU_TANH is 1 / (1 + 2 to this power). */
cube_fn f32 gate_exponent(f32 v, u32 activation) {
    return v * (activation == CUBE_SILU ? -(f32)LOG2_E : -2.3022082F - 0.10294324F * v * v);
}

/* ACTIVATED within a few roundings of v, for a kernel whose tensor cores wait meanwhile. */
cube_fn f32 quickly_activated(f32 v, u32 activation) {
    if (activation == CUBE_RELU)
        return ACTIVATED(v, CUBE_RELU);
    const f32 gated = cube_max(v, -1000.0F);
    if (activation == CUBE_GELU)
        return gated / 2 * (1 + cube_fast_erf(0.70710678F * gated));
    return cube_fast_div(gated, 1 + cube_fast_exp2(gate_exponent(gated, activation)));
}

/* The derivative, for a v within 1000 of 0. Past that each is exactly 0 or 1. NaN stays NaN. */
#define SLOPE(v, activation) \
    ((activation) == CUBE_RELU ? ((v) > 0    ? 1 \
                                  : (v) <= 0 ? 0 \
                                             : (v)) \
     : (activation) == CUBE_GELU \
         ? (1 + cube_erf(REAL_LIKE(v, 0.70710678118654752440) * (v))) / 2 + \
               REAL_LIKE(v, 0.39894228040143267794) * (v)*cube_exp(-(v) * (v) / 2) \
     : (activation) == CUBE_SILU \
         ? SLOPE_OF_GATE(v, v, 1) \
         : SLOPE_OF_GATE(v, \
                         REAL_LIKE(v, 1.59576912160573071176) * \
                             ((v) + REAL_LIKE(v, 0.044715) * (v) * (v) * (v)), \
                         REAL_LIKE(v, 1.59576912160573071176) * \
                             (1 + REAL_LIKE(v, 3 * 0.044715) * (v) * (v))))

/* Of v * sigmoid(inner). */
#define SLOPE_OF_GATE(v, inner, inner_slope) \
    ({ \
        const __typeof__(v) gate = SIGMOID(inner); \
        gate + (v) * (inner_slope)*gate *(1 - gate); \
    })

/* The same for any v, as quickly_activated works. */
cube_fn f32 quick_slope(f32 v, u32 activation) {
    if (activation == CUBE_RELU)
        return SLOPE(v, CUBE_RELU);
    v = cube_max(cube_min(v, 1000.0F), -1000.0F);
    if (activation == CUBE_GELU)
        return 0.5F + cube_fast_erf(0.70710678F * v) / 2 +
               0.39894228F * v * cube_fast_exp2(-(f32)LOG2_E / 2 * v * v);
    const f32 gate = cube_fast_div(1.0F, 1 + cube_fast_exp2(gate_exponent(v, activation)));
    const f32 steepness = activation == CUBE_SILU ? v : v * (1.5957691F + 0.21406445F * v * v);
    return gate + steepness * (gate - gate * gate);
}

/* Calls a function whose last argument is the activation, as a constant. */
#define WITH_ACTIVATION(activation, function, ...) \
    ((activation) == CUBE_RELU        ? function(__VA_ARGS__, CUBE_RELU) \
     : (activation) == CUBE_GELU      ? function(__VA_ARGS__, CUBE_GELU) \
     : (activation) == CUBE_GELU_TANH ? function(__VA_ARGS__, CUBE_GELU_TANH) \
                                      : function(__VA_ARGS__, CUBE_SILU))

/* Each activation gets a loop of its own, which a CPU can vectorise. */
#define FOR_ACTIVATION(tile, FUNCTION, activation) \
    if ((activation) == CUBE_RELU) \
        cube_tile_map(tile, v, FUNCTION(v, CUBE_RELU)); \
    else if ((activation) == CUBE_GELU) \
        cube_tile_map(tile, v, FUNCTION(v, CUBE_GELU)); \
    else if ((activation) == CUBE_GELU_TANH) \
        cube_tile_map(tile, v, FUNCTION(v, CUBE_GELU_TANH)); \
    else if ((activation) == CUBE_SILU) \
        cube_tile_map(tile, v, FUNCTION(v, CUBE_SILU));

#endif
