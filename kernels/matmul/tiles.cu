/* The portable product: each cube sums one block of out. The bias is broadcast to out's shape. A
 * result that is not of the type U goes to `wide_out`, and the other pair is absent. */
#include "tiles.h"

#define CUBE_TYPES \
    (f16, f16), (bf16, bf16), (e4m3, bf16), (e5m2, bf16), (i8, i32), (f32, f32), (f64, f64)
#define CUBE_CONFIGS \
    (SQUARE_BLOCK), (TF32_BLOCK), (F32_BLOCK), (F64_BLOCK), (LARGE_BLOCK), (FLAT_BLOCK), \
        (MEDIUM_BLOCK)
#define CUBE_CONFIG_NAMES KIND, ROWS, COLUMNS, UNITS, RESIDENT
#include CUBE_GENERIC_BEGIN

#if BLOCK_IS(SQUARE_BLOCK) || \
    (BLOCK_IS(FLAT_BLOCK) && !cube_type_is(T, f64) && !cube_type_is(T, e4m3) && \
     !cube_type_is(T, e5m2)) || \
    (BLOCK_IS(MEDIUM_BLOCK) && \
     (cube_type_is(T, f16) || cube_type_is(T, bf16) || cube_type_is(T, i8))) || \
    (cube_type_is(T, f32) && !BLOCK_IS(F64_BLOCK) && !BLOCK_IS(MEDIUM_BLOCK)) || \
    (cube_type_is(T, f64) && (BLOCK_IS(F64_BLOCK) || BLOCK_IS(LARGE_BLOCK)))

#if cube_type_is(T, f64)
typedef f64 cube_local(Real);
#else
typedef f32 cube_local(Real);
#endif

/* Only f32 and f64 have blocks of their own for each device. */
cube_tile_kernel(cube_library_matmul_tiles, cube_out(U, out, 4), cube_in(U, bias, 4),
                 cube_out(f32, wide_out, 4), cube_in(f32, wide_bias, 4),
                 cube_in(f32, row_scales, 4), cube_in(f32, column_scales, 4), cube_in(T, a, 4),
                 cube_in(T, b, 4), cube_scalar(cube_local(Real), scale),
                 cube_scalar(u32, activation), cube_scalar(bool, accumulate),
                 cube_units(cube_const(UNITS)), cube_resident(cube_const(RESIDENT)),
                 cube_cpu_simd(sizeof(T) == 2 || sizeof(T) == 4 ? CUBE_SIMD_AVX2
                                                                : CUBE_SIMD_PORTABLE),
                 cube_needs(BLOCK_IS(FLAT_BLOCK) || BLOCK_IS(MEDIUM_BLOCK)    ? CUBE_FEATURE_CPU
                            : sizeof(T) < 4                                   ? 0
                            : BLOCK_IS(SQUARE_BLOCK) || BLOCK_IS(LARGE_BLOCK) ? CUBE_FEATURE_CPU
                                                                              : CUBE_FEATURE_GPU)) {
    enum { ROWS = cube_const(ROWS), COLUMNS = cube_const(COLUMNS) };
    const block_place place = place_of_block(CUBE_POS_X, (cube_extent(a, 2) - 1) / ROWS + 1,
                                             (cube_extent(b, 3) - 1) / COLUMNS + 1);
    const usize row = place.row * ROWS;
    const usize column = place.column * COLUMNS;

    cube_tile_accumulator(cube_compute(U), sums, ROWS, COLUMNS);
#if BLOCK_IS(TF32_BLOCK)
    cube_tile_mma_load_tf32(sums, a, IN_BATCH(row, 0), b, IN_BATCH(0, column), cube_extent(a, 3));
#else
    cube_tile_mma_load(sums, a, IN_BATCH(row, 0), b, IN_BATCH(0, column), cube_extent(a, 3));
#endif

#if cube_type_is(U, i32)
    if (cube_len(out)) {
        ADD_TERMS(sums, U, out, bias)
        cube_tile_map(sums, v, activation == CUBE_RELU && v < 0 ? 0 : v);
        cube_tile_store(out, sums, IN_BATCH(row, column));
        return;
    }
    cube_tile_accumulator(f32, result, ROWS, COLUMNS);
    cube_tile_zip(result, _, sums, v, scale * (f32)v);
    SCALE_LINES(result)
    ADD_TERMS(result, f32, wide_out, wide_bias)
    ACTIVATE(result)
    cube_tile_store(wide_out, result, IN_BATCH(row, column));
#else
    const bool wide = cube_is_narrow(U) && cube_len(wide_out);
    cube_tile_map(sums, v, scale * v);
    SCALE_LINES(sums)
    if (wide)
        ADD_TERMS(sums, f32, wide_out, wide_bias)
    else
        ADD_TERMS(sums, U, out, bias)
    ACTIVATE(sums)
    if (wide)
        cube_tile_store(wide_out, sums, IN_BATCH(row, column));
    else
        cube_tile_store(out, sums, IN_BATCH(row, column));
#endif
}

#else
cube_skip(cube_library_matmul_tiles);
#endif

#include CUBE_GENERIC_END
