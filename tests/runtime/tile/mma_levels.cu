/* Products of narrow types on the CPU, at each level of CUBE_SIMD. */
#include "mma_levels.h"

#define CUBE_TYPES (bf16, bf16), (f16, f16), (e5m2, e5m2), (i8, i8), (i8, u8), (u8, i8), (u8, u8)
#include CUBE_GENERIC_BEGIN

#if cube_type_is(T, i8) || cube_type_is(T, u8)
typedef i32 cube_local(Sum);
#else
typedef f32 cube_local(Sum);
#endif

cube_tile_kernel(add_views, cube_out(cube_local(Sum), out, 2), cube_in(T, a, 2), cube_in(U, b, 2),
                 cube_scalar(i32, shift), cube_scalar(i32, depth), cube_needs(CUBE_FEATURE_CPU)) {
    cube_tile_accumulator(cube_local(Sum), sums, ROWS, COLUMNS);
    cube_tile_load(sums, out, cube_at(0, 0), 0);
    cube_tile_mma_load(sums, a, cube_at(shift, shift), b, cube_at(shift, shift), depth);
    cube_tile_store(out, sums, cube_at(0, 0));
}

cube_tile_kernel(add_tiles, cube_out(cube_local(Sum), out, 2), cube_in(T, a, 2), cube_in(U, b, 2),
                 cube_needs(CUBE_FEATURE_CPU)) {
    cube_tile_accumulator(cube_local(Sum), sums, 19, 40);
    cube_tile(T, left, 19, TILE_DEPTH);
    cube_tile(U, right, TILE_DEPTH, 40);
    cube_tile_load(sums, out, cube_at(0, 0), 0);
    cube_tile_load(left, a, cube_at(0, 0), 0);
    cube_tile_load(right, b, cube_at(0, 0), 0);
    cube_tile_mma(sums, left, right);
    cube_tile_store(out, sums, cube_at(0, 0));
}

static void cube_local(check)(cube_tensor out, cube_tensor a, cube_tensor b, int shift, int depth) {
    const number *expected = plain_product(out, a, b, shift, depth);
    if (depth == TILE_DEPTH)
        OK(cube_launch(client, add_tiles, cube_blocks(1), out, a, b));
    else
        OK(cube_launch(client, add_views, cube_blocks(1), out, a, b, shift, depth));
    expect_values(HERE, out, expected, cube_elements(out));
}

static void cube_local(check_edges)(void) {
    /* rows, columns, the views' depth, the product's depth, shift, and the bits of a and of b */
    const int cases[][7] = {{ROWS, COLUMNS, 3, 3, 0, 11, 11}, {19, 40, 45, TILE_DEPTH, 0, 11, 2},
                            {49, 33, 70, 70, 0, 2, 11},       {3, 37, 1101, 1101, 0, 9, 2},
                            {35, 5, 600, 1300, 0, 2, 9},      {20, 18, 70, 100, -3, 4, 4},
                            {21, 50, 131, 128, 2, 4, 4}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases * LAYOUTS * LAYOUTS; i++) {
        const int *sizes = cases[i / LAYOUTS / LAYOUTS];
        const layout one = (layout)(i % LAYOUTS), other = (layout)(i / LAYOUTS % LAYOUTS);
        const cube_tensor out =
            random_matrix(cube_dtype_of(cube_local(Sum)), sizes[0], sizes[1], ALIGNED);
        const cube_tensor a = whole_numbers(cube_dtype_of(T), sizes[0], sizes[2], one, sizes[5]);
        const cube_tensor b = whole_numbers(cube_dtype_of(U), sizes[2], sizes[1], other, sizes[6]);
        cube_local(check)(out, a, b, sizes[4], sizes[3]);
    }
}

/* One row of a is zeros but for `left`, which meets `right`. The sums start from `sum`. */
static void cube_local(check_extremes)(void) {
    enum { DEPTH = 600, ROW = 2, COLUMN = 35 };
    const number least = decoded(cube_dtype_of(T), 1);
    const number cases[][3] = {/* left, right, sum */
                               {least, 1024, 0},      {1024, least, 0},     {0x1p-64, 0x1p-63, 0},
                               {0x1p-56, 0x1p-56, 0}, {0, 1, 0x1p-140},     {INFINITY, 1, 0},
                               {1, -INFINITY, 0},     {0, INFINITY, 0},     {NAN, 1, 0},
                               {1, NAN, 0},           {0x1p100, 0x1p100, 0}};
    for (size_t i = 0; cube_is_narrow(T) && i < sizeof cases / sizeof *cases * 4; i++) {
        const number *given = cases[i / 4];
        const size_t k = i % 2 ? DEPTH - 1 : 5;
        const cube_tensor out = zeros(cube_dtype_of(cube_local(Sum)), cube_shape(4, 40));
        const cube_tensor a = random_matrix(cube_dtype_of(T), 4, DEPTH, ALIGNED);
        const cube_tensor b = random_matrix(cube_dtype_of(U), DEPTH, 40, (layout)(i / 2 % 2));
        assign(cube_index(a, 0, ROW), zeros(a.dtype, cube_shape(DEPTH)));
        assign(cube_index(a, 1, k), zeros(a.dtype, cube_shape(4)));
        set_element(a, ROW, k, held(a.dtype, given[0]));
        set_element(b, k, COLUMN, held(b.dtype, given[1]));
        set_element(out, ROW, COLUMN, given[2]);
        cube_local(check)(out, a, b, 0, DEPTH);
    }
}

TEST_AT(portable_code, "portable")
TEST_AT(avx2, "avx2")
TEST_AT(avx2_vnni, "avx2-vnni")
TEST_AT(avx512, "avx512")
TEST_AT(avx512_vnni, "avx512-vnni")
TEST_AT(avx512_bf16, "avx512-bf16")
TEST_AT(amx, "amx")

#include CUBE_GENERIC_END
