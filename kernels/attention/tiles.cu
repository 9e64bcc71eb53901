/* Portable attention. A cube takes a block of queries past the keys, a block at a time, and keeps
 * a running softmax, so the scores never reach memory. A head wider than the slab takes several
 * cubes, which each work out the scores.
 * out, q: [batch, heads, queries, dim].  k: [batch, heads / group, dim, keys].
 * v: [batch, heads / group, keys, dim].
 *
 * `scale` is positive and includes log2(e). It comes after the top score is taken off: a compiler
 * may fuse score * scale - top, which is far from 0 for a large top score. */
#include "tiles.h"

#include "../common/carry.h"

#define CUBE_TYPES f16, bf16, f32
#define CUBE_CONFIGS (0), (1)
#define CUBE_CONFIG_NAMES IS_LONG
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(cube_library_attention_tiles, cube_out(T, out, 4), cube_in(T, q, 4),
                 cube_in(T, k, 4), cube_in(T, v, 4), cube_scalar(f32, scale),
                 cube_scalar(bool, negated), cube_scalar(bool, causal), cube_scalar(u32, group),
                 cube_scalar(u32, slabs), cube_cpu_simd(CUBE_SIMD_AVX2)) {
    const usize head = (u32)CUBE_POS_Y / group;
    const i64 keys = (i64)cube_extent(v, 2);

    /* The last queries see most keys, so they start first. */
    const u32 block = (u32)(CUBE_COUNT_X - 1 - CUBE_POS_X);
    const i64 row = (i64)(block / slabs) * QUERY_BLOCK;
    const usize column = (usize)(block % slabs) * SLAB;
    const i64 seen_by_first = causal ? keys - (i64)cube_extent(q, 2) + row + 1 : keys;
    const i64 end = cube_min(seen_by_first + QUERY_BLOCK - 1, keys);

    cube_tile_accumulator(f32, sums, QUERY_BLOCK, SLAB);
    cube_tile(f32, top, QUERY_BLOCK, 1);
    cube_tile(f32, total, QUERY_BLOCK, 1);
    cube_tile_fill(top, BELOW_ANY_SCORE);
#if cube_const(0) /* IS_LONG */
    cube_tile_accumulator(f32, earlier_sums, QUERY_BLOCK, SLAB);
    cube_tile(f32, earlier_top, QUERY_BLOCK, 1);
    cube_tile(f32, earlier_total, QUERY_BLOCK, 1);
    cube_tile_fill(earlier_top, BELOW_ANY_SCORE);
#endif
    for (i64 key = 0; key < end; key += KEY_BLOCK) {
        cube_tile_accumulator(T, scores, QUERY_BLOCK, KEY_BLOCK);
        cube_tile_mma_load(scores, q, IN_BATCH(row, 0), k, cube_at(CUBE_POS_Z, head, 0, key),
                           cube_extent(q, 3));
        cube_tile(T, values, KEY_BLOCK, SLAB);
        cube_tile_load(values, v, cube_at(CUBE_POS_Z, head, key, column), 0);

        const i32 present = (i32)cube_min(keys - key, (i64)KEY_BLOCK);
        const i32 seen = (i32)cube_min(seen_by_first - key, (i64)KEY_BLOCK);
        if (negated)
            cube_tile_map(scores, score, -score);
        if (seen < KEY_BLOCK)
            cube_tile_map(scores, score,
                          (i32)cube_tile_index(1) <
                                  cube_min(seen + (i32)cube_tile_index(0), present)
                              ? score
                              : -INFINITY);

        cube_tile(f32, best, QUERY_BLOCK, 1);
        cube_tile(f32, kept, QUERY_BLOCK, 1);
        cube_tile(f32, added, QUERY_BLOCK, 1);
        cube_tile_reduce(best, scores, CUBE_MAX, 1);
        cube_tile_zip(best, now, top, before, cube_max(now, before));
        cube_tile_copy(kept, top);
        cube_tile_zip(kept, before, best, now, cube_fast_exp2((before - now) * scale));
        cube_tile_copy(top, best);
        cube_tile_zip(scores, score, top, highest, cube_fast_exp2((score - highest) * scale));
        cube_tile_reduce(added, scores, CUBE_SUM, 1);
        cube_tile_zip(total, sum, kept, share, sum * share);
        cube_tile_zip(total, sum, added, more, sum + more);
        cube_tile_zip(sums, sum, kept, share, sum * share);
        cube_tile_mma(sums, scores, values);
#if cube_const(0) /* IS_LONG */
        if ((key + KEY_BLOCK) % CARRIED_KEYS == 0 || key + KEY_BLOCK >= end) {
            cube_tile_accumulator(f32, spare, QUERY_BLOCK, SLAB);
            cube_tile_zip(earlier_top, before, top, now, cube_fast_exp2((before - now) * scale));
            cube_tile_zip(earlier_sums, sum, earlier_top, share, sum * share);
            cube_tile_zip(earlier_total, sum, earlier_top, share, sum * share);
            cube_tile_copy(earlier_top, top);
            CARRY_INTO(earlier_sums, sums, spare);
            CARRY_INTO(earlier_total, total, added);
        }
#endif
    }
#if cube_const(0) /* IS_LONG */
    cube_tile_copy(sums, earlier_sums);
    cube_tile_copy(total, earlier_total);
#endif
    cube_tile_map(total, sum, sum == 0 ? 0 : 1 / sum);
    cube_tile_zip(sums, sum, total, share, sum * share);
    cube_tile_store(out, sums, IN_BATCH(row, column));
}

#include CUBE_GENERIC_END
