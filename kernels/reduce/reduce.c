/* cube_reduce. */
#include "reduce.h"

#include "../common/call.h"
#include "../common/check.h"
#include "../common/dtype.h"
#include "../common/layout.h"
#include "../common/path.h"
#include "../common/teams.h"
#include "../common/workspace.h"

cube_extern(cube_library_reduce_tiles);
cube_extern(cube_library_reduce_teams);
cube_extern(cube_library_reduce_vectors);

enum { X, OUT };

/* An axis is cut into stretches until there are this many cubes for each processor. A stretch is
 * long enough for the workspace to stay under 1% of the input, and short enough to keep a float sum
 * accurate. */
enum { CUBES_WANTED = 8, MOST_STEPS = 1024, SHORT_ROW = 2048 };

/* For vectors.cu. */
enum { FEWEST_IN_VECTORS = 256, MOST_UNITS = 512, UNIT_BATCHES = 4, SHORTEST_CUT = 8192 };

typedef struct job {
    cube_tensor x, out; /* [z, y, rows, n] and [z, y, rows, 1] */
    cube_op op;
    size_t divisor;
    cube_tensor origins;
    bool is_first; /* x is the caller's, not partial results */
} job;

static cube_dtype total_of(cube_dtype dtype) {
    return is_signed(dtype)    ? CUBE_I64
           : is_integer(dtype) ? CUBE_U64
           : dtype == CUBE_F64 ? CUBE_F64
                               : CUBE_F32;
}

/* How one launch covers x. Its form is that of a tile, or one of these. */
enum { BY_TEAMS = COLUMNS_DOWN + 1, BY_VECTORS };
typedef struct plan {
    int form;
    size_t bands, stretches, stretch;
    size_t units; /* for BY_VECTORS */
} plan;

static plan make_plan(const device *on, const job *work, int form) {
    const cube_tensor x = work->x;
    const size_t count = x.shape[3];
    const size_t tile_rows = REDUCE_ROWS(form, cube_dtype_size(total_of(x.dtype)));
    const size_t step = form == COLUMNS_DOWN ? tile_rows : REDUCE_COLUMNS(form);
    const size_t bands = cube_div_ceil(x.shape[2], tile_rows * REDUCE_COLUMNS(form) / step);
    const size_t wanted =
        cube_div_ceil(on->processors * CUBES_WANTED, bands * x.shape[0] * x.shape[1]);
    const size_t partial_bytes =
        cube_dtype_size(total_of(x.dtype)) + (work->op > CUBE_MEAN ? 8 : 0);
    /* An axis just over two stretches long has three partials: 3 / (2 * 160) of its bytes. */
    const size_t shortest = cube_max(160 * partial_bytes / cube_dtype_size(x.dtype), 4 * step);
    const size_t least =
        cube_max(cube_min(cube_div_ceil(count, wanted), MOST_STEPS * step), shortest);
    const size_t stretch = cube_div_ceil(least, step) * step;
    if (count < 2 * stretch)
        return (plan){form, bands, 1, count, 0};
    return (plan){form, bands, cube_div_ceil(count, stretch), stretch, 0};
}

static cube_tensor oriented(const plan *how, cube_tensor tensor) {
    return how->form == COLUMNS_DOWN && !cube_is_none(tensor) ? cube_transpose(tensor, 2, 3)
                                                              : tensor;
}

/* [1, 1, rows, 1] as [rows]. */
static cube_tensor by_row(cube_tensor results) {
    return cube_is_none(results) ? results
                                 : cube_index(cube_index(cube_index(results, 3, 0), 0, 0), 0, 0);
}

static cube_status launch(const device *on, const plan *how, const job *work, cube_tensor x,
                          cube_tensor values, cube_tensor places) {
    const bool as_total = values.dtype == total_of(x.dtype);
    values = as_unsigned(oriented(how, values));
    const cube_tensor out = as_total ? CUBE_NONE : values, totals = as_total ? values : CUBE_NONE;
    if (how->form == BY_TEAMS) {
        const teams_plan spans = cube_library_plan_teams(on, x);
        return cube_launch(on->client, cube_library_reduce_teams, cube_blocks(spans.cubes), x,
                           by_row(out), by_row(totals), by_row(places), work->op,
                           cube_by_value(spans.shape), cube_config(spans.held),
                           cube_shared_bytes(spans.shared_bytes));
    }
    if (how->form == BY_VECTORS)
        return cube_launch(on->client, cube_library_reduce_vectors,
                           batch_grid_of(x, how->bands * how->stretches, how->units), x, out,
                           totals, places, work->origins, work->op, work->divisor, how->stretches,
                           how->stretch);
    return cube_launch(on->client, cube_library_reduce_tiles,
                       batch_grid(x, how->bands * how->stretches), as_unsigned(oriented(how, x)),
                       out, totals, oriented(how, places), oriented(how, work->origins), work->op,
                       sign_of(x.dtype), work->divisor, how->stretches, how->stretch,
                       cube_config(how->form));
}

/* A workspace of [z, y, rows, count], packed along the axis that the kernel writes along. */
static cube_status make_partials(cube_client *client, const plan *how, cube_tensor *made,
                                 cube_dtype dtype, cube_tensor x, size_t count) {
    x.shape[3] = count;
    TRY(cube_empty(client, made, dtype, cube_shape_of(oriented(how, x))));
    *made = oriented(how, *made);
    return CUBE_OK;
}

static launcher reduce_slice;

/* A launch that leaves several results for each row is followed by a reduction of those. */
static cube_status follow(const device *on, const job *work, plan how) {
    cube_client *client = on->client;
    const cube_tensor x = work->x, out = work->out;
    const bool finds = work->op > CUBE_MEAN;
    if (how.stretches == 1 && (finds || out.dtype == x.dtype || out.dtype == total_of(x.dtype)))
        return launch(on, &how, work, x, finds ? CUBE_NONE : out, finds ? out : CUBE_NONE);

    job first = *work;
    job rest = *work;
    rest.is_first = false;
    cube_tensor totals;
    if (how.stretches > 1 && work->op == CUBE_MEAN)
        first.op = CUBE_SUM;
    TRY(make_partials(client, &how, &totals, total_of(x.dtype), x, how.stretches));
    cube_status status =
        finds ? make_partials(client, &how, &rest.origins, CUBE_I64, x, how.stretches) : CUBE_OK;
    if (status != CUBE_OK)
        return after_freeing(client, totals, status);
    status = launch(on, &how, &first, x, totals, rest.origins);
    if (status == CUBE_OK)
        status = how.stretches > 1 ? reduce_slice(client, (cube_tensor[]){totals, out}, &rest)
                                   : cube_copy(client, out, totals);
    return after_freeing(client, totals, after_freeing(client, rest.origins, status));
}

static bool has_columns(const device *on, const void *call) {
    (void)on;
    const job *work = call;
    return runs_down(work->x);
}

static cube_status launch_columns(const device *on, const void *call) {
    return follow(on, call, make_plan(on, call, COLUMNS_DOWN));
}

static bool has_short_rows(const device *on, const void *call) {
    (void)on;
    const job *work = call;
    return work->x.shape[3] <= SHORT_ROW && work->x.shape[2] >= 16;
}

static cube_status launch_short_rows(const device *on, const void *call) {
    return follow(on, call, make_plan(on, call, SHORT_ROWS));
}

static bool folds_floats(const device *on, const job *work) {
    return on->is_gpu && total_of(work->x.dtype) == CUBE_F32 && work->op != CUBE_PROD;
}

static bool supports_teams(const device *on, const void *call) {
    const job *work = call;
    return folds_floats(on, work) && work->is_first && cube_library_suits_teams(on, work->x);
}

static cube_status launch_teams(const device *on, const void *call) {
    return follow(on, call, (plan){.form = BY_TEAMS, .stretches = 1});
}

/* A place costs each stretch of a cut row a second look, which in f32 makes tiles the quicker. */
static bool supports_vectors(const device *on, const void *call) {
    const job *work = call;
    const bool seeks_far =
        work->op >= CUBE_ARGMIN && work->x.dtype == CUBE_F32 && work->x.shape[3] >= 1 << 24;
    return folds_floats(on, work) && !seeks_far && work->x.strides[3] == 1 &&
           (work->x.shape[3] >= FEWEST_IN_VECTORS || !work->is_first);
}

/* A row is cut only if the rows are too few to keep memory busy, or if a unit's sum would drift. */
static cube_status launch_vectors(const device *on, const void *call) {
    const job *work = call;
    const size_t rows = work->x.shape[2], count = work->x.shape[3], all = cube_elements(work->x);
    const size_t lanes = 16 / cube_dtype_size(work->x.dtype);
    if (count > MOST_STEPS * lanes * MOST_UNITS ||
        (all / count < on->processors * 3 / 4 && count >= 4 * SHORTEST_CUT)) {
        const size_t cuts =
            cube_clamp(all / (CUBES_WANTED * on->processors * SHORTEST_CUT), (size_t)1, (size_t)8);
        const size_t stretch = cuts * SHORTEST_CUT;
        return follow(
            on, work,
            (plan){BY_VECTORS, rows, cube_div_ceil(count, stretch), stretch, MOST_UNITS / 2});
    }
    size_t units = 32;
    while (units < MOST_UNITS && units * lanes * VECTOR_BATCH * UNIT_BATCHES < count)
        units *= 2;
    return follow(on, work, (plan){BY_VECTORS, rows, 1, count, units});
}

static cube_status launch_long_rows(const device *on, const void *call) {
    return follow(on, call, make_plan(on, call, LONG_ROWS));
}

static const path paths[] = {
    {"reduce/columns", has_columns, launch_columns},
    {"reduce/teams", supports_teams, launch_teams},
    {"reduce/vectors", supports_vectors, launch_vectors},
    {"reduce/short_rows", has_short_rows, launch_short_rows},
    {"reduce/long_rows", NULL, launch_long_rows},
};

static cube_status reduce_slice(cube_client *client, const cube_tensor *tensors,
                                const void *context) {
    job work = *(const job *)context;
    work.x = tensors[X];
    work.out = tensors[OUT];
    return cube_library_dispatch(paths, client, &work);
}

/* `out` has the axis with extent 1, or lacks it and gains it here. */
static cube_status keep_axis(cube_tensor *out, cube_tensor x, int axis) {
    x.shape[axis] = 1;
    if (out->rank + 1 != x.rank)
        return cube_library_same_shape(*out, x);
    TRY(cube_library_same_shape(*out, cube_index(x, axis, 0)));
    for (uint32_t later = out->rank++; later > (uint32_t)axis; later--) {
        out->shape[later] = out->shape[later - 1];
        out->strides[later] = out->strides[later - 1];
    }
    out->shape[axis] = out->strides[axis] = 1;
    return CUBE_OK;
}

static cube_status reduce(cube_client *client, cube_tensor out, cube_tensor x, cube_op op,
                          int axis) {
    static const char *const names[] = {"sum", "product", "min", "max", "mean", "argmin", "argmax"};
    TRY(cube_library_output(client, out, x, false));
    TRY(cube_library_axis(x, &axis));
    if ((unsigned)op > CUBE_ARGMAX)
        return INVALID("%d is no cube_op", (int)op);
    TRY(keep_axis(&out, x, axis));
    /* A bool is a byte of 0 or 1. */
    x.dtype = x.dtype == CUBE_BOOL ? CUBE_U8 : x.dtype;
    if (!is_numeric(x.dtype) || is_struct(out.dtype) || is_quantised(out.dtype))
        return INVALID("it does not reduce %s into %s; cube_copy converts fp8",
                       cube_dtype_name(x.dtype), cube_dtype_name(out.dtype));
    if (op == CUBE_MEAN && is_integer(x.dtype))
        return INVALID("a mean needs floats, and 'x' holds integers");
    if (op > CUBE_MEAN && out.dtype != CUBE_I64)
        return INVALID("'out' is %s, but %s gives i64", cube_dtype_name(out.dtype), names[op]);
    if (x.shape[axis] == 0 && op >= CUBE_MIN && op != CUBE_MEAN)
        return INVALID("axis %d of shape %s is empty, so it has no %s", axis,
                       cube_library_shape(x).chars, names[op]);
    if (cube_elements(out) == 0)
        return CUBE_OK;

    const job work = {.op = op, .divisor = x.shape[axis], .origins = CUBE_NONE, .is_first = true};
    operands all = {{x, out}, 2};
    cube_library_swap(&all, axis, -1);
    cube_library_simplify(&all, false);
    return cube_library_batches(client, &all, reduce_slice, &work);
}

cube_status cube_reduce(cube_client *client, cube_tensor out, cube_tensor x, cube_op op, int axis) {
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, reduce(client, out, x, op, axis));
}
