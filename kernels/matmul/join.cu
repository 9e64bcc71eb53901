/* Adds up the sums over the stretches of k, and finishes them. `ways` units, a power of two, share
 * the stretches of JOIN_LANES columns. partial: [z, y, stretches * m, n]. */
#include "stretches.h"

#define CUBE_TYPES (f16, f32), (bf16, f32), (f32, f32), (f64, f64), (i32, i32)
#include CUBE_GENERIC_BEGIN

#define Result T
#define RESULT_LANES JOIN_LANES
#include "epilogue.h"

cube_kernel(cube_library_matmul_join, RESULT_PARAMETERS, cube_in(U, partial, 4),
            cube_scalar(usize, m), cube_scalar(u32, ways), cube_units(JOIN_UNITS), cube_dependent,
            cube_cpu_simd(CUBE_SIMD_PORTABLE), cube_unchecked) {
    const u32 side_by_side = 32 / ways;
    const usize across = (cube_extent(partial, 3) - 1) / JOIN_LANES + 1;
    const usize piece =
        (CUBE_POS_X * (JOIN_UNITS / 32) + PLANE_POS) * side_by_side + UNIT_POS_PLANE % side_by_side;
    const result_place at = {CUBE_POS_Z, CUBE_POS_Y, piece / across, piece % across * JOIN_LANES};
    const usize way = UNIT_POS_PLANE / side_by_side,
                parts = at.row < m ? cube_extent(partial, 2) : 0;
    cube_wait_for_earlier();
    cube_let_next_start();

    ResultSums sums = cube_vec_splat(Sum, JOIN_LANES, 0);
    for (usize part = way * m + at.row; part < parts; part += JOIN_BATCH * ways * m) {
        ResultSums loaded[JOIN_BATCH];
        cube_unroll
        for (u32 i = 0; i < JOIN_BATCH; i++) {
            loaded[i] = cube_vec_splat(Sum, JOIN_LANES, 0);
            if (part + i * ways * m < parts)
                loaded[i] =
                    cube_load_vec(partial, at.z, at.y, part + i * ways * m, at.column, JOIN_LANES);
        }
        cube_unroll
        for (u32 i = 0; i < JOIN_BATCH; i++)
            sums = cube_combine(CUBE_SUM, sums, loaded[i]);
    }
    for (u32 distance = side_by_side; distance < 32; distance *= 2)
        sums = cube_combine(CUBE_SUM, sums, cube_plane_shuffle_xor(sums, distance));
    if (way == 0 && at.row < m)
        STORE_RESULTS(at, sums);
}

#include CUBE_GENERIC_END
