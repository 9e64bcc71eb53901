/* What cpu.cu and its launcher agree on. */
#ifndef CUBE_KERNELS_NORM_CPU_H
#define CUBE_KERNELS_NORM_CPU_H

#include "norm.h"

/* Rows are padded to whole vectors of the widest SIMD. A cube holds one, or a band of short ones.
 * It has room for one of two widths, since a compiler may touch each page of a frame on each call.
 */
enum { LANES = 16, MOST_CPU_ROWS = 64 };
#define SHORT_CPU_ROW 4096
#define WIDEST_CPU_ROW 262144

cube_fn usize padded(usize columns) {
    return (columns + LANES - 1) / LANES * LANES;
}

#endif
