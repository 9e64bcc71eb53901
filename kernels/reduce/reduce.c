/* cube_reduce. */
#include "reduce.h"

cube_extern(cube_library_reduce);
cube_extern(cube_library_reduce_tiles);

enum { X, OUT };

/* An axis is cut into stretches until there are this many cubes for each processor. A stretch is
 * long enough for the workspace to stay under 1% of the input, and short enough to keep a float sum
 * accurate. */
enum { CUBES_WANTED = 8, MOST_STEPS = 1024, SHORT_ROW = 2048 };

typedef struct job {
    cube_op op;
    size_t divisor;
    cube_tensor origins;
} job;

static cube_dtype total_of(cube_dtype dtype) {
    return dtype <= CUBE_I64   ? CUBE_I64
           : dtype <= CUBE_U64 ? CUBE_U64
           : dtype == CUBE_F64 ? CUBE_F64
                               : CUBE_F32;
}

/* How one launch covers x, which is [z, y, rows, n]. */
typedef struct plan {
    int form;
    size_t bands, stretches, stretch;
    bool by_tiles;
} plan;

static plan make_plan(cube_client *client, cube_tensor x, const job *work) {
    uint32_t processors;
    const bool on_gpu = cube_library_on_gpu(client, &processors);
    const size_t count = x.shape[3];
    const int form = runs_down(x)                             ? COLUMNS_DOWN
                     : count <= SHORT_ROW && x.shape[2] >= 16 ? SHORT_ROWS
                                                              : LONG_ROWS;
    const size_t tile_rows = REDUCE_ROWS(form, cube_dtype_size(total_of(x.dtype)));
    const size_t step = form == COLUMNS_DOWN ? tile_rows : REDUCE_COLUMNS(form);
    const size_t bands = cube_div_ceil(x.shape[2], tile_rows * REDUCE_COLUMNS(form) / step);
    const size_t wanted =
        cube_div_ceil((size_t)processors * CUBES_WANTED, bands * x.shape[0] * x.shape[1]);
    const size_t partial_bytes =
        cube_dtype_size(total_of(x.dtype)) + (work->op > CUBE_MEAN ? 8 : 0);
    /* An axis just over two stretches long has three partials: 3 / (2 * 160) of its bytes. */
    const size_t shortest = cube_max(160 * partial_bytes / cube_dtype_size(x.dtype), 4 * step);
    const size_t least =
        cube_max(cube_min(cube_div_ceil(count, wanted), MOST_STEPS * step), shortest);
    const size_t stretch = cube_div_ceil(least, step) * step;
    if (on_gpu && form == LONG_ROWS && count >= 4 * ONE_TILE && total_of(x.dtype) == CUBE_F32 &&
        work->op != CUBE_PROD)
        return (plan){form, bands, cube_div_ceil(count, ONE_TILE), ONE_TILE, true};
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
        return cube_launch(client, cube_library_reduce_tiles,
                           batch_grid(x, how->bands * how->stretches), x, values, places,
                           work->origins, work->op, how->stretches);
    const bool as_total = values.dtype == total_of(x.dtype);
    values = as_unsigned(oriented(how, values));
    return cube_launch(client, cube_library_reduce, batch_grid(x, how->bands * how->stretches),
                       as_unsigned(oriented(how, x)), as_total ? CUBE_NONE : values,
                       as_total ? values : CUBE_NONE, oriented(how, places),
                       oriented(how, work->origins), work->op, sign_of(x.dtype), work->divisor,
                       how->stretches, how->stretch, cube_config(how->form));
}

/* A workspace of [z, y, rows, count], packed along the axis that the kernel writes along. */
static cube_status make_partials(cube_client *client, const plan *how, cube_tensor *made,
                                 cube_dtype dtype, cube_tensor x, size_t count) {
    x.shape[3] = count;
    TRY(cube_empty(client, made, dtype, cube_shape_of(oriented(how, x))));
    *made = oriented(how, *made);
    return CUBE_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): each pass shortens the axis many times over
static cube_status reduce_slice(cube_client *client, const cube_tensor *tensors,
                                const void *context) {
    const job *work = context;
    const cube_tensor x = tensors[X];
    const cube_tensor out = tensors[OUT];
    const plan how = make_plan(client, x, work);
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
    if (!is_numeric(x.dtype) || out.dtype > CUBE_E5M2)
        return INVALID("it does not reduce %s into %s; cube_copy converts fp8",
                       cube_dtype_name(x.dtype), cube_dtype_name(out.dtype));
    if (op == CUBE_MEAN && x.dtype <= CUBE_U64)
        return INVALID("a mean needs floats, and 'x' holds integers");
    if (op > CUBE_MEAN && out.dtype != CUBE_I64)
        return INVALID("'out' is %s, but %s gives i64", cube_dtype_name(out.dtype), names[op]);
    if (x.shape[axis] == 0 && op >= CUBE_MIN && op != CUBE_MEAN)
        return INVALID("axis %d of shape %s is empty, so it has no %s", axis,
                       cube_library_shape(x).chars, names[op]);
    if (cube_elements(out) == 0)
        return CUBE_OK;

    const job work = {op, x.shape[axis], CUBE_NONE};
    operands all = {{x, out}, 2};
    cube_library_swap(&all, axis, -1);
    cube_library_simplify(&all, false);
    return cube_library_batches(client, &all, reduce_slice, &work);
}

cube_status cube_reduce(cube_client *client, cube_tensor out, cube_tensor x, cube_op op, int axis) {
    return cube_library_within(__func__, reduce(client, out, x, op, axis));
}
