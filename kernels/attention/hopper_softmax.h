/* The running softmax of Hopper's attention, on the registers that wgmma leaves the scores in. */
#ifndef CUBE_KERNELS_ATTENTION_HOPPER_SOFTMAX_H
#define CUBE_KERNELS_ATTENTION_HOPPER_SOFTMAX_H

#include "hopper.h"

cube_fragment_type(Scores, f32, ATTENTION_TILE);

/* A unit has a part of two rows, and element i of a fragment lies in this one. */
#define HALF_OF(i) ((i) / 2 % 2)

typedef struct Row {
    f32 top; /* a score, before its scale */
    f32 sum;
    f32 change;  /* of the weights so far, since the top has moved */
    i32 visible; /* keys */
} Row;

/* Turns the scores of the keys from `first` on into weights. A row's top may lag behind its scores
 * by LAG powers of two, so that most steps need not rescale the sums.
 *
 * An exponent is one multiply-add, score * scale - offset, so it is off by the offset's rounding.
 * From LARGE on that would show, and the top is first taken off the scores themselves. */
cube_fn void weigh(Scores *scores, Row *rows, i32 first, bool masks, f32 scale) {
    enum { LAG = 8, LARGE = 1024 };
    f32 offsets[2];
    f32 tops[2] = {-INFINITY, -INFINITY};
    if (masks) {
        cube_unroll
        for (u32 i = 0; i < ATTENTION_TILE / 2; i++)
            if ((i32)cube_fragment_column(i) >= rows[HALF_OF(i)].visible - first)
                cube_fragment_at(*scores, i) = -INFINITY;
    }
    cube_unroll
    for (u32 i = 0; i < ATTENTION_TILE / 2; i++)
        tops[HALF_OF(i)] = cube_max(tops[HALF_OF(i)], cube_fragment_at(*scores, i));
    cube_unroll
    for (u32 half = 0; half < 2; half++) {
        f32 top = cube_max(tops[half], cube_plane_shuffle_xor(tops[half], 1));
        top = cube_max(top, cube_plane_shuffle_xor(top, 2));
        top = (top - rows[half].top) * scale <= LAG ? rows[half].top : top;
        rows[half].change = cube_fast_exp2((rows[half].top - top) * scale);
        rows[half].sum *= rows[half].change;
        rows[half].top = top;
        offsets[half] = top * scale;
    }
    if (cube_plane_any(cube_fmax(cube_abs(offsets[0]), cube_abs(offsets[1])) >= LARGE)) {
        cube_unroll
        for (u32 i = 0; i < ATTENTION_TILE / 2; i++)
            cube_fragment_at(*scores, i) -= rows[HALF_OF(i)].top;
        offsets[0] = offsets[1] = 0;
    }
    cube_unroll
    for (u32 i = 0; i < ATTENTION_TILE / 2; i++) {
        const f32 weight =
            cube_fast_exp2(cube_fragment_at(*scores, i) * scale - offsets[HALF_OF(i)]);
        cube_fragment_at(*scores, i) = weight;
        rows[HALF_OF(i)].sum += weight;
    }
}

/* Makes each row's last change the one that brings its weights to a sum of 1. */
cube_fn void normalise(Row *rows) {
    cube_unroll
    for (u32 half = 0; half < 2; half++) {
        f32 sum = rows[half].sum + cube_plane_shuffle_xor(rows[half].sum, 1);
        sum += cube_plane_shuffle_xor(sum, 2);
        rows[half].change = sum == 0 ? 0 : cube_fast_div(1.0F, sum);
    }
}

#endif
