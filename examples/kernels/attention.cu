/* Causal attention, in which a query sees the last `window` keys. A cube takes 128 queries past
 * their keys and keeps a running softmax, so the scores never reach memory. out, q, k, v: [heads,
 * length, dim], for any dim up to 128. Scaled scores must stay under 2^31. */
#include <cube/cube.h>
#include <float.h>

#define CUBE_CONFIGS (96), (128)
#define CUBE_CONFIG_NAMES DIM
#include CUBE_GENERIC_BEGIN

/* `scale` includes log2(e). The last queries see most keys, so they start first. */
cube_tile_kernel(attention, cube_out(bf16, out, 3), cube_streamed(bf16, q, 3),
                 cube_streamed(bf16, k, 3), cube_streamed(bf16, v, 3), cube_scalar(u32, window),
                 cube_scalar(f32, scale), cube_units(256), cube_resident(2)) {
    enum { DIM = cube_const(DIM) };
    const u32 head = CUBE_POS_Y, row = 128 * (CUBE_COUNT_X - 1 - CUBE_POS_X);
    const u32 first = row < window ? 0 : (row - window + 1) / 64 * 64;
    cube_tile_fetch(queries, q, cube_at(head, row, 0), 128, DIM);
    cube_tile_accumulator(f32, sums, 128, DIM);
    cube_tile_per_row(f32, top, sums);
    cube_tile_per_row(f32, total, sums);
    cube_tile_fill(top, -FLT_MAX);
    cube_tile_stream(step, (row + 128 - first) / 64,
                     cube_fetch(keys, k, cube_at(head, first + 64 * step, 0), 64, DIM),
                     cube_fetch(values, v, cube_at(head, first + 64 * step, 0), 64, DIM)) {
        cube_tile_accumulator(f32, scores, 128, 64);
        cube_tile_mma(scores, queries, cube_transposed(keys));
        const u32 age = row - first - 64 * step; /* of the first key, to the first query */
        if (age + 64 < 128 || age + 128 > window)
            cube_tile_map(scores, s,
                          age + cube_tile_index(0) - cube_tile_index(1) < window ? s : -INFINITY);
        cube_tile_per_row(f32, best, sums);
        cube_tile_per_row(f32, kept, sums);
        cube_tile_per_row(f32, added, sums);
        cube_tile_reduce(best, scores, CUBE_MAX, 1);
        cube_tile_set(best, (now, best), (before, top), cube_max(now * scale, before));
        cube_tile_set(kept, (now, best), (before, top), cube_fast_exp2(before - now));
        cube_tile_copy(top, best);
        cube_tile_set(scores, (s, scores), (most, top), cube_fast_exp2(s * scale - most));
        cube_tile_reduce(added, scores, CUBE_SUM, 1);
        cube_tile_set(total, (sum, total), (share, kept), (more, added), sum * share + more);
        cube_tile_set(sums, (sum, sums), (share, kept), sum * share);
        cube_tile_mma(sums, scores, values);
    }
    cube_tile_map(total, sum, 1 / sum);
    cube_tile_set(sums, (sum, sums), (share, total), sum * share);
    cube_tile_store(out, sums, cube_at(head, row, 0));
}

#if cube_const(0) == 96 /* once, in the first instance */
static inline cube_status launch_attention(cube_client *client, cube_tensor out, cube_tensor q,
                                           cube_tensor k, cube_tensor v, int window) {
    const usize dim = q.shape[2];
    if (dim > 128 || window < 1)
        return cube_fail(CUBE_ERROR_INVALID, "attention takes a dim up to 128 and a window from 1");
    const cube_grid grid = cube_blocks(cube_div_ceil(q.shape[1], 128), q.shape[0]);
    return cube_launch(client, attention, grid, out, q, k, v, window, 1 / (log(2) * sqrt(dim)),
                       cube_config(dim <= 96 ? 96 : 128));
}
#endif

#include CUBE_GENERIC_END
