/* Attention of a few queries over many keys on a GPU, at the speed of reading k and v once.
 * out, q: [batch, heads, queries, dim].  k, v: [batch, heads / group, keys, dim], in vectors.
 * mask: [batch, heads, queries, keys]. `scale` and `cap` include log2(e).
 *
 * A cube takes one `stretch` of the keys. With several stretches it writes to `partial`: see
 * parts.h. */
#include "decode.h"

#define CUBE_TYPES f16, bf16, f32
#define CUBE_CONFIGS (1, 0), (SHARING_ROWS, 0), (SHARING_ROWS, 1)
#define CUBE_CONFIG_NAMES ROWS, HAS_EXTRAS
#include CUBE_GENERIC_BEGIN

#define LANES cube_vec_width(T)

/* A team of `width` neighbouring units holds one key or value, a vector each, and keeps a running
 * softmax of its own. `across` cubes cover the rows of one head of k. */
cube_kernel(cube_library_decode, cube_out(T, out, 4), cube_out(f32, partial, 4), cube_in(T, q, 4),
            cube_in(T, k, 4), cube_in(T, v, 4), cube_in(T, mask, 4), cube_scalar(f32, scale),
            cube_scalar(f32, cap), cube_scalar(i32, low), cube_scalar(u32, causal),
            cube_scalar(u32, across), cube_scalar(u32, stretch), cube_scalar(u32, width),
            cube_units(DECODE_PLANES * 32), cube_resident(DECODE_RESIDENT(cube_const(ROWS))),
            cube_dependent, cube_needs(CUBE_FEATURE_GPU), cube_unchecked) {
    enum { ROWS = cube_const(ROWS), BATCH = 4 };
    cube_shared(f32, gathered, DECODE_PLANES, ROWS, 32 * LANES);
    cube_assert(cube_stride(k, 3) == 1 && cube_stride(v, 3) == 1);
    const cube_view(T, 2) keys = MATRIX_OF(k);
    const cube_view(T, 2) values = MATRIX_OF(v);
    const u32 dim = (u32)cube_extent(q, 3);
    const u32 queries = (u32)cube_extent(q, 2);
    const u32 group = (u32)cube_extent(q, 1) / (u32)cube_extent(k, 1);
    const u32 first_row = (u32)CUBE_POS_X % across * ROWS;
    const u32 split = (u32)CUBE_POS_X / across;
    const u32 end = cube_min((split + 1) * stretch, (u32)cube_extent(keys, 0));
    const u32 place = UNIT_POS % width * LANES;
    const u32 teams = CUBE_DIM / width;

    /* Units past the head repeat its first vector and share that part of each score. With a query
     * of zeros they would turn an infinity in a key into NaN. */
    const u32 column = place < dim ? place : 0;
    const u32 sharers = column == 0 ? 1 + width - dim / LANES : 1;

    cube_wait_for_earlier();
    cube_let_next_start();
    cube_vec(f32, LANES) query[ROWS];
    cube_vec(f32, LANES) sums[ROWS];
    cube_vec(f32, ROWS) top = cube_vec_splat(f32, ROWS, BELOW_ANY_SCORE);
    cube_vec(f32, ROWS) total = cube_vec_splat(f32, ROWS, 0);
    i32 visible[ROWS];
    EACH_ROW(row) {
        const i32 hidden = causal ? (i32)(queries - 1 - query_of(first_row + row, queries)) : 0;
        visible[row] = cube_min((i32)end, (i32)cube_extent(keys, 0) - hidden);
        query[row] = cube_load_vec_or(q, CUBE_POS_Z, head_of(first_row + row, group, queries),
                                      query_of(first_row + row, queries), column, LANES, 0) *
                     (scale / (f32)sharers);
        sums[row] = cube_vec_splat(f32, LANES, 0);
    }

    for (u32 base = split * stretch; base < end; base += BATCH * teams) {
        const u32 first = base + UNIT_POS / width;
        cube_vec(cube_bits(T), LANES) raw_keys[BATCH];
        cube_vec(cube_bits(T), LANES) raw_values[BATCH];
        cube_unroll
        for (u32 i = 0; i < BATCH; i++) {
            raw_keys[i] = cube_load_raw(keys, cube_min(first + i * teams, end - 1), column, LANES);
            raw_values[i] =
                cube_load_raw(values, cube_min(first + i * teams, end - 1), column, LANES);
        }
        cube_vec(f32, ROWS * BATCH) scores = cube_vec_splat(f32, ROWS * BATCH, 0);
        cube_unroll
        for (u32 i = 0; i < ROWS * BATCH; i++)
            scores[i] = cube_vec_dot(query[i % ROWS], cube_vec_unpack(T, raw_keys[i / ROWS]));
        cube_unroll
        for (u32 distance = 1; distance < 32; distance *= 2)
            if (distance < width)
                scores += cube_plane_shuffle_xor(scores, distance);

        EACH_ROW(row) {
            cube_vec(f32, BATCH) weights = cube_vec_splat(f32, BATCH, 0);
            f32 best = top[row];
            cube_unroll
            for (u32 i = 0; i < BATCH; i++) {
                const i32 key = (i32)(first + i * teams);
                weights[i] = key < visible[row] ? scores[i * ROWS + row] : -INFINITY;
                if (cube_const(HAS_EXTRAS)) {
                    const u32 own = query_of(first_row + row, queries);
                    const f32 term = cube_load_or(
                        mask, CUBE_POS_Z, head_of(first_row + row, group, queries), own, key, 0);
                    const bool is_seen = key < visible[row] && key >= (i32)own + low;
                    weights[i] = is_seen ? with_extras(weights[i], cap, term) : -INFINITY;
                }
                best = cube_max(best, weights[i]);
            }
            const f32 kept = cube_fast_exp2(top[row] - best);
            weights = cube_fast_exp2(weights - best);
            top[row] = best;
            total[row] = total[row] * kept + cube_vec_sum(weights);
            sums[row] *= kept;
            cube_unroll
            for (u32 i = 0; i < BATCH; i++)
                sums[row] += cube_vec_unpack(T, raw_values[i]) * weights[i];
        }
    }

    cube_let(highest, cube_block_max(top));
    cube_let(kept, cube_fast_exp2(top - highest));
    total = cube_block_sum(total * kept) / (f32)width;
    EACH_ROW(row) {
        sums[row] *= kept[row];
        for (u32 distance = width; distance < 32; distance *= 2)
            sums[row] += cube_plane_shuffle_xor(sums[row], distance);
        if (UNIT_POS_PLANE < width)
            cube_store_vec(gathered, PLANE_POS, row, place, sums[row]);
    }
    cube_sync();

    const usize splits = CUBE_COUNT_X / across;
    EACH_ROW(row) {
        for (u32 at = UNIT_POS; at < dim && first_row + row < group * queries; at += CUBE_DIM) {
            f32 sum = 0;
            for (u32 plane = 0; plane < DECODE_PLANES; plane++)
                sum += cube_load(gathered, plane, row, at);
            const usize head = head_of(first_row + row, group, queries);
            const u32 own = query_of(first_row + row, queries);
            if (splits == 1) {
                cube_store(out, CUBE_POS_Z, head, own, at, total[row] == 0 ? 0 : sum / total[row]);
                continue;
            }
            const usize part = own * splits + split;
            cube_store(partial, CUBE_POS_Z, head, part, at, sum);
            if (at < PARTIAL_EXTRAS)
                cube_store(partial, CUBE_POS_Z, head, part, dim + at,
                           at == TOP ? highest[row] : total[row]);
        }
    }
}

#include CUBE_GENERIC_END
