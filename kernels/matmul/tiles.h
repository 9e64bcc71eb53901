/* What the portable product's kernel and its launcher agree on, and the kernel's steps. */
#ifndef CUBE_KERNELS_MATMUL_TILES_H
#define CUBE_KERNELS_MATMUL_TILES_H

#include "matmul.h"

/* The kinds of block: (kind, rows, columns, units, cubes on a multiprocessor). A unit sums 64
 * elements, since the epilogue's code grows with that; but tf32 is bound by reading its operands. A
 * CPU packs less for a large one, and for a flat one may read b where it lies. */
#define SQUARE_BLOCK 0, 128, 128, 256, 2
#define TF32_BLOCK 1, 128, 128, 128, 2
#define F32_BLOCK 2, 128, 64, 128, 3
#define F64_BLOCK 3, 64, 128, 128, 2
#define LARGE_BLOCK 4, 256, 256, 128, 1
#define FLAT_BLOCK 5, 32, 64, 128, 1
#define MEDIUM_BLOCK 7, 64, 64, 128, 1

/* It also works in #if, so it reads KIND by its index. */
#define BLOCK_IS(...) (cube_const(0) == KIND_OF(__VA_ARGS__))
#define KIND_OF(kind, ...) kind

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

#define ACTIVATE(tile) \
    if (activation == CUBE_RELU) \
        cube_tile_map(tile, v, ACTIVATED(v, CUBE_RELU)); \
    else if (activation == CUBE_GELU) \
        cube_tile_map(tile, v, ACTIVATED(v, CUBE_GELU)); \
    else if (activation != CUBE_NO_ACTIVATION) \
        cube_tile_map(tile, v, ACTIVATED(v, activation == CUBE_SILU ? CUBE_SILU : CUBE_GELU_TANH));

#endif
