/* The arithmetic of cpu.cu, on a row of f32 that is padded to whole vectors. */
#ifndef CUBE_KERNELS_NORM_CPU_ROW_H
#define CUBE_KERNELS_NORM_CPU_ROW_H

#include <string.h>

#include "cpu.h"

/* A row of STEP columns or more moves in vectors. A ragged last one overlaps the one before. */
enum { STEP = 8 };
typedef cube_vec(f32, STEP) Step;

/* A row's results are (value - centre) * scale. */
typedef struct row_moments {
    f32 centre, scale;
    f32 mean;
} row_moments;

/* Fills the whole last vector, so it comes before the row's own values. */
cube_fn void pad(f32 *values, usize columns, f32 padding) {
    for (usize lane = 0; lane < LANES; lane++)
        values[padded(columns) - LANES + lane] = padding;
}

/* A sum, or a maximum that may drop a NaN. That is quicker, and the NaN still reaches the sum. */
cube_fn f32 combined(cube_op op, f32 a, f32 b) {
    return op == CUBE_SUM ? a + b : a > b ? a : b;
}

/* Over the lanes of a vector, by halves. */
cube_fn f32 fold_lanes(cube_op op, Step all) {
    return combined(op, combined(op, combined(op, all[0], all[4]), combined(op, all[2], all[6])),
                    combined(op, combined(op, all[1], all[5]), combined(op, all[3], all[7])));
}

cube_fn Step taken_in(cube_op op, Step totals, Step some, bool squared) {
    if (op == CUBE_MAX)
        return cube_vec_select(totals > some, totals, some);
    return totals + (squared ? some * some : some);
}

/* Four vectors of running totals hide the latency of SIMD additions. */
cube_fn f32 fold_stretch(cube_op op, const f32 *values, usize columns, bool squared) {
    Step a = cube_vec_splat(f32, STEP, cube_identity(f32, op)), b = a, c = a, d = a;
    const Step *next = (const Step *)values, *const end = next + padded(columns) / STEP;
    for (; end - next >= 4; next += 4) {
        a = taken_in(op, a, next[0], squared);
        b = taken_in(op, b, next[1], squared);
        c = taken_in(op, c, next[2], squared);
        d = taken_in(op, d, next[3], squared);
    }
    if (next < end) {
        a = taken_in(op, a, next[0], squared);
        b = taken_in(op, b, next[1], squared);
    }
    return fold_lanes(op,
                      taken_in(op, taken_in(op, a, b, false), taken_in(op, c, d, false), false));
}

/* A long f32 sum drifts, so it is cut into stretches. */
cube_fn f32 fold(cube_op op, const f32 *values, usize columns, bool squared) {
    f32 total = cube_identity(f32, op);
    for (usize first = 0; first < columns; first += SHORT_CPU_ROW)
        total = combined(op, total,
                         fold_stretch(op, values + first,
                                      cube_min(columns - first, (usize)SHORT_CPU_ROW), squared));
    return total;
}

/* The padding is -inf. */
cube_fn void exponentiate(f32 *values, row_moments *found, usize rows, usize pitch) {
    f32 tops[MOST_CPU_ROWS];
    for (usize row = 0; row < rows; row++)
        tops[row] = fold(CUBE_MAX, values + row * pitch, pitch, false);
    for (usize row = 0; row < rows; row++) {
        const f32 top = tops[row];
        f32 *const own = values + row * pitch;
        for (usize i = 0; i < pitch / LANES * LANES; i++)
            own[i] = cube_fast_exp2((own[i] - top) * (f32)LOG2_E);
    }
    for (usize row = 0; row < rows; row++) {
        found[row].centre = 0;
        found[row].scale = 1 / fold(CUBE_SUM, values + row * pitch, pitch, false);
    }
}

/* The padding is 0. As in tiles.cu, where the mean square and the squared mean cancel, a second
 * round works on the row less its mean. */
cube_fn row_moments measure(f32 *values, usize columns, bool centred, f32 share, f32 eps) {
    row_moments found = {0, 0, 0};
    for (u32 round = 0;; round++) {
        const f32 sum = centred ? fold(CUBE_SUM, values, columns, false) : 0;
        const f32 squares = fold(CUBE_SUM, values, columns, true);
        found.centre = round ? sum / (f32)columns : sum * share;
        found.mean += found.centre;
        const f32 variance =
            (round ? squares / (f32)columns : squares * share) - found.centre * found.centre;
        if (round == 1 || !centred || !CANCELS(variance, found.centre)) {
            found.scale = cube_rsqrt(cube_max(variance, 0.0F) + eps);
            return found;
        }
        for (usize i = 0; i < columns; i++)
            values[i] -= found.centre;
    }
}

#endif
