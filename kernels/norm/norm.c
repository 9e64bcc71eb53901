/* cube_softmax, cube_layer_norm and cube_rms_norm: their checks, and the choice of a path. */
#include "norm.h"

#include "../common/call.h"
#include "../common/check.h"
#include "checks.h"
#include "mixed.h"

enum { OUT, X, MEAN, RSTD };

static bool is_mixed(const device *on, const void *call) {
    (void)on;
    return narrow_dtype_beside_f32(call) != CUBE_NO_DTYPE;
}

static const path paths[] = {
    {"norm/held", cube_library_supports_norm_held, cube_library_launch_norm_held},
    {"norm/two_pass", is_mixed, cube_library_launch_two_pass},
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

static cube_status run(cube_client *client, cube_tensor out, cube_tensor x, norm_call work,
                       const cube_norm_options *given) {
    cube_norm_options options;
    cube_dtype type = x.dtype;
    TRY(cube_library_output(client, out, x, true));
    TRY(cube_library_same_shape(out, x));
    TRY(cube_library_float_rows("x", x));
    TRY(work.kind == SOFTMAX ? cube_library_dtype("out", out, type)
                             : cube_library_mix(&type, "out", out));
    TRY(cube_library_norm_options(client, &options, given, x, work.kind));
    TRY(CHECK_TENSORS(client, {"out", &out, WRITTEN, &x}, {"x", &x, READ, NULL},
                      {"weight", &work.weight, READ_IF_GIVEN, NULL},
                      {"bias", &work.bias, READ_IF_GIVEN, NULL},
                      {"mean", &options.mean, WRITTEN_IF_GIVEN, NULL},
                      {"rstd", &options.rstd, WRITTEN_IF_GIVEN, NULL}));
    TRY(cube_library_mixed_column(&type, "weight", work.weight, x));
    TRY(cube_library_mixed_column(&type, "bias", work.bias, x));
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
