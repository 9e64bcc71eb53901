/* What the kernels for few rows, and their launcher, agree on. b is read once, and sets the pace.
 */
#ifndef CUBE_KERNELS_MATMUL_GEMV_H
#define CUBE_KERNELS_MATMUL_GEMV_H

#include "matmul.h"

/* Where b is packed along k, a plane or a CPU cube takes this many of its columns. */
enum { DOT_COLUMNS = 4, DOT_PLANES = 8 };

/* Where b is packed along n, a cube takes a strip of it: some vectors on a GPU, and this many
 * columns on a CPU. */
enum { STRIP_PLANES = 16, WIDEST_STRIP = 16, CPU_STRIP = 1024 };

/* Rows past m repeat the first, and are not stored. */
cube_fn u32 row_of_a(u32 row, u32 m) {
    return row < m ? row : 0;
}

/* In a kernel that includes epilogue.h. */
#define STORE_RESULT(row, column, sum) \
    do { \
        const result_place place_of_sum = {CUBE_POS_Z, CUBE_POS_Y, row, column}; \
        STORE_RESULTS(place_of_sum, cube_vec_splat(f32, 1, sum)); \
    } while (0)

#endif
