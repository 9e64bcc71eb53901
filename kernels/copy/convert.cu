/* out = x, between any two dtypes. One kernel for each pair would take minutes to build, so this
 * one moves raw bits through the view of the right width, and the other six are absent. All are [z,
 * y, rows, columns]. */
#include "copy.h"

/* Any value, exactly: an i64, a u64 or an f64. */
cube_enum(exact, (Signed, i64), (Unsigned, u64), (Real, f64));

#define EACH_DTYPE(row) \
    row(I8, i8, Signed) row(I16, i16, Signed) row(I32, i32, Signed) row(I64, i64, Signed) \
        row(U8, u8, Unsigned) row(U16, u16, Unsigned) row(U32, u32, Unsigned) \
            row(U64, u64, Unsigned) row(F16, f16, Real) row(BF16, bf16, Real) row(F32, f32, Real) \
                row(F64, f64, Real) row(E4M3, e4m3, Real) row(E5M2, e5m2, Real) \
                    row(BOOL, bool, Unsigned)
#define HOLDS_Signed i64
#define HOLDS_Unsigned u64
#define HOLDS_Real f64

cube_fn exact decode(u32 dtype, u64 bits) {
#define DECODE(tag, Type, variant) \
    case CUBE_##tag: \
        return exact_##variant( \
            cube_cast(HOLDS_##variant, cube_bitcast(Type, (cube_bits(Type))bits)));
    switch (dtype) {
        EACH_DTYPE(DECODE)
    default:
        return exact_Unsigned(0);
    }
}

cube_fn u64 encode(u32 dtype, exact value) {
#define ENCODE_AS(Type, variant) \
    cube_case(variant, number, { return cube_bitcast(cube_bits(Type), cube_cast(Type, number)); })
#define ENCODE(tag, Type, variant) \
    if (dtype == CUBE_##tag) { \
        cube_switch(value, ENCODE_AS(Type, Signed), ENCODE_AS(Type, Unsigned), \
                    ENCODE_AS(Type, Real)); \
    }
    EACH_DTYPE(ENCODE)
    return 0;
}

#define BY_WIDTH(view, action) \
    if (cube_extent(view##8, 3)) \
        action(view##8); \
    else if (cube_extent(view##16, 3)) \
        action(view##16); \
    else if (cube_extent(view##32, 3)) \
        action(view##32); \
    else \
        action(view##64)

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
        u64 bits;
#define LOAD(x) bits = cube_load(x, CUBE_POS_Z, CUBE_POS_Y, row, column)
#define STORE(out) cube_store(out, CUBE_POS_Z, CUBE_POS_Y, row, column, bits)
        BY_WIDTH(x, LOAD);
        bits = encode(to, decode(from, bits));
        BY_WIDTH(out, STORE);
    }
}
