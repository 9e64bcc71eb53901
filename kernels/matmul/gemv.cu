/* Products of up to ROWS rows on a GPU. a: [z, y, m, k].
 *
 * `across` cubes cover the columns, and each such set takes one `stretch` of k. With several
 * stretches the result is a workspace of [z, y, stretches * m, n], padded as
 * stretches.h says, which a last kernel adds up.
 * The launcher has checked the strides and the alignments. */
#include "gemv.h"

#define CUBE_TYPES f16, bf16, f32
#define CUBE_CONFIGS (1), (FEW_ROWS)
#define CUBE_CONFIG_NAMES ROWS
#include CUBE_GENERIC_BEGIN

#define Result T
#define RESULT_LANES 1
#include "epilogue.h"

#define LANES cube_vec_width(T)
#define Raw cube_vec(cube_bits(T), LANES)

/* b: [z, y, n, k], in vectors along k, as a is. `ways` neighbouring planes share their columns. */
cube_kernel(cube_library_gemv_dots, RESULT_PARAMETERS, cube_in(T, a, 4), cube_in(T, b, 4),
            cube_scalar(u32, across), cube_scalar(u32, stretch), cube_scalar(u32, ways),
            cube_scalar(u32, first_wave), cube_units(DOT_PLANES * 32),
            cube_resident(cube_const(ROWS) == 1 ? 3 : 2), cube_dependent,
            cube_needs(CUBE_FEATURE_GPU), cube_unchecked) {
    enum { BATCH = 2, SUMS = cube_const(ROWS) * DOT_COLUMNS };
    cube_shared(f32, partial, DOT_PLANES, SUMS);
    cube_assert(cube_stride(a, 3) == 1 && cube_stride(b, 3) == 1);
    const cube_view(T, 2) rows = MATRIX_OF(a);
    const cube_view(T, 2) columns = MATRIX_OF(b);
    const u32 m = (u32)cube_extent(rows, 0);
    const usize n = cube_extent(columns, 0);
    const u32 split = (u32)CUBE_POS_X / across;
    const usize group = (usize)((u32)CUBE_POS_X % across) * (DOT_PLANES / ways) + PLANE_POS / ways;
    const usize first = group * DOT_COLUMNS;
    const u32 end = first < n ? cube_min((split + 1) * stretch, (u32)cube_extent(rows, 1)) : 0;
    const u32 step = ways * 32 * LANES;
    if (CUBE_POS < first_wave && ways >= 4 && stretch >= cube_extent(rows, 1))
        PREFETCH_COLUMNS(columns, CUBE_POS_X * (DOT_PLANES / ways * DOT_COLUMNS),
                         DOT_PLANES / ways * DOT_COLUMNS, ways * 1024 / sizeof(T));
    cube_wait_for_earlier();

    cube_vec(f32, SUMS) sums = cube_vec_splat(f32, SUMS, 0);
    for (u32 at = split * stretch + UNIT_POS * LANES % step; at < end; at += BATCH * step) {
        Raw raw[BATCH][DOT_COLUMNS];
        cube_unroll
        for (u32 i = 0; i < BATCH * DOT_COLUMNS; i++) {
            const u32 next = at + i / DOT_COLUMNS * step;
            raw[i / DOT_COLUMNS][i % DOT_COLUMNS] = cube_load_raw(
                columns, cube_min(first + i % DOT_COLUMNS, n - 1), next < end ? next : at, LANES);
        }
        cube_unroll
        for (u32 i = 0; i < BATCH; i++) {
            const u32 next = at + i * step;
            EACH_ROW(row) {
                cube_let(left,
                         cube_load_vec(rows, row_of_a(row, m), next < end ? next : at, LANES));
                cube_unroll
                for (u32 column = 0; column < DOT_COLUMNS; column++) {
                    const f32 dot = cube_vec_dot(left, cube_vec_unpack(T, raw[i][column]));
                    sums[row * DOT_COLUMNS + column] += next < end ? dot : 0;
                }
            }
        }
    }

    /* Any sooner, the next launch's cubes would crowd into the first places that come free. */
    cube_let_next_start();
    sums = cube_plane_sum(sums);
    if (UNIT_POS_PLANE == 0)
        cube_store_vec(partial, PLANE_POS, 0, sums);
    cube_sync();

    const u32 row = UNIT_POS_PLANE / DOT_COLUMNS;
    const usize column = first + UNIT_POS_PLANE % DOT_COLUMNS;
    if (PLANE_POS % ways != 0 || row >= m)
        return;
    f32 sum = 0;
    for (u32 way = 0; way < ways; way++)
        sum += cube_load(partial, PLANE_POS + way, UNIT_POS_PLANE);
    STORE_RESULT(split * m + row, column, sum);
}

/* b: [z, y, k, n], packed along n, as a is along k. A cube reads a strip `width` vectors wide, and
 * gives `owned` columns of it.
 *
 * A plane's rows of b are a multiple of 16 apart, so they share one misalignment, and the plane
 * starts that many columns early to load whole vectors. For such a b, `owned` is one vector less
 * than the strip. */
cube_kernel(cube_library_gemv_strips, RESULT_PARAMETERS, cube_in(T, a, 4), cube_in(T, b, 4),
            cube_scalar(u32, across), cube_scalar(u32, stretch), cube_scalar(u32, width),
            cube_scalar(u32, owned), cube_units(STRIP_PLANES * 32),
            cube_resident(cube_const(ROWS) == 1 ? 2 : 1), cube_dependent,
            cube_needs(CUBE_FEATURE_GPU), cube_unchecked) {
    enum { ROWS = cube_const(ROWS), BATCH = ROWS == 1 ? 6 : 8 };
    cube_shared(f32, partial, STRIP_PLANES, ROWS, WIDEST_STRIP * LANES);
    cube_assert(cube_stride(a, 3) == 1 && cube_stride(b, 3) == 1);
    const cube_view(T, 2) left = MATRIX_OF(a);
    const cube_view(T, 2) right = MATRIX_OF(b);
    const u32 m = (u32)cube_extent(left, 0);
    const usize n = cube_extent(right, 1);
    const u32 split = (u32)CUBE_POS_X / across;
    const u32 end = cube_min((split + 1) * stretch, (u32)cube_extent(right, 0));
    const u32 step = STRIP_PLANES * 32 / width;
    u32 at = split * stretch + PLANE_POS + UNIT_POS_PLANE / width * STRIP_PLANES;

    /* The strips at b's two edges are the slowest, so they start first. */
    const usize first = (usize)(((u32)CUBE_POS_X + across - 1) % across) * owned;

    /* A plane past b's last row still gives zeros for every column, whatever the stride of b. */
    const u32 early =
        at < end ? (u32)((cube_misalignment(right) + at * cube_stride(right, 0)) % LANES) : 0;
    const u32 place = UNIT_POS_PLANE % width * LANES;
    const i64 start = (i64)(first + place) - early;
    cube_wait_for_earlier();

    cube_vec(f32, LANES) sums[ROWS];
    EACH_ROW(row)
        sums[row] = cube_vec_splat(f32, LANES, 0);
    for (; start >= 0 && start + LANES <= (i64)n && at < end; at += BATCH * step) {
        Raw raw[BATCH];
        cube_vec(f32, ROWS) factors[BATCH];
        cube_unroll
        for (u32 i = 0; i < BATCH; i++) {
            const u32 next = at + i * step < end ? at + i * step : at;
            raw[i] = cube_load_raw(right, next, start, LANES);
            factors[i] = cube_vec_splat(f32, ROWS, 0);
            EACH_ROW(row)
                factors[i][row] = cube_load(left, row_of_a(row, m), next);
        }
        cube_unroll
        for (u32 i = 0; i < BATCH; i++) {
            cube_let(values, cube_vec_unpack(T, raw[i]));
            EACH_ROW(row) {
                cube_let(added, sums[row] + values * factors[i][row]);
                sums[row] = cube_select(at + i * step < end, added, sums[row]);
            }
        }
    }
    for (; start < (i64)n && at < end; at += step) {
        cube_let(clipped, cube_load_vec_or(right, at, start, LANES, 0));
        EACH_ROW(row)
            sums[row] += clipped * cube_load(left, row_of_a(row, m), at);
    }

    cube_let_next_start();
    EACH_ROW(row) {
        for (u32 distance = width; distance < 32; distance *= 2)
            sums[row] += cube_plane_shuffle_xor(sums[row], distance);
        cube_unroll
        for (u32 lane = 0; lane < LANES; lane++)
            if (UNIT_POS_PLANE < width && place + lane >= early)
                cube_store(partial, PLANE_POS, row, place + lane - early, sums[row][lane]);
    }
    cube_sync();

    const u32 row = UNIT_POS / owned;
    const usize column = first + UNIT_POS % owned;
    if (row >= m)
        return;
    f32 sum = 0;
    for (u32 plane = 0; plane < STRIP_PLANES && column < n; plane++)
        sum += cube_load(partial, plane, row, UNIT_POS % owned);
    STORE_RESULT(split * m + row, column, sum);
}

#include CUBE_GENERIC_END
