/* The tensors of a product that its batch runs through. */
#ifndef CUBE_KERNELS_MATMUL_SLICES_H
#define CUBE_KERNELS_MATMUL_SLICES_H

#include "matmul.h"

/* Once a last pass is set apart, there are only those before it. */
enum { OUT, A, B, ROW_SCALES, COLUMN_SCALES, PRE_ACTIVATION, GRADIENT_AT, RESIDUAL, OPERANDS };

static inline product product_of(product work, const cube_tensor *tensors) {
    work.out = tensors[OUT];
    work.a = tensors[A];
    work.b = tensors[B];
    work.row_scales = tensors[ROW_SCALES];
    work.column_scales = tensors[COLUMN_SCALES];
    return work;
}

#endif
