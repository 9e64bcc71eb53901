/* Attention of a few queries on a CPU. A cube takes ROWS that share a head of k past one stretch of
 * its keys. The views and the scale are those of decode.cu, with any strides and a cache of
 * the type U. `lengths` and `listed`, which is a call's `rows`, may be absent. */
#define CUBE_UNROLL_ON_CPU
#include "decode_cpu.h"

#define CUBE_TYPES (f16, f16), (bf16, bf16), (f32, f32), (f32, f16), (f32, bf16)
#define CUBE_CONFIGS (1), (SHARING_ROWS)
#define CUBE_CONFIG_NAMES ROWS
#include CUBE_GENERIC_BEGIN

/* scores[row][i] is the product of a query and key i. Past the last key, that one repeats. The
 * values are read down their columns, which no prefetcher follows, so they are asked for here. */
cube_fn void cube_local(score)(f32 (*scores)[CPU_BLOCK], Lanes (*queries)[HEAD_VECTORS],
                               cube_view(U, 2) keys, cube_view(U, 2) values,
                               const key_block *block) {
    enum { KEYS = LANES / cube_const(ROWS) };
    const usize last = block->count - 1;
    for (usize first = 0; first <= last; first += KEYS) {
        Lanes terms[LANES] = {0};
        for (usize i = first; i < first + KEYS && i <= last; i++)
            cube_prefetch(cube_row(values, block->rows[1][i]));
        for (usize at = 0; at < cube_extent(keys, 1); at += LANES) {
            cube_unroll
            for (u32 i = 0; i < KEYS; i++) {
                const Lanes key =
                    cube_load_vec_or(keys, block->rows[0][cube_min(first + i, last)], at, LANES, 0);
                EACH_ROW(row) {
                    terms[row * KEYS + i] += queries[row][at / LANES] * key;
                }
            }
        }
        const Lanes sums = sums_of(terms);
        EACH_ROW(row) {
            memcpy(scores[row] + first, (const f32 *)&sums + row * KEYS, sizeof(f32[KEYS]));
        }
    }
}

/* Past the last vector of a head, that one repeats. */
cube_fn void cube_local(add_values)(running_row *rows, f32 (*weights)[CPU_BLOCK],
                                    cube_view(U, 2) values, const key_block *block) {
    enum { ACROSS = LANES / cube_const(ROWS) };
    const usize last = (cube_extent(values, 1) - 1) / LANES;
    Lanes all[cube_const(ROWS)][HEAD_VECTORS];
    for (usize first = 0; first <= last; first += ACROSS) {
        Lanes sums[LANES] = {0};
        for (usize key = 0; key < block->count; key++) {
            cube_unroll
            for (u32 i = 0; i < ACROSS; i++) {
                const Lanes value = cube_load_vec_or(values, block->rows[1][key],
                                                     cube_min(first + i, last) * LANES, LANES, 0);
                EACH_ROW(row) {
                    sums[row * ACROSS + i] += value * weights[row][key];
                }
            }
        }
        cube_unroll
        for (u32 i = 0; i < LANES; i++)
            all[i / ACROSS][first + i % ACROSS] = sums[i];
    }
    for (u32 row = 0; row < cube_const(ROWS); row++) {
        const f64 kept = rows[row].kept;
        for (usize i = 0; i < (last + 1) * LANES; i++)
            rows[row].sums[i] = rows[row].sums[i] * kept + ((const f32 *)all[row])[i];
    }
}

cube_tile_kernel(cube_library_decode_cpu, cube_out(T, out, 4), cube_out(f32, partial, 4),
                 cube_in(T, q, 4), cube_in(U, k, 4), cube_in(U, v, 4), cube_in(T, mask, 4),
                 cube_in(i32, lengths, 1), cube_in(i64, listed, 3), cube_scalar(f32, scale),
                 cube_scalar(f32, cap), cube_value(key_band, band), cube_scalar(usize, most_keys),
                 cube_scalar(usize, across), cube_needs(CUBE_FEATURE_CPU),
                 cube_cpu_simd(CUBE_SIMD_AVX2)) {
    enum { ROWS = cube_const(ROWS) };
    const usize dim = cube_extent(q, 3), split = CUBE_POS_X / across;
    const u32 count = (u32)cube_extent(q, 2), group = (u32)(cube_extent(q, 1) / cube_extent(k, 1));
    cube_assert(dim <= WIDEST_CPU_HEAD && cube_extent(k, 3) == dim && cube_extent(v, 3) == dim);

    /* Rows past the last repeat it. */
    usize heads[ROWS], places[ROWS];
    Lanes queries[ROWS][HEAD_VECTORS];
    running_row rows[ROWS];
    for (u32 row = 0; row < ROWS; row++) {
        const u32 which = cube_min((u32)(CUBE_POS_X % across) * ROWS + row, group * count - 1);
        heads[row] = head_of(which, group, count);
        places[row] = query_of(which, count);
        for (usize at = 0; at < dim; at += LANES)
            queries[row][at / LANES] =
                cube_load_vec_or(q, CUBE_POS_Z, heads[row], places[row], at, LANES, 0) * scale;
        memset(rows[row].sums, 0, cube_div_ceil(dim, (usize)LANES) * sizeof(f64[LANES]));
        rows[row].total = 0;
        rows[row].top = BELOW_ANY_SCORE;
    }

    const usize length = length_of(lengths, most_keys), splits = CUBE_COUNT_X / across;
    const i64 low = band.low - (i64)(most_keys - length),
              high = band.high - (i64)(most_keys - length);
    const usize hidden = (usize)cube_max(low, (i64)0),
                stretch = cpu_stretch(length - hidden, splits);
    const usize begin = hidden + split * stretch, end = cube_min(begin + stretch, length);
    for (usize first = begin; first < end; first += CPU_BLOCK) {
        const usize keys = cube_min(end - first, (usize)CPU_BLOCK);
        f32 scores[ROWS][CPU_BLOCK] __attribute__((aligned(sizeof(Lanes))));
        key_block block;
        find_rows(&block, listed, first, keys);
        cube_local(score)(scores, queries, MATRIX_OF(k), MATRIX_OF(v), &block);
        for (u32 row = 0; row < ROWS; row++) {
            for (usize i = 0; i < keys && (cap != 0 || cube_extent(mask, 3)); i++)
                scores[row][i] = with_extras(
                    scores[row][i], cap,
                    cube_load_or(mask, CUBE_POS_Z, heads[row], places[row], first + i, 0));
            const i64 own = (i64)places[row] - (i64)first;
            for (i64 i = 0; i < cube_min(own + low, (i64)keys); i++)
                scores[row][i] = -INFINITY;
            for (i64 i = cube_clamp(own + high, (i64)0, (i64)keys); i < CPU_BLOCK; i++)
                scores[row][i] = -INFINITY;
            weigh(&rows[row], (Lanes *)scores[row], keys);
        }
        cube_local(add_values)(rows, scores, MATRIX_OF(v), &block);
    }

    for (u32 row = 0; row < ROWS && CUBE_POS_X % across * ROWS + row < (usize)group * count;
         row++) {
        const f64 factor = rows[row].total == 0 ? 1 : 1 / rows[row].total;
        for (usize i = 0; i < dim && splits == 1; i++)
            cube_store(out, CUBE_POS_Z, heads[row], places[row], i,
                       (f32)(rows[row].sums[i] * factor));
        for (usize i = 0; i < dim + PARTIAL_EXTRAS && splits > 1; i++)
            cube_store(partial, CUBE_POS_Z, heads[row], places[row] * splits + split, i,
                       i < dim          ? rows[row].sums[i] * factor
                       : i == dim + TOP ? rows[row].top
                                        : rows[row].total);
    }
}

/* A partial result here is already divided by its total. */
cube_tile_kernel(cube_library_decode_cpu_join, cube_out(T, out, 4), cube_in(f32, partial, 4),
                 cube_scalar(usize, splits), cube_needs(CUBE_FEATURE_CPU),
                 cube_cpu_simd(CUBE_SIMD_PORTABLE),
                 cube_skip_if(cube_const(ROWS) != 1 || sizeof(T) != sizeof(U))) {
    const usize dim = cube_extent(out, 3);
    const cube_view(f32, 2) parts =
        cube_sub(MATRIX_OF(partial), CUBE_POS_X * splits, (CUBE_POS_X + 1) * splits);
    cube_assert(splits <= MOST_PARTS);
    f32 top = BELOW_ANY_SCORE, total = 0, shares[MOST_PARTS];
    for (usize part = 0; part < splits; part++)
        top = cube_max(top, cube_load(parts, part, dim + TOP));
    for (usize part = 0; part < splits; part++) {
        shares[part] = cube_load(parts, part, dim + TOTAL) *
                       cube_fast_exp2(cube_load(parts, part, dim + TOP) - top);
        total += shares[part];
    }
    const f32 factor = total == 0 ? 1 : 1 / total;
    for (usize i = 0; i < dim; i++) {
        f32 sum = 0;
        for (usize part = 0; part < splits; part++)
            sum += cube_load(parts, part, i) * (shares[part] * factor);
        cube_store(out, CUBE_POS_Z, CUBE_POS_Y, CUBE_POS_X, i, sum);
    }
}

#include CUBE_GENERIC_END
