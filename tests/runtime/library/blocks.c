/* The quantised dtypes: as tensors, as a source of cube_copy, and as b of cube_matmul. */
#include "blocks.h"

static number half_at(const u8 *bytes) {
    return decoded(CUBE_F16, bytes[0] | bytes[1] << 8);
}

static int q4_k_factor(const u8 *packed, size_t piece, size_t of_minimum) {
    if (piece < 4)
        return packed[piece + 4 * of_minimum] & 63;
    return (packed[piece + 4] >> 4 * of_minimum & 15) |
           packed[piece - 4 + 4 * of_minimum] >> 6 << 4;
}

static number value_in(cube_dtype dtype, const u8 *block, size_t i) {
    if (dtype == CUBE_Q8_0)
        return half_at(block) * (i8)block[2 + i];
    if (dtype == CUBE_Q4_0)
        return half_at(block) * ((block[2 + i % 16] >> i / 16 * 4 & 15) - 8);
    if (dtype == CUBE_Q5_0)
        return half_at(block) *
               ((block[6 + i % 16] >> i / 16 * 4 & 15) + 16 * (block[2 + i / 8] >> i % 8 & 1) - 16);
    if (dtype == CUBE_Q4_K)
        return held(CUBE_F32, half_at(block) * q4_k_factor(block + 4, i / 32, 0) *
                                      (block[16 + i / 64 * 32 + i % 32] >> i / 32 % 2 * 4 & 15) -
                                  half_at(block + 2) * q4_k_factor(block + 4, i / 32, 1));
    const int low = block[i / 128 * 64 + i % 64] >> i / 64 % 2 * 4 & 15;
    const int top = block[128 + i / 128 * 32 + i % 32] >> i / 32 % 4 * 2 & 3;
    return half_at(block + 208) * (i8)block[192 + i / 16] * (low + 16 * top - 32);
}

/* Random blocks with modest scales. The rows may have gaps, and begin anywhere that they may. */
static array place_blocks(cube_dtype dtype, size_t rows, size_t columns, bool aligned) {
    const size_t block = cube_traits_of(dtype).block, size = cube_dtype_size(dtype);
    const size_t across = cube_div_ceil(columns, block), lead = aligned ? 0 : 2 * below(8);
    const size_t pitch = aligned ? cube_div_ceil(across, 8) * 8 : across + below(2);
    const size_t scales = dtype == CUBE_Q6_K ? 208 : 0, bytes = lead + rows * pitch * size;
    u8 *host = scratch(bytes);
    for (size_t i = 0; i < bytes; i++)
        host[i] = (u8)random_bits();
    for (size_t i = 0; i < rows * pitch; i++)
        for (size_t which = 0; which <= (dtype == CUBE_Q4_K); which++)
            host[lead + i * size + scales + 2 * which + 1] &= 0x9f;
    number *values = new_numbers(rows * across * block);
    for (size_t i = 0; i < rows * across * block; i++)
        values[i] =
            value_in(dtype, host + lead + (i / block / across * pitch + i / block % across) * size,
                     i % block);
    array made = {.values = values};
    OK(cube_upload(client, &made.whole, CUBE_U8, cube_shape(bytes), host));
    const cube_tensor all = cube_reinterpret(cube_slice(made.whole, 0, lead, bytes), dtype);
    made.view =
        cube_slice(cube_reshape(all, cube_shape(rows, pitch * block)), 1, 0, across * block);
    return made;
}

static array new_blocks(cube_dtype dtype, size_t rows, size_t columns) {
    return place_blocks(dtype, rows, columns, false);
}

void check_dequantise(cube_dtype dtype, size_t rows, size_t columns, layout how) {
    const array x = new_blocks(dtype, rows, columns);
    const trial t = {dtype, cube_shape_of(x.view), .out_layout = how,
                     .out_dtype = random_dtype(CUBE_F16, CUBE_F32)};
    const array out = new_output(t.out_dtype, t.shape, how);
    const int other = (int)below(2);
    OK(cube_copy(client, cube_transpose(out.view, 0, other), cube_transpose(x.view, 0, other)));
    const number *actual = results_of(&t, out);
    for (size_t i = 0; i < cube_elements(x.view); i++)
        expect_same(HERE, cube_dtype_name(dtype), i, actual[i], held(t.out_dtype, x.values[i]));
    OK(cube_free(client, x.whole));
    end_trial();
}

/* Rounding to bytes moves a value by half a step of the largest in its block. */
static number largest_near(const number *row, size_t at) {
    number largest = 0;
    for (size_t i = at / 32 * 32; i < at / 32 * 32 + 32; i++)
        largest = fmaxl(largest, fabsl(row[i]));
    return largest;
}

void check_quantised_product(product_trial p, cube_dtype dtype, bool along_n) {
    const array b = along_n ? new_blocks(dtype, p.k, p.n)
                            : place_blocks(dtype, p.n, p.k, p.b_layout == ALIGNED_COLUMNS);
    *(along_n ? &p.n : &p.k) = b.view.shape[1];
    const size_t batch = p.a_batch.rank ? 2 : 1;
    const trial t = {p.dtype,     cube_shape(batch, p.m, p.k), p.a_layout, p.out_layout,
                     p.out_dtype, .fill = centred_operand};
    const array a = new_input(&t);
    const array out =
        new_result(p.out_dtype, cube_shape(batch, p.m, p.n), p.out_layout, p.options.accumulate);
    const array bias =
        p.biased ? new_result(p.out_dtype, cube_shape(p.n), any_layout(), true) : ABSENT;
    p.options.bias = bias.view;
    p.options.allow_tf32 = false;
    OK(cube_matmul(client, out.view, a.view, along_n ? b.view : cube_transpose(b.view, 0, 1),
                   &p.options));

    const bool rounds_a = strcmp(cube_last_path(), "matmul/blocks_i8") == 0;
    const bool rounds_b = strcmp(cube_last_path(), "matmul/dequantised") == 0 ||
                          strcmp(cube_last_path(), "matmul/blocks_wgmma") == 0;
    ck_assert(!rounds_a || p.options.allow_i8);
    const number *actual = results_of(&t, out), scale = p.options.scale != 0 ? p.options.scale : 1;
    const number unit = (16 + 2 * sqrtl(p.k)) * roundoff(CUBE_F32);
    number *errors = new_numbers(p.k);
    for (size_t at = 0; at < cube_elements(out.view); at++) {
        const number *row = a.values + at / p.n * p.k;
        for (size_t i = 0; i < p.k && at % p.n == 0; i++)
            errors[i] = rounds_a ? largest_near(row, i) / 250 : unit * fabsl(row[i]);
        if (cube_elements(out.view) * p.k > REFERENCE_TERMS && at % p.n + 1 < p.n &&
            below(cube_elements(out.view) * p.k) > REFERENCE_TERMS)
            continue;
        running sum = {0, 0};
        for (size_t i = 0; i < p.k; i++) {
            const number weight = b.values[along_n ? i * p.n + at % p.n : at % p.n * p.k + i];
            sum.value += row[i] * (rounds_b ? held(p.dtype, weight) : weight);
            sum.slack += errors[i] * fabsl(weight);
        }
        const number value = scale * sum.value + (p.biased ? bias.values[at % p.n] : 0) +
                             (out.values ? out.values[at] : 0);
        expect_near(&t, cube_dtype_name(dtype), at, p.out_dtype, actual[at],
                    activated(value, p.options.activation),
                    1.2 * fabsl(scale) * sum.slack + unit * (2 + fabsl(value)));
    }
    OK(cube_free(client, b.whole));
    end_trial();
}

TEST(each_quantised_dtype_becomes_floats_bit_for_bit) {
    for (cube_dtype dtype = CUBE_Q8_0; dtype <= CUBE_Q6_K; dtype++)
        for (layout how = PACKED; how <= SHUFFLED; how++)
            check_dequantise(dtype, 3, 512, how);
}

TEST(each_quantised_dtype_is_a_matmuls_b_on_each_path) {
    static const size_t rows[] = {1, 3, 17};
    for (cube_dtype dtype = CUBE_Q8_0; dtype <= CUBE_Q6_K; dtype++)
        for (size_t round = 0; round < 2 * LENGTH(rows); round++) {
            product_trial p =
                aligned_product(F32_PAIR, rows[round / 2], round < 4 ? 1280 : 256, 11, 0);
            p.options.allow_i8 = round % 2;
            check_quantised_product(p, dtype, false);
            expect_path(HERE, round >= 4  ? "matmul/dequantised"
                              : round % 2 ? "matmul/blocks_i8"
                                          : "matmul/blocks");
        }
}

/* A GPU's planes share out short columns, long ones and many. */
TEST(one_row_is_rounded_to_bytes_at_any_depth) {
    const size_t sides[][2] = {
        {32, 5}, {4128, 9}, {by_backend(64, 64, 512), by_backend(700, 700, 20001)}, {32768, 2}};
    for (size_t i = 0; i < LENGTH(sides) * by_backend(1, 1, 5); i++) {
        const size_t *side = sides[i % LENGTH(sides)];
        product_trial p = aligned_product(i % 3 ? BF16_F32_PAIR : F16_PAIR, 1, side[0], side[1], 0);
        p.options = (cube_matmul_options){.accumulate = below(2), .allow_i8 = true};
        check_quantised_product(p, any_quantised(), false);
        expect_path(HERE, "matmul/blocks_i8");
    }
}

/* Each tile, with a ragged depth, and with one that is cut into stretches. */
TEST(each_quantised_dtype_is_unpacked_for_hoppers_tensor_cores) {
    SKIP_UNLESS(device.features & CUBE_FEATURE_SM90A, "it needs Hopper");
    static const size_t types[] = {BF16_PAIR, F16_PAIR, BF16_F32_PAIR};
    const size_t sides[][3] = {{2, 288, 70},
                               {13, by_backend(2304, 2304, 9248), 40},
                               {60, 544, by_backend(130, 130, 9000)},
                               {by_backend(250, 250, 500), 1056, by_backend(250, 250, 8200)}};
    for (cube_dtype dtype = CUBE_Q8_0; dtype <= CUBE_Q6_K; dtype++)
        for (size_t i = 0; i < LENGTH(sides) - (is_slow() && dtype != CUBE_Q4_0); i++) {
            product_trial p =
                aligned_product(types[below(3)], sides[i][0], sides[i][1], sides[i][2], 2);
            p.a_batch.rank = i == 0;
            check_quantised_product(below(2) ? p : with_any_epilogue(p), dtype, false);
            expect_path(HERE, "matmul/blocks_wgmma");
        }
}

/* Whole numbers up to 127 survive the rounding, so this has no slack to hide in. */
TEST(rounding_to_bytes_is_exact_where_it_can_be_and_keeps_nan) {
    for (cube_dtype dtype = CUBE_Q8_0; dtype <= CUBE_Q6_K; dtype++) {
        const array b = new_blocks(dtype, 1, 512);
        number x[2 * 512], sum = 0, size = 0;
        for (size_t i = 0; i < 512; i++) {
            x[i] = x[512 + i] = i % 32 == i / 32 ? -127 : (number)below(255) - 127;
            sum += x[i] * b.values[i];
            size += fabsl(x[i] * b.values[i]);
        }
        x[700] = dtype % 2 ? NAN : INFINITY;
        const cube_tensor out = zeros(CUBE_F32, cube_shape(2, 1));
        OK(cube_matmul(client, out, matrix_of(CUBE_F32, x, 2, 512), cube_transpose(b.view, 0, 1),
                       &(cube_matmul_options){.allow_i8 = true}));
        const number *actual = values_of(HERE, out);
        ck_assert(fabsl(actual[0] - sum) <= 1e-6 * size && isnan(actual[1]));
        for (size_t row = 0; row < 2; row++)
            OK(cube_matmul(client, cube_slice(out, 0, 1 - row, 2 - row),
                           matrix_of(CUBE_F32, x + 512 * row, 1, 512), cube_transpose(b.view, 0, 1),
                           &(cube_matmul_options){.allow_i8 = true}));
        actual = values_of(HERE, out);
        ck_assert(fabsl(actual[1] - sum) <= 1e-6 * size && isnan(actual[0]));
    }
}

TEST(a_wide_quantised_b_is_dequantised_in_parts) {
    SKIP_UNLESS(!is_slow(), "too long for a slow build");
    enum { K = 4096, N = 2600, M = 9 };
    const array b = new_blocks(CUBE_Q4_0, 1, K);
    const cube_tensor bias = counting(CUBE_F32, cube_shape(N), 0),
                      out = zeros(CUBE_F32, cube_shape(M, N));
    number sum = 0;
    for (size_t i = 0; i < K; i++)
        sum += b.values[i];
    OK(cube_matmul(client, out, full(CUBE_F32, cube_shape(M, K), 1),
                   cube_transpose(cube_broadcast(b.view, cube_shape(N, K)), 0, 1),
                   &(cube_matmul_options){.bias = bias}));
    const number *actual = values_of(HERE, out);
    for (size_t i = 0; i < (size_t)M * N; i++)
        ck_assert(fabsl(actual[i] - sum - (number)(i % N)) < 1e-3);
}

TEST(a_quantised_tensor_counts_values_and_holds_blocks) {
    u8 host[4 * 18], back[sizeof host];
    for (size_t i = 0; i < sizeof host; i++)
        host[i] = (u8)i;
    cube_tensor w, other;
    OK(cube_upload(client, &w, CUBE_Q4_0, cube_shape(2, 64), host));
    OK(cube_empty(client, &other, CUBE_Q4_0, cube_shape(2, 32)));
    OK(cube_copy(client, other, cube_slice(w, 1, 32, 64)));
    OK(cube_read(client, other, back, 36));
    ck_assert(memcmp(back, host + 18, 18) == 0 && memcmp(back + 18, host + 54, 18) == 0);
    ck_assert_uint_eq(cube_reinterpret(w, CUBE_U8).shape[1], 36);
    ck_assert(!cube_overlaps(client, cube_slice(w, 1, 0, 32), cube_slice(w, 1, 32, 64)));
    ck_assert(cube_overlaps(client, cube_index(w, 0, 1),
                            cube_slice(cube_reinterpret(w, CUBE_U8), 1, 35, 36)));
    OK(cube_free(client, w));
}

TEST(a_quantised_tensor_says_what_is_wrong) {
    const cube_tensor w = zeros(CUBE_Q4_K, cube_shape(2, 512)),
                      x = zeros(CUBE_F32, cube_shape(2, 512));
    cube_tensor made;
    u8 host[4 * 144];
    REFUSED(cube_empty(client, &made, CUBE_Q8_0, cube_shape(2, 33)),
            "q8_0 needs whole blocks of 32", "[2, 33]");
    REFUSED(cube_validate(client, cube_slice(w, 1, 128, 384)), "whole blocks of 256",
            "begins at value 128");
    REFUSED(cube_read(client, cube_transpose(w, 0, 1), host, sizeof host),
            "must run along the last axis");
    REFUSED(cube_write(client, w, host, 1024), "has 1024 bytes", "has 576");
    REFUSED(cube_validate(client, cube_reinterpret(cube_transpose(w, 0, 1), CUBE_U8)),
            "needs whole blocks of q4_k");
    REFUSED(cube_copy(client, w, x), "'x' is f32 and 'out' is q4_k", "comes from no other");
    REFUSED(cube_softmax(client, x, w), "'x' is q4_k");
    REFUSED(cube_reduce(client, cube_index(w, 0, 0), x, CUBE_SUM, 0),
            "does not reduce f32 into q4_k");
    REFUSED(
        cube_matmul(client, zeros(CUBE_F32, cube_shape(2, 2)), w, cube_transpose(x, 0, 1), NULL),
        "'a' is q4_k");
    REFUSED(cube_matmul(client, zeros(CUBE_F64, cube_shape(2, 2)),
                        zeros(CUBE_F64, cube_shape(2, 512)), cube_transpose(w, 0, 1), NULL),
            "beside a 'b' of q4_k it needs f16, bf16 or f32");
}
