#include "last_pass.h"

#include "../common/check.h"
#include "slices.h"

cube_extern(cube_library_matmul_last_pass);

cube_status cube_library_check_last_pass(cube_client *client, cube_tensor *tensors, cube_tensor out,
                                         const cube_tensor *inputs,
                                         const cube_matmul_options *options) {
    const cube_tensor kept = tensors[PRE_ACTIVATION] = given_or_none(options->pre_activation);
    const cube_tensor at = tensors[GRADIENT_AT] = given_or_none(options->gradient_at);
    const cube_tensor residual = tensors[RESIDUAL] = given_or_none(options->residual);
    if (cube_is_none(kept) && cube_is_none(at) && cube_is_none(residual))
        return CUBE_OK;
    if (out.dtype == CUBE_I32)
        return INVALID("an i32 'out' takes no residual, pre_activation or gradient_at; use f32");
    const cube_tensor bias = cube_library_optional(options->bias);
    const cube_tensor rows = given_or_none(options->row_scales);
    const cube_tensor columns = given_or_none(options->column_scales);
    TRY(CHECK_TENSORS(
        client, {"out", &out, WRITTEN, NULL}, {"pre_activation", &kept, WRITTEN_IF_GIVEN, NULL},
        {"gradient_at", &at, READ_IF_GIVEN, NULL}, {"residual", &residual, READ_IF_GIVEN, NULL},
        {"a", &inputs[0], READ, NULL}, {"b", &inputs[1], READ, NULL},
        {"bias", &bias, READ_IF_GIVEN, NULL}, {"row_scales", &rows, READ_IF_GIVEN, NULL},
        {"column_scales", &columns, READ_IF_GIVEN, NULL}));
    TRY(cube_library_like("pre_activation", kept, out));
    TRY(cube_library_like("gradient_at", at, out));
    TRY(cube_library_pointed_to(client, &tensors[RESIDUAL], "residual", options->residual,
                                out.dtype, cube_shape_of(out), out));
    return cube_is_none(at) || options->activation
               ? CUBE_OK
               : INVALID("'gradient_at' is given, but there is no activation");
}

static bool sums_go_to_out(const product *work) {
    return cube_is_none(work->pre_activation) || work->accumulate;
}

static bool activates_last(const product *work) {
    return !cube_is_none(work->pre_activation) || !cube_is_none(work->gradient_at);
}

product cube_library_before_last_pass(const product *work) {
    product first = *work;
    first.out = sums_go_to_out(work) ? work->out : work->pre_activation;
    first.activation = activates_last(work) ? CUBE_NO_ACTIVATION : work->activation;
    first.pre_activation = first.gradient_at = first.residual = CUBE_NONE;
    return first;
}

static cube_status launch_slice(cube_client *client, const cube_tensor *tensors,
                                const void *context) {
    const product *work = context;
    const cube_tensor out = tensors[OUT];
    const size_t across = cube_div_ceil(out.shape[3], LAST_PASS_COLUMNS);
    return cube_launch(client, cube_library_matmul_last_pass,
                       batch_grid(out, across * cube_div_ceil(out.shape[2], LAST_PASS_ROWS)), out,
                       tensors[1], tensors[2], tensors[3], tensors[4],
                       activates_last(work) ? work->activation : CUBE_NO_ACTIVATION, across);
}

/* The operands are in the kernel's order. */
cube_status cube_library_run_last_pass(cube_client *client, const product *work) {
    operands all = {{cube_alias(work->out), sums_go_to_out(work) ? work->pre_activation : CUBE_NONE,
                     work->gradient_at, work->residual,
                     sums_go_to_out(work) ? work->out : work->pre_activation},
                    5};
    cube_library_simplify(&all, true);

    /* One long row becomes whole tiles, and a rest. */
    const size_t *shape = all.tensors[OUT].shape, last = all.tensors[OUT].rank - 1;
    const size_t rows = shape[last - 1] == 1 ? shape[last] / LAST_PASS_COLUMNS : 0;
    operands whole = all, rest = all;
    for (size_t i = 0; i < all.count && rows; i++) {
        if (cube_is_none(all.tensors[i]))
            continue;
        cube_tensor *tiles = &whole.tensors[i];
        rest.tensors[i] = cube_slice(*tiles, -1, rows * LAST_PASS_COLUMNS, shape[last]);
        tiles->shape[last - 1] = rows;
        tiles->shape[last] = LAST_PASS_COLUMNS;
        tiles->strides[last - 1] = LAST_PASS_COLUMNS * tiles->strides[last];
    }
    TRY(cube_library_batches(client, &whole, launch_slice, work));
    return rows && shape[last] % LAST_PASS_COLUMNS
               ? cube_library_batches(client, &rest, launch_slice, work)
               : CUBE_OK;
}
