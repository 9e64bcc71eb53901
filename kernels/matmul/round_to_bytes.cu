/* Rounds each piece of a's rows to bytes with one scale. A unit takes one piece. A NaN or an
 * infinity spoils its scale, and so every result of the row.
 * a: [z, y, m, k].  rounded: [z, y, m, k / PIECE * ROUNDED_WORDS]. */
#define CUBE_UNROLL_ON_CPU
#include "quantised.h"

#define CUBE_TYPES f16, bf16, f32
#include CUBE_GENERIC_BEGIN

cube_kernel(cube_library_round_to_bytes, cube_out(u32, rounded, 4), cube_in(T, a, 4),
            cube_units(ROUNDING_UNITS), cube_dependent, cube_cpu_simd(CUBE_SIMD_AVX2)) {
    const usize pieces = cube_extent(a, 3) / PIECE;
    const usize row = ABSOLUTE_POS_X / pieces, at = ABSOLUTE_POS_X % pieces;
    cube_wait_for_earlier();
    cube_let_next_start();
    if (row >= cube_extent(a, 2))
        return;
    Values values[4], tops = cube_vec_splat(f32, 8, 0), spoilt = tops;
    cube_unroll
    for (u32 i = 0; i < 4; i++) {
        values[i] = cube_load_vec_or(ROW_OF(a, row), at * PIECE + 8 * i, 8, 0);
        tops = cube_vec_select(cube_abs(values[i]) > tops, cube_abs(values[i]), tops);
        spoilt += values[i] * 0.0F;
    }

    /* Adding SHIFT leaves the nearest integer in a float's low bits. */
    const f32 SHIFT = 0x1.8p23F, top = fold_values(CUBE_MAX, tops);
    const f32 scale = top > 0x1p-119F ? top / 127 : 0x1p-126F;
    Words levels[4];
    Values sums = cube_vec_splat(f32, 8, 0);
    cube_unroll
    for (u32 i = 0; i < 4; i++) {
        const Values shifted = values[i] * (1 / scale) + SHIFT;
        levels[i] = cube_vec_pack(f32, shifted) & 255U;
        sums += shifted - SHIFT;
    }
    const cube_view_mut(u32) words = ROW_OF(rounded, row);
    const cube_vec(f32, 4) extras = {scale + fold_values(CUBE_SUM, spoilt),
                                     scale * fold_values(CUBE_SUM, sums), 0, 0};
    cube_store_vec(words, at * ROUNDED_WORDS,
                   join_neighbours(join_neighbours(levels[0], levels[1], 8),
                                   join_neighbours(levels[2], levels[3], 8), 16));
    cube_store_vec(words, at * ROUNDED_WORDS + ROUNDED_SCALE, cube_vec_pack(f32, extras));
}

#include CUBE_GENERIC_END
