/* The steps of a matmul that take a pass of their own, after the sums are stored. */
#ifndef CUBE_KERNELS_MATMUL_LAST_PASS_H
#define CUBE_KERNELS_MATMUL_LAST_PASS_H

#include "matmul.h"

/* All have out's shape and dtype, and the last three may be absent. */
typedef struct last_pass {
    cube_tensor out, pre_activation, gradient_at, residual;
    uint32_t activation; /* none, if the sums have it already */
    bool sums_in_out;    /* and else in pre_activation */
} last_pass;

/* Checks those options. `inputs` are a and b. */
cube_status cube_library_plan_last_pass(cube_client *client, last_pass *made, cube_tensor out,
                                        const cube_tensor *inputs,
                                        const cube_matmul_options *options);
cube_status cube_library_run_last_pass(cube_client *client, const last_pass *work);

enum { LAST_PASS_COLUMNS = 256, LAST_PASS_ROWS = 8 };

/* The derivative of an activation. NaN stays NaN. */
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

/* Of v * sigmoid(inner). */
#define SLOPE_OF_GATE(v, inner, inner_slope) \
    ({ \
        const __typeof__(v) gate = SIGMOID(inner); \
        gate + (v) * (inner_slope)*gate *(1 - gate); \
    })

#endif
