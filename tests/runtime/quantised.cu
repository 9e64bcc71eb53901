/* What quantised kernels need: byte products, shuffles, look-ups, tables and fields. */
#include "harness/reference.h"

#define DOTS(first, lanes) \
    { \
        cube_let(left, cube_load_vec(a, at + first, lanes)); \
        cube_let(right, cube_load_vec(b, at + first, lanes)); \
        cube_store_vec(y, 0, at + first, cube_dot4_i8(left, right, right)); \
        cube_store_vec(y, 1, at + first, cube_dot4_u8(left, right, right)); \
        cube_store_vec(y, 2, at + first, cube_dot4_u8_i8(left, right, right)); \
        cube_store_vec(y, 3, at + first, cube_dot4_u8_i8(left & 0x0f0f0f0f, right, -7)); \
    }

cube_kernel(byte_products, cube_in(u32, a), cube_in(u32, b), cube_out(u32, y, 2)) {
    const usize at = 32 * ABSOLUTE_POS;
    DOTS(0, 16)
    DOTS(16, 8)
    DOTS(24, 4)
    DOTS(28, 2)
    DOTS(30, 2)
}

/* Most bytes are at the ends of their ranges, where two products pass 16 bits. */
static u32 extreme_bytes(void) {
    static const u8 ends[] = {0x80, 0x80, 0x7f, 0xff, 0xff};
    u32 word = 0;
    for (int i = 0; i < 4; i++)
        word = word << 8 | (random_bits() % 4 ? ends[random_bits() % 5] : (u8)random_bits());
    return word;
}

TEST(byte_products_are_exact_in_each_lane) {
    enum { COUNT = 1024 };
    number *a = new_numbers(COUNT), *b = new_numbers(COUNT), *expected = new_numbers(4 * COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        const u32 left = extreme_bytes(), right = extreme_bytes();
        u32 sums[] = {right, right, right, (u32)-7};
        for (int shift = 0; shift < 32; shift += 8) {
            sums[0] += (u32)((i8)(left >> shift) * (i8)(right >> shift));
            sums[1] += (u32)((u8)(left >> shift) * (u8)(right >> shift));
            sums[2] += (u32)((u8)(left >> shift) * (i8)(right >> shift));
            sums[3] += (left >> shift & 15) * (u32)(i8)(right >> shift);
        }
        a[i] = left;
        b[i] = right;
        for (size_t row = 0; row < 4; row++)
            expected[row * COUNT + i] = sums[row];
    }
    const cube_tensor y = zeros(CUBE_U32, cube_shape(4, COUNT));
    OK(cube_launch(client, byte_products, ONE_CUBE(COUNT / 32), tensor_of(HERE, CUBE_U32, a, COUNT),
                   tensor_of(HERE, CUBE_U32, b, COUNT), y));
    expect_values(HERE, y, expected, 4 * COUNT);
}

cube_kernel(shuffle_lanes, cube_in(f32, x), cube_out(f32, y)) {
    cube_let(a, cube_load_vec(x, 0, 4));
    cube_let(b, cube_load_vec(x, 4, 4));
    cube_store_vec(y, 0, cube_vec_shuffle(a, b, 0, 4, 1, 5, 2, 6, 3, 7));
    cube_store_vec(y, 8, cube_vec_shuffle(a, a, 3, 3, 2, 4));
    cube_store_vec(y, 12, cube_vec_shuffle(a, b, 7, 0));
}

TEST(a_shuffle_joins_reorders_and_cuts) {
    const cube_tensor y = zeros(CUBE_F32, cube_shape(14));
    OK(cube_launch(client, shuffle_lanes, ONE_CUBE(1), counting(CUBE_F32, cube_shape(8), 10), y));
    EXPECT(y, 10, 14, 11, 15, 12, 16, 13, 17, 13, 13, 12, 10, 17, 10);
}

#define LOOK_UP(row, Entry, entries, Index, lanes) \
    for (usize at = 0; at < cube_len(indices); at += lanes) \
    cube_store_vec(y, row, at, \
                   cube_vec_lookup(cube_vec_cast(Entry, cube_load_vec(table, 0, entries)), \
                                   cube_vec_cast(Index, cube_load_vec(indices, at, lanes))))

cube_kernel(look_up, cube_in(i32, table), cube_in(i32, indices), cube_out(i32, y, 2)) {
    LOOK_UP(0, i8, 16, u8, 32);
    LOOK_UP(1, i8, 16, i8, 16);
    LOOK_UP(2, f32, 16, i32, 16);
    LOOK_UP(3, f32, 16, u8, 8);
    LOOK_UP(4, i32, 8, u32, 8);
    LOOK_UP(5, i16, 4, i64, 2);
}

TEST(a_look_up_takes_its_indices_modulo_the_table) {
    enum { COUNT = 64, ROWS = 6 };
    static const u32 entries[ROWS] = {16, 16, 16, 16, 8, 4};
    number *indices = new_numbers(COUNT), *expected = new_numbers(ROWS * COUNT);
    for (size_t i = 0; i < COUNT; i++) {
        const i32 index = (i32)random_bits();
        indices[i] = index;
        for (size_t row = 0; row < ROWS; row++)
            expected[row * COUNT + i] = (number)((u32)index % entries[row]) - 5;
    }
    const cube_tensor y = zeros(CUBE_I32, cube_shape(ROWS, COUNT));
    OK(cube_launch(client, look_up, ONE_CUBE(1), counting(CUBE_I32, cube_shape(16), -5),
                   tensor_of(HERE, CUBE_I32, indices, COUNT), y));
    expect_values(HERE, y, expected, ROWS * COUNT);
}

cube_constant i8 levels[] = {-127, -104, 1, 113};
cube_constant cube_vec(i8, 4) signs = {1, 1, 1, -1};

cube_kernel(read_constants, cube_out(i32, y)) {
    cube_store(y, UNIT_POS,
               levels[3 - UNIT_POS] * cube_vec_native(bf16) *
                   cube_vec_lookup(signs, cube_vec_splat(u8, 2, UNIT_POS))[1]);
}

TEST(a_constant_table_and_the_native_width_are_the_hosts_too) {
    enum { LANES = cube_vec_native(f32) };
    const cube_tensor y = zeros(CUBE_I32, cube_shape(4));
    OK(cube_launch(client, read_constants, ONE_CUBE(4), y));
    EXPECT(y, 113 * LANES, LANES, -104 * LANES, 127 * LANES);
    ck_assert_int_eq(levels[random_bits() % 1], -127);
    ck_assert_int_eq(cube_vec_native(i8), 4 * LANES);
}

typedef struct ends {
    i8 low, high;
} ends;

typedef struct block {
    f16 scale;
    ends range;
    i8 values[10];
    bf16 halves[8];
} block;

cube_kernel(read_fields, cube_in(block, x, 1), cube_scalar(i32, first), cube_out(f32, y)) {
    cube_store(y, 0, cube_load_field(x, 1, scale));
    cube_store(y, 1, cube_load_field(x, 1, range).high);
    cube_store(y, 2, cube_load_field(x, 0, range.low));
    cube_store(y, 3, cube_load_field(x, 1, values[first]));
    cube_store_vec(y, 4, cube_load_field_vec(x, 1, values[first], 4));
    cube_store_vec(y, 8, cube_load_field_vec(x, 1, halves[first / 5], 8));
}

static cube_tensor two_blocks(void) {
    block host[2] = {{{0}, {-3, 4}, {0}, {{0}}}, {cube_cast(f16, 0.375), {5, 6}, {0}, {{0}}}};
    for (int i = 0; i < 10; i++) {
        host[1].values[i] = (i8)-i;
        host[1].halves[i % 8] = cube_cast(bf16, i % 8 * 0.5);
    }
    cube_tensor x;
    OK(cube_upload(client, &x, cube_dtype_of(block), cube_shape(2), host));
    return x;
}

TEST(a_field_loads_alone_at_any_alignment) {
    const cube_tensor y = zeros(CUBE_F32, cube_shape(16));
    for (int first = 1; first <= 4; first++) {
        OK(cube_launch(client, read_fields, ONE_CUBE(1), two_blocks(), first, y));
        EXPECT(y, 0.375, 6, -3, -first, -first, -first - 1, -first - 2, -first - 3, 0, 0.5, 1, 1.5,
               2, 2.5, 3, 3.5);
    }
}

TEST(a_field_outside_its_view_or_its_struct_is_a_fault) {
    const cube_tensor y = zeros(CUBE_F32, cube_shape(16));
    OK(cube_launch(client, read_fields, ONE_CUBE(1), cube_slice(two_blocks(), 0, 0, 1), 0, y));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "'x'");
    OK(cube_launch(client, read_fields, ONE_CUBE(1), two_blocks(), 5, y));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "inside its struct");
}

typedef struct __attribute__((packed)) tight {
    u8 mark;
    u32 word;
    f16 scale;
} tight;

cube_kernel(read_packed, cube_in(tight, x), cube_out(f64, y)) {
    cube_store(y, UNIT_POS,
               cube_load_field(x, UNIT_POS, word) + (f64)cube_load_field(x, UNIT_POS, scale));
}

TEST(a_field_of_a_packed_struct_loads) {
    const cube_tensor bytes = TENSOR(CUBE_U8, 9, 1, 2, 0, 1, 0, 0x38, 9, 7, 0, 0, 0, 0, 0x34);
    const cube_tensor y = zeros(CUBE_F64, cube_shape(2));
    OK(cube_launch(client, read_packed, ONE_CUBE(2), bytes, y));
    EXPECT(y, 0x01000201 + 0.5, 7.25);
}

cube_kernel(real_remainders, cube_in(f32, a), cube_in(f64, b), cube_out(f64, y, 2)) {
    const f32 x = cube_load(a, UNIT_POS);
    const f64 divisor = cube_load(b, UNIT_POS);
    cube_store(y, 0, UNIT_POS, cube_mod(x, divisor));
    cube_store(y, 1, UNIT_POS, cube_mod(cube_vec_splat(f32, 4, x), (f32)divisor)[3]);
    cube_store(y, 2, UNIT_POS, cube_rem(x, (f32)divisor));
}

TEST(the_modulus_of_floats_has_the_sign_of_the_divisor) {
    enum { COUNT = 9 };
    const number x[COUNT] = {5.5, -5.5, 5.5, -5.5, -6, 6, 1, INFINITY, -1};
    const number divisors[COUNT] = {3, 3, -3, -3, 3, -3, 0, 2, INFINITY};
    const number moduli[COUNT] = {2.5, 0.5, -0.5, -2.5, 0, -0.0, NAN, NAN, INFINITY};
    const number remainders[COUNT] = {2.5, -2.5, 2.5, -2.5, -0.0, 0, NAN, NAN, -1};
    const cube_tensor y = zeros(CUBE_F64, cube_shape(3, COUNT));
    OK(cube_launch(client, real_remainders, ONE_CUBE(COUNT), tensor_of(HERE, CUBE_F32, x, COUNT),
                   tensor_of(HERE, CUBE_F64, divisors, COUNT), y));
    const number *found = values_of(HERE, y);
    for (size_t i = 0; i < 3 * COUNT; i++)
        expect_same(HERE, "cube_mod", i, found[i],
                    (i < 2 * COUNT ? moduli : remainders)[i % COUNT]);
}
