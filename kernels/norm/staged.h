/* What staged.cu and its launcher agree on. */
#ifndef CUBE_KERNELS_NORM_STAGED_H
#define CUBE_KERNELS_NORM_STAGED_H

#include <float.h>

#include "norm.h"

/* More cubes on a multiprocessor overlap their loads and stores better, so there are as many as
 * their rows leave room for: (units, cubes on a multiprocessor, cubes that share a row). */
// clang-format off
#define EACH_STAGING(row) \
    row(64, 16, 1) \
    row(128, 8, 1) \
    row(256, 4, 1) \
    row(512, 2, 1) \
    row(256, 4, 4) \
    row(256, 4, 8) \
    row(512, 2, 8)
// clang-format on
#define STAGINGS AFTER_FIRST(~EACH_STAGING(AS_CONFIG))

/* The columns of each cube that shares a row: whole cache lines. */
cube_fn u32 stretch_of(u32 columns, u32 cubes) {
    return cubes == 1 ? columns : (columns - 1) / (64 * cubes) * 64 + 64;
}

#endif
