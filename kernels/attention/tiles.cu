/* Portable attention. A cube takes a block of queries past the keys, a block at a time, and keeps
 * a running softmax, so the scores never reach memory. A head wider than the slab takes several
 * cubes, which each work out the scores.
 * out, q: [batch, heads, queries, dim].  k: [batch, heads / group, dim, keys].
 * v: [batch, heads / group, keys, dim].  mask: [batch, heads, queries, keys]. */
#include "tiles.h"

#include "../common/carry.h"
#include "softmax.h"

#define CUBE_TYPES f16, bf16, f32
#define CUBE_CONFIGS (0), (1)
#define CUBE_CONFIG_NAMES IS_LONG
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(cube_library_attention_tiles, cube_out(T, out, 4), cube_out(f32, log_sum_exp, 4),
                 cube_in(T, q, 4), cube_in(T, k, 4), cube_in(T, v, 4), cube_in(T, mask, 4),
                 cube_in(i32, lengths, 1), cube_value(score_steps, steps),
                 cube_value(key_band, longest), cube_scalar(u32, group), cube_scalar(u32, slabs),
                 cube_cpu_simd(CUBE_SIMD_AVX2)) {
    const usize head = (u32)CUBE_POS_Y / group;
    const i64 keys = (i64)length_of(lengths, cube_extent(v, 2));
    const i64 lacking = (i64)cube_extent(v, 2) - keys;
    const key_band band = {longest.low - lacking, longest.high - lacking};

    /* The last queries see most keys, so they start first. */
    const u32 block = (u32)(CUBE_COUNT_X - 1 - CUBE_POS_X);
    const i64 row = (i64)(block / slabs) * QUERY_BLOCK;
    const usize column = (usize)(block % slabs) * SLAB;
    const i64 first = cube_max(row + band.low, (i64)0) / KEY_BLOCK * KEY_BLOCK;
    const i64 end = cube_min(row + QUERY_BLOCK - 1 + band.high, keys);

    cube_tile_accumulator(f32, sums, QUERY_BLOCK, SLAB);
    cube_tile_per_row(f32, top, sums);
    cube_tile_per_row(f32, total, sums);
    cube_tile_fill(top, BELOW_ANY_SCORE);
#if cube_const(0) /* IS_LONG */
    cube_tile_accumulator(f32, earlier_sums, QUERY_BLOCK, SLAB);
    cube_tile_per_row(f32, earlier_top, sums);
    cube_tile_per_row(f32, earlier_total, sums);
    cube_tile_fill(earlier_top, BELOW_ANY_SCORE);
#endif
    for (i64 key = first; key < end; key += KEY_BLOCK) {
        cube_tile_accumulator(f32, scores, QUERY_BLOCK, KEY_BLOCK);
        cube_tile_mma_load(scores, q, IN_BATCH(row, 0), k, cube_at(CUBE_POS_Z, head, 0, key),
                           cube_extent(q, 3));
        if (steps.slope != 0)
            cube_tile_map(scores, s, cube_tanh(steps.slope * s));
        if (cube_extent(mask, 3))
            cube_tile_zip_load(scores, s, mask, IN_BATCH(row, key), 0, term,
                               steps.factor * s + term);
        else if (steps.factor < 0)
            cube_tile_map(scores, s, -s);

        const i32 low = (i32)cube_clamp(row + band.low - key, (i64)-QUERY_BLOCK, (i64)KEY_BLOCK);
        const i32 high = (i32)cube_clamp(row + band.high - key, (i64)-QUERY_BLOCK, (i64)KEY_BLOCK);
        const i32 present = (i32)cube_min(keys - key, (i64)KEY_BLOCK);
        if (low > -QUERY_BLOCK || cube_min(high, present) < KEY_BLOCK)
            cube_tile_map(
                scores, s,
                is_seen((i32)cube_tile_index(1), (i32)cube_tile_index(0), low, high, present)
                    ? s
                    : -INFINITY);
        WEIGH(scores, top, total, sums, steps.scale);
        cube_tile_fetch(values, v, cube_at(CUBE_POS_Z, head, key, column), KEY_BLOCK, SLAB);
        cube_tile_mma(sums, scores, values);
#if cube_const(0) /* IS_LONG */
        /* ptxas cannot follow a wgmma into the branch, so it ends here. */
        cube_tile_map(sums, sum, sum);
        if ((key + KEY_BLOCK) % CARRIED_KEYS == 0 || key + KEY_BLOCK >= end) {
            cube_tile_accumulator(f32, spare, QUERY_BLOCK, SLAB);
            cube_tile_per_row(f32, spare_total, sums);
            cube_tile_zip(earlier_top, before, top, now,
                          cube_fast_exp2((before - now) * steps.scale));
            cube_tile_zip(earlier_sums, sum, earlier_top, share, sum * share);
            cube_tile_zip(earlier_total, sum, earlier_top, share, sum * share);
            cube_tile_copy(earlier_top, top);
            CARRY_INTO(earlier_sums, sums, spare);
            CARRY_INTO(earlier_total, total, spare_total);
        }
#endif
    }
#if cube_const(0) /* IS_LONG */
    cube_tile_copy(sums, earlier_sums);
    cube_tile_copy(total, earlier_total);
#endif
    if (column == 0)
        STORE_LOG_SUM_EXP(log_sum_exp, row, top, total, steps.scale);
    NORMALISE(sums, total);
    cube_tile_store(out, sums, IN_BATCH(row, column));
}

#include CUBE_GENERIC_END
