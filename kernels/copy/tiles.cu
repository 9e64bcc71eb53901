/* out = x, for equal widths and for the conversions that matter most. out is [z, y, rows, columns],
 * and so is x, or with `transposed` [z, y, columns, rows]. A tile is a SQUARE or a long row. */
#include "copy.h"

#define CUBE_TYPES \
    (u8, u8), (u16, u16), (u32, u32), (u64, u64), (f32, bf16), (bf16, f32), (f32, f16), (f16, f32)
#define CUBE_CONFIGS (0), (1)
#define CUBE_CONFIG_NAMES SQUARE
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(cube_library_copy_tiles, cube_out(U, out, 4), cube_in(T, x, 4),
                 cube_scalar(u32, tiles_across), cube_scalar(bool, transposed), cube_units(256),
                 cube_cpu_simd(CUBE_SIMD_AVX2)) {
    enum { WIDER = sizeof(T) > sizeof(U) ? sizeof(T) : sizeof(U) };
    enum { ROWS = cube_const(SQUARE) ? COPY_SQUARE : 1 };
    enum { COLUMNS = cube_const(SQUARE) ? (int)COPY_SQUARE : COPY_ROW_BYTES / WIDER };
    cube_let(first, find_corner(tiles_across, ROWS, COLUMNS));
    const usize row = cube_get(first, 0);
    const usize column = cube_get(first, 1);

    cube_tile(T, moved, ROWS, COLUMNS);
    cube_tile_load(moved, x, IN_BATCH(transposed ? column : row, transposed ? row : column), 0);
#if cube_const(0) /* SQUARE */
    if (transposed) {
        cube_tile(T, turned, ROWS, COLUMNS);
        cube_tile_transpose(turned, moved);
        cube_tile_store(out, turned, IN_BATCH(row, column));
        return;
    }
#endif
    cube_tile_store(out, moved, IN_BATCH(row, column));
}

#include CUBE_GENERIC_END
