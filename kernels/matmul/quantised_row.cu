/* quantised.cu for one row of a on a GPU. Each cube rounds the row itself, which spares a launch,
 * and then stays for one set of columns after another. Two of the three views of a are absent, and
 * the third lies in vectors. */
#include "quantised.h"

#define CUBE_TYPES CUBE_STRUCTS
#define CUBE_CONFIGS (1, 1, 1)
#define CUBE_CONFIG_NAMES ON_GPU, ROUNDED, ROWS
#include CUBE_GENERIC_BEGIN

#include "quantised_steps.h"

/* Four neighbouring units share a piece. */
cube_fn void cube_local(round_quarter)(cube_view_mut(u32) words, Values values, u32 quarter,
                                       bool stores) {
    f32 top = cube_vec_max(cube_abs(values));
    top = cube_max(top, cube_plane_shuffle_xor(top, 1));
    top = cube_max(top, cube_plane_shuffle_xor(top, 2));
    const f32 scale = scale_for_bytes(top) + top * 0.0F;
    Values sums = cube_vec_splat(f32, 8, 0);
    const Words levels = levels_of(values, scale, &sums);
    f32 sum = cube_vec_sum(sums);
    sum += cube_plane_shuffle_xor(sum, 1);
    sum += cube_plane_shuffle_xor(sum, 2);
    const Words pairs = join_neighbours(levels, levels, 8),
                fours = join_neighbours(pairs, pairs, 16);
    const u32 at = quarter / 4 * ROUNDED_WORDS, own = quarter % 4;
    if (!stores)
        return;
    cube_store(words, at + 2 * own, fours[0]);
    cube_store(words, at + 2 * own + 1, fours[1]);
    cube_store(words, at + ROUNDED_SCALE + own, cube_bitcast(u32, own ? scale * sum : scale));
}

cube_kernel(cube_library_matmul_blocks_row, cube_out(f32, out, 4), cube_in(f16, halves, 4),
            cube_in(bf16, brains, 4), cube_in(f32, floats, 4), cube_in(T, b, 4),
            cube_scalar(u32, ways), cube_scalar(bool, accumulate), cube_units(ROW_UNITS),
            cube_resident(ROW_RESIDENT), cube_dependent, cube_needs(CUBE_FEATURE_GPU),
            cube_unchecked) {
    enum { COLUMNS = BLOCK_COLUMNS(1), PLANES = ROW_UNITS / 32 };
    cube_shared_dynamic(u32, words);
    cube_shared(f32, partial, 2, PLANES, COLUMNS);
    cube_assert(cube_stride(b, 3) == 1);
    const usize n = cube_extent(b, 2);
    const u32 pieces = (u32)cube_extent(b, 3) * PIECES_IN(T),
              sharer = (u32)UNIT_POS & (32 * ways - 1);
    const u32 at_once = PLANES * COLUMNS >> cube_ctz(ways),
              own = (PLANE_POS >> cube_ctz(ways)) * COLUMNS;
    PREFETCH_COLUMNS(MATRIX_OF(b), CUBE_POS_X * at_once, cube_min(at_once, 16U),
                     128 / PIECES_IN(T));
    cube_wait_for_earlier();

    cube_unroll_by(1)
    for (u32 first = 0; first < 4 * pieces; first += ROW_UNITS) {
        const u32 quarter = first + (u32)UNIT_POS, at = 8 * cube_min(quarter, 4 * pieces - 1);
        const Values values = cube_extent(brains, 3)   ? cube_load_vec(ROW_OF(brains, 0), at, 8)
                              : cube_extent(halves, 3) ? cube_load_vec(ROW_OF(halves, 0), at, 8)
                                                       : cube_load_vec(ROW_OF(floats, 0), at, 8);
        cube_local(round_quarter)(words, values, quarter, quarter < 4 * pieces);
    }
    cube_sync();
    cube_let_next_start();

    for (usize left = CUBE_POS_X * at_once, turn = 0; left < n;
         left += CUBE_COUNT_X * at_once, turn ^= 1) {
        cube_local(Sum) sums[COLUMNS];
        cube_unroll
        for (u32 i = 0; i < COLUMNS; i++)
            sums[i] = cube_local(no_sum)();
        for (u32 index = sharer; index < pieces; index += 32 * ways) {
            cube_unroll
            for (u32 i = 0; i < COLUMNS; i++)
                cube_local(add_piece)(
                    &sums[i],
                    cube_typed(piece_of, T)(ROW_OF(b, cube_min(left + own + i, n - 1)),
                                            index / PIECES_IN(T), index % PIECES_IN(T)),
                    words, index);
        }
        cube_unroll
        for (u32 i = 0; i < COLUMNS; i++) {
            const f32 sum = cube_local(total_of)(sums[i]);
            if (UNIT_POS_PLANE == 0)
                cube_store(partial, turn, PLANE_POS, i, sum);
        }
        if (ways > 1)
            cube_sync();
        else
            cube_plane_sync();
        const usize column = left + own + sharer;
        if (sharer >= COLUMNS || column >= n)
            continue;
        f32 sum = 0;
        for (u32 way = 0; way < ways; way++)
            sum += cube_load(partial, turn, PLANE_POS + way, sharer);
        cube_store(ROW_OF(out, 0), column,
                   accumulate ? sum + cube_load(ROW_OF(out, 0), column) : sum);
    }
}

#include CUBE_GENERIC_END
