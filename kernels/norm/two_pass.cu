/* Softmax and the norms on rows of any length, in two passes over chunks. A row is cut into
 * `splits` stretches of `stretch` columns, one for each cube. With one, a launch makes both passes.
 * With more, a first launch writes their summaries, and a second merges those and writes the row.
 * The views are those of tiles.cu, and summaries: [z, y, rows, splits * SUMMARY]. */
#include "two_pass.h"

#include "mixed.h"

#define CUBE_TYPES CUBE_FLOATS
#include CUBE_GENERIC_BEGIN

#define Real cube_compute(T)
#define summary cube_local(summary_of)

/* For softmax, the largest value and the sum of exp(v - largest). For a norm, the mean of v -
 * offset and the sum of squares round it; RMS norm takes both offset and mean as 0. */
typedef struct summary {
    Real centre, sum;
} summary;

cube_fn Real cube_local(exp_below)(Real v, Real top) {
    return cube_fast_exp(v - (top == -INFINITY ? 0 : top));
}

/* b's `count` elements follow a's `before`. */
cube_fn summary cube_local(merge)(u32 kind, summary a, summary b, usize before, usize count) {
    const Real top = cube_max(a.centre, b.centre);
    const Real gap = b.centre - a.centre;
    const Real weight = (Real)count / (Real)(before + count);
    summary both = {a.centre + gap * weight, a.sum + b.sum + gap * gap * weight * (Real)before};
    if (kind == SOFTMAX) {
        both.centre = top;
        both.sum = a.sum * cube_local(exp_below)(a.centre, top) +
                   b.sum * cube_local(exp_below)(b.centre, top);
    }
    return before ? both : b;
}

/* What the sum of a stretch of `count` elements adds to the row's, whose centre is `common`. */
cube_fn Real cube_local(sum_about)(u32 kind, Real common, Real centre, Real sum, i64 count) {
    return kind == SOFTMAX ? sum * cube_local(exp_below)(centre, common)
                           : sum + (centre - common) * (centre - common) * (Real)count;
}

cube_tile_kernel(cube_library_norm_two_pass, MIXED_OUT(out, 4), MIXED_IN(x, 4),
                 cube_out(Real, mean, 4), cube_out(Real, rstd, 4), MIXED_IN(weight, 1),
                 MIXED_IN(bias, 1), cube_out(Real, summaries, 4), cube_scalar(u32, kind),
                 cube_scalar(Real, eps), cube_scalar(u32, splits), cube_scalar(usize, stretch),
                 cube_scalar(bool, writes), cube_dependent, cube_cpu_simd(SIMD_FOR(T))) {
    const usize z = CUBE_POS_Z, y = CUBE_POS_Y, row = CUBE_POS_X / splits,
                split = CUBE_POS_X % splits;
    const usize columns = cube_extent(x, 3) + cube_extent(wide_x, 3);
    const usize begin = split * stretch;
    const usize end = cube_min(begin + stretch, columns);
    const bool merges = splits > 1 && writes;
    cube_tile(Real, chunk, ROW_CHUNK);
    cube_wait_for_earlier();
    cube_let_next_start();

    /* The second launch may overwrite x, so the first one saves the offset after the summaries. */
    Real offset = 0;
    if (kind == LAYER_NORM)
        offset = merges       ? cube_load(summaries, z, y, row, splits * SUMMARY)
                 : IS_WIDE(x) ? cube_load(wide_x, z, y, row, 0)
                              : cube_load(x, z, y, row, 0);

    summary all = {0, 0};
    for (usize at = begin; at < end && !merges; at += ROW_CHUNK) {
        const usize count = cube_min(end - at, (usize)ROW_CHUNK);
        summary part = {0, 0};
        LOAD_MIXED(chunk, x, IN_BATCH(row, at), kind == SOFTMAX ? (Real)-INFINITY : offset);
        if (kind == SOFTMAX) {
            part.centre = cube_tile_max(chunk);
            cube_tile_map(chunk, v, cube_local(exp_below)(v, part.centre));
        } else {
            cube_tile_map(chunk, v, v - offset);
            if (kind == LAYER_NORM)
                part.centre = cube_tile_sum(chunk) / (Real)count;
            cube_tile_map(chunk, v, cube_tile_index(0) < (u32)count ? v - part.centre : 0);
            cube_tile_map(chunk, v, v * v);
        }
        part.sum = cube_tile_sum(chunk);
        all = cube_local(merge)(kind, all, part, at - begin, count);
    }
    if (!writes) {
        cube_store(summaries, z, y, row, split * SUMMARY, all.centre);
        cube_store(summaries, z, y, row, split * SUMMARY + 1, all.sum);
        if (split == 0)
            cube_store(summaries, z, y, row, splits * SUMMARY, offset);
        return;
    }

    /* Each term of the merged sum is about the merged centre, so all the stretches go in at once.
     */
    if (merges) {
        cube_tile(Real, centres, MOST_SPLITS);
        cube_tile(Real, sums, MOST_SPLITS);
        const cube_view_mut(Real) parts = cube_sub(ROW_OF(summaries, row), 0, splits * SUMMARY);
        cube_tile_map(
            centres, _,
            cube_load_or(parts, cube_tile_index(0) * SUMMARY, kind == SOFTMAX ? -INFINITY : 0));
        cube_tile_zip(sums, _, centres, centre,
                      centre * (Real)columns_in(cube_tile_index(0), stretch, columns));
        all.centre = kind == SOFTMAX ? cube_tile_max(centres) : cube_tile_sum(sums) / (Real)columns;
        cube_tile_zip(
            sums, _, centres, centre,
            cube_local(sum_about)(kind, all.centre, centre,
                                  cube_load_or(parts, cube_tile_index(0) * SUMMARY + 1, 0),
                                  columns_in(cube_tile_index(0), stretch, columns)));
        all.sum = cube_tile_sum(sums);
    }

    const Real scale = kind == SOFTMAX ? 1 / all.sum : cube_rsqrt(all.sum / (Real)columns + eps);
    if (split == 0 && cube_extent(mean, 3))
        cube_store(mean, z, y, row, 0, offset + all.centre);
    if (split == 0 && cube_extent(rstd, 3))
        cube_store(rstd, z, y, row, 0, scale);
    for (usize at = begin; at < end; at += ROW_CHUNK) {
        LOAD_MIXED(chunk, x, IN_BATCH(row, at), 0);
        if (kind == SOFTMAX)
            cube_tile_map(chunk, v, cube_fast_exp(v - all.centre) * scale);
        else
            cube_tile_map(chunk, v, (v - offset - all.centre) * scale);
        if (cube_len(weight))
            cube_tile_zip_load(chunk, v, weight, cube_at(at), 0, w, v * w);
        if (IS_WIDE(weight))
            cube_tile_zip_load(chunk, v, wide_weight, cube_at(at), 0, w, v * w);
        if (IS_WIDE(bias))
            cube_tile_zip_load(chunk, v, wide_bias, cube_at(at), 0, b, v + b);
        if (cube_len(bias))
            cube_tile_zip_load(chunk, v, bias, cube_at(at), 0, b, v + b);
        STORE_MIXED(out, chunk, IN_BATCH(row, at));
    }
}

#include CUBE_GENERIC_END
