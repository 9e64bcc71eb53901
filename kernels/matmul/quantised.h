/* Products with a quantised b. */
#ifndef CUBE_KERNELS_MATMUL_QUANTISED_H
#define CUBE_KERNELS_MATMUL_QUANTISED_H

#include "../common/blocks.h"
#include "matmul.h"

typedef struct quantised_product {
    product work;
    bool allow_i8;
    launcher *multiply; /* takes slices of a product of floats, as for the deep path */
} quantised_product;

cube_status cube_library_multiply_quantised(cube_client *client, const quantised_product *call);

/* Past this depth a sum would drift. */
enum { MOST_DEPTH = 1 << 16 };

static inline bool runs_along_depth(const product *work) {
    const size_t depth = work->a.shape[3];
    return depth > 0 && depth <= MOST_DEPTH && axis_of_blocks(work->b) == 2;
}

path_predicate cube_library_supports_blocks_wgmma;
path_launcher cube_library_launch_blocks_wgmma;

/* A piece of a that is rounded to bytes has these words: the bytes, their scale, and the sum of the
 * values that they stand for. */
enum { ROUNDED_SCALE = 8, ROUNDED_SUM = 9, ROUNDED_WORDS = 12 };

/* A sum, or a maximum of values that are no NaN, by halves. */
cube_fn Values fold_step(cube_op op, Values a, Values b) {
    return op == CUBE_SUM ? a + b : cube_vec_select(a > b, a, b);
}

cube_fn f32 fold_values(cube_op op, Values v) {
    v = fold_step(op, v, cube_vec_shuffle(v, v, 4, 5, 6, 7, 0, 1, 2, 3));
    v = fold_step(op, v, cube_vec_shuffle(v, v, 2, 3, 0, 1, 6, 7, 4, 5));
    return fold_step(op, v, cube_vec_shuffle(v, v, 1, 0, 3, 2, 5, 4, 7, 6))[0];
}

/* Each two neighbouring lanes of so many bits become one. */
cube_fn Words join_neighbours(Words a, Words b, u32 bits) {
    return cube_vec_shuffle(a, b, 0, 2, 4, 6, 8, 10, 12, 14) |
           cube_vec_shuffle(a, b, 1, 3, 5, 7, 9, 11, 13, 15) << bits;
}

/* A unit of a CPU, or some planes of a GPU, sum one row or this many by a few columns. */
enum { BLOCK_ROWS = 4, ROUNDING_UNITS = 64 };
#define BLOCK_UNITS(on_gpu) ((on_gpu) ? 128U : 8U)
#define BLOCK_COLUMNS(rows) ((rows) == 1 ? 4U : 2U)

#endif
