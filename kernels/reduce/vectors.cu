/* Reduces long packed rows of floats on a GPU, in aligned vectors. A cube of any size takes one
 * stretch of a row. The views are those of tiles.cu. */
#include "../common/vectors.h"

#include "reduce.h"

#define CUBE_TYPES f16, bf16, f32
#include CUBE_GENERIC_BEGIN

/* Gives the unit's total. `where` is the vector in which that last changed. */
cube_fn f32 cube_local(fold)(cube_op op, cube_view(T) body, u32 *where) {
    enum { LANES = cube_vec_width(T) };
    const u32 step = CUBE_DIM * LANES, end = (u32)cube_len(body);
    f32 total = cube_identity(f32, op);
    for (u32 at = UNIT_POS * LANES; at < end; at += VECTOR_BATCH * step) {
        cube_vec(cube_bits(T), LANES) raw[VECTOR_BATCH];
        cube_unroll
        for (u32 k = 0; k < VECTOR_BATCH; k++)
            raw[k] = cube_load_raw(body, at + k * step < end ? at + k * step : at, LANES);
        cube_unroll
        for (u32 k = 0; k < VECTOR_BATCH; k++) {
            cube_let(v, cube_vec_unpack(T, raw[k]));
            const f32 next = op == CUBE_SUM   ? total + (at + k * step < end ? cube_vec_sum(v) : 0)
                             : op == CUBE_MAX ? cube_max(total, cube_vec_max(v))
                                              : cube_min(total, cube_vec_min(v));
            *where = op == CUBE_SUM || is_result(total, next) ? *where : at + k * step;
            total = next;
        }
    }
    return total;
}

cube_kernel(cube_library_reduce_vectors, cube_in(T, x, 4), cube_out(T, out, 4),
            cube_out(f32, totals, 4), cube_out(i64, places, 4), cube_in(i64, origins, 4),
            cube_scalar(u32, op), cube_scalar(f32, divisor), cube_scalar(u32, stretches),
            cube_scalar(usize, stretch), cube_dependent, cube_needs(CUBE_FEATURE_GPU),
            cube_unchecked) {
    enum { LANES = cube_vec_width(T) };
    cube_assert(cube_stride(x, 3) == 1);
    const usize row = (u32)CUBE_POS_X / stretches, split = (u32)CUBE_POS_X % stretches;
    const cube_view(T) line = cube_sub(ROW_OF(x, row), split * stretch,
                                       cube_min((split + 1) * stretch, cube_extent(x, 3)));
    const vector_cut cut = cut_for_vectors(cube_misalignment(line), (u32)cube_len(line), LANES, 0);
    const cube_view(T) body = cube_sub(line, cut.head, cut.head + cut.body);
    const bool adds = op == CUBE_SUM || op == CUBE_MEAN;
    const bool lowest = op == CUBE_MIN || op == CUBE_ARGMIN;
    cube_wait_for_earlier();

    const f32 loose = cube_load_or(line, cut.edge, adds ? 0 : lowest ? INFINITY : -INFINITY);
    u32 where = UNIT_POS * LANES;
    f32 total;
    if (adds)
        total = cube_block_sum(loose + cube_local(fold)(CUBE_SUM, body, &where));
    else if (lowest)
        total = cube_block_min(cube_min(loose, cube_local(fold)(CUBE_MIN, body, &where)));
    else
        total = cube_block_max(cube_max(loose, cube_local(fold)(CUBE_MAX, body, &where)));
    total = cube_if(op == CUBE_MEAN, total / divisor, total);
    if (UNIT_POS == 0 && cube_extent(out, 3))
        cube_store(out, CUBE_POS_Z, CUBE_POS_Y, row, split, total);
    if (UNIT_POS == 0 && cube_extent(totals, 3))
        cube_store(totals, CUBE_POS_Z, CUBE_POS_Y, row, split, total);
    if (op < CUBE_ARGMIN)
        return;

    u32 found = is_result(loose, total) ? cut.edge : UINT32_MAX;
    if (where < cut.body) {
        cube_let(v, cube_load_vec(body, where, LANES));
        cube_unroll
        for (u32 lane = 0; lane < LANES; lane++)
            found = is_result(v[lane], total) ? cube_min(found, cut.head + where + lane) : found;
    }
    const usize place = split * stretch + cube_block_min(found);
    if (UNIT_POS == 0)
        cube_store(places, CUBE_POS_Z, CUBE_POS_Y, row, split,
                   cube_extent(origins, 3) ? cube_load(origins, CUBE_POS_Z, CUBE_POS_Y, row, place)
                                           : (i64)place);
}

#include CUBE_GENERIC_END
