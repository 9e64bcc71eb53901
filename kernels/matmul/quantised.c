/* The paths for a quantised b. */
#include "quantised.h"

#include "../common/check.h"
#include "../common/layout.h"
#include "../common/workspace.h"
#include "stretches.h"

cube_extern(cube_library_matmul_blocks);
cube_extern(cube_library_round_to_bytes);

/* Past these rows it is quicker to dequantise b once. */
enum { MOST_ROWS = 8, MOST_ROUNDED_ROWS = 16 };

/* Columns of floats that stay in a GPU's L2 cache, or for each thread in a CPU's. */
enum { GPU_ROOM = 32 << 20, THREAD_ROOM = 1 << 20, LEAST_COLUMNS = 256 };

/* For each multiprocessor: planes that keep it busy, and weights that it asks for ahead. */
enum { PLANES_WANTED = 20, PREFETCHED_WEIGHTS = 192 << 10 };

/* More planes share a column until the device is full, or each unit has one piece. */
static cube_status launch_sums(const device *on, const product *work, cube_tensor words,
                               bool rounded) {
    const size_t *shape = work->out.shape, pieces = work->a.shape[3] / PIECE;
    const size_t rows = shape[2] == 1 ? 1 : BLOCK_ROWS, bands = cube_div_ceil(shape[2], rows);
    const size_t teams = BLOCK_UNITS(on->is_gpu) / (on->is_gpu ? PLANE_DIM : 1);
    const size_t sets = cube_div_ceil(shape[3], BLOCK_COLUMNS(rows));
    size_t ways = 1;
    while (on->is_gpu && ways < teams && ways * PLANE_DIM < pieces &&
           ways * sets * bands * shape[0] * shape[1] < PLANES_WANTED * on->processors)
        ways *= 2;
    const size_t early =
        PREFETCHED_WEIGHTS * on->processors / (teams / ways * BLOCK_COLUMNS(rows) * pieces * PIECE);
    return cube_launch(on->client, cube_library_matmul_blocks,
                       batch_grid(work->out, bands * cube_div_ceil(sets, teams / ways)), work->out,
                       words, as_structs(cube_transpose(work->b, 2, 3)), bands, ways, early,
                       work->accumulate, cube_config(on->is_gpu, rounded, rows));
}

/* Any other result than plain f32 is finished as one stretch of partial sums. */
static cube_status multiply_words(const device *on, const product *work, cube_tensor words,
                                  bool rounded) {
    if (work->out.dtype == CUBE_F32 && is_bare(work))
        return launch_sums(on, work, words, rounded);
    const size_t *shape = work->out.shape, pitch = partial_pitch(work);
    cube_tensor sums;
    TRY((pitch == shape[3] ? cube_empty : cube_zeros)(
        on->client, &sums, CUBE_F32, cube_shape(shape[0], shape[1], shape[2], pitch)));
    product bare = bare_product(work);
    bare.out = cube_slice(sums, 3, 0, shape[3]);
    cube_status status = launch_sums(on, &bare, words, rounded);
    if (status == CUBE_OK)
        status = cube_library_join_stretches(on, work, sums);
    return after_freeing(on->client, sums, status);
}

static bool supports_rounded(const device *on, const void *call) {
    (void)on;
    const quantised_product *given = call;
    return given->allow_i8 && runs_along_depth(&given->work) &&
           given->work.a.shape[2] <= MOST_ROUNDED_ROWS;
}

static cube_status launch_rounded(const device *on, const void *call) {
    const product *work = &((const quantised_product *)call)->work;
    const size_t *shape = work->a.shape, pieces = shape[3] / PIECE;
    cube_tensor words;
    TRY(cube_empty(on->client, &words, CUBE_U32,
                   cube_shape(shape[0], shape[1], shape[2], pieces * ROUNDED_WORDS)));
    cube_status status = cube_launch(
        on->client, cube_library_round_to_bytes,
        batch_grid(words, cube_div_ceil(shape[2] * pieces, ROUNDING_UNITS)), words, work->a);
    if (status == CUBE_OK)
        status = multiply_words(on, work, words, true);
    return after_freeing(on->client, words, status);
}

static bool supports_blocks(const device *on, const void *call) {
    (void)on;
    const product *work = &((const quantised_product *)call)->work;
    return runs_along_depth(work) && work->a.shape[2] <= MOST_ROWS;
}

static cube_status launch_blocks(const device *on, const void *call) {
    const product *work = &((const quantised_product *)call)->work;
    if (work->a.dtype == CUBE_F32 && lies_in_vectors(on->client, work->a, 3))
        return multiply_words(on, work, cube_reinterpret(work->a, CUBE_U32), false);
    cube_tensor floats;
    TRY(cube_empty(on->client, &floats, CUBE_F32, cube_shape_of(work->a)));
    cube_status status = cube_copy(on->client, floats, work->a);
    if (status == CUBE_OK)
        status = multiply_words(on, work, cube_reinterpret(floats, CUBE_U32), false);
    return after_freeing(on->client, floats, status);
}

/* Some columns of one matrix of the batch. */
static cube_tensor part_of(cube_tensor tensor, size_t matrix, size_t begin, size_t end) {
    if (cube_is_none(tensor))
        return tensor;
    const size_t z = matrix / tensor.shape[1], y = matrix % tensor.shape[1];
    return cube_slice(cube_slice(cube_slice(tensor, 0, z, z + 1), 1, y, y + 1), 3, begin, end);
}

static cube_status multiply_part(cube_client *client, const quantised_product *given,
                                 cube_tensor room, size_t matrix, size_t begin, size_t end) {
    product work = given->work;
    const cube_tensor floats = cube_slice(room, 3, 0, end - begin);
    TRY(cube_copy(client, floats, part_of(work.b, matrix, begin, end)));
    const cube_tensor tensors[] = {part_of(work.out, matrix, begin, end),
                                   part_of(work.a, matrix, 0, work.a.shape[3]), floats,
                                   part_of(work.row_scales, matrix, begin, end),
                                   part_of(work.column_scales, matrix, begin, end)};
    if (!cube_is_none(work.bias))
        work.bias = cube_slice(work.bias, 0, begin, end);
    return given->multiply(client, tensors, &work);
}

/* The floats lie as the blocks do, and a part is whole blocks. */
static cube_status launch_dequantised(const device *on, const void *call) {
    const product *work = &((const quantised_product *)call)->work;
    const size_t *shape = work->b.shape, depth = shape[2], n = shape[3];
    const bool along_depth = axis_of_blocks(work->b) == 2;
    const size_t fitting = (on->is_gpu ? GPU_ROOM : THREAD_ROOM * on->processors) /
                           cube_max(depth * cube_dtype_size(work->a.dtype), (size_t)1);
    const size_t parts = cube_div_ceil(n, cube_max(fitting, (size_t)1));
    const size_t step = cube_min(cube_div_ceil(n, parts * LEAST_COLUMNS) * LEAST_COLUMNS, n);
    cube_tensor room;
    TRY(cube_empty(on->client, &room, work->a.dtype,
                   along_depth ? cube_shape(1, 1, step, depth) : cube_shape(1, 1, depth, step)));
    const cube_tensor floats = along_depth ? cube_transpose(room, 2, 3) : room;
    cube_status status = CUBE_OK;
    for (size_t matrix = 0; matrix < shape[0] * shape[1]; matrix++)
        for (size_t begin = 0; begin < n && status == CUBE_OK; begin += step)
            status =
                multiply_part(on->client, call, floats, matrix, begin, cube_min(begin + step, n));
    return after_freeing(on->client, room, status);
}

static const path paths[] = {
    {"matmul/blocks_wgmma", cube_library_supports_blocks_wgmma, cube_library_launch_blocks_wgmma},
    {"matmul/blocks_i8", supports_rounded, launch_rounded},
    {"matmul/blocks", supports_blocks, launch_blocks},
    {"matmul/dequantised", NULL, launch_dequantised},
};

cube_status cube_library_multiply_quantised(cube_client *client, const quantised_product *call) {
    return cube_library_dispatch(paths, client, call);
}
