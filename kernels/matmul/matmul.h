/* What the paths of cube_matmul share. */
#ifndef CUBE_KERNELS_MATMUL_H
#define CUBE_KERNELS_MATMUL_H

#include "../common/common.h"

/* One checked product, with a non-empty out. The first two extents of the three matrices agree, by
 * broadcast where needed, and suit a grid's z and y. */
typedef struct product {
    cube_tensor out;  /* [z, y, m, n] */
    cube_tensor a;    /* [z, y, m, k] */
    cube_tensor b;    /* [z, y, k, n] */
    cube_tensor bias; /* [n], or CUBE_NONE */
    double scale;
    uint32_t activation;
    bool accumulate, allow_tf32;
} product;

/* The most rows that cube_library_matmul_few_rows takes. */
enum { FEW_ROWS = 4 };

/* These two give CUBE_ERROR_UNSUPPORTED, with nothing queued, for a product that is not theirs. */
cube_status cube_library_matmul_few_rows(cube_client *client, const product *work);
cube_status cube_library_matmul_hopper(cube_client *client, const product *work);

/* Takes any product, on any device. */
cube_status cube_library_matmul_tiles(cube_client *client, const product *work);

/* cube_activation on an f32 or an f64 variable. NaN stays NaN. */
#define REAL_LIKE(v, constant) ((__typeof__(v))(constant))
#define SIGMOID(v) (1 / (1 + cube_exp(-(v))))
#define ACTIVATED(v, activation) \
    ((activation) == CUBE_NO_ACTIVATION ? (v) \
     : (activation) == CUBE_RELU        ? ((v) < 0 ? 0 : (v)) \
     : (activation) == CUBE_GELU \
         ? (v) / 2 * (1 + cube_erf(REAL_LIKE(v, 0.70710678118654752440) * (v))) \
         : (v)*SIGMOID((activation) == CUBE_SILU \
                           ? (v) \
                           : REAL_LIKE(v, 1.59576912160573071176) * \
                                 ((v) + REAL_LIKE(v, 0.044715) * (v) * (v) * (v))))

#endif
