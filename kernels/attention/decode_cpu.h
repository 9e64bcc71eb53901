/* The steps of decode_cpu.cu that do not depend on its type. */
#ifndef CUBE_KERNELS_ATTENTION_DECODE_CPU_H
#define CUBE_KERNELS_ATTENTION_DECODE_CPU_H

#include <string.h>

#include "decode.h"

/* Each loop keeps LANES vectors of sums, so its additions do not wait for one another. */
enum { LANES = 8, HEAD_VECTORS = WIDEST_CPU_HEAD / LANES };
typedef cube_vec(f32, LANES) Lanes;

/* The running softmax of one row. A long f32 sum drifts, so these are in f64. */
typedef struct running_row {
    f64 sums[WIDEST_CPU_HEAD];
    f64 total, kept; /* `kept` is what the newest top leaves of the sums before it */
    f32 top;
} running_row;

/* The rows of k and of v that hold some keys. */
typedef struct key_block {
    usize rows[2][CPU_BLOCK], count;
} key_block;

cube_fn void find_rows(key_block *block, cube_view(i64, 3) listed, usize first, usize count) {
    block->count = count;
    for (u32 side = 0; side < 2; side++)
        for (usize i = 0; i < count; i++)
            block->rows[side][i] = cube_extent(listed, 0)
                                       ? (usize)cube_load(listed, CUBE_POS_Z, side, first + i)
                                       : first + i;
}

/* Each has half the lanes of a and b, added to the other half. */
cube_fn Lanes add_neighbours(Lanes a, Lanes b) {
    return cube_vec_shuffle(a, b, 0, 2, 8, 10, 4, 6, 12, 14) +
           cube_vec_shuffle(a, b, 1, 3, 9, 11, 5, 7, 13, 15);
}

cube_fn Lanes add_halves(Lanes a, Lanes b) {
    return cube_vec_shuffle(a, b, 0, 1, 2, 3, 8, 9, 10, 11) +
           cube_vec_shuffle(a, b, 4, 5, 6, 7, 12, 13, 14, 15);
}

/* Lane i is the sum of the lanes of each[i]. */
cube_fn Lanes sums_of(const Lanes *each) {
    return add_halves(
        add_neighbours(add_neighbours(each[0], each[1]), add_neighbours(each[2], each[3])),
        add_neighbours(add_neighbours(each[4], each[5]), add_neighbours(each[6], each[7])));
}

/* Turns a block's scores, which -inf pads to whole vectors, into weights. */
cube_fn void weigh(running_row *row, Lanes *scores, usize count) {
    Lanes tops = cube_vec_splat(f32, LANES, row->top), totals = cube_vec_splat(f32, LANES, 0);
    for (usize i = 0; i * LANES < count; i++) /* a NaN is dropped here, but reaches the total */
        tops = cube_vec_select(scores[i] > tops, scores[i], tops);
    const f32 top = cube_vec_max(tops);
    for (usize i = 0; i * LANES < count; i++) {
        scores[i] = cube_fast_exp2(scores[i] - top);
        totals += scores[i];
    }
    row->kept = top == row->top ? 1 : cube_exp2((f64)row->top - top);
    row->total = row->total * row->kept + cube_vec_sum(totals);
    row->top = top;
}

#endif
