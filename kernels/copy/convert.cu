/* out = x, between any two dtypes. One kernel for each pair would take minutes to build, so this
 * one moves raw bits through the view of the right width, and the other six are absent. All are [z,
 * y, rows, columns]. */
#include "copy.h"

/* Any value, exactly: an i64, a u64 or an f64. */
cube_enum(exact, (Signed, i64), (Unsigned, u64), (Real, f64));

// clang-format off
#define EACH_DTYPE(row, ...) \
    row(I8, i8, Signed, __VA_ARGS__) \
    row(I16, i16, Signed, __VA_ARGS__) \
    row(I32, i32, Signed, __VA_ARGS__) \
    row(I64, i64, Signed, __VA_ARGS__) \
    row(U8, u8, Unsigned, __VA_ARGS__) \
    row(U16, u16, Unsigned, __VA_ARGS__) \
    row(U32, u32, Unsigned, __VA_ARGS__) \
    row(U64, u64, Unsigned, __VA_ARGS__) \
    row(BOOL, bool, Unsigned, __VA_ARGS__) \
    row(F16, f16, Real, __VA_ARGS__) \
    row(BF16, bf16, Real, __VA_ARGS__) \
    row(F32, f32, Real, __VA_ARGS__) \
    row(F64, f64, Real, __VA_ARGS__) \
    row(E4M3, e4m3, Real, __VA_ARGS__) \
    row(E5M2, e5m2, Real, __VA_ARGS__)
// clang-format on
#define HOLDS_Signed i64
#define HOLDS_Unsigned u64
#define HOLDS_Real f64

/* Defines decode_F32 and encode_F32, and so on. */
#define DEFINE_CODEC(tag, Type, variant, ...) \
    cube_fn exact decode_##tag(u64 bits) { \
        return exact_##variant( \
            cube_cast(HOLDS_##variant, cube_bitcast(Type, (cube_bits(Type))bits))); \
    } \
    cube_fn u64 encode_##tag(exact value) { \
        cube_switch(value, ENCODE_AS(Type, Signed), ENCODE_AS(Type, Unsigned), \
                    ENCODE_AS(Type, Real)); \
        return 0; \
    }
#define ENCODE_AS(Type, variant) \
    cube_case(variant, number, { return cube_bitcast(cube_bits(Type), cube_cast(Type, number)); })
EACH_DTYPE(DEFINE_CODEC, ~)

#define CASE_OF(tag, Type, variant, function, argument) \
    case CUBE_##tag: \
        return function##_##tag(argument);

cube_fn exact decode(u32 dtype, u64 bits) {
    switch (dtype) {
        EACH_DTYPE(CASE_OF, decode, bits)
    default:
        return exact_Unsigned(0);
    }
}

cube_fn u64 encode(u32 dtype, exact value) {
    switch (dtype) {
        EACH_DTYPE(CASE_OF, encode, value)
    default:
        return 0;
    }
}

cube_fn u64 load_bits(cube_view(u8, 4) x8, cube_view(u16, 4) x16, cube_view(u32, 4) x32,
                      cube_view(u64, 4) x64, usize row, usize column) {
    if (cube_extent(x8, 3))
        return cube_load(x8, CUBE_POS_Z, CUBE_POS_Y, row, column);
    if (cube_extent(x16, 3))
        return cube_load(x16, CUBE_POS_Z, CUBE_POS_Y, row, column);
    if (cube_extent(x32, 3))
        return cube_load(x32, CUBE_POS_Z, CUBE_POS_Y, row, column);
    return cube_load(x64, CUBE_POS_Z, CUBE_POS_Y, row, column);
}

cube_fn void store_bits(cube_view_mut(u8, 4) out8, cube_view_mut(u16, 4) out16,
                        cube_view_mut(u32, 4) out32, cube_view_mut(u64, 4) out64, usize row,
                        usize column, u64 bits) {
    if (cube_extent(out8, 3))
        cube_store(out8, CUBE_POS_Z, CUBE_POS_Y, row, column, bits);
    else if (cube_extent(out16, 3))
        cube_store(out16, CUBE_POS_Z, CUBE_POS_Y, row, column, bits);
    else if (cube_extent(out32, 3))
        cube_store(out32, CUBE_POS_Z, CUBE_POS_Y, row, column, bits);
    else
        cube_store(out64, CUBE_POS_Z, CUBE_POS_Y, row, column, bits);
}

/* A unit takes its elements one at a time, which keeps the code small. */
cube_kernel(cube_library_convert, cube_out(u8, out8, 4), cube_out(u16, out16, 4),
            cube_out(u32, out32, 4), cube_out(u64, out64, 4), cube_in(u8, x8, 4),
            cube_in(u16, x16, 4), cube_in(u32, x32, 4), cube_in(u64, x64, 4), cube_scalar(u32, to),
            cube_scalar(u32, from), cube_scalar(usize, columns), cube_scalar(u32, tiles_across),
            cube_units(128), cube_cpu_simd(CUBE_SIMD_PORTABLE)) {
    cube_let(first, find_corner(tiles_across, 1, CONVERT_ROW));
    const usize row = cube_get(first, 0);
    const usize end = cube_min(cube_get(first, 1) + CONVERT_ROW, columns);
    for (usize column = cube_get(first, 1) + UNIT_POS; column < end; column += CUBE_DIM) {
        const exact value = decode(from, load_bits(x8, x16, x32, x64, row, column));
        store_bits(out8, out16, out32, out64, row, column, encode(to, value));
    }
}
