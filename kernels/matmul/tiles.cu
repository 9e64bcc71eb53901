/* The portable product: each cube sums one block of out. The bias is broadcast to out's shape. A
 * result that is not of the type U goes to `wide_out`, and the other pair is absent. With a
 * `stretch`, z counts stretches of k. */
#include "tiles.h"

#define CUBE_TYPES \
    (f16, f16), (bf16, bf16), (e4m3, bf16), (e5m2, bf16), (i8, i32), (f32, f32), (f64, f64)
#define CUBE_CONFIGS AFTER_FIRST(~EACH_BLOCK(AS_CONFIG))
#define CUBE_CONFIG_NAMES USES, ROWS, COLUMNS, UNITS, RESIDENT
#include CUBE_GENERIC_BEGIN

/* The block's uses that are for this type. */
#undef OWN_USES
#if cube_type_is(T, f64)
#define OWN_USES ((cube_const(0)) & (GPU_F64 | CPU_F64))
#elif cube_type_is(T, f32)
#define OWN_USES ((cube_const(0)) & (GPU_F32 | GPU_TF32 | CPU_F32))
#elif cube_type_is(T, f16) || cube_type_is(T, bf16)
#define OWN_USES ((cube_const(0)) & (GPU_HALVES | GPU_SMALL | CPU_NARROW))
#else
#define OWN_USES ((cube_const(0)) & (GPU_BYTES | (cube_type_is(T, i8) ? CPU_NARROW : CPU_FP8)))
#endif

#if OWN_USES

#if cube_type_is(T, f64)
typedef f64 cube_local(Real);
#else
typedef f32 cube_local(Real);
#endif

cube_tile_kernel(
    cube_library_matmul_tiles, cube_out(U, out, 4), cube_in(U, bias, 4), cube_out(f32, wide_out, 4),
    cube_in(f32, wide_bias, 4), cube_in(f32, row_scales, 4), cube_in(f32, column_scales, 4),
    cube_in(T, a, 4), cube_in(T, b, 4), cube_scalar(cube_local(Real), scale),
    cube_scalar(u32, activation), cube_scalar(bool, accumulate), cube_scalar(usize, stretch),
    cube_dependent, cube_units(cube_const(UNITS)), cube_resident(cube_const(RESIDENT)),
    cube_cpu_simd(sizeof(T) == 2 || sizeof(T) == 4 ? CUBE_SIMD_AVX2 : CUBE_SIMD_PORTABLE),
    cube_needs(!(OWN_USES & ANY_CPU_USE) ? CUBE_FEATURE_GPU
               : OWN_USES & ~ANY_CPU_USE ? 0
                                         : CUBE_FEATURE_CPU)) {
    enum { ROWS = cube_const(ROWS), COLUMNS = cube_const(COLUMNS) };
    const block_place place = place_of_block(CUBE_POS_X, (cube_extent(a, 2) - 1) / ROWS + 1,
                                             (cube_extent(b, 3) - 1) / COLUMNS + 1);
    const usize row = place.row * ROWS;
    const usize column = place.column * COLUMNS;
    const usize z = stretch ? 0 : CUBE_POS_Z, first = CUBE_POS_Z * stretch;
    const usize depth = stretch ? stretch : cube_extent(a, 3);
    cube_wait_for_earlier();
    cube_let_next_start();

    cube_tile_accumulator(cube_compute(U), sums, ROWS, COLUMNS);
#if OWN_USES == GPU_TF32
    cube_tile_mma_load_tf32(sums, a, cube_at(z, CUBE_POS_Y, row, first), b,
                            cube_at(z, CUBE_POS_Y, first, column), depth);
#else
    cube_tile_mma_load(sums, a, cube_at(z, CUBE_POS_Y, row, first), b,
                       cube_at(z, CUBE_POS_Y, first, column), depth);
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
    FOR_ACTIVATION(result, ACTIVATED, activation)
    cube_tile_store(wide_out, result, IN_BATCH(row, column));
#else
    const bool wide = cube_is_narrow(U) && cube_len(wide_out);
    cube_tile_map(sums, v, scale * v);
    SCALE_LINES(sums)
    if (wide)
        ADD_TERMS(sums, f32, wide_out, wide_bias)
    else
        ADD_TERMS(sums, U, out, bias)
    FOR_ACTIVATION(sums, ACTIVATED, activation)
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
