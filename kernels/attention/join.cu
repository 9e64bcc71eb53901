/* Merges partial results on a GPU: see parts.h. A plane takes 32 columns of one query, which has
 * `panels` such, and its parts a batch at a time. */
#include "parts.h"

#define CUBE_TYPES f16, bf16, f32
#include CUBE_GENERIC_BEGIN

cube_kernel(cube_library_attention_join, cube_out(T, out, 4), cube_out(f32, log_sum_exp, 4),
            cube_in(f32, partial, 4), cube_scalar(u32, splits), cube_scalar(u32, panels),
            cube_scalar(f32, scale), cube_units(JOIN_PLANES * 32), cube_dependent,
            cube_needs(CUBE_FEATURE_GPU), cube_unchecked) {
    enum { BATCH = 16 };
    const u32 lane = UNIT_POS_PLANE, piece = (u32)CUBE_POS_X * JOIN_PLANES + PLANE_POS;
    const usize dim = cube_extent(out, 3), query = piece / panels,
                column = piece % panels * 32 + lane;
    if (query >= cube_extent(out, 2))
        return;
    const cube_view(f32, 2) parts =
        cube_sub(MATRIX_OF(partial), query * splits, (query + 1) * splits);
    cube_wait_for_earlier();
    cube_let_next_start();

    f32 top = BELOW_ANY_SCORE, total = 0, sum = 0;
    for (u32 first = 0; first < splits; first += BATCH) {
        const u32 own = first + lane % BATCH;
        const f32 own_top = cube_load_or(parts, own, dim + TOP, -INFINITY);
        const f32 own_total = lane < BATCH ? cube_load_or(parts, own, dim + TOTAL, 0) : 0;
        f32 values[BATCH];
        cube_unroll
        for (u32 i = 0; i < BATCH; i++)
            values[i] = cube_load_or(parts, first + i, column, 0);
        const f32 best = cube_max(top, cube_plane_max(own_top));
        const f32 kept = cube_fast_exp2((top - best) * scale);
        const f32 share = cube_fast_exp2((own_top - best) * scale);
        f32 more = 0;
        cube_unroll
        for (u32 i = 0; i < BATCH; i++)
            more += values[i] * cube_plane_broadcast(share, i);
        sum = sum * kept + more;
        total = total * kept + cube_plane_sum(own_total * share);
        top = best;
    }
    if (column == 0 && cube_extent(log_sum_exp, 3))
        cube_store(log_sum_exp, CUBE_POS_Z, CUBE_POS_Y, query, 0,
                   log_sum_exp_of(top, total, scale));
    if (column < dim)
        cube_store(out, CUBE_POS_Z, CUBE_POS_Y, query, column,
                   total == 0 ? 0 : kept_in_range(sum / total, cube_dtype_of(T)));
}

#include CUBE_GENERIC_END
