/* The backward pass of both norms. With n = (x - mean) * rstd and g = dy * weight, a row of dx is
 * rstd * (g - mean(g) - n * mean(g * n)). RMS norm has no `mean`, and so no mean(g).
 * dx, dy, x: [z, y, rows, columns].  mean, rstd: [z, y, rows, 1].  The shares of the weight's and
 * the bias's gradients have a row for each cube. */
#include "backward.h"

#define CUBE_TYPES CUBE_FLOATS
#include CUBE_GENERIC_BEGIN

#define Real cube_compute(T)

/* The tiles of n and dy at (row, column). Outside the views, dy is 0. */
#define LOAD_TERMS() \
    LOAD_MIXED(normed, x, IN_BATCH(row, column), 0); \
    LOAD_MIXED(slopes, dy, IN_BATCH(row, column), 0); \
    cube_tile_load(centre, mean, IN_BATCH(row, 0), 0); \
    cube_tile_load(scale, rstd, IN_BATCH(row, 0), 0); \
    cube_tile_set(normed, (v, normed), (c, centre), (s, scale), (v - c) * s)

cube_tile_kernel(cube_library_norm_backward, MIXED_OUT(dx, 4), cube_out(Real, weight_shares, 2),
                 cube_out(Real, bias_shares, 2), MIXED_IN(dy, 4), MIXED_IN(x, 4),
                 MIXED_IN(weight, 1), cube_in(Real, mean, 4), cube_in(Real, rstd, 4),
                 cube_scalar(usize, columns), cube_scalar(u32, band), cube_scalar(bool, accumulate),
                 cube_tile_lanes(8), cube_cpu_simd(SIMD_FOR(T))) {
    cube_shared(Real, pulls, 2, MOST_BAND_ROWS, 1); /* mean(g) and mean(g * n) */
    const usize first = CUBE_POS_X * band, end = cube_min(first + band, cube_extent(rstd, 2));
    cube_tile(Real, normed, TILE_ROWS, TILE_COLUMNS);
    cube_tile(Real, slopes, TILE_ROWS, TILE_COLUMNS);
    cube_tile(Real, sums, TILE_ROWS, TILE_COLUMNS);
    cube_tile(Real, products, TILE_ROWS, TILE_COLUMNS);
    cube_tile_per_column(Real, weights, sums);
    cube_tile_per_row(Real, centre, sums);
    cube_tile_per_row(Real, scale, sums);
    cube_tile_per_row(Real, shift, sums);
    cube_tile_per_row(Real, pull, sums);

    const Real share = 1 / (Real)columns;
    for (usize row = first; row < end && IS_GIVEN(dx); row += TILE_ROWS) {
        cube_tile_fill(shift, 0);
        cube_tile_fill(pull, 0);
        for (usize column = 0; column < columns;) {
            cube_tile_fill(sums, 0);
            cube_tile_fill(products, 0);
            for (const usize stop = cube_min(column + STRETCH, columns); column < stop;
                 column += TILE_COLUMNS) {
                LOAD_TERMS();
                LOAD_MIXED(weights, weight, cube_at(column), 1);
                cube_tile_set(sums, (sum, sums), (d, slopes), (w, weights), sum + d * w);
                cube_tile_set(products, (sum, products), (d, slopes), (w, weights), (n, normed),
                              sum + d * w * n);
            }
            cube_tile_reduce(centre, sums, CUBE_SUM, 1);
            cube_tile_reduce(scale, products, CUBE_SUM, 1);
            cube_tile_zip(shift, v, centre, sum, cube_extent(mean, 3) ? v + sum * share : 0);
            cube_tile_zip(pull, v, scale, sum, v + sum * share);
        }
        cube_tile_store(pulls, shift, cube_at(0, row - first, 0));
        cube_tile_store(pulls, pull, cube_at(1, row - first, 0));
    }

    for (usize column = 0; column < columns; column += TILE_COLUMNS) {
        LOAD_MIXED(weights, weight, cube_at(column), 1);
        cube_tile_fill(sums, 0);
        cube_tile_fill(products, 0);
        for (usize row = first; row < end; row += TILE_ROWS) {
            LOAD_TERMS();
            cube_tile_zip(sums, sum, slopes, d, sum + d);
            cube_tile_set(products, (sum, products), (d, slopes), (n, normed), sum + d * n);
            if (!IS_GIVEN(dx))
                continue;
            cube_tile_load(shift, pulls, cube_at(0, row - first, 0), 0);
            cube_tile_load(pull, pulls, cube_at(1, row - first, 0), 0);
            cube_tile_set(slopes, (d, slopes), (w, weights), (n, normed), (s, scale), (a, shift),
                          (b, pull), (d * w - a - n * b) * s);
            if (accumulate) {
                LOAD_MIXED(normed, dx, IN_BATCH(row, column), 0);
                cube_tile_zip(slopes, v, normed, old, v + old);
            }
            STORE_MIXED(dx, slopes, IN_BATCH(row, column));
        }
        cube_tile_reduce(weights, products, CUBE_SUM, 0);
        cube_tile_store(weight_shares, weights, cube_at(CUBE_POS, column));
        cube_tile_reduce(weights, sums, CUBE_SUM, 0);
        cube_tile_store(bias_shares, weights, cube_at(CUBE_POS, column));
    }
}

/* Adds the rows of `shares` in a fixed order. */
cube_tile_kernel(cube_library_add_shares, MIXED_OUT(total, 1), cube_in(Real, shares, 2),
                 cube_scalar(bool, accumulate), cube_units(256), cube_dependent,
                 cube_cpu_simd(CUBE_SIMD_PORTABLE)) {
    const usize column = CUBE_POS_X * SHARE_COLUMNS;
    cube_tile(Real, sums, SHARE_ROWS, SHARE_COLUMNS);
    cube_tile(Real, strip, 1, SHARE_COLUMNS);
    cube_tile(Real, before, 1, SHARE_COLUMNS);
    cube_wait_for_earlier();
    cube_let_next_start();
    for (usize row = 0; row < cube_extent(shares, 0); row += SHARE_ROWS)
        cube_tile_zip_load(sums, sum, shares, cube_at(row, column), 0, term, sum + term);
    cube_tile_reduce(strip, sums, CUBE_SUM, 0);
    if (accumulate)
        LOAD_MIXED(before, total, cube_at(column), 0);
    cube_tile_zip(strip, sum, before, old, sum + old);
    STORE_MIXED(total, strip, cube_at(column));
}

#include CUBE_GENERIC_END
