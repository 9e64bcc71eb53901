#include "cache.h"

#include "../common/call.h"
#include "../common/check.h"
#include "../common/workspace.h"

cube_extern(cube_library_list_rows);
cube_extern(cube_library_gather_rows);

/* The gathered keys and values of as many sequences as fit in this, or of one. */
enum { GATHERED_BYTES = 64 << 20 };

/* From [pages, heads, page size, dim] to [batch, heads, rows, dim], where each key is one of the
 * rows. They lie as far apart as divides both strides, so they may overlap. */
static cube_tensor as_rows(cube_tensor cache, size_t batch, paging *apart, int side) {
    const size_t page = cache.shape[0] > 1 ? cache.strides[0] : 0;
    const size_t key = cache.shape[2] > 1 ? cache.strides[2] : 0;
    size_t row = page;
    for (size_t rest = key; rest;) {
        const size_t next = row % rest;
        row = rest;
        rest = next;
    }
    apart->page[side] = row ? (i64)(page / row) : 0;
    apart->key[side] = row ? (i64)(key / row) : 0;
    cache.shape[2] = cube_elements(cache) == 0
                         ? 0
                         : (cache.shape[0] - 1) * (size_t)apart->page[side] +
                               (cache.shape[2] - 1) * (size_t)apart->key[side] + 1;
    cache.strides[2] = row;
    cache.shape[0] = batch;
    cache.strides[0] = 0;
    return cache;
}

static attention sequences_of(attention work, size_t begin, size_t end) {
    cube_tensor *const tensors[] = {&work.out,  &work.q,           &work.k,       &work.v,
                                    &work.mask, &work.log_sum_exp, &work.lengths, &work.rows};
    for (size_t i = 0; i < sizeof tensors / sizeof *tensors; i++)
        if (!cube_is_none(*tensors[i]))
            *tensors[i] = cube_slice(*tensors[i], 0, begin, end);
    return work;
}

static cube_status gather(cube_client *client, const attention *work, cube_tensor *cache,
                          cube_tensor room, size_t side) {
    const cube_tensor none = CUBE_NONE, given = *cache;
    const cube_tensor to = *cache = cube_slice(cube_index(room, 0, side), 0, 0, given.shape[0]);
    const size_t across = cube_div_ceil(to.shape[3], GATHERED_COLUMNS);
    return cube_launch(client, cube_library_gather_rows,
                       batch_grid(to, across * cube_div_ceil(to.shape[2], GATHERED_ROWS)),
                       to.dtype == CUBE_F16 ? to : none, to.dtype == CUBE_BF16 ? to : none,
                       to.dtype == CUBE_F32 ? to : none, given, cube_index(work->rows, 1, side),
                       work->lengths, across);
}

static cube_status attend_to_gathered(const path *paths, cube_client *client, attention work,
                                      cube_tensor room) {
    TRY(gather(client, &work, &work.k, room, 0));
    TRY(gather(client, &work, &work.v, room, 1));
    work.rows = work.pages = CUBE_NONE;
    work.cache.size = 0;
    return cube_library_dispatch(paths, client, &work);
}

static cube_status launch_gathered(const path *paths, cube_client *client, const attention *work) {
    const size_t *shape = work->k.shape;
    const size_t bytes = 2 * shape[1] * work->keys * shape[3] * cube_dtype_size(work->q.dtype);
    const size_t step =
        cube_clamp(GATHERED_BYTES / cube_max(bytes, (size_t)1), (size_t)1, shape[0]);
    cube_tensor room;
    TRY(cube_empty(client, &room, work->q.dtype,
                   cube_shape(2, step, shape[1], work->keys, shape[3])));
    cube_status status = CUBE_OK;
    for (size_t begin = 0; begin < shape[0] && status == CUBE_OK; begin += step)
        status = attend_to_gathered(
            paths, client, sequences_of(*work, begin, cube_min(begin + step, shape[0])), room);
    cube_library_note_path("attention/gathered");
    return after_freeing(client, room, status);
}

/* Tensor cores take one dtype, so q and the result pass through that of the cache. */
static cube_status launch_in_cache_dtype(const device *on, const path *chosen, attention work) {
    const cube_tensor q = work.q, out = work.out;
    cube_tensor room;
    TRY(cube_empty(on->client, &room, work.k.dtype,
                   cube_shape(2, q.shape[0], q.shape[1], q.shape[2], q.shape[3])));
    work.q = cube_index(room, 0, 0);
    work.out = cube_index(room, 0, 1);
    cube_status status = cube_copy(on->client, work.q, q);
    if (status == CUBE_OK)
        status = chosen->launch(on, &work);
    if (status == CUBE_OK)
        status = cube_copy(on->client, out, work.out);
    cube_library_note_path(chosen->name);
    return after_freeing(on->client, room, status);
}

static cube_status launch_with_list(const path *paths, const device *on, attention work) {
    static const path on_cpu = {"attention/decode_cpu", NULL, cube_library_launch_decode_cpu};
    const size_t batch = work.q.shape[0];
    const size_t cubes = cube_max(cube_div_ceil(work.keys, PADDED_KEYS), (size_t)1);
    TRY(cube_empty(on->client, &work.rows, CUBE_I64, cube_shape(batch, 2, cubes * PADDED_KEYS)));
    cube_status status =
        cube_launch(on->client, cube_library_list_rows, cube_blocks(cubes, 1, batch), work.rows,
                    work.lengths, work.pages, work.keys, cube_by_value(work.cache));
    if (status == CUBE_OK)
        status = cube_library_supports_decode_cpu(on, &work)
                     ? cube_library_take(&on_cpu, on, &work)
                     : launch_gathered(paths, on->client, &work);
    return after_freeing(on->client, work.rows, status);
}

cube_status cube_library_attend_to_cache(const path *paths, cube_client *client, attention work) {
    static const path listed = {"attention/listed", NULL, cube_library_launch_attention_streams};
    const device on = cube_library_device(client);
    work.cache = (paging){.size = cube_max(work.k.shape[2], (size_t)1), .pages = work.k.shape[0]};
    work.k = as_rows(work.k, work.q.shape[0], &work.cache, 0);
    work.v = as_rows(work.v, work.q.shape[0], &work.cache, 1);
    if (!cube_library_supports_attention_streams(&on, &work))
        return launch_with_list(paths, &on, work);
    return work.q.dtype != work.k.dtype ? launch_in_cache_dtype(&on, &listed, work)
                                        : cube_library_take(&listed, &on, &work);
}
