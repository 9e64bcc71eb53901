/* cube_top_k. */
#include "top_k.h"

#include "../common/call.h"
#include "../common/check.h"
#include "../common/dtype.h"
#include "../common/path.h"
#include "../common/workspace.h"

cube_extern(cube_library_sort_chunks);
cube_extern(cube_library_merge_runs);
cube_extern(cube_library_top_k_heap);

enum { X, INDICES, VALUES, OPERANDS };

/* [z, y, rows, columns or k], with x and `values` as unsigned integers. */
typedef struct selection {
    cube_tensor x, indices, values;
    bit_order order;
} selection;

static bool is_cpu(const device *on, const void *call) {
    (void)call;
    return !on->is_gpu;
}

static cube_status launch_heap(const device *on, const void *call) {
    const selection *work = call;
    return cube_launch(on->client, cube_library_top_k_heap, batch_grid(work->x, work->x.shape[2]),
                       work->values, work->indices, work->x, cube_by_value(work->order));
}

/* For runs that each stand for `span` columns. */
static cube_status reserve_runs(cube_client *client, cube_tensor *runs, const selection *work,
                                size_t span) {
    cube_shape shape = cube_shape_of(work->x);
    shape.extents[3] =
        cube_div_ceil(shape.extents[3], span) * cube_min(work->indices.shape[3], span);
    return cube_empty(client, runs, CUBE_I64, shape);
}

static cube_status launch_merges(const device *on, const void *call) {
    const selection *work = call;
    cube_client *client = on->client;
    const cube_tensor x = work->x;
    const size_t columns = x.shape[3], k = work->indices.shape[3];
    size_t span = columns <= 2 * SHORT_CHUNK ? SHORT_CHUNK : LONG_CHUNK;
    const size_t count = cube_div_ceil(columns, span);
    cube_tensor runs;
    TRY(reserve_runs(client, &runs, work, span));
    cube_status status =
        cube_launch(client, cube_library_sort_chunks, batch_grid(x, x.shape[2] * count), runs, x,
                    cube_by_value(work->order), count, cube_min(k, span), cube_config(span));
    for (bool is_last = false; !is_last && status == CUBE_OK; span *= MERGED_RUNS) {
        is_last = span * MERGED_RUNS >= columns;
        cube_tensor merged = work->indices;
        if (!is_last &&
            (status = reserve_runs(client, &merged, work, span * MERGED_RUNS)) != CUBE_OK)
            break;
        status = cube_launch(client, cube_library_merge_runs,
                             batch_grid(x, cube_div_ceil(x.shape[2] * runs.shape[3], MERGE_UNITS)),
                             is_last ? work->values : CUBE_NONE, merged, runs, x,
                             cube_by_value(work->order), span, cube_min(k, span),
                             cube_min(k, span * MERGED_RUNS));
        status = after_freeing(client, runs, status);
        runs = is_last ? CUBE_NONE : merged;
    }
    return after_freeing(client, runs, status);
}

static const path paths[] = {
    {"top_k/heap", is_cpu, launch_heap},
    {"top_k/merges", NULL, launch_merges},
};

static cube_status launch_slice(cube_client *client, const cube_tensor *tensors,
                                const void *context) {
    const selection work = {tensors[X], tensors[INDICES], tensors[VALUES],
                            *(const bit_order *)context};
    return cube_library_dispatch(paths, client, &work);
}

static bit_order order_of(cube_dtype dtype) {
    const uint64_t top = 1ULL << (cube_traits_of(dtype).bits - 1);
    if (is_integer(dtype))
        return (bit_order){is_signed(dtype) ? top : 0, 0};
    const int mantissa = dtype == CUBE_F16    ? 10
                         : dtype == CUBE_BF16 ? 7
                         : dtype == CUBE_F32  ? 23
                                              : 52;
    return (bit_order){top, top - (1ULL << mantissa)};
}

static cube_status top_k(cube_client *client, cube_tensor values, cube_tensor indices,
                         cube_tensor x) {
    TRY(CHECK_TENSORS(client, {"values", &values, WRITTEN_IF_GIVEN, NULL},
                      {"indices", &indices, WRITTEN, NULL}, {"x", &x, READ, NULL}));
    if (!is_numeric(x.dtype))
        return INVALID("'x' is %s, where an integer, f16, bf16, f32 or f64 is needed",
                       cube_dtype_name(x.dtype));
    if (x.rank == 0 || indices.rank == 0)
        return INVALID("'%s' has rank 0, so it has no last axis", x.rank ? "indices" : "x");
    cube_shape shape = cube_shape_of(x);
    const size_t k = shape.extents[x.rank - 1] = indices.shape[indices.rank - 1];
    TRY(cube_library_shaped("indices", indices, shape));
    TRY(cube_library_shaped("values", values, shape));
    TRY(cube_library_dtype("indices", indices, CUBE_I64));
    TRY(cube_library_dtype("values", values, x.dtype));
    if (k > x.shape[x.rank - 1])
        return INVALID("k is %zu, but a row of 'x' has %zu elements", k, x.shape[x.rank - 1]);
    if (cube_elements(indices) == 0)
        return CUBE_OK;
    const bit_order order = order_of(x.dtype);
    const cube_dtype bits = unsigned_of(cube_dtype_size(x.dtype));
    operands all = {{cube_reinterpret(x, bits), indices, cube_reinterpret(values, bits)}, OPERANDS};
    cube_library_simplify(&all, false);
    return cube_library_batches(client, &all, launch_slice, &order);
}

cube_status cube_top_k(cube_client *client, cube_tensor values, cube_tensor indices,
                       cube_tensor x) {
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, top_k(client, values, indices, x));
}
