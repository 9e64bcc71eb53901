/* What two_pass.cu and its launcher agree on. */
#ifndef CUBE_KERNELS_NORM_TWO_PASS_H
#define CUBE_KERNELS_NORM_TWO_PASS_H

#include "norm.h"

/* A row goes by in chunks. A summary of part of a row is this many numbers. */
enum { ROW_CHUNK = 2048, SUMMARY = 2, MOST_SPLITS = 2048 };

/* The length of one of a row's stretches, which past the last is 0. */
cube_fn i64 columns_in(u32 split, usize stretch, usize columns) {
    return cube_clamp((i64)(columns - split * stretch), (i64)0, (i64)stretch);
}

#endif
