/* Adds up the sums over the stretches of k, and finishes them.
 * partial: [z, y, stretches * m, n]. */
#include "gemv.h"

#define CUBE_TYPES f16, bf16, f32
#include CUBE_GENERIC_BEGIN

#include "gemv_epilogue.h"

cube_kernel(cube_library_matmul_join, RESULT_PARAMETERS, cube_in(f32, partial, 4),
            cube_scalar(usize, m), cube_units(JOIN_UNITS), cube_cpu_simd(CUBE_SIMD_PORTABLE),
            cube_unchecked) {
    const usize at = CUBE_POS_X * JOIN_UNITS + UNIT_POS;
    const usize row = at / cube_extent(partial, 3);
    const usize column = at % cube_extent(partial, 3);
    if (row >= m)
        return;
    const usize parts = cube_extent(partial, 2);
    f32 sum = 0;
    cube_unroll_by(8)
    for (usize part = row; part < parts; part += m)
        sum += cube_load(partial, CUBE_POS_Z, CUBE_POS_Y, part, column);
    STORE_RESULT(row, column, sum);
}

#include CUBE_GENERIC_END
