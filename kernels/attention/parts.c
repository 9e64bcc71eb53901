#include "parts.h"

#include "../common/workspace.h"

cube_extern(cube_library_attention_join);

cube_status cube_library_reserve_parts(cube_client *client, cube_tensor *partial,
                                       const attention *work, size_t stretches) {
    const size_t *shape = work->q.shape;
    *partial = CUBE_NONE;
    return stretches == 1 ? CUBE_OK
                          : cube_empty(client, partial, CUBE_F32,
                                       cube_shape(shape[0], shape[1], shape[2] * stretches,
                                                  shape[3] + PARTIAL_EXTRAS));
}

cube_status cube_library_join_parts(const device *on, const attention *work, cube_tensor partial,
                                    f32 scale, cube_status status) {
    /* Where no plane may return before the others, each cube has one query. */
    const size_t together = on->is_portable ? JOIN_PLANES : 1, queries = work->q.shape[2];
    const size_t panels = cube_div_ceil(work->q.shape[3], 32 * together) * together;
    if (status == CUBE_OK && !cube_is_none(partial))
        status = cube_launch(on->client, cube_library_attention_join,
                             batch_grid(work->q, cube_div_ceil(queries * panels, JOIN_PLANES)),
                             work->out, work->log_sum_exp, partial, partial.shape[2] / queries,
                             panels, scale);
    return after_freeing(on->client, partial, status);
}
