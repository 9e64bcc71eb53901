/* What the paths of cube_matmul share. */
#ifndef CUBE_KERNELS_MATMUL_MATMUL_H
#define CUBE_KERNELS_MATMUL_MATMUL_H

#include "../common/batch.h"
#include "../common/config.h"
#include "../common/exponent.h"
#include "../common/path.h"

/* One checked product, with a non-empty out. The first two extents of the three matrices agree, by
 * broadcast where needed, and suit a grid's z and y. */
typedef struct product {
    cube_tensor out;                       /* [z, y, m, n] */
    cube_tensor a;                         /* [z, y, m, k] */
    cube_tensor b;                         /* [z, y, k, n] */
    cube_tensor bias;                      /* [n], or CUBE_NONE */
    cube_tensor row_scales, column_scales; /* broadcast to the shape of out, or CUBE_NONE */
    double scale;
    uint32_t activation;
    bool accumulate, allow_tf32;
    cube_tensor copies[2]; /* room for a and b, from cube_library_reserve_copies */
} product;

/* The same operands with nothing after the sum, for a part of the work. */
static inline product bare_product(const product *work) {
    product bare = *work;
    bare.bias = bare.row_scales = bare.column_scales = CUBE_NONE;
    bare.scale = 1;
    bare.activation = CUBE_NO_ACTIVATION;
    bare.accumulate = false;
    return bare;
}

/* What follows the sum: see epilogue.h. */
typedef struct matmul_epilogue {
    f64 scale;
    u32 activation;
    bool accumulate;
} matmul_epilogue;

static inline matmul_epilogue epilogue_of(const product *work) {
    const matmul_epilogue epilogue = {work->scale, work->activation, work->accumulate};
    return epilogue;
}

static inline cube_tensor of_width(cube_tensor tensor, bool wide) {
    return !cube_is_none(tensor) && (tensor.dtype == CUBE_F32) == wide ? tensor : CUBE_NONE;
}

/* For RESULT_PARAMETERS, where `epilogue` is a variable. */
#define RESULT_ARGUMENTS(work) \
    of_width((work)->out, false), of_width((work)->bias, false), of_width((work)->out, true), \
        of_width((work)->bias, true), (work)->row_scales, (work)->column_scales, \
        cube_by_value(epilogue)

typedef struct result_place {
    usize z, y, row, column;
} result_place;

/* The most rows that the gemv paths take. */
enum { FEW_ROWS = 4 };

path_predicate cube_library_supports_gemv_dots, cube_library_supports_gemv_strips;
path_predicate cube_library_supports_gemv_cpu_dots, cube_library_supports_gemv_cpu_strips;
path_predicate cube_library_supports_matmul_wgmma, cube_library_supports_wgmma_copied;
path_predicate cube_library_supports_tf32, cube_library_supports_small_matmuls;
path_launcher cube_library_launch_gemv_dots, cube_library_launch_gemv_strips;
path_launcher cube_library_launch_gemv_cpu_dots, cube_library_launch_gemv_cpu_strips;
path_launcher cube_library_launch_matmul_wgmma, cube_library_launch_wgmma_copied;
path_launcher cube_library_launch_tf32, cube_library_launch_small_matmuls,
    cube_library_launch_matmul_tiles;

/* Allocates the `copies` that cube_library_launch_wgmma_copied fills and frees, if they fit. */
bool cube_library_reserve_copies(const device *on, product *work);

/* Whether the path's own sums would drift over this depth, and there is room to cut it. If so,
 * `partial` is a workspace that cube_library_multiply_deep uses and frees. */
bool cube_library_reserve_deep(const device *on, const path *chosen, const product *work,
                               cube_tensor *partial);

/* `multiply` takes slices of out, a and b, and a product for the rest. */
cube_status cube_library_multiply_deep(cube_client *client, const path *chosen, const product *work,
                                       cube_tensor partial, launcher *multiply);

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

/* The same within a few roundings of v, for a kernel whose tensor cores wait meanwhile. */
cube_fn f32 quickly_activated(f32 v, u32 activation) {
    if (activation == CUBE_RELU)
        return ACTIVATED(v, CUBE_RELU);
    const f32 gated = cube_max(v, -1000.0F);
    if (activation == CUBE_GELU)
        return gated / 2 * (1 + cube_fast_erf(0.70710678F * gated));
    const f32 slope =
        activation == CUBE_SILU ? -(f32)LOG2_E : -2.3022082F - 0.10294324F * gated * gated;
    return cube_fast_div(gated, 1 + cube_fast_exp2(slope * gated));
}

#endif
