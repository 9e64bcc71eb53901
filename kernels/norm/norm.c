/* cube_softmax, cube_layer_norm and cube_rms_norm: their checks, and the choice of a path. */
#include "norm.h"

#include <string.h>

#include "../common/call.h"
#include "../common/check.h"
#include "../common/dtype.h"

enum { OUT, X, MEAN, RSTD };

static const path paths[] = {
    {"norm/cpu", cube_library_supports_norm_cpu, cube_library_launch_norm_cpu},
    {"norm/teams", cube_library_supports_norm_teams, cube_library_launch_norm_teams},
    {"norm/staged", cube_library_supports_staged, cube_library_launch_staged},
    {"norm/tiles", cube_library_supports_norm_tiles, cube_library_launch_norm_tiles},
    {"norm/two_pass", NULL, cube_library_launch_two_pass},
};

static cube_status launch_slice(cube_client *client, const cube_tensor *tensors,
                                const void *context) {
    norm_call work = *(const norm_call *)context;
    work.out = tensors[OUT];
    work.x = tensors[X];
    work.mean = tensors[MEAN];
    work.rstd = tensors[RSTD];
    return cube_library_dispatch(paths, client, &work);
}

/* Leaves the tensor absent, or with x's rank and 1 on the last axis. */
static cube_status check_by_row(cube_client *client, const char *name, cube_tensor *tensor,
                                cube_tensor out) {
    *tensor = cube_library_optional(*tensor);
    if (cube_is_none(*tensor))
        return CUBE_OK;
    TRY(cube_library_input(client, name, *tensor));
    if (cube_is_read_only(*tensor))
        return INVALID("'%s' is read-only", name);
    TRY(cube_library_dtype(name, *tensor, out.dtype == CUBE_F64 ? CUBE_F64 : CUBE_F32));
    const uint32_t last = out.rank - 1;
    if ((tensor->rank != last && (tensor->rank != out.rank || tensor->shape[last] != 1)) ||
        memcmp(tensor->shape, out.shape, last * sizeof *out.shape) != 0)
        return INVALID("'%s' has shape %s, but needs one element for each row of %s", name,
                       cube_library_shape(*tensor).chars, cube_library_shape(out).chars);
    tensor->rank = out.rank;
    tensor->shape[last] = tensor->strides[last] = 1;
    return cube_overlaps(client, *tensor, out) ? INVALID("'out' overlaps '%s'", name) : CUBE_OK;
}

static cube_status run(cube_client *client, cube_tensor out, cube_tensor x, norm_call work,
                       const cube_norm_options *given) {
    static const cube_norm_options defaults;
    cube_norm_options options = given ? *given : defaults;
    TRY(cube_library_output(client, out, x, true));
    TRY(cube_library_same_shape(out, x));
    if (!is_float_of(x.dtype, 16, 64))
        return INVALID("'x' is %s, where f16, bf16, f32 or f64 is needed",
                       cube_dtype_name(x.dtype));
    if (x.rank == 0)
        return INVALID("'x' has rank 0, so it has no last axis");
    TRY(cube_library_dtype("out", out, x.dtype));
    TRY(cube_library_by_column(client, "weight", work.weight, out));
    TRY(cube_library_by_column(client, "bias", work.bias, out));
    TRY(check_by_row(client, "mean", &options.mean, out));
    TRY(check_by_row(client, "rstd", &options.rstd, out));
    TRY(cube_library_reserved("cube_norm_options", options.reserved, sizeof options.reserved));
    if (!(options.eps >= 0 && options.eps <= 1e38))
        return INVALID("eps is %g, but must be finite and not negative", options.eps);
    if (work.kind == RMS_NORM && !cube_is_none(options.mean))
        return INVALID("'mean' is given, but RMS norm has none");
    if (x.shape[x.rank - 1] == 0 && cube_elements(options.mean) + cube_elements(options.rstd) > 0)
        return INVALID("the rows are empty, so they have no mean or rstd");
    if (cube_elements(x) == 0)
        return CUBE_OK;

    work.eps = options.eps > 0 ? options.eps : 1e-5;
    operands all = {{cube_alias(out), x, options.mean, options.rstd}, 4};
    cube_library_simplify(&all, false);
    return cube_library_batches(client, &all, launch_slice, &work);
}

cube_status cube_softmax(cube_client *client, cube_tensor out, cube_tensor x) {
    const norm_call work = {.kind = SOFTMAX, .weight = CUBE_NONE, .bias = CUBE_NONE};
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, run(client, out, x, work, NULL));
}

cube_status cube_layer_norm(cube_client *client, cube_tensor out, cube_tensor x, cube_tensor weight,
                            cube_tensor bias, const cube_norm_options *options) {
    const norm_call work = {.kind = LAYER_NORM, .weight = weight, .bias = bias};
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, run(client, out, x, work, options));
}

cube_status cube_rms_norm(cube_client *client, cube_tensor out, cube_tensor x, cube_tensor weight,
                          const cube_norm_options *options) {
    const norm_call work = {.kind = RMS_NORM, .weight = weight, .bias = CUBE_NONE};
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, run(client, out, x, work, options));
}
