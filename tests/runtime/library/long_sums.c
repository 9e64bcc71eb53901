/* No sum is one long f32 chain. Like terms show that best, as their roundings do not cancel. */
#include "products.h"
#include "scores.h"

static const number DRIFT = 1e-4;
static const number TERM = 0.1F;

/* A new tensor with one value throughout, which it holds only `stored` times. */
static cube_tensor repeated(cube_dtype dtype, cube_shape shape, cube_shape stored, number value) {
    return cube_broadcast(full(dtype, stored, value), shape);
}

static void expect_product_holds(cube_dtype dtype, size_t m, size_t k, bool b_along_k, bool tf32) {
    enum { N = 8 };
    const number term = tf32 ? held(CUBE_F16, TERM) : held(dtype, TERM);
    const cube_tensor a = full(dtype, cube_shape(m, k), 1);
    const cube_tensor b = b_along_k ? cube_transpose(full(dtype, cube_shape(N, k), term), 0, 1)
                                    : full(dtype, cube_shape(k, N), term);
    const cube_tensor out = full(CUBE_F32, cube_shape(m, N), NAN);
    OK(cube_matmul(client, out, a, b, &(cube_matmul_options){.allow_tf32 = tf32}));
    expect_all(HERE, out, term * k, DRIFT);
    OK(cube_free(client, a));
    OK(cube_free(client, b));
}

static void expect_products_hold(size_t few_rows_depth, size_t depth) {
    expect_product_holds(CUBE_F32, 1, few_rows_depth, true, false);
    expect_product_holds(CUBE_F32, 1, few_rows_depth, false, false);
    if (!depth)
        return;
    expect_product_holds(CUBE_F32, 5, depth, false, false);
    expect_product_holds(CUBE_F32, 5, depth, false, true);
    expect_product_holds(CUBE_F16, 5, depth, true, false);
}

static void expect_attention_holds(cube_dtype dtype, size_t queries, size_t keys, size_t dim) {
    const cube_shape shape = cube_shape(1, 1, queries, dim);
    const cube_tensor cache = repeated(dtype, cube_shape(1, 1, keys, dim), cube_shape(dim), TERM);
    const cube_tensor out = full(dtype, shape, NAN);
    OK(cube_attention(client, out, zeros(dtype, shape), cache, cache, NULL));
    expect_all(HERE, out, held(dtype, TERM), DRIFT + 2 * roundoff(dtype));
}

static void expect_lines_hold(size_t lines, size_t length, int axis) {
    const cube_tensor x =
        full(CUBE_F32, axis ? cube_shape(lines, length) : cube_shape(length, lines), TERM);
    const cube_tensor sums = zeros(CUBE_F32, cube_shape(lines));
    OK(cube_reduce(client, sums, x, CUBE_SUM, axis));
    expect_all(HERE, sums, TERM * length, DRIFT);
    OK(cube_scan(client, x, x, CUBE_SUM, axis, false));
    expect_all(HERE, cube_index(x, axis, length - 1), TERM * length, DRIFT);
    OK(cube_free(client, x));
}

static void expect_rows_hold(size_t rows, size_t columns) {
    const cube_shape shape = cube_shape(rows, columns);
    const cube_tensor out = zeros(CUBE_F32, shape);
    OK(cube_rms_norm(client, out, repeated(CUBE_F32, shape, cube_shape(columns), TERM), CUBE_NONE,
                     NULL));
    expect_all(HERE, cube_index(out, 1, 0), TERM / sqrtl(TERM * TERM + 1e-5), DRIFT);
    OK(cube_free(client, out));
}

TEST(long_sums_do_not_drift) {
    expect_products_hold(by_backend(1 << 14, 1 << 20, 1 << 22), by_backend(0, 1 << 17, 1 << 20));
    expect_attention_holds(CUBE_F32, 1, by_backend(1 << 14, 1 << 20, 1 << 22),
                           by_backend(8, 8, 128));
    expect_attention_holds(CUBE_F32, 5, by_backend(4200, 1 << 17, 1 << 18), 8);
    expect_lines_hold(16, by_backend(1 << 11, 1 << 19, 1 << 20), 0);
}

SLOW_TEST(sums_of_twenty_million_terms_do_not_drift) {
    enum { TERMS = 20000000 };
    SKIP_UNLESS(!is_slow(), "too long for a slow build");
    expect_products_hold(TERMS, TERMS);
    expect_attention_holds(CUBE_F32, 1, TERMS, 128);
    expect_attention_holds(CUBE_F32, 5, TERMS, 8);
    expect_attention_holds(CUBE_F16, 5, TERMS / 10, 64);
    expect_lines_hold(16, TERMS, 0);
    expect_lines_hold(1, TERMS, 1);
    expect_rows_hold(by_backend(0, 4, 64), TERMS);
}

/* Whole stretches, a ragged end, and on a device that has the time, several rounds. */
TEST(matmul_takes_a_depth_that_it_cuts) {
    product_trial p = aligned_product(BF16_F32_PAIR, by_backend(1, 5, 5), 131072 + 40, 2, 2);
    check_product(with_any_epilogue(p));
    for (size_t round = 0; round < by_backend(0, 3, 12); round++) {
        p = aligned_product(below(LENGTH(pairs)), round % 3 ? 5 : 2,
                            round ? 65537 + below(70000) : 270000, 5, below(4));
        p.a_batch = cube_shape(round % 2 + 1);
        p.out_layout = (layout)below(SHUFFLED + 1);
        check_product(with_any_epilogue(p));
    }
}

/* The top score keeps moving, so earlier sums shrink. */
static number slowly_rising(const trial *t, size_t index) {
    const size_t key = index / t->shape.extents[3] % t->shape.extents[2];
    return 4 * (number)key / t->shape.extents[2] + uniform();
}

TEST(attention_takes_keys_that_it_sums_in_runs) {
    attention_trial p = {CUBE_F32,
                         1,
                         1,
                         1,
                         5,
                         4200,
                         8,
                         {ALIGNED, ALIGNED, ALIGNED, ALIGNED},
                         {.causal = true},
                         .fill_keys = slowly_rising};
    check_attention(p);
    p.queries = 2;
    check_attention(p);
    if (is_slow())
        return;
    p.dtype = CUBE_F16;
    p.queries = 5;
    p.keys = 33000;
    check_attention(p);
}
