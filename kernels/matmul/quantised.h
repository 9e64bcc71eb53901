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

/* A launcher, whose context is one of those. */
launcher cube_library_multiply_quantised;

/* A piece of a that is rounded to bytes has these words: the bytes, their scale, and the sums of
 * each half's values and of both. */
enum { ROUNDED_SCALE = 8, ROUNDED_SUMS = 9, ROUNDED_WORDS = 12 };

/* A unit of a CPU, or a plane of a GPU, sums one row or this many by a few columns. */
enum { BLOCK_ROWS = 4, BLOCK_UNITS = 64 };
#define BLOCK_COLUMNS(rows) ((rows) == 1 ? 4U : 2U)

#endif
