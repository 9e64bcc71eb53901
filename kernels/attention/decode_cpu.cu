/* Attention of a few queries on a CPU. A cube takes one query of one head.
 * The views and the scale are those of decode.cu, with any strides.
 *
 * A long f32 sum drifts, so after each RUN of keys the sums move to earlier ones in f64. */
#include "decode.h"

#define CUBE_TYPES f16, bf16, f32
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(cube_library_decode_cpu, cube_out(T, out, 4), cube_in(T, q, 4), cube_in(T, k, 4),
                 cube_in(T, v, 4), cube_in(T, mask, 4), cube_scalar(f32, scale),
                 cube_scalar(f32, cap), cube_scalar(i64, low), cube_scalar(u32, causal),
                 cube_needs(CUBE_FEATURE_CPU), cube_cpu_simd(CUBE_SIMD_AVX2)) {
    enum { LANES = 8, BATCH = 8, RUN = 1024 };
    const usize head = CUBE_POS_Y / (cube_extent(q, 1) / cube_extent(k, 1));
    const cube_view(T, 2) keys = cube_row(cube_row(k, CUBE_POS_Z), head);
    const cube_view(T, 2) values = cube_row(cube_row(v, CUBE_POS_Z), head);
    const usize hidden = causal ? cube_extent(q, 2) - 1 - CUBE_POS_X : 0;
    const usize visible = cube_extent(keys, 0) - cube_min(hidden, cube_extent(keys, 0));
    const usize vectors = cube_div_ceil(cube_extent(q, 3), (usize)LANES);
    cube_assert(vectors <= WIDEST_CPU_HEAD / LANES);

    cube_vec(f32, LANES) query[WIDEST_CPU_HEAD / LANES];
    cube_vec(f32, LANES) sums[WIDEST_CPU_HEAD / LANES];
    for (usize at = 0; at < vectors; at++) {
        query[at] = cube_load_vec_or(MATRIX_OF(q), CUBE_POS_X, at * LANES, LANES, 0) * scale;
        sums[at] = cube_vec_splat(f32, LANES, 0);
    }
    f32 top = BELOW_ANY_SCORE;
    f32 total = 0;
    f64 earlier_sums[WIDEST_CPU_HEAD];
    f64 earlier_total = 0;
    f32 earlier_top = top;
    for (usize i = 0; i < vectors * LANES; i++)
        earlier_sums[i] = 0;
    for (usize first = 0; first < visible; first += BATCH) {
        const usize count = cube_min(visible - first, (usize)BATCH);
        cube_vec(f32, BATCH) weights = cube_vec_splat(f32, BATCH, -INFINITY);
        f32 best = top;
        for (usize i = 0; i < count; i++) {
            cube_vec(f32, LANES) terms = cube_vec_splat(f32, LANES, 0);
            for (usize at = 0; at < vectors; at++)
                terms += query[at] * cube_load_vec_or(keys, first + i, at * LANES, LANES, 0);
            weights[i] = cube_vec_sum(terms);
            if (cap != 0 || cube_extent(mask, 3))
                weights[i] = with_extras(
                    weights[i], cap,
                    cube_load_or(mask, CUBE_POS_Z, CUBE_POS_Y, CUBE_POS_X, first + i, 0));
            if ((i64)(first + i) < (i64)CUBE_POS_X + low)
                weights[i] = -INFINITY;
            best = cube_max(best, weights[i]);
        }
        const f32 kept = cube_fast_exp2(top - best);
        weights = cube_fast_exp2(weights - best);
        top = best;
        total = total * kept + cube_vec_sum(weights);
        for (usize at = 0; at < vectors; at++) {
            cube_vec(f32, LANES) sum = sums[at] * kept;
            for (usize i = 0; i < count; i++)
                sum += cube_load_vec_or(values, first + i, at * LANES, LANES, 0) * weights[i];
            sums[at] = sum;
        }
        if ((first + BATCH) % RUN != 0 && first + BATCH < visible)
            continue;
        const f64 share = cube_exp2((f64)earlier_top - top);
        for (usize i = 0; i < vectors * LANES; i++)
            earlier_sums[i] = earlier_sums[i] * share + sums[i / LANES][i % LANES];
        for (usize at = 0; at < vectors; at++)
            sums[at] = cube_vec_splat(f32, LANES, 0);
        earlier_total = earlier_total * share + total;
        earlier_top = top;
        total = 0;
    }
    const f64 factor = earlier_total == 0 ? 1 : 1 / earlier_total;
    for (usize at = 0; at < vectors; at++) {
        for (usize lane = 0; lane < LANES; lane++)
            sums[at][lane] = (f32)(earlier_sums[at * LANES + lane] * factor);
        cube_store_vec_clip(MATRIX_OF(out), CUBE_POS_X, at * LANES, sums[at]);
    }
}

#include CUBE_GENERIC_END
