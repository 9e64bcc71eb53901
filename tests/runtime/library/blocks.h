/* Trials with quantised tensors. */
#ifndef CUBE_TESTS_LIBRARY_BLOCKS_H
#define CUBE_TESTS_LIBRARY_BLOCKS_H

#include "products.h"

static inline cube_dtype any_quantised(void) {
    return random_dtype(CUBE_Q8_0, CUBE_Q6_K);
}

/* `columns` is rounded up to whole blocks. */
void check_dequantise(cube_dtype dtype, size_t rows, size_t columns, layout how);

/* The trial's k, or with `along_n` its n, is rounded up likewise. It has no batch of b or scales.
 * A b_layout of ALIGNED_COLUMNS aligns b, and any other does not.
 */
void check_quantised_product(product_trial p, cube_dtype dtype, bool along_n);

#endif
