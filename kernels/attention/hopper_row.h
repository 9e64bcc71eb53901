/* One query's running softmax, in Hopper's attention. */
#ifndef CUBE_KERNELS_ATTENTION_HOPPER_ROW_H
#define CUBE_KERNELS_ATTENTION_HOPPER_ROW_H

#include <float.h>

#include "hopper.h"

/* A unit has a part of two rows, and element i of a fragment lies in this one. */
#define HALF_OF(i) ((i) / 2 % 2)

typedef struct Row {
    f32 top; /* a score, before its scale */
    f32 sum;
    f32 scale, offset;
    f32 change; /* of the weights so far, since the top has moved */
} Row;

/* An exponent is one multiply-add, score * scale - offset, and a row's offset is top * scale. Its
 * rounding shifts all of the row's exponents alike, by at most 4 while it is under 2^27. From there
 * on, any lower score is 8 below the top or more. Such a row takes as its scale a power of two,
 * whose product is exact, and so large that only the scores at the top have any weight. */
cube_fn f32 scale_for(f32 top, f32 scale) {
    const u32 exponent = cube_bitcast(u32, top) & 0x7f800000;
    const f32 power = cube_bitcast(f32, ((40U + 2 * 127) << 23) - exponent);
    return cube_abs(top * scale) >= 0x1p27F ? power : scale;
}

cube_fn Row empty_row(void) {
    const Row row = {-FLT_MAX, 0, 0x1p-87F, -FLT_MAX * 0x1p-87F, 0};
    return row;
}

/* A row's top may lag behind its scores by LAG powers of two, so that most steps leave it alone. */
cube_fn bool may_stay(const Row *row, f32 top) {
    enum { LAG = 8 };
    return (top - row->top) * row->scale <= LAG;
}

/* `top` is the unit's best score of this step. */
cube_fn void follow_top(Row *row, f32 top, f32 scale) {
    top = cube_max(top, cube_plane_shuffle_xor(top, 1));
    top = cube_max(top, cube_plane_shuffle_xor(top, 2));
    const bool stays = may_stay(row, top);
    const f32 own = scale_for(top, scale);
    const f32 offset = stays ? row->offset : cube_fma(top, own, 0.0F);
    const bool ordinary = own == scale && row->scale == scale;
    row->change = stays ? 1 : ordinary ? cube_fast_exp2(row->offset - offset) : 0;
    row->sum *= row->change;
    row->top = stays ? row->top : top;
    row->scale = stays ? row->scale : own;
    row->offset = offset;
}

/* Makes each row's last change the one that brings its weights to a sum of 1. */
cube_fn void normalise(Row *rows) {
    cube_unroll
    for (u32 half = 0; half < 2; half++) {
        f32 sum = rows[half].sum + cube_plane_shuffle_xor(rows[half].sum, 1);
        sum += cube_plane_shuffle_xor(sum, 2);
        rows[half].sum = sum;
        rows[half].change = sum == 0 ? 0 : cube_fast_div(1.0F, sum);
    }
}

/* Of normalised rows. */
cube_fn void store_log_sums(cube_view_mut(f32, 4) log_sum_exp, const Row *rows, f32 scale,
                            query_tile tile, u32 group) {
    const Row row = UNIT_POS % 2 ? rows[1] : rows[0];
    const u32 query = tile.first + group * BLOCK + cube_fragment_row(2 * (UNIT_POS % 2));
    const f32 log_sum = row.scale == scale ? log_sum_exp_of(row.offset, row.sum, 1)
                                           : log_sum_exp_of(row.top, row.sum, scale);
    if (UNIT_POS % 4 < 2)
        cube_store_vec_clip(log_sum_exp, tile.batch, tile.head, query, 0,
                            cube_vec_splat(f32, 1, log_sum));
}

#endif
