/* What attention's backward kernels and their launcher agree on. */
#ifndef CUBE_KERNELS_ATTENTION_BACKWARD_H
#define CUBE_KERNELS_ATTENTION_BACKWARD_H

#include "hopper.h"

/* A cube has a block of rows of its own, and takes the other side's past them a block at a time.
 * (whether its own rows are keys, the columns that it gives, whether it takes any call). The others
 * take 16 bits on a GPU, with no wider head, mask or cap. 32 columns are for f32 on a GPU with
 * little shared memory. */
// clang-format off
#define EACH_BACKWARD_KERNEL(row) \
    row(0, 64, 1) row(1, 64, 1) \
    row(0, 64, 0) row(1, 64, 0) \
    row(0, 128, 0) row(1, 128, 0) \
    row(0, 32, 1) row(1, 32, 1)
// clang-format on

/* Hopper's: (whether its own rows are keys, the widest head, passing rows in a step, stages) */
// clang-format off
#define EACH_HOPPER_BACKWARD(row) \
    row(0, 64, 128, 4) row(1, 64, 128, 4) \
    row(0, 128, 128, 2) row(1, 128, 64, 3)
// clang-format on

/* Its shared memory, in blocks: two own tensors, stages of two passing ones, and the results. */
#define OWN_BLOCKS(dim) (GROUPS * (dim) / BLOCK)
#define PASSING_BLOCKS(dim, rows, stages) ((stages) * (rows) / BLOCK * (dim) / BLOCK)
#define BACKWARD_BLOCKS(dim, rows, stages) \
    (2 * (OWN_BLOCKS(dim) + PASSING_BLOCKS(dim, rows, stages) + GROUPS))

/* A query's summary is its log_sum_exp times log2(e), and the sum of dout * out. */
enum { LOG_SUM, PULL, SUMMARY };

/* A weight is at most 1, however its exponent was rounded. */
cube_fn f32 weight_of(f32 score, f32 binary_scale, f32 log_sum) {
    return cube_fast_exp2(cube_min(score * binary_scale - log_sum, 0.0F));
}

/* The general kernel carries its sums into second ones after so many rows. */
enum { CARRIED_ROWS = 16 * BLOCK };

/* Own row i meets the passing rows from i + low up to i + high. */
typedef struct backward_plan {
    i32 low, high;
    u32 blocks, slabs; /* of a head's own rows and columns */
    u32 group;
    f32 scale, cap;
    bool accumulate;
} backward_plan;

#endif
