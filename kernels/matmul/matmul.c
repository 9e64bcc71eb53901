/* cube_matmul: its checks, its batches, and the choice of a path. */
#include "matmul.h"

#include <string.h>

#include "../common/call.h"
#include "../common/check.h"
#include "../common/dtype.h"
#include "last_pass.h"
#include "quantised.h"
#include "slices.h"

static const path paths[] = {
    {"matmul/gemv_dots", cube_library_supports_gemv_dots, cube_library_launch_gemv_dots},
    {"matmul/gemv_strips", cube_library_supports_gemv_strips, cube_library_launch_gemv_strips},
    {"matmul/gemv_cpu_dots", cube_library_supports_gemv_cpu_dots,
     cube_library_launch_gemv_cpu_dots},
    {"matmul/gemv_cpu_strips", cube_library_supports_gemv_cpu_strips,
     cube_library_launch_gemv_cpu_strips},
    {"matmul/small", cube_library_supports_small_matmuls, cube_library_launch_small_matmuls},
    {"matmul/wgmma", cube_library_supports_matmul_wgmma, cube_library_launch_matmul_wgmma},
    {"matmul/wgmma_copied", cube_library_supports_wgmma_copied, cube_library_launch_wgmma_copied},
    {"matmul/tiles_tf32", cube_library_supports_tf32, cube_library_launch_tf32},
    {"matmul/tiles", NULL, cube_library_launch_matmul_tiles},
};

/* What each dtype of a and b may give. */
static const struct {
    cube_dtype input, output, other_output;
} pairings[] = {
    {CUBE_F16, CUBE_F16, CUBE_F32},   {CUBE_BF16, CUBE_BF16, CUBE_F32},
    {CUBE_E4M3, CUBE_BF16, CUBE_F32}, {CUBE_E5M2, CUBE_BF16, CUBE_F32},
    {CUBE_I8, CUBE_I32, CUBE_F32},    {CUBE_F32, CUBE_F32, CUBE_F32},
    {CUBE_F64, CUBE_F64, CUBE_F64},
};

static cube_status check_dtypes(cube_tensor out, cube_tensor a, cube_tensor b) {
    if (is_quantised(b.dtype) && !is_float_of(a.dtype, 16, 32))
        return INVALID("'a' is %s, but beside a 'b' of %s it needs f16, bf16 or f32",
                       cube_dtype_name(a.dtype), cube_dtype_name(b.dtype));
    for (size_t i = 0; i < sizeof pairings / sizeof *pairings; i++) {
        if (pairings[i].input != a.dtype)
            continue;
        const cube_dtype output = pairings[i].output;
        const cube_dtype other = pairings[i].other_output;
        if (b.dtype != a.dtype && !is_quantised(b.dtype))
            return INVALID("'a' is %s and 'b' is %s, but they need one dtype",
                           cube_dtype_name(a.dtype), cube_dtype_name(b.dtype));
        if (out.dtype != output && out.dtype != other)
            return INVALID("'out' is %s, but a product of %s is %s%s%s", cube_dtype_name(out.dtype),
                           cube_dtype_name(a.dtype), cube_dtype_name(output),
                           other == output ? "" : " or ",
                           other == output ? "" : cube_dtype_name(other));
        return CUBE_OK;
    }
    return INVALID("'a' is %s, where f16, bf16, f32, f64, e4m3, e5m2 or i8 is needed",
                   cube_dtype_name(a.dtype));
}

/* Counts from the last axis, which is 1. Axes before the first have extent 1. */
static size_t extent_from_end(cube_tensor tensor, uint32_t back) {
    return back <= tensor.rank ? tensor.shape[tensor.rank - back] : 1;
}

static cube_status mismatched(cube_tensor a, cube_tensor b, const char *problem) {
    return INVALID("'a' has shape %s and 'b' has shape %s, but %s", cube_library_shape(a).chars,
                   cube_library_shape(b).chars, problem);
}

static cube_status check_shapes(cube_tensor out, cube_tensor a, cube_tensor b) {
    if (a.rank < 2 || b.rank < 2)
        return mismatched(a, b, "each needs two axes or more");
    if (extent_from_end(a, 1) != extent_from_end(b, 2))
        return mismatched(a, b, "'a' needs one column for each row of 'b'");
    cube_tensor needed = {.rank = cube_max(a.rank, b.rank)};
    needed.shape[needed.rank - 2] = extent_from_end(a, 2);
    needed.shape[needed.rank - 1] = extent_from_end(b, 1);
    for (uint32_t back = 3; back <= needed.rank; back++) {
        const size_t of_a = extent_from_end(a, back);
        const size_t of_b = extent_from_end(b, back);
        if (of_a != of_b && of_a != 1 && of_b != 1)
            return mismatched(a, b, "their leading axes do not broadcast");
        needed.shape[needed.rank - back] = of_a == 1 ? of_b : of_a;
    }
    return cube_library_same_shape(out, needed);
}

static cube_status check_options(const cube_matmul_options *options, cube_dtype output) {
    static const char name[] = "cube_matmul_options";
    TRY(cube_library_reserved(name, options->reserved8, sizeof options->reserved8));
    TRY(cube_library_reserved(name, options->reserved, sizeof options->reserved));
    TRY(cube_library_scale(options->scale, output));
    if ((uint32_t)options->activation > CUBE_SILU)
        return INVALID("activation is %d, which is no cube_activation", (int)options->activation);
    if (output == CUBE_I32 && options->scale != 0 && options->scale != 1)
        return INVALID("scale is %g, but must be 1 for an i32 'out'; use f32", options->scale);
    if (output == CUBE_I32 && (options->row_scales || options->column_scales))
        return INVALID("an i32 'out' takes no scales for rows or columns; use f32");
    if (output == CUBE_I32 && options->activation > CUBE_RELU)
        return INVALID("an i32 'out' takes no activation but CUBE_RELU; use f32");
    return CUBE_OK;
}

static cube_tensor with_batch_of(cube_tensor out, cube_tensor matrices) {
    cube_shape shape = cube_shape_of(out);
    shape.extents[shape.rank - 2] = extent_from_end(matrices, 2);
    shape.extents[shape.rank - 1] = extent_from_end(matrices, 1);
    return cube_broadcast(matrices, shape);
}

/* Makes `scales` vary along that axis of out, and stand still along the other of its last two. */
static cube_status spread_scales(cube_client *client, cube_tensor *scales, const char *name,
                                 const cube_tensor *option, cube_tensor out, uint32_t axis) {
    const uint32_t last = out.rank - 1, other = 2 * last - 1 - axis;
    cube_shape lines = cube_shape_of(out);
    lines.extents[--lines.rank - 1] = out.shape[axis];
    TRY(cube_library_pointed_to(client, scales, name, option, CUBE_F32, lines, out));
    if (cube_is_none(*scales))
        return CUBE_OK;
    scales->rank = out.rank;
    scales->strides[axis] = scales->strides[last - 1];
    scales->strides[other] = 0;
    memcpy(scales->shape, out.shape, out.rank * sizeof *out.shape);
    return CUBE_OK;
}

static bool rows_continue(const cube_tensor *tensor, uint32_t axis) {
    const uint32_t rows = tensor->rank - 2;
    return cube_is_none(*tensor) || tensor->shape[rows] == 1 ||
           tensor->strides[axis] == tensor->strides[rows] * tensor->shape[rows];
}

static void fold_into_rows(cube_tensor *tensor, uint32_t axis) {
    const uint32_t rows = tensor->rank - 2;
    if (cube_is_none(*tensor))
        return;
    if (tensor->shape[rows] == 1)
        tensor->strides[rows] = tensor->strides[axis];
    tensor->shape[rows] *= tensor->shape[axis];
    tensor->shape[axis] = 1;
}

/* Products that share b are one taller product, if their rows lie evenly. */
static void fold_batch(operands *all) {
    cube_tensor *tensors = all->tensors;
    cube_library_simplify_batch(all);
    for (uint32_t axis = tensors[OUT].rank - 2; axis-- > 0;) {
        bool folds =
            tensors[OUT].shape[axis] > 1 && tensors[B].strides[axis] == 0 &&
            (cube_is_none(tensors[COLUMN_SCALES]) || tensors[COLUMN_SCALES].strides[axis] == 0);
        for (int i = 0; i < OPERANDS; i++)
            folds = folds && (i == B || rows_continue(&tensors[i], axis));
        for (int i = 0; i < OPERANDS && folds; i++) {
            if (i == B)
                tensors[B].shape[axis] = 1;
            else
                fold_into_rows(&tensors[i], axis);
        }
    }
    cube_library_simplify_batch(all);
}

/* The paths are fastest where out is packed along its rows, and one is for few rows. */
static bool is_better_transposed(cube_tensor out) {
    const size_t rows = extent_from_end(out, 2);
    const size_t columns = extent_from_end(out, 1);
    if (cube_min(rows, columns) <= FEW_ROWS)
        return columns < rows;
    return out.strides[out.rank - 2] < out.strides[out.rank - 1];
}

static void transpose_product(operands *all) {
    cube_library_swap(all, -2, -1);
    const operands old = *all;
    all->tensors[A] = old.tensors[B];
    all->tensors[B] = old.tensors[A];
    all->tensors[ROW_SCALES] = old.tensors[COLUMN_SCALES];
    all->tensors[COLUMN_SCALES] = old.tensors[ROW_SCALES];
}

static launcher launch_product;

static cube_status multiply(cube_client *client, product work) {
    const device on = cube_library_device(client);
    const path *chosen = cube_library_choose(paths, &on, &work);
    cube_tensor partial;
    if (cube_library_reserve_deep(&on, chosen, &work, &partial))
        return cube_library_multiply_deep(client, chosen, &work, partial, launch_product);

    /* Only the allocator knows whether copies fit, and the later paths need none. */
    if (chosen->launch == cube_library_launch_wgmma_copied &&
        !cube_library_reserve_copies(&on, &work))
        chosen = cube_library_choose(chosen + 1, &on, &work);
    return cube_library_take(chosen, &on, &work);
}

static cube_status launch_product(cube_client *client, const cube_tensor *tensors,
                                  const void *context) {
    return multiply(client, product_of(*(const product *)context, tensors));
}

static cube_status launch_slice(cube_client *client, const cube_tensor *tensors,
                                const void *context) {
    quantised_product call = *(const quantised_product *)context;
    const device on = cube_library_device(client);
    product work = product_of(call.work, tensors);
    work.pre_activation = tensors[PRE_ACTIVATION];
    work.gradient_at = tensors[GRADIENT_AT];
    work.residual = tensors[RESIDUAL];
    const bool quantised = is_quantised(work.b.dtype);
    const bool has_last_pass =
        last_pass_steps(&work) &&
        (quantised ||
         cube_library_choose(paths, &on, &work)->launch != cube_library_launch_matmul_wgmma ||
         !cube_library_wgmma_saves_last_pass(&on, &work));
    call.work = has_last_pass ? cube_library_before_last_pass(&work) : work;
    TRY(quantised ? cube_library_multiply_quantised(client, &call) : multiply(client, call.work));
    return has_last_pass ? cube_library_run_last_pass(client, &work) : CUBE_OK;
}

static cube_status matmul(cube_client *client, cube_tensor out, cube_tensor a, cube_tensor b,
                          const cube_matmul_options *options) {
    const cube_tensor bias = cube_library_optional(options->bias);
    TRY(cube_library_written(client, out));
    TRY(cube_library_apart(client, "a", a, out));
    TRY(cube_library_apart(client, "b", b, out));
    TRY(check_shapes(out, a, b));
    TRY(check_dtypes(out, a, b));
    TRY(cube_library_by_column(client, "bias", bias, out));
    TRY(check_options(options, out.dtype));
    operands all = {{out, with_batch_of(out, a), with_batch_of(out, b)}, OPERANDS};
    TRY(cube_library_check_last_pass(client, all.tensors, out, (cube_tensor[]){a, b}, options));
    TRY(spread_scales(client, &all.tensors[ROW_SCALES], "row_scales", options->row_scales, out,
                      out.rank - 2));
    TRY(spread_scales(client, &all.tensors[COLUMN_SCALES], "column_scales", options->column_scales,
                      out, out.rank - 1));
    if (cube_elements(out) == 0)
        return CUBE_OK;

    const product work = {.bias = bias,
                          .scale = options->scale != 0 ? options->scale : 1,
                          .activation = options->activation,
                          .accumulate = options->accumulate,
                          .allow_tf32 = options->allow_tf32};
    fold_batch(&all);
    if (!is_quantised(b.dtype) && cube_is_none(bias) && is_better_transposed(all.tensors[OUT])) {
        transpose_product(&all);
        fold_batch(&all);
    }
    return cube_library_batches(client, &all, launch_slice,
                                &(quantised_product){work, options->allow_i8, launch_product});
}

cube_status cube_matmul(cube_client *client, cube_tensor out, cube_tensor a, cube_tensor b,
                        const cube_matmul_options *options) {
    static const cube_matmul_options defaults;
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, matmul(client, out, a, b, options ? options : &defaults));
}
