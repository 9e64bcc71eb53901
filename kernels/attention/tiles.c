/* Launches the portable attention. */
#include "tiles.h"

cube_extern(cube_library_attention_tiles);

/* The keys that one f32 sum may take. A result of 16 bits hides more drift. */
static size_t longest_chain(cube_dtype dtype) {
    return dtype == CUBE_F32 ? 4096 : 32768;
}

cube_status cube_library_launch_attention_tiles(const device *on, const void *call) {
    const attention *work = call;
    const size_t *shape = work->q.shape;
    const size_t slabs = cube_div_ceil(shape[3], SLAB);
    const score_steps steps = cube_library_score_steps(work);
    const key_band band = band_of(work);
    const bool is_long = work->keys > longest_chain(work->q.dtype);
    return cube_launch(on->client, cube_library_attention_tiles,
                       batch_grid(work->q, cube_div_ceil(shape[2], QUERY_BLOCK) * slabs), work->out,
                       work->log_sum_exp, work->q, cube_transpose(work->k, 2, 3), work->v,
                       work->mask, work->lengths, cube_by_value(steps), cube_by_value(band),
                       shape[1] / work->k.shape[1], slabs, cube_config(is_long));
}
