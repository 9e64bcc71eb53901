/* Attention of 16-bit types on any GPU. A cube takes a block of rows past one stretch of the keys
 * that they see. out, q: [batch, heads, rows, dim].  k, v: [batch, heads / group, keys, dim].
 * mask: [batch, heads, rows, keys]. With several stretches the results go to `sums_of_parts`,
 * [batch, heads, stretches, rows, dim], and to `extras`, which has PARTIAL_EXTRAS columns.
 * WITH_ROWS, k and v are a cache: see cache.h. */
#include "streams.h"

#include "cache.h"
#include "softmax.h"

#define CUBE_TYPES f16, bf16
#define CUBE_CONFIGS AFTER_FIRST(~EACH_STREAMED_HEAD(AS_CONFIG))
#define CUBE_CONFIG_NAMES DIM, WITH, ROWS, KEYS, RESIDENT, KB
#include CUBE_GENERIC_BEGIN

#if cube_const(1) == WITH_MASK
#define AND_MASK , cube_fetch(terms, mask, IN_BATCH(row, first + KEYS * step), ROWS, KEYS)
#else
#define AND_MASK
#endif

#if cube_const(1) == WITH_ROWS
#define CACHE cube_in
#define FETCH_KEYS(tile, view, side) \
    cube_fetch_rows(tile, view, cube_row(listed, side), cube_at(batch, head, KEYS *step, 0), KEYS, \
                    DIM)

/* The first map leaves no wgmma in flight at a fault. The loads come before any check, so that they
 * overlap. */
#define LIST_ROWS() \
    cube_shared(i64, listed, 2, LISTED_KEYS); \
    cube_tile_map(sums, sum, sum); \
    cube_unroll_by(1) \
    for (i32 done = 0; done < count; done += LISTED_AT_ONCE) { \
        cube_tile(i32, own_pages, LISTED_AT_ONCE, 1); \
        cube_tile(i64, found, LISTED_AT_ONCE, 1); \
        cube_tile_map(own_pages, _, page_of(pages, cache, LISTED_KEY)); \
        cube_tile_map(own_pages, page, LISTED_KEY < stop ? checked_page(page, cache.pages) : -1); \
        cube_unroll \
        for (u32 side = 0; side < 2; side++) { \
            cube_tile_set(found, (page, own_pages), row_in(pages, cache, page, LISTED_KEY, side)); \
            cube_tile_store(cube_row(listed, side), found, cube_at(done)); \
        } \
    }
#define LISTED_KEY (first + done + (i32)cube_tile_index(0))
#else
#define LIST_ROWS()
#define CACHE cube_streamed
#define FETCH_KEYS(tile, view, side) \
    cube_fetch(tile, view, cube_at(batch, head, first + KEYS * step, 0), KEYS, DIM)
#endif

cube_tile_kernel(cube_library_attention_streams, cube_out(T, out, 4), cube_out(f32, log_sum_exp, 4),
                 cube_out(f32, sums_of_parts, 5), cube_out(f32, extras, 5), cube_streamed(T, q, 4),
                 CACHE(T, k, 4), CACHE(T, v, 4), cube_in(T, mask, 4), cube_in(i32, lengths, 1),
                 cube_in(i32, pages, 2), cube_value(paging, cache), cube_value(score_steps, steps),
                 cube_value(streamed_cut, cut), cube_units(2 * cube_const(ROWS)),
                 cube_resident(cube_const(RESIDENT)), cube_dependent,
                 cube_needs(CUBE_FEATURE_GPU)) {
    enum { ROWS = cube_const(ROWS), DIM = cube_const(DIM), KEYS = cube_const(KEYS) };
    enum { IS_LISTED = cube_const(WITH) == WITH_ROWS };
    const u32 batch = (u32)CUBE_POS_Z, head = (u32)CUBE_POS_Y / cut.group;
    if (IS_LISTED && cube_extent(pages, 0) && CUBE_POS_X + CUBE_POS_Y == 0) {
        cube_prefetch(lengths);
        cube_prefetch(cube_row(pages, batch));
    }
    if (cube_len(lengths))
        cube_wait_for_earlier();
    const i32 length = (i32)checked_length(lengths, cut.keys), rows = (i32)cube_extent(q, 2);
    const i32 low = cut.low + length - (i32)cut.keys, high = cut.high + length - (i32)cut.keys;

    /* The last queries see most keys, so they start first. */
    const u32 blocks = (u32)(rows - 1) / ROWS + 1, split = (u32)CUBE_POS_X / blocks;
    const i32 row = ROWS * (i32)(blocks - 1 - (u32)CUBE_POS_X % blocks);
    const bool wraps = (u32)rows > cut.queries;
    const i32 first_query = wraps ? 0 : row;
    const i32 last_query = (wraps ? (i32)cut.queries : cube_min(row + ROWS, rows)) - 1;
    const i32 begin = cube_max(first_query + low, 0) / KEYS * KEYS;
    const i32 end = cube_max(cube_min(last_query + high, length), begin);
    const u32 stretch = cube_len(lengths)
                            ? cube_div_ceil((u32)(end - begin), cut.splits * KEYS) * KEYS
                            : cut.stretch;
    const i32 start = begin + (i32)(split * stretch), stop = cube_min(end, start + (i32)stretch);
    cube_wait_for_earlier();
    cube_let_next_start();

    cube_tile_fetch(queries, q, IN_BATCH(row, 0), ROWS, DIM);
    cube_tile_accumulator(f32, sums, ROWS, DIM);
    cube_tile_per_row(f32, top, sums);
    cube_tile_per_row(f32, total, sums);
    cube_tile_fill(top, BELOW_ANY_SCORE);
    for (i32 first = start;; first += LISTED_KEYS) {
        const i32 count = IS_LISTED ? cube_min(stop - first, (i32)LISTED_KEYS) : stop - first;
        LIST_ROWS();
        cube_tile_stream(step, (count + KEYS - 1) / KEYS, FETCH_KEYS(keys, k, 0),
                         FETCH_KEYS(values, v, 1) AND_MASK) {
            cube_tile_accumulator(f32, scores, ROWS, KEYS);
            cube_tile_mma(scores, queries, cube_transposed(keys));
            if (steps.slope != 0)
                cube_tile_map(scores, s, cube_fast_tanh(steps.slope * s));
#if cube_const(1) == WITH_MASK
            cube_tile_zip(scores, s, terms, term, steps.factor * s + term);
#endif
            const i32 key = (i32)(first + KEYS * step);
            if (key < last_query + low || key + KEYS > cube_min(first_query + high, length)) {
                cube_tile_per_row(i32, query, scores);
                cube_tile_map(query, _, (row + cube_tile_index(0)) % cut.queries);
                cube_tile_zip(
                    scores, s, query, own,
                    is_seen(key + (i32)cube_tile_index(1), own, low, high, length) ? s : -INFINITY);
            }
            WEIGH(scores, top, total, sums, steps.scale);
            cube_tile_mma(sums, scores, values);
        }
        if (!IS_LISTED || first + count >= stop)
            break;
    }
    if (cut.splits > 1) {
        cube_tile_store(sums_of_parts, sums, cube_at(batch, CUBE_POS_Y, split, row, 0));
        cube_tile_store(extras, top, cube_at(batch, CUBE_POS_Y, split, row, TOP));
        cube_tile_store(extras, total, cube_at(batch, CUBE_POS_Y, split, row, TOTAL));
        return;
    }
    STORE_LOG_SUM_EXP(log_sum_exp, row, top, total, steps.scale);
    NORMALISE(sums, total);
    cube_tile_store(out, sums, IN_BATCH(row, 0));
}

#undef AND_MASK
#undef CACHE
#undef LIST_ROWS
#undef FETCH_KEYS
#include CUBE_GENERIC_END
