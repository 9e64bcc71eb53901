/* What attention's backward kernels and their launcher agree on. */
#ifndef CUBE_KERNELS_ATTENTION_BACKWARD_H
#define CUBE_KERNELS_ATTENTION_BACKWARD_H

#include "attention.h"

/* A cube has a block of rows of its own, and takes the other side's past them a block at a time. */
enum { BLOCK = 64 };

/* (whether its own rows are keys, the columns that it gives, whether it takes any call). The others
 * take 16 bits on a GPU, with no wider head, mask or cap. */
// clang-format off
#define EACH_BACKWARD_KERNEL(row) \
    row(0, 64, 1) row(1, 64, 1) \
    row(0, 64, 0) row(1, 64, 0) \
    row(0, 128, 0) row(1, 128, 0)
// clang-format on

/* A query's summary is its log_sum_exp, and the sum of dout * out. */
enum { LOG_SUM, PULL, SUMMARY };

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
