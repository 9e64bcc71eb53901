/* Rows of a times quantised columns of b, which are read once. On a GPU `ways` planes share the
 * pieces of their columns, and on a CPU one unit takes them all. a: [z, y, m, words], the bits of
 * f32, or from round_to_bytes.cu.  b: [z, y, n, blocks]. */
#define CUBE_UNROLL_ON_CPU
#include "quantised.h"

#define CUBE_TYPES CUBE_STRUCTS
#define CUBE_CONFIGS \
    (0, 0, 1), (0, 0, BLOCK_ROWS), (0, 1, 1), (0, 1, BLOCK_ROWS), (1, 0, 1), (1, 0, BLOCK_ROWS), \
        (1, 1, 1), (1, 1, BLOCK_ROWS)
#define CUBE_CONFIG_NAMES ON_GPU, ROUNDED, ROWS
#include CUBE_GENERIC_BEGIN

#include "quantised_steps.h"

cube_kernel(cube_library_matmul_blocks, cube_out(f32, out, 4), cube_in(u32, a, 4), cube_in(T, b, 4),
            cube_scalar(u32, bands), cube_scalar(u32, ways), cube_scalar(u32, early),
            cube_scalar(bool, accumulate), cube_units(BLOCK_UNITS(cube_const(ON_GPU))),
            cube_dependent, cube_needs(cube_const(ON_GPU) ? CUBE_FEATURE_GPU : CUBE_FEATURE_CPU),
            cube_cpu_simd(CUBE_SIMD_AVX2), cube_unchecked) {
    enum { ROWS = cube_const(ROWS), COLUMNS = BLOCK_COLUMNS(ROWS) };
    enum { ON_GPU = cube_const(ON_GPU) };
    enum { RUN = !ON_GPU && cube_const(ROUNDED) && ROWS == 1 ? PIECES_IN(T) : 1 };
    const usize m = cube_extent(a, 2), n = cube_extent(b, 2);
    const u32 sharers = ON_GPU ? 32 * ways : 1, sharer = (u32)UNIT_POS & (sharers - 1);
    const u32 teams = (u32)CUBE_DIM >> cube_ctz(sharers), cube = (u32)CUBE_POS_X / bands;
    const usize top = (usize)((u32)CUBE_POS_X % bands) * ROWS;
    const usize team = (usize)cube * teams + (UNIT_POS >> cube_ctz(sharers));

    /* A CPU's columns lie far apart, so that it reads long streams. */
    const usize left = ON_GPU ? team * COLUMNS : team;
    const usize apart = ON_GPU ? 1 : cube_div_ceil(n, (usize)COLUMNS);
    cube_assert(cube_stride(a, 3) == 1 && cube_stride(b, 3) == 1);
    if (ON_GPU && CUBE_POS < early)
        PREFETCH_COLUMNS(MATRIX_OF(b), (usize)cube * teams * COLUMNS, teams * COLUMNS, SIZE_MAX);
    cube_wait_for_earlier();
    cube_let_next_start();
    if (!ON_GPU && left >= apart)
        return;

    /* Past the last row or column, that one repeats. */
    cube_local(Sum) sums[COLUMNS][ROWS];
    cube_unroll
    for (u32 i = 0; i < COLUMNS * ROWS; i++)
        sums[i / ROWS][i % ROWS] = cube_local(no_sum)();
    const u32 pieces = (u32)cube_extent(b, 3) * PIECES_IN(T);
    for (u32 first = sharer; first < pieces; first += sharers * RUN) {
        cube_unroll
        for (u32 step = 0; step < RUN; step++) {
            cube_unroll
            for (u32 column = 0; column < COLUMNS; column++) {
                const piece weights = cube_typed(piece_of, T)(
                    ROW_OF(b, cube_min(left + column * apart, n - 1)), first / PIECES_IN(T),
                    RUN > 1 ? step : first % PIECES_IN(T));
                EACH_ROW(row) {
                    cube_local(add_piece)(&sums[column][row], weights,
                                          ROW_OF(a, cube_min(top + row, m - 1)), first + step);
                }
            }
        }
    }
#if cube_const(0) /* ON_GPU */
    cube_shared(f32, partial, BLOCK_UNITS(true) / 32, COLUMNS * ROWS);
    cube_unroll
    for (u32 i = 0; i < COLUMNS * ROWS; i++) {
        const f32 sum = cube_local(total_of)(sums[i / ROWS][i % ROWS]);
        if (UNIT_POS_PLANE == 0)
            cube_store(partial, PLANE_POS, i, sum);
    }
    cube_sync();
#endif
    for (u32 i = sharer; i < COLUMNS * ROWS; i += sharers) {
        const usize row = top + i % ROWS, column = left + i / ROWS * apart;
        if (row >= m || column >= n)
            continue;
#if cube_const(0) /* ON_GPU */
        f32 sum = cube_load(partial, PLANE_POS, i);
        for (u32 way = 1; way < ways; way++)
            sum += cube_load(partial, PLANE_POS + way, i);
#else
        const f32 sum = cube_local(total_of)(sums[i / ROWS][i % ROWS]);
#endif
        cube_store(ROW_OF(out, row), column,
                   accumulate ? sum + cube_load(ROW_OF(out, row), column) : sum);
    }
}

#include CUBE_GENERIC_END
