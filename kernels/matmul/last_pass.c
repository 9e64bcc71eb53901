#include "last_pass.h"

#include "../common/check.h"

cube_extern(cube_library_matmul_last_pass);

enum { OUT, KEPT, GRADIENT_AT, RESIDUAL, SUMS, OPERANDS };

static bool is_needed(const last_pass *work) {
    return !cube_is_none(work->pre_activation) || !cube_is_none(work->gradient_at) ||
           !cube_is_none(work->residual);
}

cube_status cube_library_plan_last_pass(cube_client *client, last_pass *made, cube_tensor out,
                                        const cube_tensor *inputs,
                                        const cube_matmul_options *options) {
    *made = (last_pass){out, given_or_none(options->pre_activation),
                        given_or_none(options->gradient_at), given_or_none(options->residual),
                        .sums_in_out = true};
    if (!is_needed(made))
        return CUBE_OK;
    if (out.dtype == CUBE_I32)
        return INVALID("an i32 'out' takes no residual, pre_activation or gradient_at; use f32");
    const cube_tensor bias = cube_library_optional(options->bias);
    const cube_tensor rows = given_or_none(options->row_scales);
    const cube_tensor columns = given_or_none(options->column_scales);
    TRY(CHECK_TENSORS(client, {"out", &out, WRITTEN, NULL},
                      {"pre_activation", &made->pre_activation, WRITTEN_IF_GIVEN, NULL},
                      {"gradient_at", &made->gradient_at, READ_IF_GIVEN, NULL},
                      {"residual", &made->residual, READ_IF_GIVEN, NULL},
                      {"a", &inputs[0], READ, NULL}, {"b", &inputs[1], READ, NULL},
                      {"bias", &bias, READ_IF_GIVEN, NULL},
                      {"row_scales", &rows, READ_IF_GIVEN, NULL},
                      {"column_scales", &columns, READ_IF_GIVEN, NULL}));
    TRY(cube_library_like("pre_activation", made->pre_activation, out));
    TRY(cube_library_like("gradient_at", made->gradient_at, out));
    TRY(cube_library_pointed_to(client, &made->residual, "residual", options->residual, out.dtype,
                                cube_shape_of(out), out));
    if (!cube_is_none(made->gradient_at) && !options->activation)
        return INVALID("'gradient_at' is given, but there is no activation");
    if (!cube_is_none(made->pre_activation) || !cube_is_none(made->gradient_at))
        made->activation = options->activation;
    made->sums_in_out = cube_is_none(made->pre_activation) || options->accumulate;
    return CUBE_OK;
}

static cube_status launch_slice(cube_client *client, const cube_tensor *tensors,
                                const void *context) {
    const cube_tensor out = tensors[OUT];
    const size_t across = cube_div_ceil(out.shape[3], LAST_PASS_COLUMNS);
    return cube_launch(client, cube_library_matmul_last_pass,
                       batch_grid(out, across * cube_div_ceil(out.shape[2], LAST_PASS_ROWS)), out,
                       tensors[KEPT], tensors[GRADIENT_AT], tensors[RESIDUAL], tensors[SUMS],
                       ((const last_pass *)context)->activation, across);
}

cube_status cube_library_run_last_pass(cube_client *client, const last_pass *work) {
    if (!is_needed(work))
        return CUBE_OK;
    operands all = {{cube_alias(work->out), work->sums_in_out ? work->pre_activation : CUBE_NONE,
                     work->gradient_at, work->residual,
                     work->sums_in_out ? work->out : work->pre_activation},
                    OPERANDS};
    cube_library_simplify(&all, true);

    /* One long row becomes whole tiles, and a rest. */
    const size_t *shape = all.tensors[OUT].shape, last = all.tensors[OUT].rank - 1;
    const size_t rows = shape[last - 1] == 1 ? shape[last] / LAST_PASS_COLUMNS : 0;
    operands whole = all, rest = all;
    for (size_t i = 0; i < OPERANDS && rows; i++) {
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
