/* The attention example beside a plain softmax. */
#include "../../../examples/kernels/attention.cu"

#include "products.h"

static void try_attention(size_t heads, size_t length, size_t dim, int window, layout lie) {
    const cube_shape shape = cube_shape(heads, length, dim);
    cube_tensor given[3];
    const number *values[3];
    for (int i = 0; i < 3; i++) {
        given[i] = cube_reshape(random_matrix(CUBE_BF16, heads * length, dim, lie), shape);
        values[i] = values_of(HERE, given[i]);
    }
    const cube_tensor out = counting(CUBE_BF16, shape, 1000);
    OK(launch_attention(client, out, given[0], given[1], given[2], window));
    const number *actual = values_of(HERE, out);
    for (size_t query = 0; query < heads * length; query++) {
        number total = 0, sums[128] = {0};
        for (size_t age = 0; age <= query % length && age < (size_t)window; age++) {
            number score = 0;
            for (size_t i = 0; i < dim; i++)
                score += values[0][query * dim + i] * values[1][(query - age) * dim + i];
            const number weight = expl(score / sqrtl(dim));
            total += weight;
            for (size_t i = 0; i < dim; i++)
                sums[i] += weight * values[2][(query - age) * dim + i];
        }
        size_t wrong = 0;
        for (size_t i = 0; i < dim; i++)
            wrong += !(fabsl(actual[query * dim + i] - sums[i] / total) <= 0.03);
        ck_assert_msg(!wrong, "query %zu has %zu wrong values", query, wrong);
    }
}

TEST(the_attention_example_is_causal_and_takes_a_window) {
    NEEDS_SHARED(66);
    try_attention(2, 70, 96, 70, ALIGNED);
    try_attention(1, 270, 128, 270, ALIGNED);
    try_attention(1, 270, 40, 67, ALIGNED);
    try_attention(1, 20, 33, 1, MISALIGNED);
}
