/* Softmax and the norms on a GPU, on rows that fit in a tile: each element is read once and written
 * once. x, out: [z, y, rows, columns].  mean, rstd: [z, y, rows, 1]. weight, bias: [columns]. */
#include "tiles.h"

#define CUBE_TYPES f16, bf16, f32
#define CUBE_CONFIGS ROW_TILES
#define CUBE_CONFIG_NAMES ROWS, COLUMNS, UNITS, RESIDENT
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(cube_library_norm_tiles, cube_out(T, out, 4), cube_in(T, x, 4),
                 cube_out(f32, mean, 4), cube_out(f32, rstd, 4), cube_in(T, weight, 1),
                 cube_in(T, bias, 1), cube_scalar(u32, kind), cube_scalar(f32, eps),
                 cube_scalar(f32, share), cube_units(cube_const(UNITS)),
                 cube_resident(cube_const(RESIDENT)), cube_needs(CUBE_FEATURE_GPU)) {
    enum { ROWS = cube_const(ROWS), COLUMNS = cube_const(COLUMNS) };
    const usize first = CUBE_POS_X * ROWS;
    const u32 columns = (u32)cube_extent(x, 3);

    /* If there is room, a misaligned row starts a little way into its tile. */
    u32 lead = 0;
    if (ROWS == 1 && columns + cube_vec_width(T) <= COLUMNS)
        lead = cube_misalignment(ROW_OF(out, first));
    const i64 start = -(i64)lead;

    cube_tile(f32, row, ROWS, COLUMNS);
    cube_tile(f32, scale, ROWS, 1);

    cube_tile_load(row, x, IN_BATCH(first, start), kind == SOFTMAX ? -INFINITY : 0);

    if (kind == SOFTMAX) {
        cube_tile_reduce(scale, row, CUBE_MAX, 1);
        cube_tile_zip(row, v, scale, top, cube_fast_exp2((v - top) * (f32)LOG2_E));
        cube_tile_reduce(scale, row, CUBE_SUM, 1);
        cube_tile_map(scale, sum, cube_fast_div(1.0F, sum));
    } else {
        cube_tile(f32, taken, ROWS, 1);
        cube_tile(f32, centre, ROWS, 1);
        cube_tile(f32, squares, ROWS, COLUMNS);

        /* The variance is the mean square less the squared mean. Where that cancels, a second round
         * works on the rows less their means. */
        cube_unroll
        for (u32 round = 0; round < 2; round++) {
            cube_tile_zip(squares, _, row, v, v * v);
            cube_tile_reduce(scale, squares, CUBE_SUM, 1);
            if (kind == LAYER_NORM)
                cube_tile_reduce(centre, row, CUBE_SUM, 1);
            const bool exact = round == 1;
            cube_tile_map(centre, sum, exact ? exact_mean(sum, (f32)columns, share) : sum * share);
            cube_tile_zip(scale, sum, centre, middle,
                          (exact ? exact_mean(sum, (f32)columns, share) : sum * share) -
                              middle * middle);
            cube_tile_zip(taken, before, centre, middle, before + middle);
            cube_tile(f32, cancels, ROWS, 1);
            cube_tile_copy(cancels, scale);
            cube_tile_zip(cancels, variance, centre, middle, CANCELS(variance, middle));
            if (round == 1 || kind == RMS_NORM || cube_tile_max(cancels) == 0)
                break;
            cube_tile_zip(row, v, centre, middle,
                          cube_tile_index(1) - lead < columns ? v - middle : 0);
        }
        cube_tile_map(scale, variance, cube_rsqrt(cube_max(variance, 0.0F) + eps));
        if (kind == LAYER_NORM)
            cube_tile_zip(row, v, centre, middle, v - middle);
        if (cube_extent(mean, 3))
            cube_tile_store(mean, taken, IN_BATCH(first, 0));
        if (cube_extent(rstd, 3))
            cube_tile_store(rstd, scale, IN_BATCH(first, 0));
    }

    cube_tile_zip(row, v, scale, factor, v * factor);
#if cube_const(0) == 1 /* ROWS */
    if (cube_len(weight))
        cube_tile_zip_load(row, v, weight, cube_at(start), 0, w, v * w);
    if (cube_len(bias))
        cube_tile_zip_load(row, v, bias, cube_at(start), 0, b, v + b);
#else
    if (cube_len(weight) || cube_len(bias)) {
        cube_tile(f32, across, 1, COLUMNS);
        cube_tile_load(across, weight, cube_at(0), 1);
        cube_tile_zip(row, v, across, w, v * w);
        cube_tile_load(across, bias, cube_at(0), 0);
        cube_tile_zip(row, v, across, b, v + b);
    }
#endif
    cube_tile_store(out, row, IN_BATCH(first, start));
}

#include CUBE_GENERIC_END
