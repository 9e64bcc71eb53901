/* cube_reduce. */
#include "reduce.h"

#include "../common/call.h"
#include "../common/check.h"
#include "../common/dtype.h"
#include "../common/layout.h"
#include "../common/path.h"
#include "../common/workspace.h"

cube_extern(cube_library_reduce_tiles);
cube_extern(cube_library_reduce_tile_per_cube);

enum { X, OUT };

/* An axis is cut into stretches until there are this many cubes for each processor. A stretch is
 * long enough for the workspace to stay under 1% of the input, and short enough to keep a float sum
 * accurate. */
enum { CUBES_WANTED = 8, MOST_STEPS = 1024, SHORT_ROW = 2048 };

typedef struct job {
    cube_tensor x, out; /* [z, y, rows, n] and [z, y, rows, 1] */
    cube_op op;
    size_t divisor;
    cube_tensor origins;
} job;

static cube_dtype total_of(cube_dtype dtype) {
    return is_signed(dtype)    ? CUBE_I64
           : is_integer(dtype) ? CUBE_U64
           : dtype == CUBE_F64 ? CUBE_F64
                               : CUBE_F32;
}

/* How one launch covers x. */
typedef struct plan {
    int form;
    size_t bands, stretches, stretch;
    bool by_tiles;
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
        return (plan){form, bands, 1, count, false};
    return (plan){form, bands, cube_div_ceil(count, stretch), stretch, false};
}

static cube_tensor oriented(const plan *how, cube_tensor tensor) {
    return how->form == COLUMNS_DOWN && !cube_is_none(tensor) ? cube_transpose(tensor, 2, 3)
                                                              : tensor;
}

static cube_status launch(cube_client *client, const plan *how, const job *work, cube_tensor x,
                          cube_tensor values, cube_tensor places) {
    if (how->by_tiles)
        return cube_launch(client, cube_library_reduce_tile_per_cube,
                           batch_grid(x, how->bands * how->stretches), x, values, places,
                           work->origins, work->op, how->stretches);
    const bool as_total = values.dtype == total_of(x.dtype);
    values = as_unsigned(oriented(how, values));
    return cube_launch(
        client, cube_library_reduce_tiles, batch_grid(x, how->bands * how->stretches),
        as_unsigned(oriented(how, x)), as_total ? CUBE_NONE : values, as_total ? values : CUBE_NONE,
        oriented(how, places), oriented(how, work->origins), work->op, sign_of(x.dtype),
        work->divisor, how->stretches, how->stretch, cube_config(how->form));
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
static cube_status follow(cube_client *client, const job *work, plan how) {
    const cube_tensor x = work->x, out = work->out;
    const bool finds = work->op > CUBE_MEAN;
    if (how.stretches == 1 && (finds || out.dtype == x.dtype || out.dtype == total_of(x.dtype)))
        return launch(client, &how, work, x, finds ? CUBE_NONE : out, finds ? out : CUBE_NONE);

    job first = *work;
    job rest = *work;
    cube_tensor totals;
    if (how.stretches > 1 && work->op == CUBE_MEAN)
        first.op = CUBE_SUM;
    TRY(make_partials(client, &how, &totals, total_of(x.dtype), x, how.stretches));
    cube_status status =
        finds ? make_partials(client, &how, &rest.origins, CUBE_I64, x, how.stretches) : CUBE_OK;
    if (status != CUBE_OK)
        return after_freeing(client, totals, status);
    status = launch(client, &how, &first, x, totals, rest.origins);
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
    return follow(on->client, call, make_plan(on, call, COLUMNS_DOWN));
}

static bool has_short_rows(const device *on, const void *call) {
    (void)on;
    const job *work = call;
    return work->x.shape[3] <= SHORT_ROW && work->x.shape[2] >= 16;
}

static cube_status launch_short_rows(const device *on, const void *call) {
    return follow(on->client, call, make_plan(on, call, SHORT_ROWS));
}

static bool supports_tile_per_cube(const device *on, const void *call) {
    const job *work = call;
    return on->is_gpu && work->x.shape[3] >= 4 * ONE_TILE && total_of(work->x.dtype) == CUBE_F32 &&
           work->op != CUBE_PROD;
}

static cube_status launch_tile_per_cube(const device *on, const void *call) {
    const job *work = call;
    const size_t *shape = work->x.shape;
    return follow(on->client, work,
                  (plan){LONG_ROWS, shape[2], cube_div_ceil(shape[3], ONE_TILE), ONE_TILE, true});
}

static cube_status launch_long_rows(const device *on, const void *call) {
    return follow(on->client, call, make_plan(on, call, LONG_ROWS));
}

static const path paths[] = {
    {"reduce/columns", has_columns, launch_columns},
    {"reduce/short_rows", has_short_rows, launch_short_rows},
    {"reduce/tile_per_cube", supports_tile_per_cube, launch_tile_per_cube},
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
    if (!is_numeric(x.dtype) || is_struct(out.dtype))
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

    const job work = {.op = op, .divisor = x.shape[axis], .origins = CUBE_NONE};
    operands all = {{x, out}, 2};
    cube_library_swap(&all, axis, -1);
    cube_library_simplify(&all, false);
    return cube_library_batches(client, &all, reduce_slice, &work);
}

cube_status cube_reduce(cube_client *client, cube_tensor out, cube_tensor x, cube_op op, int axis) {
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, reduce(client, out, x, op, axis));
}
