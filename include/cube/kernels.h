/* The kernel library. Each call takes tensors of any size, strides and alignment, and queues its
 * work without waiting. The destination comes first, and may be the same view as x where a call
 * says so; no other overlap is allowed. A negative axis counts from the end. */
#ifndef CUBE_KERNELS_H
#define CUBE_KERNELS_H

#include "cube.h"

CUBE__BEGIN_C

/* Converts as cube_cast does, and broadcasts x to out's shape. For a transpose, pass a transposed
 * view. `out` may be x, and x may be quantised. */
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
    uint64_t reserved[14];
    bool accumulate;         /* a backward pass adds to dx */
    bool accumulate_weights; /* and to dweight and dbias */
    uint8_t reserved8[6];
} cube_norm_options;

CUBE__REQUIRE(sizeof(cube_norm_options) == 640, "cube_norm_options has one size in C and C++");

/* These work on the last axis of floats. The norms may mix f32 with one 16-bit dtype. `out` may be
 * x. `weight` and `bias` have one element for each column, or are CUBE_NONE. `options` may be NULL.
 */
CUBE__API cube_status cube_softmax(cube_client *client, cube_tensor out, cube_tensor x);
CUBE__API cube_status cube_layer_norm(cube_client *client, cube_tensor out, cube_tensor x,
                                      cube_tensor weight, cube_tensor bias,
                                      const cube_norm_options *options);
CUBE__API cube_status cube_rms_norm(cube_client *client, cube_tensor out, cube_tensor x,
                                    cube_tensor weight, const cube_norm_options *options);

/* The gradients, from that of the output. `options` has the `mean` and `rstd` that the forward pass
 * wrote. dx may be dy, and a gradient that is not wanted is CUBE_NONE. */
CUBE__API cube_status cube_layer_norm_backward(cube_client *client, cube_tensor dx,
                                               cube_tensor dweight, cube_tensor dbias,
                                               cube_tensor dy, cube_tensor x, cube_tensor weight,
                                               const cube_norm_options *options);
CUBE__API cube_status cube_rms_norm_backward(cube_client *client, cube_tensor dx,
                                             cube_tensor dweight, cube_tensor dy, cube_tensor x,
                                             cube_tensor weight, const cube_norm_options *options);

/* Zero means the default in every field. */
typedef struct cube_cross_entropy_options {
    double scale;       /* of the gradient; 1. For that of the mean loss, pass 1 / rows. */
    bool skip_negative; /* a row with a negative label has a loss and a gradient of 0 */
    uint8_t reserved8[7];
    uint64_t reserved[78];
} cube_cross_entropy_options;

CUBE__REQUIRE(sizeof(cube_cross_entropy_options) == 640,
              "cube_cross_entropy_options has one size in C and C++");

/* -log(softmax(logits)[label]) for each row, and its gradient, which may be `logits` or CUBE_NONE.
 * `losses`, of f32, and `labels`, of i32 or i64, have an element for each row. */
CUBE__API cube_status cube_cross_entropy(cube_client *client, cube_tensor losses,
                                         cube_tensor gradient, cube_tensor logits,
                                         cube_tensor labels,
                                         const cube_cross_entropy_options *options);

/* The k largest of each row of x, from the largest down, and their columns as i64. k is the last
 * extent of `indices`. `values` may be CUBE_NONE. */
CUBE__API cube_status cube_top_k(cube_client *client, cube_tensor values, cube_tensor indices,
                                 cube_tensor x);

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
    bool allow_i8;   /* let `a` be rounded to 8 bits in blocks of 32, beside a quantised b */
    uint8_t reserved8[1];
    const cube_tensor *row_scales;    /* of the product; f32, and it broadcasts to [..., m] */
    const cube_tensor *column_scales; /* the same for [..., n] */

    /* These have the shape and the dtype of `out`. */
    const cube_tensor *pre_activation; /* receives the value before the activation */
    const cube_tensor
        *gradient_at;            /* multiply by the activation's slope here, and do not apply it */
    const cube_tensor *residual; /* is added last; it may broadcast */
    uint64_t reserved[41];
} cube_matmul_options;

CUBE__REQUIRE(sizeof(cube_matmul_options) == 640, "cube_matmul_options has one size in C and C++");

/* out[..., m, n] = activation(scale * a[..., m, k] x b[..., k, n] + bias [+ out]). The leading axes
 * of a and b broadcast. For a transposed operand, pass a transposed view. b may be quantised, with
 * its blocks along k. `options` may be NULL. */
CUBE__API cube_status cube_matmul(cube_client *client, cube_tensor out, cube_tensor a,
                                  cube_tensor b, const cube_matmul_options *options);

/* Zero means the default in every field. */
typedef struct cube_attention_options {
    double scale;    /* of the scores; 1 / sqrt(dim) */
    bool causal;     /* each query sees the keys up to its own; the last query has the last key */
    bool accumulate; /* the backward pass adds to dq, dk and dv */
    uint8_t reserved8[6];
    size_t window;   /* a query sees only keys that are fewer places than this from its own */
    double soft_cap; /* scaled scores become soft_cap * tanh(score / soft_cap) */
    const cube_tensor *mask; /* is then added; of q's dtype, and it broadcasts to the scores */
    const cube_tensor *log_sum_exp; /* f32 [batch, heads, queries], for the backward pass */
    const cube_tensor *lengths;     /* i32 [batch]: the keys that each sequence has */
    const cube_tensor *pages; /* i32 [batch, n]; k and v are then [pages, heads, page size, dim] */
    uint64_t reserved[72];
} cube_attention_options;

CUBE__REQUIRE(sizeof(cube_attention_options) == 640,
              "cube_attention_options has one size in C and C++");

/* softmax(scale * q x transposed k) x v, on tensors of [batch, heads, length, dim]. k and v may
 * have fewer heads, each shared by a group of neighbouring heads of q. `options` may be NULL. */
CUBE__API cube_status cube_attention(cube_client *client, cube_tensor out, cube_tensor q,
                                     cube_tensor k, cube_tensor v,
                                     const cube_attention_options *options);

/* The gradients, from that of `out`. `options` are those of the forward pass, which wrote `out` and
 * their `log_sum_exp`. */
CUBE__API cube_status cube_attention_backward(cube_client *client, cube_tensor dq, cube_tensor dk,
                                              cube_tensor dv, cube_tensor dout, cube_tensor out,
                                              cube_tensor q, cube_tensor k, cube_tensor v,
                                              const cube_attention_options *options);

/* Names the path that this thread's last library call took, as "family/technique": for instance
 * "matmul/wgmma". It is "empty" if that call had nothing to do, and "none" if it failed or there
 * was none. The text lasts as long as the program. */
CUBE__API const char *cube_last_path(void);

CUBE__END_C

#endif
