/* cube_softmax, cube_layer_norm and cube_rms_norm. */
#include "norm.h"

#include <string.h>

cube_extern(cube_library_rows);
cube_extern(cube_library_staged_rows);
cube_extern(cube_library_long_rows);

enum { OUT, X, MEAN, RSTD };

/* Rows are split until there are this many cubes for each processor. */
enum { CUBES_WANTED = 12, SHORTEST_STRETCH = 8 * ROW_CHUNK };

enum { ROWS_FOR_COPIES = 2048 };

/* Beside its row, a staged cube has shared memory of its own, and CUDA keeps some for each cube. */
enum { OWN_SHARED = 1024, KEPT_SHARED = 1024 };

typedef struct staging {
    size_t units, resident;
} staging;

typedef struct job {
    uint32_t kind;
    double eps;
    cube_tensor weight, bias;
} job;

typedef struct row_tile {
    size_t rows, columns, units, resident, needs;
} row_tile;

#define AS_ROW(...) {__VA_ARGS__},
static const row_tile tiles[] = {EACH_ROW_TILE(AS_ROW)};

static cube_status launch_long(cube_client *client, const cube_tensor *tensors, const job *work,
                               uint32_t processors) {
    const cube_tensor x = tensors[X];
    const size_t columns = x.shape[3];
    const size_t wanted =
        cube_div_ceil((size_t)processors * CUBES_WANTED, cube_elements(x) / columns);
    const size_t least =
        cube_max(cube_div_ceil(columns, cube_min(wanted, MOST_SPLITS)), SHORTEST_STRETCH);
    const size_t stretch = cube_div_ceil(least, ROW_CHUNK) * ROW_CHUNK;
    const size_t splits = cube_div_ceil(columns, stretch);
    cube_tensor summaries = CUBE_NONE;
    if (splits > 1)
        TRY(cube_empty(client, &summaries, x.dtype == CUBE_F64 ? CUBE_F64 : CUBE_F32,
                       cube_shape(x.shape[0], x.shape[1], x.shape[2], splits * SUMMARY + 1)));
    cube_status status = CUBE_OK;
    for (int writes = splits == 1; writes < 2 && status == CUBE_OK; writes++)
        status = cube_launch(client, cube_library_long_rows, batch_grid(x, x.shape[2] * splits),
                             tensors[OUT], x, tensors[MEAN], tensors[RSTD], work->weight,
                             work->bias, summaries, work->kind, work->eps, splits, stretch, writes);
    return after_freeing(client, summaries, status);
}

/* Weights as a matrix: one row, or from the workspace a row for each misalignment. */
static cube_status spread(cube_client *client, cube_tensor *weights, cube_tensor workspace,
                          size_t which) {
    if (cube_is_none(*weights))
        return CUBE_OK;
    const cube_tensor given = *weights;
    *weights = cube_is_none(workspace) ? cube_broadcast(given, cube_shape(1, given.shape[0]))
                                       : cube_index(workspace, 0, which);
    if (cube_is_none(workspace))
        return CUBE_OK;
    cube_tensor staggered = cube_slice(*weights, 1, 0, given.shape[0]);
    staggered.strides[0]++;
    return cube_copy(client, staggered, given);
}

static bool is_packed(cube_client *client, cube_tensor weights) {
    return cube_is_none(weights) ||
           (weights.strides[0] == 1 && cube_misalignment_of(client, weights) == 0);
}

/* Whether each row of x lies as far past a boundary as that of out, and whether that is ever more
 * than 0. */
static bool lie_alike(cube_client *client, cube_tensor x, cube_tensor out, bool *misaligned) {
    const size_t width = 16 / cube_dtype_size(x.dtype);
    bool alike = x.strides[3] == 1 && out.strides[3] == 1 &&
                 cube_misalignment_of(client, x) == cube_misalignment_of(client, out);
    *misaligned = cube_misalignment_of(client, x) != 0;
    for (int axis = 0; axis < 3; axis++) {
        alike = alike && x.strides[axis] % width == out.strides[axis] % width;
        *misaligned = *misaligned || x.strides[axis] % width != 0;
    }
    return alike;
}

static cube_status launch_staged(cube_client *client, const cube_tensor *tensors, job work,
                                 size_t bytes, bool copies, size_t most_shared) {
    static const staging many = {STAGED_MANY}, few = {STAGED_FEW};
    const size_t room = (most_shared + KEPT_SHARED) / (bytes + OWN_SHARED + KEPT_SHARED);
    const staging how = room >= many.resident ? many : few;
    const cube_tensor out = tensors[OUT];
    const size_t width = 16 / cube_dtype_size(out.dtype);
    cube_tensor workspace = CUBE_NONE;
    if (copies)
        TRY(cube_empty(client, &workspace, out.dtype,
                       cube_shape(2, width, (bytes / 16 + 2) * width)));
    cube_status status = spread(client, &work.weight, workspace, 0);
    if (status == CUBE_OK)
        status = spread(client, &work.bias, workspace, 1);
    if (status == CUBE_OK)
        status = cube_launch(client, cube_library_staged_rows, batch_grid(out, out.shape[2]), out,
                             tensors[X], tensors[MEAN], tensors[RSTD], work.weight, work.bias,
                             work.kind, work.eps, 1.0 / (double)out.shape[3],
                             cube_shared_bytes(bytes), cube_config(how.units, how.resident));
    return after_freeing(client, workspace, status);
}

static cube_status launch_rows(cube_client *client, const cube_tensor *tensors,
                               const void *context) {
    const job *work = context;
    const cube_tensor x = tensors[X];
    cube_device_info info;
    TRY(cube_info(client, &info));
    const bool on_gpu = info.backend != CUBE_BACKEND_CPU;
    for (const row_tile *tile = tiles; tile < tiles + sizeof tiles / sizeof *tiles; tile++)
        if (x.shape[3] <= tile->columns && (on_gpu || !tile->needs) && x.dtype != CUBE_F64)
            return cube_launch(
                client, cube_library_rows, batch_grid(x, cube_div_ceil(x.shape[2], tile->rows)),
                tensors[OUT], x, tensors[MEAN], tensors[RSTD], work->weight, work->bias, work->kind,
                work->eps, 1.0 / (double)x.shape[3],
                cube_config(tile->rows, tile->columns, tile->units, tile->resident, tile->needs));

    /* Copies of the weights must stay under 1% of the input. */
    bool misaligned;
    const size_t bytes = x.shape[3] * cube_dtype_size(x.dtype) / 16 * 16;
    const bool alike = lie_alike(client, x, tensors[OUT], &misaligned);
    const bool copies =
        !(cube_is_none(work->weight) && cube_is_none(work->bias)) &&
        (misaligned || !is_packed(client, work->weight) || !is_packed(client, work->bias));
    if (on_gpu && x.dtype != CUBE_F64 && alike && bytes + OWN_SHARED <= info.max_shared_bytes &&
        (!copies || cube_elements(x) / x.shape[3] >= ROWS_FOR_COPIES))
        return launch_staged(client, tensors, *work, bytes, copies, info.max_shared_bytes);
    return launch_long(client, tensors, work, info.processors);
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

static cube_status run(cube_client *client, cube_tensor out, cube_tensor x, job work,
                       const cube_norm_options *given) {
    static const cube_norm_options defaults;
    cube_norm_options options = given ? *given : defaults;
    TRY(cube_library_output(client, out, x, true));
    TRY(cube_library_same_shape(out, x));
    if (x.dtype < CUBE_F16 || x.dtype > CUBE_F64)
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
    return cube_library_batches(client, &all, launch_rows, &work);
}

cube_status cube_softmax(cube_client *client, cube_tensor out, cube_tensor x) {
    return cube_library_within(__func__,
                               run(client, out, x, (job){SOFTMAX, 0, CUBE_NONE, CUBE_NONE}, NULL));
}

cube_status cube_layer_norm(cube_client *client, cube_tensor out, cube_tensor x, cube_tensor weight,
                            cube_tensor bias, const cube_norm_options *options) {
    return cube_library_within(__func__,
                               run(client, out, x, (job){LAYER_NORM, 0, weight, bias}, options));
}

cube_status cube_rms_norm(cube_client *client, cube_tensor out, cube_tensor x, cube_tensor weight,
                          const cube_norm_options *options) {
    return cube_library_within(__func__,
                               run(client, out, x, (job){RMS_NORM, 0, weight, CUBE_NONE}, options));
}
