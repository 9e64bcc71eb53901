/* Launches the streamed attention. */
#include "streams.h"

cube_extern(cube_library_attention_streams);

typedef struct head_size {
    size_t dim, masked, keys, resident, kilobytes;
} head_size;

static const head_size sizes[] = {EACH_STREAMED_HEAD(AS_ROW)};

static const head_size *size_for(const device *on, const attention *work) {
    for (const head_size *size = sizes; size < sizes + sizeof sizes / sizeof *sizes; size++)
        if (size->dim >= work->q.shape[3] && size->masked == !cube_is_none(work->mask) &&
            size->kilobytes * 1024 <= on->shared_bytes)
            return size;
    return NULL;
}

bool cube_library_supports_attention_streams(const device *on, const void *call) {
    const attention *work = call;
    const size_t keys = work->k.shape[2];
    return on->is_gpu && cube_dtype_size(work->q.dtype) == 2 && size_for(on, work) && keys > 0 &&
           keys < TOO_MANY_KEYS && work->q.shape[2] < LONGEST_AXIS && work->scale > 0;
}

cube_status cube_library_launch_attention_streams(const device *on, const void *call) {
    const attention *work = call;
    const head_size *size = size_for(on, work);
    const key_band band = band_of(work);
    const score_steps steps = cube_library_score_steps(work);
    return cube_launch(
        on->client, cube_library_attention_streams,
        batch_grid(work->q, cube_div_ceil(work->q.shape[2], STREAMED_QUERIES)), work->out, work->q,
        work->k, work->v, work->mask, cube_by_value(steps), band.low, band.high,
        work->q.shape[1] / work->k.shape[1],
        cube_config(size->dim, size->masked, size->keys, size->resident, size->kilobytes));
}
