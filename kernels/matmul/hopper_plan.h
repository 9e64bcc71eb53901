/* How Hopper's matmul covers a product. */
#ifndef CUBE_KERNELS_MATMUL_HOPPER_PLAN_H
#define CUBE_KERNELS_MATMUL_HOPPER_PLAN_H

#include "../common/dtype.h"
#include "hopper.h"

typedef struct matmul_tile {
    size_t groups, columns, cubes, resident;
} matmul_tile;

static inline size_t width_of(const product *work, matmul_tile tile) {
    return COLUMNS_FOR(tile.columns, is_float_of(work->a.dtype, 8, 8));
}

/* One operand as the kernel takes it. */
typedef struct operand {
    cube_tensor view; /* [z, y, lines, k], unless it is transposed */
    bool transposed, needs_copy;
} operand;

typedef struct hopper_product {
    product work;
    operand a, b;
} hopper_product;

typedef struct hopper_plan {
    matmul_tile tile;
    size_t stretches; /* of k, each with cubes of its own */
    tile_order order;
    size_t clusters; /* to launch */
    double time;     /* in nanoseconds, by a model of the card */
} hopper_plan;

/* The plan that should finish soonest. */
hopper_plan cube_library_plan_wgmma(const device *on, const hopper_product *whole, bool may_cut);

/* Gives one plan, or two where the last wave would leave much of the device idle: its rows or
 * columns then go apart, in smaller tiles. */
size_t cube_library_plan_wgmma_parts(const device *on, const hopper_product *whole,
                                     hopper_product *parts, hopper_plan *plans);

#endif
