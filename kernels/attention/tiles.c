/* Launches the portable attention. */
#include "tiles.h"

cube_extern(cube_library_attention_tiles);

cube_status cube_library_launch_attention_tiles(const device *on, const void *call) {
    const attention *work = call;
    const size_t *shape = work->q.shape;
    const size_t slabs = cube_div_ceil(shape[3], SLAB);
    return cube_launch(on->client, cube_library_attention_tiles,
                       batch_grid(work->q, cube_div_ceil(shape[2], QUERY_BLOCK) * slabs), work->out,
                       work->q, cube_transpose(work->k, 2, 3), work->v, binary_scale(work),
                       work->causal, shape[1] / work->k.shape[1], slabs);
}
