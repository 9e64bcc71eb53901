/* Attention of a few queries: how to cut the keys. */
#include "decode.h"

cube_extern(cube_library_decode);
cube_extern(cube_library_decode_join);
cube_extern(cube_library_decode_cpu);

/* The kernel counts keys in 32 bits, and a stretch is a multiple of the shortest. */
enum { FEW_QUERIES = 4, MOST_KEYS = 1 << 30, SHORTEST_STRETCH = 128 };

static cube_status launch_on_gpu(cube_client *client, const attention *work, size_t processors) {
    const size_t *shape = work->q.shape;
    const size_t keys = work->k.shape[2];
    const size_t vectors = shape[3] * cube_dtype_size(work->q.dtype) / 16;
    if (vectors > 32 || keys > MOST_KEYS || !cube_library_in_vectors(client, work->k, 3) ||
        !cube_library_in_vectors(client, work->v, 3))
        return CUBE_ERROR_UNSUPPORTED;
    size_t width = 1;
    while (width < vectors)
        width *= 2;

    /* The stretches make one wave of cubes, as a second would leave most of the device idle. */
    const size_t sharing = shape[1] / work->k.shape[1] * shape[2];
    const size_t rows = sharing == 1 ? 1 : SHARING_ROWS;
    const size_t across = cube_div_ceil(sharing, rows);
    const size_t room = processors * DECODE_RESIDENT(rows) / (shape[0] * work->k.shape[1] * across);
    const size_t wanted = cube_min(cube_max(room, (size_t)1), MOST_PARTS);
    const size_t stretch = cube_div_ceil(keys, wanted * SHORTEST_STRETCH) * SHORTEST_STRETCH;
    const size_t splits = cube_div_ceil(keys, stretch);

    cube_tensor partial = CUBE_NONE;
    if (splits > 1)
        TRY(cube_empty(
            client, &partial, CUBE_F32,
            cube_shape(shape[0], shape[1], shape[2] * splits, shape[3] + PARTIAL_EXTRAS)));
    cube_status status =
        cube_launch(client, cube_library_decode, batch_grid(work->k, across * splits), work->out,
                    partial, work->q, work->k, work->v, binary_scale(work), work->causal, across,
                    stretch, width, cube_config(rows));
    if (status == CUBE_OK && splits > 1)
        status = cube_launch(client, cube_library_decode_join, batch_grid(work->q, shape[2]),
                             work->out, partial, splits);
    return after_freeing(client, partial, status);
}

cube_status cube_library_attention_decode(cube_client *client, const attention *work) {
    if (work->q.shape[2] > FEW_QUERIES)
        return CUBE_ERROR_UNSUPPORTED;
    uint32_t processors;
    if (cube_library_on_gpu(client, &processors))
        return launch_on_gpu(client, work, processors);
    if (work->q.shape[3] > WIDEST_CPU_HEAD)
        return CUBE_ERROR_UNSUPPORTED;
    return cube_launch(client, cube_library_decode_cpu, batch_grid(work->q, work->q.shape[2]),
                       work->out, work->q, work->k, work->v, binary_scale(work), work->causal);
}
