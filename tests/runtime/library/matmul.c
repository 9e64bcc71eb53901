/* cube_matmul. Sizes are m x k x n. */
#include "products.h"

static product_trial with_any_layout(product_trial p) {
    p.a_layout = below(4) ? (layout)below(BROADCAST + 1) : p.a_layout;
    p.b_layout = below(4) ? (layout)below(BROADCAST + 1) : p.b_layout;
    p.out_layout = below(4) ? (layout)below(SHUFFLED + 1) : ALIGNED_COLUMNS;
    return p;
}

/* Each leading axis is in both operands, or is 1 or missing in one of them. */
static product_trial with_any_batch(product_trial p, size_t rank) {
    p.a_batch.rank = p.b_batch.rank = rank;
    if (below(2))
        (below(3) ? &p.b_batch : &p.a_batch)->rank = below(rank + 1);
    for (size_t back = 1; back <= rank; back++) {
        const size_t extent = 1 + below(rank > 2 ? 2 : 3);
        if (back <= p.a_batch.rank)
            p.a_batch.extents[p.a_batch.rank - back] = below(4) ? extent : 1;
        if (back <= p.b_batch.rank)
            p.b_batch.extents[p.b_batch.rank - back] = below(4) ? extent : 1;
    }
    return p;
}

static size_t any_size(size_t most) {
    return below(24) ? (size_t)powl(most, sqrtl(fabsl(uniform()))) : 0;
}

TEST(matmul_takes_any_shape_layout_dtype_and_epilogue) {
    const size_t most = by_backend(100, 200, 400);
    for (size_t round = 0; round < by_backend(60, 96, 240); round++) {
        const product_trial p = aligned_product(round % LENGTH(pairs), any_size(most),
                                                any_size(most), any_size(most), below(4));
        check_product(with_any_epilogue(with_any_layout(p)));
    }
}

TEST(matmul_broadcasts_batches_of_any_rank) {
    for (size_t round = 0; round < by_backend(30, 60, 200); round++) {
        product_trial p = aligned_product(below(LENGTH(pairs)), 1 + below(9), 1 + below(20),
                                          1 + below(20), below(2) ? below(4) : 0);
        p = with_any_batch(with_any_epilogue(p), 1 + below(below(4) ? 3 : 6));
        check_product(below(2) ? with_any_layout(p) : p);
    }
}

TEST(matmul_takes_more_products_than_a_grid_has_rows) {
    SKIP_UNLESS(device.backend == CUBE_BACKEND_CUDA, "too many cubes for the time");
    product_trial p = aligned_product(F32_PAIR, 2, 3, 2, 0);
    p.a_batch = p.b_batch = cube_shape(65540);
    check_product(p);
}

TEST(matmul_over_no_terms_gives_the_epilogue_of_zeros) {
    const cube_tensor out = counting(CUBE_F32, cube_shape(2, 2), 1);
    OK(cube_matmul(client, out, zeros(CUBE_F32, cube_shape(2, 0)),
                   zeros(CUBE_F32, cube_shape(0, 2)), NULL));
    EXPECT(out, 0, 0, 0, 0);
    for (size_t pair = 0; pair < LENGTH(pairs); pair++)
        check_product(with_any_epilogue(aligned_product(pair, 1 + below(9), 0, 17, below(4))));
}

/* k is split over cubes where the columns are too few to fill the device. */
TEST(matmul_takes_few_rows_or_few_columns) {
    static const size_t kinds[] = {BF16_PAIR, F32_PAIR, F16_PAIR, BF16_F32_PAIR};
    static const size_t sizes[][2] = {{768, 72}, {8, 1001}, {4104, 9}, {523, 136}, {67, 300}};
    for (size_t round = 0; round < by_backend(20, 20, 100); round++) {
        const size_t *size = sizes[round / 4 % LENGTH(sizes)];
        const size_t few = below(2) ? 1 : 2 + below(3);
        const size_t many = size[1] * by_backend(1, 1, 1 + round / 20);
        const bool tall = below(5) == 0;
        product_trial p = aligned_product(kinds[below(LENGTH(kinds))], tall ? many : few, size[0],
                                          tall ? few : many, round % 2 * 2);
        p = with_any_epilogue(p);
        check_product(round % 4 >= 2 && below(2) ? with_any_layout(p) : p);
    }
}

TEST(matmul_takes_few_rows_of_a_misaligned_b) {
    static const size_t sizes[][2] = {{300, 401}, {70, 57}, {4100, 13}, {45, 121}};
    for (size_t round = 0; round < by_backend(8, 4, 24); round++) {
        const size_t *size = sizes[round % LENGTH(sizes)];
        const size_t wider = size[0] < 4096 ? 1 + round / 8 * 8 : 1;
        product_trial p = aligned_product(below(2) ? BF16_PAIR : F32_PAIR, round / 4 % 2 ? 3 : 1,
                                          size[0], size[1] * wider, 0);
        p.b_layout = (layout)below(PADDED + 1);
        check_product(with_any_epilogue(p));
    }
}

/* The stride of an axis of extent 1 may be anything. */
TEST(matmul_takes_few_rows_over_one_term) {
    for (size_t round = 0; round < 24; round++) {
        product_trial p =
            aligned_product(round % 2 ? BF16_PAIR : F32_PAIR, 1 + below(4), 1, 5 + round, 0);
        p.a_layout = p.b_layout = PACKED;
        check_product(p);
    }
}

TEST(matmul_activates_minus_infinity_to_zero) {
    static const size_t kinds[] = {BF16_PAIR, F16_PAIR, F32_PAIR, F64_PAIR};
    for (size_t round = 0; round < 2 * LENGTH(kinds); round++) {
        const cube_dtype dtype = pairs[kinds[round / 2]][0];
        const size_t rows = round % 2 ? 1 : 8;
        const cube_tensor a = full(dtype, cube_shape(rows, 8), -INFINITY);
        const cube_tensor b = full(dtype, cube_shape(8, 8), 1);
        for (cube_activation activation = CUBE_RELU; activation <= CUBE_SILU; activation++) {
            const cube_tensor out = full(dtype, cube_shape(rows, 8), NAN);
            OK(cube_matmul(client, out, a, b, &(cube_matmul_options){.activation = activation}));
            expect_all(HERE, out, 0, 0);
        }
    }
}

static number with_nan(const trial *t, size_t index) {
    return index % 997 == 5 ? NAN : centred_operand(t, index);
}

static number lowest_i8(const trial *t, size_t index) {
    (void)t, (void)index;
    return -128;
}

TEST(matmul_keeps_nan_to_its_row_and_column) {
    static const size_t kinds[] = {BF16_PAIR, F32_PAIR, E4M3_PAIR};
    for (size_t round = 0; round < 2 * LENGTH(kinds); round++) {
        product_trial p = aligned_product(kinds[round / 2], round % 2 ? 3 : 40, 37, 70, below(4));
        p.fill = with_nan;
        check_product(with_any_epilogue(p));
    }
}

TEST(matmul_wraps_at_32_bits) {
    SKIP_UNLESS(!is_slow(), "too long for a slow build");
    product_trial p = aligned_product(I8_PAIR, 5, (1 << 17) + 16, 5, 2);
    p.fill = lowest_i8;
    check_product(p);
}

static cube_status by_own_transpose(cube_tensor out, cube_tensor x) {
    return cube_matmul(client, out, cube_slice(x, 0, 0, out.shape[0]), cube_transpose(x, 0, 1),
                       NULL);
}

static cube_status by_itself(cube_tensor out, cube_tensor x) {
    return cube_matmul(client, out, cube_slice(x, 0, 0, out.shape[0]), x, NULL);
}

TEST(matmul_repeats_bit_for_bit) {
    const size_t side = by_backend(72, 256, 2048);
    const cube_tensor values = cube_slice(mixed_sizes(), 0, 0, side * side);
    for (cube_dtype dtype = CUBE_BF16; dtype <= CUBE_F32; dtype++) {
        const cube_tensor x = zeros(dtype, cube_shape(side, side));
        OK(cube_copy(client, x, cube_reshape(values, cube_shape(side, side))));
        expect_repeatable(by_itself, zeros(CUBE_F32, cube_shape(1, side)), x);
        expect_repeatable(by_own_transpose, zeros(CUBE_F32, cube_shape(2, side)), x);
        expect_repeatable(by_own_transpose, zeros(CUBE_F32, cube_shape(side / 4, side)), x);
    }
}

#define WITH_OPTIONS(out, a, b, ...) \
    cube_matmul(client, out, a, b, &(cube_matmul_options){__VA_ARGS__})

TEST(matmul_says_what_is_wrong_with_its_tensors) {
    const cube_tensor a = zeros(CUBE_F32, cube_shape(2, 3));
    const cube_tensor b = zeros(CUBE_F32, cube_shape(3, 3));
    const cube_tensor out = zeros(CUBE_F32, cube_shape(2, 3));
    const cube_tensor halves = zeros(CUBE_F16, cube_shape(3, 3));
    const cube_tensor whole = zeros(CUBE_I32, cube_shape(3, 3));
    REFUSED(cube_matmul(client, out, a, a, NULL),
            "cube_matmul: 'a' has shape [2, 3] and 'b' has shape [2, 3]", "column for each row");
    REFUSED(cube_matmul(client, out, a, cube_index(b, 0, 0), NULL), "[3]", "two axes or more");
    REFUSED(cube_matmul(client, out, cube_broadcast(a, cube_shape(4, 2, 3)),
                        cube_broadcast(b, cube_shape(5, 3, 3)), NULL),
            "[4, 2, 3]", "[5, 3, 3]", "leading axes do not broadcast");
    REFUSED(cube_matmul(client, out, b, b, NULL), "'out' has shape [2, 3], where [3, 3] is needed");
    REFUSED(cube_matmul(client, out, a, halves, NULL), "'a' is f32 and 'b' is f16");
    REFUSED(cube_matmul(client, b, whole, whole, NULL), "'a' is i32, where f16, bf16");
    REFUSED(cube_matmul(client, whole, halves, halves, NULL),
            "'out' is i32, but a product of f16 is f16 or f32");
    REFUSED(cube_matmul(client, a, a, b, NULL), "'out' overlaps 'a'");
    REFUSED(cube_matmul(client, cube_slice(b, 0, 1, 3), a, b, NULL), "'out' overlaps 'b'");
    REFUSED(cube_matmul(client, out, a, CUBE_NONE, NULL), "'b' is CUBE_NONE");
    REFUSED(
        cube_matmul(client, cube_broadcast(cube_index(out, 0, 0), cube_shape(2, 3)), a, b, NULL),
        "'out' is broadcast on axis 0");
}

TEST(matmul_says_what_is_wrong_with_its_options) {
    const cube_tensor x = zeros(CUBE_I8, cube_shape(2, 2));
    const cube_tensor out = zeros(CUBE_F32, cube_shape(2, 2));
    const cube_tensor whole = zeros(CUBE_I32, cube_shape(2, 2));
    REFUSED(WITH_OPTIONS(out, x, x, .bias = zeros(CUBE_F32, cube_shape(3))),
            "'bias' has shape [3], where [2] is needed");
    REFUSED(WITH_OPTIONS(out, x, x, .bias = cube_index(x, 0, 0)), "'bias' is i8, where f32");
    REFUSED(WITH_OPTIONS(out, x, x, .bias = cube_index(out, 0, 0)), "'out' overlaps 'bias'");
    REFUSED(WITH_OPTIONS(out, x, x, .scale = NAN), "scale is nan, but must be finite");
    REFUSED(WITH_OPTIONS(out, x, x, .scale = 1e39), "scale is 1e+39", "finite as an f32");
    REFUSED(WITH_OPTIONS(out, x, x, .activation = (cube_activation)5), "activation is 5");
    REFUSED(WITH_OPTIONS(out, x, x, .reserved = {1}), "reserved fields of cube_matmul_options");
    REFUSED(WITH_OPTIONS(out, x, x, .reserved8 = {1}), "reserved fields");
    const cube_tensor other = zeros(CUBE_F32, cube_shape(2, 2));
    REFUSED(WITH_OPTIONS(out, x, x, .residual = &out), "'out' overlaps 'residual'");
    REFUSED(WITH_OPTIONS(out, x, x, .residual = &whole), "'residual' is i32, where f32");
    REFUSED(WITH_OPTIONS(out, x, x, .gradient_at = &other), "but there is no activation");
    REFUSED(WITH_OPTIONS(out, x, x, .pre_activation = &other, .residual = &other),
            "'pre_activation' overlaps 'residual'");
    REFUSED(WITH_OPTIONS(whole, x, x, .residual = &other), "an i32 'out' takes no residual");
    const cube_tensor three = zeros(CUBE_F32, cube_shape(3));
    REFUSED(WITH_OPTIONS(out, x, x, .row_scales = &three),
            "'row_scales' has shape [3], which does not broadcast to [2]");
    REFUSED(WITH_OPTIONS(out, x, x, .column_scales = &x), "'column_scales' is i8, where f32");
    REFUSED(WITH_OPTIONS(whole, x, x, .column_scales = &three),
            "takes no scales for rows or columns");
    REFUSED(WITH_OPTIONS(whole, x, x, .scale = 2), "scale is 2, but must be 1 for an i32 'out'");
    REFUSED(WITH_OPTIONS(whole, x, x, .activation = CUBE_GELU), "no activation but CUBE_RELU");
}

/* One wave of the largest tiles and eight rows more. Row i of a picks out row 3i of b. */
TEST(matmul_takes_a_ragged_last_row_of_tiles) {
    SKIP_UNLESS(device.features & CUBE_FEATURE_SM90A, "only Hopper's path has waves");
    enum { ROWS = 264, DEPTH = 2056 };
    const size_t columns = device.processors / 2 * 256;
    f32 *picks = scratch(sizeof(f32[ROWS][DEPTH])), *got = scratch(ROWS * columns * sizeof *got);
    i8 *digits = scratch(DEPTH * columns);
    cube_tensor wide_a, narrow_b;
    for (size_t i = 0; i < DEPTH * columns; i++)
        digits[i] = (i8)(i % 251 - 125);
    for (size_t row = 0; row < ROWS; row++)
        picks[row * DEPTH + 3 * row] = 1;
    OK(cube_upload(client, &wide_a, CUBE_F32, cube_shape(ROWS, DEPTH), picks));
    OK(cube_upload(client, &narrow_b, CUBE_I8, cube_shape(DEPTH, columns), digits));
    const cube_tensor b = zeros(CUBE_BF16, cube_shape(DEPTH, columns));
    OK(cube_copy(client, b, narrow_b));
    for (size_t transposed = 0; transposed < by_backend(1, 1, 2); transposed++) {
        const cube_tensor out = zeros(CUBE_F32, cube_shape(ROWS, columns));
        const cube_tensor a = transposed
                                  ? cube_transpose(zeros(CUBE_BF16, cube_shape(DEPTH, ROWS)), 0, 1)
                                  : zeros(CUBE_BF16, cube_shape(ROWS, DEPTH));
        size_t wrong = 0;
        OK(cube_copy(client, a, wide_a));
        OK(cube_matmul(client, out, a, b, NULL));
        expect_path(HERE, "matmul/wgmma");
        OK(cube_read(client, out, got, ROWS * columns * sizeof *got));
        for (size_t i = 0; i < ROWS * columns; i++) {
            const size_t row = i / columns;
            wrong += got[i] != (f32)digits[row * 3 * columns + i % columns];
        }
        ck_assert_uint_eq(wrong, 0);
    }
}
