/* The arithmetic of cpu.cu, on a row of f32 that is padded to whole vectors. */
#ifndef CUBE_KERNELS_NORM_CPU_ROW_H
#define CUBE_KERNELS_NORM_CPU_ROW_H

#include "cpu.h"

/* A norm's results are (value - centre) * scale. */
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

cube_fn void take_in(cube_op op, f32 *totals, const f32 *values, usize count, bool squared) {
    for (usize i = 0; i < count; i++)
        totals[i] = combined(op, totals[i], squared ? values[i] * values[i] : values[i]);
}

/* Two vectors of running totals hide the latency of SIMD additions. */
cube_fn f32 fold(cube_op op, const f32 *values, usize columns, bool squared) {
    f32 even[LANES], odd[LANES];
    for (usize i = 0; i < LANES; i++)
        even[i] = squared ? values[i] * values[i] : values[i];
    if (columns > LANES) {
        for (usize i = 0; i < LANES; i++)
            odd[i] = cube_identity(f32, op);
        usize first = LANES;
        for (; first + LANES < columns; first += 2 * LANES) {
            take_in(op, odd, values + first, LANES, squared);
            take_in(op, even, values + first + LANES, LANES, squared);
        }
        if (first < columns)
            take_in(op, odd, values + first, LANES, squared);
        take_in(op, even, odd, LANES, false);
    }
    take_in(op, even, even + LANES / 2, LANES / 2, false);
    take_in(op, even, even + LANES / 4, LANES / 4, false);
    take_in(op, even, even + LANES / 8, LANES / 8, false);
    return combined(op, even[0], even[1]);
}

/* The padding is -inf. */
cube_fn void softmax_rows(f32 *values, usize rows, usize pitch) {
    f32 by_row[MOST_CPU_ROWS];
    for (usize row = 0; row < rows; row++)
        by_row[row] = fold(CUBE_MAX, values + row * pitch, pitch, false);
    for (usize row = 0; row < rows; row++)
        for (usize i = 0; i < pitch; i++)
            values[row * pitch + i] -= by_row[row];
    for (usize i = 0; i < rows * pitch; i++)
        values[i] = cube_fast_exp2(values[i] * (f32)LOG2_E);
    for (usize row = 0; row < rows; row++)
        by_row[row] = cube_fast_div(1.0F, fold(CUBE_SUM, values + row * pitch, pitch, false));
    for (usize row = 0; row < rows; row++)
        for (usize i = 0; i < pitch; i++)
            values[row * pitch + i] *= by_row[row];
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
