/* A cube takes one row of logits: once for the sum of its exponentials, and once more, backwards
 * and so from the cache, for the gradient. gradient, logits: [z, y, rows, classes]. The others are
 * [z, y, rows, 1], and one kind of labels is absent. */
#include "cross_entropy.h"

#define CUBE_TYPES f16, bf16, f32
#define CUBE_CONFIGS (SHORT_LOGITS), (LONG_LOGITS)
#define CUBE_CONFIG_NAMES STEP, UNITS
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(cube_library_cross_entropy, cube_out(f32, losses, 4), cube_out(T, gradient, 4),
                 cube_in(T, logits, 4), cube_in(i32, labels, 4), cube_in(i64, wide_labels, 4),
                 cube_scalar(f32, scale), cube_scalar(bool, skip_negative),
                 cube_units(cube_const(UNITS)), cube_cpu_simd(SIMD_FOR(T))) {
    enum { STEP = cube_const(STEP) };
    const cube_view(T) row = ROW_OF(logits, CUBE_POS_X);
    const i64 label = cube_extent(labels, 3) ? cube_load(ROW_OF(labels, CUBE_POS_X), 0)
                                             : cube_load(ROW_OF(wide_labels, CUBE_POS_X), 0);
    const i64 classes = (i64)cube_len(row);
    const bool skipped = skip_negative && label < 0;
    cube_assert(label < classes && (label >= 0 || skip_negative));
    const f32 picked = skipped ? 0 : cube_load(row, label);

    /* Steps begin on 16-byte boundaries. An f32 sum over many of them would drift. */
    const i64 first = -(i64)cube_misalignment(row);
    cube_tile(f32, powers, STEP);
    f32 top = -0x1.fffffep127F;
    f64 sum = 0;
    i64 at = first;
    for (; at < classes; at += STEP) {
        cube_tile_load(powers, row, cube_at(at), -INFINITY);
        const f32 higher = cube_max(top, cube_tile_max(powers));
        cube_tile_map(powers, v, cube_fast_exp2((v - higher) * (f32)LOG2_E));
        sum = (higher == top ? sum : sum * cube_exp(top - higher)) + cube_tile_sum(powers);
        top = higher;
    }
    cube_store(ROW_OF(losses, CUBE_POS_X), 0, skipped ? 0 : top - picked + cube_log((f32)sum));
    if (!cube_extent(gradient, 3))
        return;

    const f32 share = scale / (f32)sum;
    const cube_view_mut(T) slopes = ROW_OF(gradient, CUBE_POS_X);
    while ((at -= STEP) >= first) {
        cube_tile_load(powers, row, cube_at(at), 0);
        cube_tile_map(powers, v, cube_fast_exp2((v - top) * (f32)LOG2_E) * share);
        if (skipped)
            cube_tile_fill(powers, 0);
        cube_tile_store(slopes, powers, cube_at(at));
    }
    if (!skipped)
        cube_store(slopes, label, cube_fast_exp2((picked - top) * (f32)LOG2_E) * share - scale);
}

#include CUBE_GENERIC_END
