/* The kernel library. Each call takes tensors of any size, strides and alignment, and queues its
 * work without waiting. The destination comes first, and may be the same view as x where a call
 * says so; no other overlap is allowed. A negative axis counts from the end. */
#ifndef CUBE_KERNELS_H
#define CUBE_KERNELS_H

#include "cube.h"

CUBE__BEGIN_C

/* Converts as cube_cast does, and broadcasts x to out's shape. For a transpose, pass a transposed
 * view. `out` may be x. */
CUBE__API cube_status cube_copy(cube_client *client, cube_tensor out, cube_tensor x);

/* `out` has x's shape, without the axis or with 1 there. It is i64 for CUBE_ARGMIN and CUBE_ARGMAX.
 */
CUBE__API cube_status cube_reduce(cube_client *client, cube_tensor out, cube_tensor x, cube_op op,
                                  int axis);

/* With CUBE_SUM, CUBE_PROD, CUBE_MIN or CUBE_MAX, in out's dtype. `out` may be x. */
CUBE__API cube_status cube_scan(cube_client *client, cube_tensor out, cube_tensor x, cube_op op,
                                int axis, bool exclusive);

/* Zero means the default in every field. `mean` and `rstd` have x's shape without its last axis, or
 * with 1 there, and are f32, or f64 for an f64 x. */
typedef struct cube_norm_options {
    double eps;       /* added to the variance; 1e-5 */
    cube_tensor mean; /* for cube_layer_norm alone */
    cube_tensor rstd; /* 1 / sqrt(variance + eps) */
    uint64_t reserved[15];
} cube_norm_options;

CUBE__REQUIRE(sizeof(cube_norm_options) == 640, "cube_norm_options has one size in C and C++");

/* These work on the last axis of floats, all of one dtype. `out` may be x. `weight` and `bias` have
 * one element for each column, or are CUBE_NONE. `options` may be NULL. */
CUBE__API cube_status cube_softmax(cube_client *client, cube_tensor out, cube_tensor x);
CUBE__API cube_status cube_layer_norm(cube_client *client, cube_tensor out, cube_tensor x,
                                      cube_tensor weight, cube_tensor bias,
                                      const cube_norm_options *options);
CUBE__API cube_status cube_rms_norm(cube_client *client, cube_tensor out, cube_tensor x,
                                    cube_tensor weight, const cube_norm_options *options);

typedef enum cube_activation {
    CUBE_NO_ACTIVATION = 0,
    CUBE_RELU = 1,
    CUBE_GELU = 2,      /* with erf */
    CUBE_GELU_TANH = 3, /* the approximation that GPT-2 uses */
    CUBE_SILU = 4
} cube_activation;

/* Zero means the default in every field. */
typedef struct cube_matmul_options {
    double scale;     /* of the product; 1 */
    cube_tensor bias; /* one element for each column, of out's dtype */
    cube_activation activation;
    bool accumulate; /* add what `out` holds */
    bool allow_tf32; /* let a GPU round f32 inputs to 10 bits of mantissa, for speed */
    uint8_t reserved8[2];
    const cube_tensor *row_scales;    /* of the product; f32, and it broadcasts to [..., m] */
    const cube_tensor *column_scales; /* the same for [..., n] */
    uint64_t reserved[44];
} cube_matmul_options;

CUBE__REQUIRE(sizeof(cube_matmul_options) == 640, "cube_matmul_options has one size in C and C++");

/* out[..., m, n] = activation(scale * a[..., m, k] x b[..., k, n] + bias [+ out]). The leading axes
 * of a and b broadcast. For a transposed operand, pass a transposed view. `options` may be NULL. */
CUBE__API cube_status cube_matmul(cube_client *client, cube_tensor out, cube_tensor a,
                                  cube_tensor b, const cube_matmul_options *options);

/* Zero means the default in every field. */
typedef struct cube_attention_options {
    double scale; /* of the scores; 1 / sqrt(dim) */
    bool causal;  /* each query sees the keys up to its own; the last query has the last key */
    uint8_t reserved8[7];
    size_t window;   /* a query sees only keys that are fewer places than this from its own */
    double soft_cap; /* scaled scores become soft_cap * tanh(score / soft_cap) */
    const cube_tensor *mask; /* is then added; of q's dtype, and it broadcasts to the scores */
    uint64_t reserved[75];
} cube_attention_options;

CUBE__REQUIRE(sizeof(cube_attention_options) == 640,
              "cube_attention_options has one size in C and C++");

/* softmax(scale * q x transposed k) x v, on tensors of [batch, heads, length, dim]. k and v may
 * have fewer heads, each shared by a group of neighbouring heads of q. `options` may be NULL. */
CUBE__API cube_status cube_attention(cube_client *client, cube_tensor out, cube_tensor q,
                                     cube_tensor k, cube_tensor v,
                                     const cube_attention_options *options);

/* Names the path that this thread's last library call took, as "family/technique": for instance
 * "matmul/wgmma". It is "empty" if that call had nothing to do, and "none" if it failed or there
 * was none. The text lasts as long as the program. */
CUBE__API const char *cube_last_path(void);

CUBE__END_C

#endif
