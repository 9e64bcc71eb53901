/* Softmax and the norms on a CPU, on rows that stay in its first cache. Loops that the compiler
 * vectorises serve every width, where tiles need an instance for each. A cube takes a `band` of
 * rows through one step after another, so that short rows overlap. The views are those of tiles.cu.
 */
#include "cpu_row.h"

#define CUBE_TYPES f16, bf16, f32
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(cube_library_norm_cpu, cube_out(T, out, 4), cube_in(T, x, 4),
                 cube_out(f32, mean, 4), cube_out(f32, rstd, 4), cube_in(T, weight, 1),
                 cube_in(T, bias, 1), cube_scalar(u32, kind), cube_scalar(f32, eps),
                 cube_scalar(f32, share), cube_scalar(usize, band), cube_needs(CUBE_FEATURE_CPU),
                 cube_cpu_simd(SIMD_FOR(T))) {
    const usize columns = cube_extent(x, 3), pitch = padded(columns);
    const usize first = CUBE_POS_X * band;
    const usize rows = cube_min(cube_extent(x, 2) - first, band);
    cube_assert(columns > 0 && band <= MOST_CPU_ROWS && band * pitch <= WIDEST_CPU_ROW);
    cube_assert(cube_extent(out, 3) == columns && cube_len(weight) <= columns &&
                cube_len(bias) <= columns);

    f32 values[WIDEST_CPU_ROW] __attribute__((aligned(sizeof(f32[LANES]))));
    for (usize row = 0; row < rows; row++) {
        const cube_view(T) from = ROW_OF(x, first + row);
        pad(values + row * pitch, columns, kind == SOFTMAX ? -INFINITY : 0);
        for (usize i = 0; i < columns; i++)
            values[row * pitch + i] = cube_load(from, i);
    }

    if (kind == SOFTMAX)
        softmax_rows(values, rows, pitch);

    row_moments found[MOST_CPU_ROWS];
    for (usize row = 0; row < rows && kind != SOFTMAX; row++) {
        found[row] = measure(values + row * pitch, columns, kind == LAYER_NORM, share, eps);
        if (cube_extent(mean, 3))
            cube_store(mean, CUBE_POS_Z, CUBE_POS_Y, first + row, 0, found[row].mean);
        if (cube_extent(rstd, 3))
            cube_store(rstd, CUBE_POS_Z, CUBE_POS_Y, first + row, 0, found[row].scale);
    }
    for (usize row = 0; row < rows && kind != SOFTMAX; row++) {
        const row_moments own = found[row];
        f32 *const results = values + row * pitch;
        for (usize i = 0; i < pitch && !cube_len(weight); i++)
            results[i] = (results[i] - own.centre) * own.scale;
        for (usize i = 0; i < cube_len(weight); i++)
            results[i] = (results[i] - own.centre) * own.scale * cube_load(weight, i);
    }
    /* gcc tests all the strides of a loop at once, so an absent bias would slow the one above. */
    for (usize row = 0; row < rows && cube_len(bias); row++)
        for (usize i = 0; i < cube_len(bias); i++)
            values[row * pitch + i] += cube_load(bias, i);

    for (usize row = 0; row < rows; row++) {
        const cube_view_mut(T) to = ROW_OF(out, first + row);
        for (usize i = 0; i < cube_len(to); i++)
            cube_store(to, i, values[row * pitch + i]);
    }
}

#include CUBE_GENERIC_END
