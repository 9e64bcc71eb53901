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

enum { JOIN_UNITS = 128 };

/* Rows past m repeat the first, and are not stored. */
cube_fn u32 row_of_a(u32 row, u32 m) {
    return row < m ? row : 0;
}

cube_fn f32 scales_at(cube_view(f32, 4) row_scales, cube_view(f32, 4) column_scales, usize row,
                      usize column) {
    if (!cube_extent(row_scales, 3) && !cube_extent(column_scales, 3))
        return 1;
    return cube_load_or(row_scales, CUBE_POS_Z, CUBE_POS_Y, row, column, 1) *
           cube_load_or(column_scales, CUBE_POS_Z, CUBE_POS_Y, row, column, 1);
}

/* `addend` is the bias, plus the old result where that is wanted. */
cube_fn f32 finished(matmul_epilogue epilogue, f32 sum, f32 addend) {
    const f32 result = epilogue.scale * sum + addend;
    return ACTIVATED(result, epilogue.activation);
}

#endif
