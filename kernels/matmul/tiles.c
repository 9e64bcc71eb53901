/* Launches the portable product. */
#include "tiles.h"

#include "../common/dtype.h"

cube_extern(cube_library_matmul_tiles);

typedef struct block {
    size_t number, rows, columns, units, resident;
} block;

static size_t blocks_in(cube_tensor out, block kind) {
    return ((out.shape[2] - 1) / kind.rows + 1) * ((out.shape[3] - 1) / kind.columns + 1);
}

static block block_on_gpu(const product *work) {
    if (work->a.dtype == CUBE_F32)
        return (block){F32_BLOCK};
    return work->a.dtype == CUBE_F64 ? (block){F64_BLOCK} : (block){SQUARE_BLOCK};
}

/* A block reads its lines, and sums about 64 elements in the time of one. The threads finish about
 * a block apart. */
static size_t time_on_cpu(cube_tensor out, block kind, size_t threads) {
    const size_t rows = cube_min(out.shape[2], kind.rows);
    const size_t blocks = out.shape[0] * out.shape[1] * blocks_in(out, kind);
    return (blocks + threads) * (rows + kind.columns + rows * kind.columns / 64);
}

static block quicker_on_cpu(cube_tensor out, block one, block other, size_t threads) {
    return time_on_cpu(out, one, threads) < time_on_cpu(out, other, threads) ? one : other;
}

/* Threads differ in speed, so each needs several blocks for them to finish together. */
static block block_on_cpu(const product *work, size_t threads) {
    const block large = {LARGE_BLOCK};
    const cube_tensor out = work->out;
    const block flat = {FLAT_BLOCK};
    if (out.shape[2] <= flat.rows &&
        (is_float_of(work->a.dtype, 16, 32) || work->a.dtype == CUBE_I8))
        return flat;
    if (is_float_of(work->a.dtype, 16, 16) || work->a.dtype == CUBE_I8)
        return quicker_on_cpu(out, quicker_on_cpu(out, flat, (block){MEDIUM_BLOCK}, threads),
                              (block){SQUARE_BLOCK}, threads);
    const bool built = work->a.dtype == CUBE_F32 || work->a.dtype == CUBE_F64;
    const size_t whole = out.shape[2] / large.rows * (out.shape[3] / large.columns);
    return built && out.shape[0] * out.shape[1] * whole >= 4 * threads ? large
                                                                       : (block){SQUARE_BLOCK};
}

static cube_status launch_blocks(cube_client *client, const product *work, block kind) {
    const cube_tensor none = CUBE_NONE;
    const cube_tensor out = work->out;
    const cube_tensor bias =
        cube_is_none(work->bias) ? none : cube_broadcast(work->bias, cube_shape_of(out));
    const bool wide = out.dtype == CUBE_F32 && work->a.dtype != CUBE_F32;
    return cube_launch(
        client, cube_library_matmul_tiles, batch_grid(out, blocks_in(out, kind)), wide ? none : out,
        wide ? none : bias, wide ? out : none, wide ? bias : none, work->row_scales,
        work->column_scales, work->a, work->b, work->scale, work->activation, work->accumulate,
        cube_config(kind.number, kind.rows, kind.columns, kind.units, kind.resident));
}

bool cube_library_supports_tf32(const device *on, const void *call) {
    const product *work = call;
    return on->is_gpu && work->a.dtype == CUBE_F32 && work->allow_tf32;
}

cube_status cube_library_launch_tf32(const device *on, const void *call) {
    return launch_blocks(on->client, call, (block){TF32_BLOCK});
}

cube_status cube_library_launch_matmul_tiles(const device *on, const void *call) {
    return launch_blocks(on->client, call,
                         on->is_gpu ? block_on_gpu(call) : block_on_cpu(call, on->processors));
}
