/* What the portable product's kernel and its launcher agree on, and the kernel's steps. */
#ifndef CUBE_KERNELS_MATMUL_TILES_H
#define CUBE_KERNELS_MATMUL_TILES_H

#include "matmul.h"

/* What a block is built for. These also stand in #if. */
#define GPU_BYTES 1
#define GPU_HALVES 2
#define GPU_F32 4
#define GPU_TF32 8
#define GPU_F64 16
#define GPU_SMALL 32 /* many small matrices of halves */
#define CPU_FP8 64
#define CPU_NARROW 128 /* halves and i8 */
#define CPU_F32 256
#define CPU_F64 512
#define ANY_CPU_USE (CPU_FP8 | CPU_NARROW | CPU_F32 | CPU_F64)

/* (uses, rows, columns, units, cubes on a multiprocessor). A unit sums at most 64 elements, since
 * the epilogue's code grows with that; but tf32 is bound by reading its operands. A CPU packs less
 * for a large block, and for a flat one may read b where it lies. */
#define SQUARE_BLOCK GPU_BYTES | GPU_HALVES | ANY_CPU_USE, 128, 128, 256, 2
#define SMALL_BLOCK GPU_SMALL, 32, 32, 64, 12
#define LARGE_BLOCK CPU_F32 | CPU_F64, 256, 256, 128, 1
#define MEDIUM_BLOCK CPU_NARROW, 64, 64, 128, 1
#define FLAT_BLOCK CPU_NARROW | CPU_F32, 32, 64, 128, 1

// clang-format off
#define EACH_BLOCK(row) \
    row(SQUARE_BLOCK) \
    row(SMALL_BLOCK) \
    row(LARGE_BLOCK) \
    row(MEDIUM_BLOCK) \
    row(FLAT_BLOCK) \
    row(GPU_TF32, 128, 128, 128, 2) \
    row(GPU_TF32, 64, 64, 128, 4) \
    row(GPU_TF32, 16, 64, 128, 6) \
    row(GPU_F32, 128, 64, 128, 3) \
    row(GPU_F32, 16, 64, 128, 6) \
    row(GPU_F64, 64, 128, 128, 2) \
    row(GPU_F64, 64, 64, 128, 3) \
    row(GPU_F64, 16, 64, 128, 5)
// clang-format on

typedef struct block_place {
    usize row, column;
} block_place;

/* Cubes go down a few rows of blocks before they move along, so that those which run together share
 * their inputs. A grid has under 2^31 of them. */
cube_fn block_place place_of_block(usize cube, usize rows, usize columns) {
    enum { GROUP = 8 };
    const u32 first = (u32)cube / (u32)columns / GROUP * GROUP;
    const u32 in_group = (u32)cube - first * (u32)columns;
    const u32 height = cube_min((u32)rows - first, (u32)GROUP);
    const block_place place = {first + in_group % height, in_group / height};
    return place;
}

#define SCALE_LINES(tile) \
    if (cube_extent(row_scales, 3) || cube_extent(column_scales, 3)) { \
        cube_tile_per_row(f32, of_rows, tile); \
        cube_tile_per_column(f32, of_columns, tile); \
        cube_tile_load(of_rows, row_scales, IN_BATCH(row, 0), 1); \
        cube_tile_load(of_columns, column_scales, IN_BATCH(0, column), 1); \
        cube_tile_set(tile, (v, tile), (r, of_rows), (c, of_columns), v *r *c); \
    }

/* Adds the bias and then the old result, where they are wanted. */
#define ADD_TERMS(tile, Type, old, bias) \
    for (int term = !cube_len(bias); term <= accumulate; term++) { \
        cube_tile_zip_load(tile, v, term ? (cube_view(Type, 4))old : bias, IN_BATCH(row, column), \
                           0, u, cube_combine(CUBE_SUM, v, u)); \
    }

#endif
