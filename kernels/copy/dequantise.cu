/* From quantised blocks to floats. A unit takes one piece. x: [z, y, rows, blocks]. Of the outputs,
 * which are [z, y, rows, values], two are absent. */
#define CUBE_UNROLL_ON_CPU
#include "../common/batch.h"
#include "../common/blocks.h"

#define CUBE_TYPES CUBE_STRUCTS
#include CUBE_GENERIC_BEGIN

cube_kernel(cube_library_dequantise, cube_out(f16, halves, 4), cube_out(bf16, brains, 4),
            cube_out(f32, floats, 4), cube_in(T, x, 4), cube_dependent,
            cube_cpu_simd(CUBE_SIMD_AVX2)) {
    const usize pieces = cube_extent(x, 3) * PIECES_IN(T);
    const usize row = ABSOLUTE_POS_X / pieces, at = ABSOLUTE_POS_X % pieces;
    cube_wait_for_earlier();
    cube_let_next_start();
    if (row >= cube_extent(x, 2))
        return;
    const piece mine =
        cube_typed(piece_of, T)(ROW_OF(x, row), at / PIECES_IN(T), at % PIECES_IN(T));
    cube_unroll
    for (u32 quarter = 0; quarter < 4; quarter++) {
        const Values values = values_of(mine, quarter);
        const usize column = at * PIECE + 8 * quarter;
        if (cube_extent(floats, 3))
            cube_store_vec_clip(floats, CUBE_POS_Z, CUBE_POS_Y, row, column, values);
        else if (cube_extent(brains, 3))
            cube_store_vec_clip(brains, CUBE_POS_Z, CUBE_POS_Y, row, column, values);
        else
            cube_store_vec_clip(halves, CUBE_POS_Z, CUBE_POS_Y, row, column, values);
    }
}

#include CUBE_GENERIC_END
