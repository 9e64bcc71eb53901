/* The tile examples on the CPU, beside the library's kernels. */
#include <cube/kernels.h>

#include "bench.h"

static cube_tensor out;
static cube_tensor a;
static cube_tensor b;
static cube_tensor q;
static cube_tensor k;
static cube_tensor v;

static void example_matmul(void) {
    CUBE_CHECK(launch_example_stream_matmul(client, out, a, b));
}

static void library_matmul(void) {
    CUBE_CHECK(cube_matmul(client, out, a, b, NULL));
}

static void matmul_row(size_t m, size_t n, size_t depth) {
    char label[64];
    a = cube_reshape(random_tensor(CUBE_BF16, m * depth), cube_shape(m, depth));
    b = cube_reshape(random_tensor(CUBE_BF16, depth * n), cube_shape(depth, n));
    out = cube_reshape(empty_tensor(CUBE_BF16, m * n), cube_shape(m, n));
    const double operations = 2.0 * (double)(m * n * depth);
    const contender ours = {"the stream matmul", example_matmul, operations};
    const contender peer = {"cube_matmul", library_matmul, operations};
    verify_matmul(ours, out, a, b);
    verify_matmul(peer, out, a, b);
    (void)snprintf(label, sizeof label, "tile stream matmul bf16 %zux%zux%zu", m, n, depth);
    compare(label, GIGAFLOPS, ours, peer);
}

static void example_attention(void) {
    CUBE_CHECK(launch_example_attention(client, out, q, k, v, (int)q.shape[1]));
}

static cube_tensor as_batch(cube_tensor heads) {
    return cube_reshape(heads, cube_shape(1, heads.shape[0], heads.shape[1], heads.shape[2]));
}

static void library_attention(void) {
    const cube_attention_options options = {.causal = true};
    CUBE_CHECK(
        cube_attention(client, as_batch(out), as_batch(q), as_batch(k), as_batch(v), &options));
}

/* Checks some queries of the last head, from the last one back. */
static void verify_attention(contender side) {
    const size_t head = q.shape[0] - 1;
    const size_t length = q.shape[1];
    const size_t dim = q.shape[2];
    poison(out);
    side.run();

    double *queries = as_doubles(cube_index(q, 0, head));
    double *keys = as_doubles(cube_index(k, 0, head));
    double *values = as_doubles(cube_index(v, 0, head));
    double *result = as_doubles(cube_index(out, 0, head));
    for (size_t seen = length; seen > 0; seen /= 2) {
        const size_t first = (seen - 1) * dim;
        for (size_t column = 0; column < dim; column++) {
            double total = 0;
            double sum = 0;
            double magnitude = 0;
            for (size_t key = 0; key < seen; key++) {
                double score = 0;
                for (size_t i = 0; i < dim; i++)
                    score += queries[first + i] * keys[key * dim + i];
                const double share = exp(score / sqrt((double)dim));
                total += share;
                sum += share * values[key * dim + column];
                magnitude += share * fabs(values[key * dim + column]);
            }
            verify(side.name, first + column, result[first + column], sum / total,
                   0x1p-6 * magnitude / total);
        }
    }
    free(queries);
    free(keys);
    free(values);
    free(result);
}

static void attention_row(size_t heads, size_t length, size_t dim) {
    char label[64];
    const cube_shape shape = cube_shape(heads, length, dim);
    const size_t count = heads * length * dim;
    q = cube_reshape(random_tensor(CUBE_BF16, count), shape);
    k = cube_reshape(random_tensor(CUBE_BF16, count), shape);
    v = cube_reshape(random_tensor(CUBE_BF16, count), shape);
    out = cube_reshape(empty_tensor(CUBE_BF16, count), shape);
    const double operations = 2.0 * (double)(count * (length + 1));
    const contender ours = {"the attention example", example_attention, operations};
    const contender peer = {"cube_attention", library_attention, operations};
    verify_attention(ours);
    verify_attention(peer);
    (void)snprintf(label, sizeof label, "tile attention bf16 %zux%zux%zu", heads, length, dim);
    compare(label, GIGAFLOPS, ours, peer);
}

BENCHMARK(cpu_tiles, "cpu") {
    matmul_row(2048, 2048, 2048);
    matmul_row(2000, 2008, 2040);
    attention_row(16, 1024, 128);
    attention_row(16, 1000, 128);
}
