/* Every call of the kernel library, with options that change its result. */
#include <cube/kernels.h>

#include "expect.h"

static void try_arrays(cube_client *client, cube_tensor out, cube_tensor x) {
    CUBE_CHECK(cube_copy(client, out, cube_transpose(x, 0, 1)));
    EXPECT_VALUES(client, out, 1, 3, 2, 4);
    CUBE_CHECK(cube_reduce(client, cube_index(out, 0, 0), x, CUBE_SUM, -1));
    EXPECT_VALUES(client, out, 3, 7, 2, 4);
    CUBE_CHECK(cube_scan(client, out, x, CUBE_PROD, 0, true));
    EXPECT_VALUES(client, out, 1, 1, 1, 2);
}

static void try_norms(cube_client *client, cube_tensor out, cube_tensor x) {
    const cube_tensor weight = cube_index(x, 0, 0), bias = cube_index(x, 0, 1);
    const cube_norm_options options = {.eps = 3.75,
                                       .mean = zeros(client, CUBE_F32, cube_shape(2)),
                                       .rstd = zeros(client, CUBE_F32, cube_shape(2))};
    CUBE_CHECK(cube_layer_norm(client, out, x, weight, bias, &options));
    EXPECT_VALUES(client, out, 2.75F, 4.5F, 2.75F, 4.5F);
    EXPECT_VALUES(client, options.mean, 1.5F, 3.5F);
    EXPECT_VALUES(client, options.rstd, 0.5F, 0.5F);
    CUBE_CHECK(cube_rms_norm(client, out, x, CUBE_NONE, &(cube_norm_options){.eps = 1.5}));
    EXPECT_VALUES(client, out, 0.5F, 1, 3 / sqrtf(14), 4 / sqrtf(14));
    CUBE_CHECK(cube_softmax(client, out, x));
    EXPECT_VALUES(client, cube_index(out, 1, 0), 1 / (1 + expf(1)), 1 / (1 + expf(1)));
}

static void try_matmul(cube_client *client, cube_tensor out, cube_tensor x) {
    const cube_matmul_options options = {
        .scale = -0.25, .bias = cube_index(x, 0, 0), .activation = CUBE_RELU, .accumulate = true};
    CUBE_CHECK(cube_copy(client, out, x));
    CUBE_CHECK(cube_matmul(client, out, x, x, &options));
    EXPECT_VALUES(client, out, 0.25F, 1.5F, 0.25F, 0.5F);
    const cube_matmul_options clipped = {.scale = -1, .activation = CUBE_RELU, .allow_tf32 = true};
    CUBE_CHECK(cube_matmul(client, out, x, x, &clipped));
    EXPECT_VALUES(client, out, 0, 0, 0, 0);
}

/* The first query sees one key. The second's scores are 11 and 25, before the scale. */
static void try_attention(cube_client *client, cube_tensor out, cube_tensor x) {
    const cube_shape shape = cube_shape(1, 1, 2, 2);
    const cube_tensor all = cube_reshape(x, shape);
    const cube_attention_options options = {.scale = log(3) / 14, .causal = true};
    CUBE_CHECK(cube_attention(client, cube_reshape(out, shape), all, all, all, &options));
    EXPECT_VALUES(client, out, 1, 2, 2.5F, 3.5F);
}

int main(void) {
    cube_client *client = open_client(NULL);
    const cube_tensor x = counting(client, cube_shape(2, 2));
    const cube_tensor out = zeros(client, CUBE_F32, cube_shape(2, 2));
    try_arrays(client, out, x);
    try_norms(client, out, x);
    try_matmul(client, out, x);
    try_attention(client, out, x);
    CUBE_CHECK(cube_close(client));
}
