/* Launches two_pass.cu. */
#include "two_pass.h"

#include "../common/check.h"
#include "../common/workspace.h"
#include "mixed.h"

cube_extern(cube_library_norm_two_pass);

/* Rows are split until there are this many cubes for each processor. */
enum { CUBES_WANTED = 12, SHORTEST_STRETCH = 8 * ROW_CHUNK };

/* A cube merges its chunks in one chain, which would drift if it were longer. */
enum { LONGEST_STRETCH = 1024 * ROW_CHUNK };

cube_status cube_library_launch_two_pass(const device *on, const void *call) {
    const norm_call *work = call;
    cube_client *client = on->client;
    const cube_tensor x = work->x;
    const cube_dtype type = narrow_dtype_beside_f32(work) ?: x.dtype;
    const size_t columns = x.shape[3];
    const size_t wanted =
        cube_max(cube_div_ceil(on->processors * CUBES_WANTED, cube_elements(x) / columns),
                 cube_div_ceil(columns, LONGEST_STRETCH));
    const size_t least =
        cube_max(cube_div_ceil(columns, cube_min(wanted, MOST_SPLITS)), SHORTEST_STRETCH);
    const size_t stretch = cube_div_ceil(least, ROW_CHUNK) * ROW_CHUNK;
    const size_t splits = cube_div_ceil(columns, stretch);
    cube_tensor summaries = CUBE_NONE;
    if (splits > 1)
        TRY(cube_empty(client, &summaries, x.dtype == CUBE_F64 ? CUBE_F64 : CUBE_F32,
                       cube_shape(x.shape[0], x.shape[1], x.shape[2], splits * SUMMARY + 1)));
    cube_status status = CUBE_OK;
    for (int writes = splits == 1; writes < 2 && status == CUBE_OK; writes++)
        status = cube_launch(client, cube_library_norm_two_pass, batch_grid(x, x.shape[2] * splits),
                             MIXED(work->out, type), MIXED(x, type), work->mean, work->rstd,
                             MIXED(work->weight, type), MIXED(work->bias, type), summaries,
                             work->kind, work->eps, splits, stretch, writes, cube_types(type));
    return after_freeing(client, summaries, status);
}
