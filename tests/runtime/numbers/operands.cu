/* Integer operations on constants, mixed types, vectors and packed bytes; and zero divisors. */
#include "../harness/reference.h"

enum { THREE = 3 };

/* `zero` is 0, as a constant or not. */
#define KNOWN(zero) \
    { \
        cube_rem(zero - 5, 3), cube_mod(zero - 5, THREE), cube_div_ceil(zero - 36, 5), \
            cube_div_ceil(zero + INT32_MAX, 2), cube_mod(zero + 16777219, 2), \
            cube_div_floor(zero + INT32_MIN, -1), cube_mod((i8)(zero - 5), 300), \
            (i64)cube_div_ceil((usize)(zero + 10), 4), cube_saturating_add((u8)(zero + 250), 10), \
            cube_saturating_sub(5, (u16)(zero + 9)), cube_wrapping_mul((i8)(zero + 100), 2), \
            cube_saturating_add(zero + INT32_MAX, 1), cube_clz((u8)(zero + 1)), \
            cube_min((u32)(zero - 1), 9), cube_popcount(THREE), \
            cube_clamp(zero - 7, -THREE, THREE), cube_mul_hi((u32)(zero - 1), 16), \
            cube_saturating_add((i16)(zero + 32700), (u8)200), \
            cube_saturating_mul((i64)(zero + 1000), (i8)100) \
    }
#define ANSWERS \
    -2, 1, -7, 1 << 30, 1, INT32_MIN, 295, 3, 255, 0, -56, INT32_MAX, 7, 9, 2, -3, 15, 32767, 100000
enum { KNOWN_COUNT = 19 };

cube_kernel(known_integers, cube_scalar(i32, zero), cube_out(i64, y, 2)) {
    const i64 results[2][KNOWN_COUNT] = {KNOWN(0), KNOWN(zero)};
    for (u32 i = 0; i < KNOWN_COUNT; i++)
        cube_store(y, UNIT_POS, i, results[UNIT_POS][i]);
}

TEST(integers_agree_as_constants_as_variables_and_on_the_host) {
    const cube_tensor y = zeros(CUBE_I64, cube_shape(2, KNOWN_COUNT));
    OK(cube_launch(client, known_integers, ONE_CUBE(2), 0, y));
    EXPECT(y, ANSWERS, ANSWERS);
    const volatile i32 zero = 0;
    const i64 results[2][KNOWN_COUNT] = {KNOWN(0), KNOWN(zero)};
    OK(cube_write(client, y, results, sizeof results));
    EXPECT(y, ANSWERS, ANSWERS);
}

cube_kernel(divide, cube_scalar(u32, which), cube_scalar(i32, by), cube_out(i32, y)) {
    cube_store(y, 0,
               cube_match(which, cube_arm(0, cube_rem(7, by)), cube_arm(1, cube_mod(7, by)),
                          cube_arm(2, cube_div_floor(7, by)), cube_else(cube_div_ceil(7, by))));
}

TEST(a_zero_divisor_is_a_fault_in_a_kernel_and_gives_0_on_the_host) {
    const char *const names[] = {"cube_rem", "cube_mod", "cube_div_floor", "cube_div_ceil"};
    const cube_tensor y = zeros(CUBE_I32, cube_shape(1));
    for (u32 which = 0; which < 4; which++) {
        OK(cube_launch(client, divide, ONE_CUBE(1), which, 0, y));
        FAILS(CUBE_ERROR_FAULT, cube_wait(client), names[which], "divides by zero", "operands.cu");
        ck_assert_int_eq(cube_last_fault()->kind, CUBE_FAULT_DIVISION);
    }
    const volatile i32 zero = 0;
    const i32 results[] = {cube_rem(7, zero), cube_mod(7, zero), cube_div_floor(7, zero),
                           cube_div_ceil(7, zero)};
    for (size_t i = 0; i < 4; i++)
        ck_assert_int_eq(results[i], 0);
    OK(cube_launch(client, divide, ONE_CUBE(1), 3, 2, y));
    EXPECT(y, 4);
}

cube_kernel(integer_vectors, cube_in(i8, x), cube_in(f32, reals), cube_out(f32, y, 2)) {
    const cube_vec(i8, 4) a = cube_load_vec(x, 0, 4);
    const cube_vec(f32, 4) b = cube_load_vec(reals, 0, 4);
    const cube_vec(i8, 4) rows[] = {cube_mod(a, 3),
                                    cube_div_floor(100, a),
                                    cube_saturating_add(a, a),
                                    cube_saturating_sub(-2, a),
                                    cube_popcount(a),
                                    cube_clamp(a, -6, 6),
                                    cube_vec_cast(i8, b),
                                    cube_vec_cast(i8, cube_vec_cast(i32, b))};
    for (u32 row = 0; row < 8; row++)
        cube_store_vec(y, row, 0, rows[row]);
    cube_store_vec(y, 8, 0, cube_vec_cast(e4m3, a));
    cube_store_vec(y, 9, 0, cube_vec_cast(bool, cube_vec_select(a < 0, 0.0F, 0.5F)));
}

TEST(integer_operations_and_casts_take_vectors) {
    const cube_tensor y = zeros(CUBE_F32, cube_shape(10, 4));
    OK(cube_launch(client, integer_vectors, ONE_CUBE(1), TENSOR(CUBE_I8, -128, -5, 7, 127),
                   TENSOR(CUBE_F32, NAN, -2.75, 510, -INFINITY), y));
    EXPECT(cube_slice(y, 0, 0, 2), 1, 1, 1, 1, -1, -20, 14, 0);
    EXPECT(cube_slice(y, 0, 2, 4), -128, -10, 14, 127, 126, 3, -9, -128);
    EXPECT(cube_slice(y, 0, 4, 6), 1, 7, 3, 7, -6, -5, 6, 6);
    EXPECT(cube_slice(y, 0, 6, 8), 0, -2, 127, -128, 0, -2, -2, 0);
    EXPECT(cube_slice(y, 0, 8, 10), -128, -5, 7, 128, 0, 0, 1, 1);
}

cube_kernel(dot_bytes, cube_in(u32, x, 2), cube_in(u32, sums), cube_out(i64, y, 2)) {
    const u32 a = cube_load(x, 0, UNIT_POS);
    const u32 b = cube_load(x, 1, UNIT_POS);
    const u32 sum = cube_load(sums, UNIT_POS);
    cube_store(y, 0, UNIT_POS, cube_dot4_i8(a, b, sum));
    cube_store(y, 1, UNIT_POS, cube_dot4_u8(a, b, sum));
    cube_store(y, 2, UNIT_POS, cube_dot4_u8_i8(a, b, sum));
}

TEST(dot_products_of_packed_bytes_wrap) {
    enum { COUNT = 1024 };
    /* The types of a's bytes, of b's, and of the result. */
    const cube_dtype types[3][3] = {
        {CUBE_I8, CUBE_I8, CUBE_I32}, {CUBE_U8, CUBE_U8, CUBE_U32}, {CUBE_U8, CUBE_I8, CUBE_I32}};
    const number *x = sample_pairs(CUBE_U32, COUNT);
    const number *sums = samples(CUBE_U32, COUNT);
    const cube_tensor y = zeros(CUBE_I64, cube_shape(3, COUNT));
    OK(cube_launch(client, dot_bytes, ONE_CUBE(COUNT), matrix_of(CUBE_U32, x, 2, COUNT),
                   tensor_of(HERE, CUBE_U32, sums, COUNT), y));
    const number *actual = values_of(HERE, y);
    for (size_t i = 0; i < 3 * COUNT; i++) {
        const cube_dtype *type = types[i / COUNT];
        i64 sum = (i64)sums[i % COUNT];
        for (int shift = 0; shift < 32; shift += 8)
            sum += (i64)decoded(type[0], (u64)x[i % COUNT] >> shift) *
                   (i64)decoded(type[1], (u64)x[COUNT + i % COUNT] >> shift);
        expect_same(HERE, "dot", i, actual[i], decoded(type[2], (u64)sum));
    }
}
