/* What the kernels for a few queries, and their launcher, agree on. */
#ifndef CUBE_KERNELS_ATTENTION_DECODE_H
#define CUBE_KERNELS_ATTENTION_DECODE_H

#include "parts.h"

/* A row is one query of one head. A cube takes one row, or this many that share k and v. */
enum { SHARING_ROWS = 4, DECODE_PLANES = 4 };
#define DECODE_RESIDENT(rows) ((rows) == 1 ? 6 : 3)

/* The rows of the cube's head of k are the queries of one head of its group after another. */
cube_fn usize head_of(u32 row, u32 group, u32 queries) {
    return CUBE_POS_Y * group + row / queries;
}

cube_fn u32 query_of(u32 row, u32 queries) {
    return row % queries;
}

/* A score in powers of two, with the cap, in the same units, and the mask's term. A finite term
 * stays finite. */
cube_fn f32 with_extras(f32 score, f32 cap, f32 term) {
    const f32 binary = term * (f32)LOG2_E;
    return (cap != 0 ? cap * cube_tanh(score / cap) : score) +
           (cube_is_finite(term) ? cube_clamp(binary, BELOW_ANY_SCORE, -BELOW_ANY_SCORE) : term);
}

/* A CPU's cube takes the keys a block at a time. */
enum { WIDEST_CPU_HEAD = 256, CPU_BLOCK = 128 };

cube_fn usize cpu_stretch(usize keys, usize splits) {
    return cube_div_ceil(keys, splits * 2 * CPU_BLOCK) * 2 * CPU_BLOCK;
}

#endif
