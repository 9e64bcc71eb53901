/* Attention of a few queries: how to cut the keys. */
#include "decode.h"

#include "../common/check.h"
#include "../common/layout.h"
#include "../common/workspace.h"

cube_extern(cube_library_decode);
cube_extern(cube_library_decode_cpu);
cube_extern(cube_library_decode_cpu_join);

/* The kernel counts keys in 32 bits, and a stretch is a multiple of the shortest. */
enum { MOST_KEYS = 1 << 30, SHORTEST_STRETCH = 128 };

/* An f32 sum of n like terms may be off by n / 2^25 of itself. Up to this many keys a team takes
 * what one wave gives it, and past that no more than a chain. */
enum { MANY_KEYS = 1 << 16, LONGEST_CHAIN = 2048 };

static bool has_few_queries(const attention *work) {
    const bool cuts_ahead = work->window && !work->causal; /* which these kernels do not */
    return work->q.shape[2] <= FEW_QUERIES && work->keys > 0 && !cuts_ahead &&
           cube_is_none(work->log_sum_exp);
}

static size_t vectors_in_head(const attention *work) {
    return work->q.shape[3] * cube_dtype_size(work->q.dtype) / 16;
}

bool cube_library_supports_decode(const device *on, const void *call) {
    const attention *work = call;
    const bool has_tensor_cores =
        on->is_hopper && cube_library_supports_attention_streams(on, work);
    return on->is_gpu && !has_tensor_cores && has_few_queries(work) &&
           cube_is_none(work->lengths) && vectors_in_head(work) <= 32 && work->keys <= MOST_KEYS &&
           lies_in_vectors(on->client, work->k, 3) && lies_in_vectors(on->client, work->v, 3);
}

cube_status cube_library_launch_decode(const device *on, const void *call) {
    const attention *work = call;
    cube_client *client = on->client;
    const size_t *shape = work->q.shape;
    const size_t keys = work->keys;
    size_t width = 1;
    while (width < vectors_in_head(work))
        width *= 2;

    /* The stretches make whole waves of cubes, as part of one would leave most of the device idle.
     */
    const size_t sharing = shape[1] / work->k.shape[1] * shape[2];
    const size_t rows = sharing == 1 && !has_extras(work) ? 1 : SHARING_ROWS;
    const size_t across = cube_div_ceil(sharing, rows);
    const size_t room =
        on->processors * DECODE_RESIDENT(rows) / (shape[0] * work->k.shape[1] * across);
    const size_t in_wave = cube_min(cube_max(room, (size_t)1), MOST_PARTS);
    const size_t teams = (size_t)DECODE_PLANES * 32 / width;
    const size_t waves =
        keys > MANY_KEYS ? cube_div_ceil(keys, in_wave * teams * LONGEST_CHAIN) : 1;
    const size_t wanted = waves * in_wave;
    const size_t stretch = cube_div_ceil(keys, wanted * SHORTEST_STRETCH) * SHORTEST_STRETCH;
    const size_t splits = cube_div_ceil(keys, stretch);

    cube_tensor partial;
    TRY(cube_library_reserve_parts(client, &partial, work, splits));
    const cube_status status =
        cube_launch(client, cube_library_decode, batch_grid(work->k, across * splits), work->out,
                    partial, work->q, work->k, work->v, work->mask, binary_scale(work),
                    work->soft_cap * LOG2_E, band_of(work).low, work->causal, across, stretch,
                    width, cube_config(rows, has_extras(work)));
    return cube_library_join_parts(on, work, partial, 1, status);
}

bool cube_library_supports_decode_cpu(const device *on, const void *call) {
    const attention *work = call;
    const bool is_built = work->k.dtype == work->q.dtype ||
                          (work->q.dtype == CUBE_F32 && cube_dtype_size(work->k.dtype) == 2);
    return !on->is_gpu && is_built && has_few_queries(work) && work->q.shape[3] <= WIDEST_CPU_HEAD;
}

/* Threads differ in speed, so each needs several cubes for them to finish together. */
cube_status cube_library_launch_decode_cpu(const device *on, const void *call) {
    const attention *work = call;
    const size_t *shape = work->q.shape;
    const key_band band = band_of(work);
    const size_t keys = work->keys - (size_t)cube_max(band.low, (i64)0);
    const size_t sharing = shape[1] / work->k.shape[1] * shape[2];
    const size_t rows = sharing == 1 ? 1 : SHARING_ROWS;
    const size_t across = cube_div_ceil(sharing, rows);
    const size_t wanted =
        cube_min(cube_div_ceil(4 * (on->processors - 1) + 1, shape[0] * work->k.shape[1] * across),
                 MOST_PARTS);
    const size_t splits = cube_div_ceil(keys, cpu_stretch(keys, wanted));

    cube_tensor partial;
    TRY(cube_library_reserve_parts(on->client, &partial, work, splits));
    cube_status status =
        cube_launch(on->client, cube_library_decode_cpu, batch_grid(work->k, across * splits),
                    work->out, partial, work->q, work->k, work->v, work->mask, work->lengths,
                    work->rows, binary_scale(work), work->soft_cap * LOG2_E, cube_by_value(band),
                    work->keys, across, cube_config(rows));
    if (status == CUBE_OK && splits > 1)
        status = cube_launch(on->client, cube_library_decode_cpu_join,
                             batch_grid(work->q, shape[2]), work->out, partial, splits);
    return after_freeing(on->client, partial, status);
}
