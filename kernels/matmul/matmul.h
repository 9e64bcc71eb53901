/* What the paths of cube_matmul share. */
#ifndef CUBE_KERNELS_MATMUL_MATMUL_H
#define CUBE_KERNELS_MATMUL_MATMUL_H

#include "../common/batch.h"
#include "../common/config.h"
#include "../common/path.h"
#include "activation.h"

/* One checked product, with a non-empty out. The first two extents of the three matrices agree, by
 * broadcast where needed, and suit a grid's z and y. */
typedef struct product {
    cube_tensor out;                       /* [z, y, m, n] */
    cube_tensor a;                         /* [z, y, m, k] */
    cube_tensor b;                         /* [z, y, k, n] */
    cube_tensor bias;                      /* [n], or CUBE_NONE */
    cube_tensor row_scales, column_scales; /* broadcast to the shape of out, or CUBE_NONE */
    cube_tensor pre_activation, gradient_at, residual; /* like out, or CUBE_NONE; see last_pass.h */
    double scale;
    uint32_t activation;
    bool accumulate, allow_tf32;
    cube_tensor copies[2]; /* room for a and b, from cube_library_reserve_copies */
} product;

/* The same operands with nothing after the sum, for a part of the work. */
static inline product bare_product(const product *work) {
    product bare = *work;
    bare.bias = bare.row_scales = bare.column_scales = CUBE_NONE;
    bare.pre_activation = bare.gradient_at = bare.residual = CUBE_NONE;
    bare.scale = 1;
    bare.activation = CUBE_NO_ACTIVATION;
    bare.accumulate = false;
    return bare;
}

static inline bool is_bare(const product *work) {
    return work->scale == 1 && !work->activation && cube_is_none(work->bias) &&
           cube_is_none(work->row_scales) && cube_is_none(work->column_scales);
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

/* While an earlier launch ends, asks for the first `length` elements of `count` rows of a view. */
#define PREFETCH_COLUMNS(columns, first, count, length) \
    cube_unroll_by(1) \
    for (usize each = (first); each < cube_min((usize)(first) + (count), cube_extent(columns, 0)); \
         each++) \
    cube_prefetch( \
        cube_sub(cube_row(columns, each), 0, cube_min((usize)(length), cube_extent(columns, 1))))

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

/* Whether that path would take the steps of a last pass in its stride. */
bool cube_library_wgmma_saves_last_pass(const device *on, const product *work);

/* Allocates the `copies` that cube_library_launch_wgmma_copied fills and frees, if they fit. */
bool cube_library_reserve_copies(const device *on, product *work);

/* Whether the path's own sums would drift over this depth, and there is room to cut it. If so,
 * `partial` is a workspace that cube_library_multiply_deep uses and frees. */
bool cube_library_reserve_deep(const device *on, const path *chosen, const product *work,
                               cube_tensor *partial);

/* `multiply` takes slices of out, a and b, and a product for the rest. */
cube_status cube_library_multiply_deep(cube_client *client, const path *chosen, const product *work,
                                       cube_tensor partial, launcher *multiply);

#endif
