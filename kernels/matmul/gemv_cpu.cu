/* Products of few rows on a CPU, in tile kernels, whose body runs once for each cube. Each piece
 * of b stays in the cache while the rows of a go by. a: [z, y, m, k].
 *
 * A long f32 sum drifts, so after each RUN of terms the sums move to totals in f64. */
#define CUBE_UNROLL_ON_CPU
#include "gemv.h"

#define CUBE_TYPES f16, bf16, f32
#include CUBE_GENERIC_BEGIN

#define Result T
#define RESULT_LANES 1
#include "epilogue.h"

#define LANES 8
#define RUN 1024
#define Lanes cube_vec(f32, LANES)
#define COLUMN(i) (CUBE_POS_X + (i)*CUBE_COUNT_X)

/* b: [z, y, n, k]. A cube's columns lie far apart, so that a run of cubes reads long streams. The
 * first `packed` terms of both operands lie in aligned vectors. */
cube_tile_kernel(cube_library_gemv_cpu_dots, RESULT_PARAMETERS, cube_in(T, a, 4), cube_in(T, b, 4),
                 cube_scalar(usize, packed), cube_needs(CUBE_FEATURE_CPU),
                 cube_cpu_simd(CUBE_SIMD_AVX2), cube_unchecked) {
    cube_assert(!packed || (cube_stride(a, 3) == 1 && cube_stride(b, 3) == 1));
    const cube_view(T, 2) rows = MATRIX_OF(a);
    const cube_view(T, 2) columns = MATRIX_OF(b);
    const usize last = cube_extent(columns, 0) - 1;
    for (usize row = 0; row < cube_extent(rows, 0); row++) {
        f64 totals[DOT_COLUMNS] = {0};
        for (usize at = 0; at < cube_extent(rows, 1);) {
            const usize end = cube_min(at + LANES * RUN, cube_extent(rows, 1));
            Lanes sums[DOT_COLUMNS];
            for (u32 i = 0; i < DOT_COLUMNS; i++)
                sums[i] = cube_vec_splat(f32, LANES, 0);
            for (; at + LANES <= cube_min(packed, end); at += LANES) {
                const Lanes left = cube_load_vec(rows, row, at, LANES);
                cube_unroll
                for (u32 i = 0; i < DOT_COLUMNS; i++)
                    sums[i] += left * cube_load_vec(columns, cube_min(COLUMN(i), last), at, LANES);
            }
            for (; at < end; at += LANES) {
                const Lanes left = cube_load_vec_or(rows, row, at, LANES, 0);
                cube_unroll
                for (u32 i = 0; i < DOT_COLUMNS; i++)
                    sums[i] += left * cube_load_vec_or(columns, COLUMN(i), at, LANES, 0);
            }
            cube_unroll
            for (u32 i = 0; i < DOT_COLUMNS; i++)
                totals[i] += cube_vec_sum(sums[i]);
        }
        for (usize i = 0; COLUMN(i) <= last; i++)
            STORE_RESULT(row, COLUMN(i), (f32)totals[i]);
    }
}

/* b: [z, y, k, n]. A cube takes `owned` columns. */
cube_tile_kernel(cube_library_gemv_cpu_strips, RESULT_PARAMETERS, cube_in(T, a, 4),
                 cube_in(T, b, 4), cube_scalar(usize, owned), cube_needs(CUBE_FEATURE_CPU),
                 cube_cpu_simd(CUBE_SIMD_AVX2)) {
    enum { DEPTH = 4 };
    const cube_view(T, 2) left = MATRIX_OF(a);
    const cube_view(T, 2) right = MATRIX_OF(b);
    const usize m = cube_extent(left, 0);
    const usize first = CUBE_POS_X * owned;
    const usize count = cube_min(cube_extent(right, 1) - first, owned);
    const usize vectors = cube_div_ceil(count, (usize)LANES);
    cube_assert(m <= FEW_ROWS && owned <= CPU_STRIP);
    Lanes sums[FEW_ROWS][CPU_STRIP / LANES];
    f64 totals[FEW_ROWS][CPU_STRIP / LANES][LANES];
    for (usize row = 0; row < m; row++)
        for (usize vector = 0; vector < vectors; vector++) {
            sums[row][vector] = cube_vec_splat(f32, LANES, 0);
            for (u32 lane = 0; lane < LANES; lane++)
                totals[row][vector][lane] = 0;
        }

    for (usize begin = 0; begin < cube_extent(left, 1); begin += RUN) {
        const usize end = cube_min(begin + RUN, cube_extent(left, 1));
        for (usize at = begin; at < end; at += DEPTH) {
            for (usize row = 0; row < m; row++) {
                cube_let(factors, cube_load_vec_or(left, row, at, DEPTH, 0));
                for (usize vector = 0; vector < vectors; vector++) {
                    Lanes sum = sums[row][vector];
                    cube_unroll
                    for (u32 i = 0; i < DEPTH; i++)
                        sum += cube_load_vec_or(right, at + i, first + vector * LANES, LANES, 0) *
                               factors[i];
                    sums[row][vector] = sum;
                }
            }
        }
        for (usize row = 0; row < m; row++)
            for (usize vector = 0; vector < vectors; vector++) {
                for (u32 lane = 0; lane < LANES; lane++)
                    totals[row][vector][lane] += sums[row][vector][lane];
                sums[row][vector] = cube_vec_splat(f32, LANES, 0);
            }
    }
    for (usize row = 0; row < m; row++)
        for (usize i = 0; i < count; i++)
            STORE_RESULT(row, first + i, (f32)totals[row][i / LANES][i % LANES]);
}

#include CUBE_GENERIC_END
