/* backward.cu on a GPU, for rows that a cube holds whole, and so reads once. They lie in whole
 * vectors, and are all of one type. */
#include "backward.h"

#define CUBE_TYPES f16, bf16, f32
#define CUBE_CONFIGS AFTER_FIRST(~EACH_HOLDING_CUBE(AS_CONFIG))
#define CUBE_CONFIG_NAMES UNITS, MOST_ROWS
#include CUBE_GENERIC_BEGIN

#define Held cube_vec(f32, HELD_COLUMNS)
#define LOAD_HELD(view, row) cube_load_raw(ROW_OF(view, row), at, HELD_COLUMNS)

cube_kernel(cube_library_norm_backward_held, cube_out(T, dx, 4), cube_out(f32, weight_shares, 2),
            cube_out(f32, bias_shares, 2), cube_in(T, dy, 4), cube_in(T, x, 4), MIXED_IN(weight, 1),
            cube_in(f32, mean, 4), cube_in(f32, rstd, 4), cube_scalar(u32, band),
            cube_scalar(bool, accumulate), cube_units(cube_const(UNITS)),
            cube_resident(HOLDERS_RESIDENT(cube_const(UNITS))), cube_dependent,
            cube_needs(CUBE_FEATURE_GPU), cube_unchecked) {
    enum { ROWS = ROWS_HELD(cube_const(MOST_ROWS), sizeof(T)), PLANES = cube_const(UNITS) / 32 };
    cube_shared(f32, shown, 2, PLANES, 2 * ROWS);
    const usize first = CUBE_POS_X * band, end = cube_min(first + band, cube_extent(x, 2));
    const u32 column = (u32)UNIT_POS * HELD_COLUMNS;
    const bool is_inside = column < cube_extent(x, 3);
    const u32 at = is_inside ? column : 0;
    const f32 share = 1 / (f32)cube_extent(x, 3);
    cube_wait_for_earlier();
    cube_let_next_start();

    const Held weights = IS_WIDE(weight) ? cube_load_vec_or(wide_weight, at, HELD_COLUMNS, 1)
                                         : cube_load_vec_or(weight, at, HELD_COLUMNS, 1);
    Held of_weights = cube_vec_splat(f32, HELD_COLUMNS, 0), of_biases = of_weights;
    for (usize top = first, turn = 0; top < end; top += ROWS, turn ^= 1) {
        cube_vec(cube_bits(T), HELD_COLUMNS) inputs[ROWS], slopes[ROWS], old[ROWS] = {};
        f32 centres[ROWS], scales[ROWS];

        /* Past the band, its last row repeats. */
        cube_unroll
        for (u32 i = 0; i < ROWS; i++) {
            const usize row = cube_min(top + i, end - 1);
            inputs[i] = LOAD_HELD(x, row);
            if (is_inside)
                slopes[i] = LOAD_HELD(dy, row);
            else
                slopes[i] = old[i];
            if (is_inside && accumulate)
                old[i] = LOAD_HELD(dx, row);
            centres[i] = cube_load_or(mean, CUBE_POS_Z, CUBE_POS_Y, row, 0, 0);
            scales[i] = cube_load(rstd, CUBE_POS_Z, CUBE_POS_Y, row, 0);
        }
        cube_vec(f32, 2 * ROWS) sums = cube_vec_splat(f32, 2 * ROWS, 0);
        cube_unroll
        for (u32 i = 0; i < ROWS; i++) {
            const Held normed = (cube_vec_unpack(T, inputs[i]) - centres[i]) * scales[i];
            const Held slope = cube_vec_unpack(T, slopes[i]);
            if (!is_inside || top + i >= end)
                continue;
            of_weights += slope * normed;
            of_biases += slope;
            sums[2 * i] = cube_vec_dot(slope, weights);
            sums[2 * i + 1] = cube_vec_dot(slope * weights, normed);
        }
        sums = cube_plane_sum(sums);
        if (PLANES > 1) {
            if (UNIT_POS_PLANE == 0)
                cube_store_vec(shown, turn, PLANE_POS, 0, sums);
            cube_sync();
            sums = cube_load_vec(shown, turn, 0, 0, 2 * ROWS);
            cube_unroll_by(4)
            for (u32 plane = 1; plane < PLANES; plane++)
                sums += cube_load_vec(shown, turn, plane, 0, 2 * ROWS);
        }
        cube_unroll
        for (u32 i = 0; i < ROWS; i++) {
            const f32 shift = cube_extent(mean, 3) ? sums[2 * i] * share : 0;
            const f32 pull = sums[2 * i + 1] * share * scales[i];
            const Held pulled = cube_vec_unpack(T, slopes[i]) * weights - shift -
                                (cube_vec_unpack(T, inputs[i]) - centres[i]) * pull;
            if (is_inside && top + i < end)
                cube_store_vec(ROW_OF(dx, top + i), at,
                               pulled * scales[i] + cube_vec_unpack(T, old[i]));
        }
    }
    cube_store_vec_clip(weight_shares, CUBE_POS, column, of_weights);
    cube_store_vec_clip(bias_shares, CUBE_POS, column, of_biases);
}

#include CUBE_GENERIC_END
