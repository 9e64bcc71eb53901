/* Trials of cube_matmul. Sizes are m x k x n. */
#ifndef CUBE_TESTS_LIBRARY_PRODUCTS_H
#define CUBE_TESTS_LIBRARY_PRODUCTS_H

#include "library.h"

typedef struct product_trial {
    cube_dtype dtype, out_dtype;
    size_t m, n, k;
    layout a_layout, b_layout, out_layout;
    cube_shape a_batch, b_batch; /* these broadcast */
    cube_matmul_options options; /* but for the tensors */
    bool biased;
    unsigned scaled; /* 1 for rows, and 2 for columns */
    filler *fill;    /* of a and b; centred_operand by default */
} product_trial;

/* Dtypes of the operands and of out. The first ten have tensor cores on Hopper. */
enum { HOPPER_PAIRS = 10 };
static const cube_dtype pairs[][2] = {
    {CUBE_BF16, CUBE_BF16}, {CUBE_E4M3, CUBE_BF16}, {CUBE_F16, CUBE_F16}, {CUBE_I8, CUBE_I32},
    {CUBE_BF16, CUBE_F32},  {CUBE_E5M2, CUBE_F32},  {CUBE_F16, CUBE_F32}, {CUBE_I8, CUBE_F32},
    {CUBE_E4M3, CUBE_F32},  {CUBE_E5M2, CUBE_BF16}, {CUBE_F32, CUBE_F32}, {CUBE_F64, CUBE_F64}};
enum { BF16_PAIR, E4M3_PAIR, F16_PAIR, I8_PAIR, BF16_F32_PAIR, F32_PAIR = 10, F64_PAIR = 11 };

/* The low two bits of `turn` say which of a and b is transposed. */
product_trial aligned_product(size_t pair, size_t m, size_t k, size_t n, size_t turn);

product_trial with_any_epilogue(product_trial p);

number activated(number v, cube_activation activation);

/* Fails unless the call gives the reference's values and writes nothing else. Of a large product,
 * it checks the last row and column and a sample of the rest. */
void check_product(product_trial p);

#endif
