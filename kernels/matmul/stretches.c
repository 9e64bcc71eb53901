#include "stretches.h"

#include "../common/dtype.h"
#include "../common/model.h"
#include "../common/workspace.h"

cube_extern(cube_library_matmul_join);

static cube_dtype sums_of(const product *work) {
    return work->a.dtype == CUBE_I8 ? CUBE_I32 : work->a.dtype == CUBE_F64 ? CUBE_F64 : CUBE_F32;
}

static size_t bytes_of_one(const product *work) {
    return work->out.shape[1] * work->out.shape[2] * partial_pitch(work) *
           cube_dtype_size(sums_of(work));
}

/* More units share a sum until each loads one batch, or the device is full. */
cube_status cube_library_join_stretches(const device *on, const product *work,
                                        cube_tensor partial) {
    const size_t m = work->out.shape[2], pieces = m * partial.shape[3] / JOIN_LANES;
    const size_t all = pieces * partial.shape[0] * partial.shape[1];
    const matmul_epilogue epilogue = epilogue_of(work);
    const cube_dtype sums = partial.dtype;
    size_t ways = 1;
    while (on->is_gpu && ways < 16 && ways * JOIN_BATCH * m < partial.shape[2] &&
           2 * ways * all <= 1024 * on->processors)
        ways *= 2;
    return cube_launch(on->client, cube_library_matmul_join,
                       batch_grid(work->out, cube_div_ceil(pieces * ways, JOIN_UNITS)),
                       RESULT_ARGUMENTS(work), partial, m, ways,
                       cube_types(sums == CUBE_F32 ? work->out.dtype : sums, sums));
}

size_t cube_library_most_stretches(const product *work) {
    return work->out.shape[0] > 1 ? 1
                                  : cube_clamp(MOST_PARTIAL_BYTES / bytes_of_one(work), (size_t)1,
                                               (size_t)MOST_STRETCHES);
}

/* Cutting pays for its partial sums only where k dwarfs a side of out. */
bool cube_library_is_deep(const product *work) {
    enum { DEEP = 1 << 16, DEPTH_FOR_EACH_LINE = 256 };
    const size_t depth = work->a.shape[3];
    return depth > DEEP && is_float_of(work->a.dtype, 8, 32) &&
           depth / DEPTH_FOR_EACH_LINE > cube_min(work->out.shape[2], work->out.shape[3]);
}

/* The most fill one wave, or even out a few. Each has two cache lines of depth or more. */
stretch_range cube_library_stretch_range(const product *work, size_t blocks, size_t at_once,
                                         bool may_cut) {
    const size_t depth = work->a.shape[3], room = may_cut ? cube_library_most_stretches(work) : 1;
    const size_t least =
        cube_library_is_deep(work) ? cube_min(cube_div_ceil(depth, LONGEST_CHAIN), room) : 1;
    const size_t filling = 2 * blocks <= at_once ? at_once / blocks : blocks < 2 * at_once ? 3 : 1;
    const size_t most = cube_min(filling, depth * cube_dtype_size(work->a.dtype) / 256);
    return (stretch_range){least, cube_clamp(most, least, room)};
}

double cube_library_matmul_bytes(const product *work, size_t stretches) {
    const size_t *shape = work->out.shape;
    const double lines = (double)(shape[0] * shape[1] * (shape[2] + shape[3]));
    return lines * (double)(work->a.shape[3] * cube_dtype_size(work->a.dtype)) +
           (double)(stretches > 1 ? stretches * bytes_of_one(work)
                                  : cube_elements(work->out) * cube_dtype_size(work->out.dtype));
}

double cube_library_joining_time(const product *work, size_t stretches) {
    enum { BYTES_IN_A_NANOSECOND = 2800 };
    return stretches == 1
               ? 0
               : JOIN_TIME + (double)(stretches * bytes_of_one(work)) / BYTES_IN_A_NANOSECOND;
}

cube_tensor cube_library_reserve_stretches(const device *on, const product *work,
                                           size_t stretches) {
    const size_t *shape = work->out.shape;
    cube_tensor room;
    return cube_empty(on->client, &room, sums_of(work),
                      cube_shape(shape[1], stretches, shape[2], partial_pitch(work))) == CUBE_OK
               ? cube_transpose(room, 0, 1)
               : CUBE_NONE;
}

cube_status cube_library_end_stretches(const device *on, const product *work, cube_tensor sums,
                                       cube_status status) {
    const cube_tensor room = cube_transpose(sums, 0, 1);
    const size_t *shape = room.shape;
    if (status == CUBE_OK)
        status = cube_library_join_stretches(
            on, work, cube_reshape(room, cube_shape(1, shape[0], shape[1] * shape[2], shape[3])));
    return after_freeing(on->client, room, status);
}
