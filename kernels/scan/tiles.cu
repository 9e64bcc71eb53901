/* Scans many lines at once: a cube goes along a band of them, one tile after another. x and out are
 * [z, y, rows, columns], and AXIS says which of the last two to scan. */
#include "../common/carry.h"
#include "scan.h"

#define CUBE_TYPES UNSIGNED_AND_FLOATS
#define CUBE_CONFIGS (0), (1)
#define CUBE_CONFIG_NAMES AXIS
#include CUBE_GENERIC_BEGIN

/* Only columns can be of any length, and only sums in f32 drift. */
#define IS_LONG_F32 \
    (cube_const(0) == 0 && (cube_type_is(T, f16) || cube_type_is(T, bf16) || cube_type_is(T, f32)))

cube_tile_kernel(cube_library_scan_tiles, cube_out(T, out, 4), cube_in(T, x, 4),
                 cube_scalar(u32, operation), cube_scalar(u64, sign), cube_scalar(bool, exclusive),
                 cube_tile_lanes(LANES_FOR(T)), cube_cpu_simd(CUBE_SIMD_PORTABLE)) {
    enum { AXIS = cube_const(AXIS) };
    const u32 op = operation % 4;
    cube_tile(T, part, SCAN_ROWS, SCAN_COLUMNS);
    cube_tile(T, total, AXIS ? SCAN_ROWS : 1, AXIS ? 1 : SCAN_COLUMNS);
    cube_tile(T, carry, AXIS ? SCAN_ROWS : 1, AXIS ? 1 : SCAN_COLUMNS);
    cube_tile_fill(carry, cube_identity(T, op));
#if IS_LONG_F32
    cube_tile(T, pending, 1, SCAN_COLUMNS);
#endif
    for (usize at = 0; at < cube_extent(x, 2 + AXIS); at += cube_tile_extent(part, AXIS)) {
        const usize row = AXIS ? CUBE_POS_X * SCAN_ROWS : at;
        const usize column = AXIS ? at : CUBE_POS_X * SCAN_COLUMNS;
        cube_tile_load(part, x, IN_BATCH(row, column), 0);
        cube_tile_map(part, v, FLIPPED(v, sign));
        cube_tile_reduce(total, part, op, AXIS);
        cube_tile_scan(part, op, AXIS, exclusive);
        cube_tile_zip(part, v, carry, before, cube_combine(op, before, v));
#if IS_LONG_F32
        if (op == CUBE_SUM) {
            cube_tile_zip(pending, left, total, more, left + more);
            CARRY_INTO(carry, pending, total);
        } else
#endif
            cube_tile_zip(carry, before, total, more, cube_combine(op, before, more));
        cube_tile_map(part, v, FLIPPED(v, sign));
        cube_tile_store(out, part, IN_BATCH(row, column));
    }
}

#include CUBE_GENERIC_END
