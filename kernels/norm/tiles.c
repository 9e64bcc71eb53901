/* Launches tiles.cu, with the narrowest tile that holds a row. */
#include "tiles.h"

cube_extern(cube_library_norm_tiles);

typedef struct row_tile {
    size_t rows, columns, units, resident;
} row_tile;

static const row_tile tiles[] = {EACH_ROW_TILE(AS_ROW)};

static const row_tile *tile_for(size_t columns) {
    for (const row_tile *tile = tiles; tile < tiles + sizeof tiles / sizeof *tiles; tile++)
        if (columns <= tile->columns)
            return tile;
    return NULL;
}

bool cube_library_supports_norm_tiles(const device *on, const void *call) {
    const norm_call *work = call;
    return on->is_gpu && work->x.dtype != CUBE_F64 && tile_for(work->x.shape[3]);
}

cube_status cube_library_launch_norm_tiles(const device *on, const void *call) {
    const norm_call *work = call;
    const cube_tensor x = work->x;
    const row_tile *tile = tile_for(x.shape[3]);
    return cube_launch(on->client, cube_library_norm_tiles,
                       batch_grid(x, cube_div_ceil(x.shape[2], tile->rows)), work->out, x,
                       work->mean, work->rstd, work->weight, work->bias, work->kind, work->eps,
                       1.0 / (double)x.shape[3],
                       cube_config(tile->rows, tile->columns, tile->units, tile->resident));
}
