/* Softmax and the norms, on a row that fits in shared memory. A tile this long leaves room for one
 * cube on a multiprocessor, and its unrolled code outgrows the instruction cache, so this is a loop
 * over vectors.
 *
 * A row is a body of aligned vectors, and a few elements at its edges, which the first units hold
 * one each. A unit reads back only what it staged itself, and needs no barrier for that. The
 * launcher has checked the strides and the alignments. The views are those of tiles.cu, but weight
 * and bias hold a copy for each misalignment that occurs, which starts that many elements late. */
#include "staged.h"

#define CUBE_TYPES f16, bf16, f32
#define CUBE_CONFIGS (STAGED_MANY), (STAGED_FEW)
#define CUBE_CONFIG_NAMES UNITS, RESIDENT
#include CUBE_GENERIC_BEGIN

#define LANES cube_vec_width(T)
#define STEP (cube_const(UNITS) * LANES)
#define Raw cube_vec(cube_bits(T), LANES)
#define EACH_VECTOR(at, end) for (u32 at = UNIT_POS * LANES; at < (end); at += STEP)
#define POWER(v, top) cube_fast_exp2(((v) - (top)) * (f32)LOG2_E)

cube_kernel(cube_library_norm_staged, cube_out(T, out, 4), cube_in(T, x, 4), cube_out(f32, mean, 4),
            cube_out(f32, rstd, 4), cube_in(T, weight, 2), cube_in(T, bias, 2),
            cube_scalar(u32, kind), cube_scalar(f32, eps), cube_scalar(f32, share),
            cube_units(cube_const(UNITS)), cube_resident(cube_const(RESIDENT)),
            cube_needs(CUBE_FEATURE_GPU), cube_unchecked) {
    enum { BATCH = 4, WEIGHT_BATCH = 2 };
    cube_shared_dynamic(T, staged);
    cube_assert(cube_stride(x, 3) == 1 && cube_stride(out, 3) == 1);
    const cube_view(T) from = ROW_OF(x, CUBE_POS_X);
    const cube_view_mut(T) to = ROW_OF(out, CUBE_POS_X);
    const u32 columns = (u32)cube_len(from);

    /* Softmax of a long row is quicker with every copy under way at once. The norms are quicker if
     * they sum the row on its way in. */
    const bool at_once = kind == SOFTMAX && columns >= 2 * BATCH * STEP;
    if (!at_once)
        cube_prefetch(from);

    const u32 lead = cube_misalignment(from);
    const u32 head = (LANES - lead) % LANES;
    const u32 body = (columns - head) / LANES * LANES;
    const u32 edge = UNIT_POS < head ? UNIT_POS : body + UNIT_POS;
    const f32 loose = cube_load_or(from, edge, kind == SOFTMAX ? -INFINITY : 0);

    f32 top = loose;
    cube_vec(f32, 2) sums = cube_vec_splat(f32, 2, loose);
    sums[1] *= loose;
    if (at_once) {
        EACH_VECTOR(at, body)
            cube_async_copy(staged, cube_at(at), from, cube_at(head + at));
        cube_async_commit();
        cube_async_wait(0);
        EACH_VECTOR(at, body)
            top = cube_max(top, cube_vec_max(cube_load_vec(staged, at, LANES)));
    }
    for (u32 at = UNIT_POS * LANES; at < body && !at_once; at += BATCH * STEP) {
        Raw raw[BATCH];
        cube_unroll
        for (u32 k = 0; k < BATCH; k++)
            raw[k] = cube_load_raw(from, head + (at + k * STEP < body ? at + k * STEP : at), LANES);
        cube_unroll
        for (u32 k = 0; k < BATCH; k++) {
            if (at + k * STEP >= body)
                break;
            cube_let(v, cube_vec_unpack(T, raw[k]));
            cube_store_raw(staged, at + k * STEP, raw[k]);
            if (kind == SOFTMAX) {
                top = cube_max(top, cube_vec_max(v));
            } else {
                sums[0] += cube_vec_sum(v);
                sums[1] += cube_vec_dot(v, v);
            }
        }
    }

    if (kind == SOFTMAX) {
        top = cube_block_max(top);
        f32 sum = POWER(loose, top);
        EACH_VECTOR(at, body)
            sum += cube_vec_sum(POWER(cube_load_vec(staged, at, LANES), top));
        const f32 scale = cube_fast_div(1.0F, cube_block_sum(sum));
        EACH_VECTOR(at, body)
            cube_store_vec(to, head + at, POWER(cube_load_vec(staged, at, LANES), top) * scale);
        if (edge < columns)
            cube_store(to, edge, POWER(loose, top) * scale);
        return;
    }

    /* As in tiles.cu, a second round takes over where the mean square and the squared mean cancel.
     */
    sums = cube_block_sum(sums) * share;
    f32 taken = 0;
    if (kind == LAYER_NORM && CANCELS(sums[1] - sums[0] * sums[0], sums[0])) {
        taken = sums[0];
        sums[0] = edge < columns ? loose - taken : 0;
        sums[1] = sums[0] * sums[0];
        EACH_VECTOR(at, body) {
            cube_let(v, cube_load_vec(staged, at, LANES) - taken);
            sums[0] += cube_vec_sum(v);
            sums[1] += cube_vec_dot(v, v);
        }
        sums = cube_block_sum(sums);
        sums[0] = exact_mean(sums[0], (f32)columns, share);
        sums[1] = exact_mean(sums[1], (f32)columns, share);

        /* A constant row needs no shift, whose rounding a fused multiply-add would leave behind. */
        if (sums[1] == sums[0] * sums[0]) {
            taken += sums[0];
            sums = cube_vec_splat(f32, 2, 0);
        }
    }
    const f32 centre = kind == LAYER_NORM ? sums[0] : 0;
    const f32 scale = cube_rsqrt(cube_max(sums[1] - centre * centre, 0.0F) + eps);
    if (UNIT_POS == 0 && cube_extent(mean, 3))
        cube_store(mean, CUBE_POS_Z, CUBE_POS_Y, CUBE_POS_X, 0, taken + centre);
    if (UNIT_POS == 0 && cube_extent(rstd, 3))
        cube_store(rstd, CUBE_POS_Z, CUBE_POS_Y, CUBE_POS_X, 0, scale);

    const f32 shift = centre * scale;
    const bool scales = cube_extent(weight, 0), shifts = cube_extent(bias, 0);
    cube_assert((!scales || cube_stride(weight, 1) == 1) && (!shifts || cube_stride(bias, 1) == 1));
    for (u32 at = UNIT_POS * LANES; at < body; at += WEIGHT_BATCH * STEP) {
        Raw w[WEIGHT_BATCH], b[WEIGHT_BATCH];
        cube_unroll
        for (u32 k = 0; k < WEIGHT_BATCH; k++) {
            const u32 column = lead + head + (at + k * STEP < body ? at + k * STEP : at);
            w[k] = scales ? cube_load_raw(weight, lead, column, LANES)
                          : cube_vec_pack(T, cube_vec_splat(f32, LANES, 1));
            b[k] = shifts ? cube_load_raw(bias, lead, column, LANES)
                          : cube_vec_splat(cube_bits(T), LANES, 0);
        }
        cube_unroll
        for (u32 k = 0; k < WEIGHT_BATCH; k++)
            if (at + k * STEP < body)
                cube_store_vec(
                    to, head + at + k * STEP,
                    ((cube_load_vec(staged, at + k * STEP, LANES) - taken) * scale - shift) *
                            cube_vec_unpack(T, w[k]) +
                        cube_vec_unpack(T, b[k]));
    }
    if (edge < columns)
        cube_store(to, edge,
                   ((loose - taken) * scale - shift) * cube_load_or(weight, lead, lead + edge, 1) +
                       cube_load_or(bias, lead, lead + edge, 0));
}

#include CUBE_GENERIC_END
