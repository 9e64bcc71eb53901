/* See last_pass.h. The views are [z, y, rows, columns], and `sums` is `out` or `pre_activation`. */
#include "last_pass.h"

#define CUBE_TYPES CUBE_FLOATS
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(cube_library_matmul_last_pass, cube_out(T, out, 4), cube_out(T, kept, 4),
                 cube_in(T, gradient_at, 4), cube_in(T, residual, 4), cube_in(T, sums, 4),
                 cube_scalar(u32, activation), cube_scalar(usize, across), cube_dependent,
                 cube_cpu_simd(SIMD_FOR(T))) {
    const usize row = CUBE_POS_X / across * LAST_PASS_ROWS;
    const usize column = CUBE_POS_X % across * LAST_PASS_COLUMNS;
    cube_tile(T, values, LAST_PASS_ROWS, LAST_PASS_COLUMNS);
    cube_tile(T, other, LAST_PASS_ROWS, LAST_PASS_COLUMNS);
    cube_wait_for_earlier();
    cube_let_next_start();
    cube_tile_load(values, sums, IN_BATCH(row, column), 0);
    if (cube_extent(kept, 3))
        cube_tile_store(kept, values, IN_BATCH(row, column));
    if (cube_extent(gradient_at, 3)) {
        cube_tile_load(other, gradient_at, IN_BATCH(row, column), 0);
        cube_tile_map(other, v, v < -1000 ? -1000 : v > 1000 ? 1000 : v);
        FOR_ACTIVATION(other, SLOPE, activation)
        cube_tile_zip(values, v, other, slope, v * slope);
    } else {
        FOR_ACTIVATION(values, ACTIVATED, activation)
    }
    if (cube_extent(residual, 3))
        cube_tile_zip_load(values, v, residual, IN_BATCH(row, column), 0, r, v + r);
    cube_tile_store(out, values, IN_BATCH(row, column));
}

#include CUBE_GENERIC_END
