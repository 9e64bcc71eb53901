/* Softmax and the norms on a CPU. A row is read once, into f32 that stays in a cache, and written
 * once. Loops serve every width, where tiles need an instance for each. A cube takes a `band` of
 * rows through one step after another, so that short rows overlap. The views are those of tiles.cu.
 */
#include "cpu_row.h"

#define CUBE_TYPES f16, bf16, f32
#define CUBE_CONFIGS (SHORT_CPU_ROW), (WIDEST_CPU_ROW)
#define CUBE_CONFIG_NAMES ROOM
#include CUBE_GENERIC_BEGIN

cube_fn void cube_local(read_row)(f32 *values, cube_view(T) from, f32 padding) {
    const usize columns = cube_len(from);
    pad(values, columns, padding);
    for (usize i = 0; i < columns && columns < STEP; i++)
        values[i] = cube_load(from, i);
    for (usize at = 0; at + STEP <= columns; at += STEP)
        *(Step *)(values + at) = cube_load_vec_or(from, at, STEP, 0);
    if (columns > STEP && columns % STEP != 0) {
        const Step last = cube_load_vec_or(from, columns - STEP, STEP, 0);
        memcpy(values + columns - STEP, &last, sizeof last);
    }
}

cube_fn void cube_local(write_step)(cube_view_mut(T) to, usize at, Step some, row_moments own,
                                    cube_view(T) weight, cube_view(T) bias) {
    some = (some - own.centre) * own.scale;
    if (cube_len(weight))
        some *= cube_load_vec_or(weight, at, STEP, 0);
    if (cube_len(bias))
        some += cube_load_vec_or(bias, at, STEP, 0);
    cube_store_vec_clip(to, at, some);
}

cube_fn void cube_local(write_row)(cube_view_mut(T) to, const f32 *values, row_moments own,
                                   cube_view(T) weight, cube_view(T) bias) {
    const usize columns = cube_len(to);
    for (usize i = 0; i < columns && columns < STEP; i++) {
        const f32 result = (values[i] - own.centre) * own.scale * cube_load_or(weight, i, 1);
        cube_store(to, i, cube_len(bias) ? result + cube_load(bias, i) : result);
    }
    for (usize at = 0; at + STEP <= columns; at += STEP)
        cube_local(write_step)(to, at, *(const Step *)(values + at), own, weight, bias);
    if (columns > STEP && columns % STEP != 0) {
        Step last;
        memcpy(&last, values + columns - STEP, sizeof last);
        cube_local(write_step)(to, columns - STEP, last, own, weight, bias);
    }
}

cube_tile_kernel(cube_library_norm_cpu, cube_out(T, out, 4), cube_in(T, x, 4),
                 cube_out(f32, mean, 4), cube_out(f32, rstd, 4), cube_in(T, weight, 1),
                 cube_in(T, bias, 1), cube_scalar(u32, kind), cube_scalar(f32, eps),
                 cube_scalar(f32, share), cube_scalar(usize, band), cube_needs(CUBE_FEATURE_CPU),
                 cube_cpu_simd(SIMD_FOR(T))) {
    const usize columns = cube_extent(x, 3), pitch = padded(columns);
    const usize first = CUBE_POS_X * band;
    const usize rows = cube_min(cube_extent(x, 2) - first, band);
    cube_assert(columns > 0 && band <= MOST_CPU_ROWS && band * pitch <= cube_const(ROOM));
    cube_assert(cube_extent(out, 3) == columns);

    f32 values[cube_const(ROOM)] __attribute__((aligned(sizeof(f32[LANES]))));
    for (usize row = 0; row < rows; row++)
        cube_local(read_row)(values + row * pitch, ROW_OF(x, first + row),
                             kind == SOFTMAX ? -INFINITY : 0);

    row_moments found[MOST_CPU_ROWS];
    if (kind == SOFTMAX)
        exponentiate(values, found, rows, pitch);
    for (usize row = 0; row < rows && kind != SOFTMAX; row++) {
        found[row] = measure(values + row * pitch, columns, kind == LAYER_NORM, share, eps);
        if (cube_extent(mean, 3))
            cube_store(mean, CUBE_POS_Z, CUBE_POS_Y, first + row, 0, found[row].mean);
        if (cube_extent(rstd, 3))
            cube_store(rstd, CUBE_POS_Z, CUBE_POS_Y, first + row, 0, found[row].scale);
    }

    for (usize row = 0; row < rows; row++)
        cube_local(write_row)(ROW_OF(out, first + row), values + row * pitch, found[row], weight,
                              bias);
}

#include CUBE_GENERIC_END
