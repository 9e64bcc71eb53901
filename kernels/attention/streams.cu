/* Attention of 16-bit types on any GPU. A cube takes a block of queries past the keys that they
 * see. out, q: [batch, heads, queries, dim].  k, v: [batch, heads / group, keys, dim]. mask:
 * [batch, heads, queries, keys]. `low` and `high` are a key_band. */
#include "streams.h"

#include "softmax.h"

#define CUBE_TYPES f16, bf16
#define CUBE_CONFIGS AFTER_FIRST(~EACH_STREAMED_HEAD(AS_CONFIG))
#define CUBE_CONFIG_NAMES DIM, MASKED, KEYS, RESIDENT, KB
#include CUBE_GENERIC_BEGIN

#if cube_const(1) /* MASKED */
#define AND_MASK , cube_fetch(terms, mask, IN_BATCH(row, first + KEYS * step), ROWS, KEYS)
#else
#define AND_MASK
#endif

cube_tile_kernel(cube_library_attention_streams, cube_out(T, out, 4), cube_streamed(T, q, 4),
                 cube_streamed(T, k, 4), cube_streamed(T, v, 4), cube_in(T, mask, 4),
                 cube_value(score_steps, steps), cube_scalar(i32, low), cube_scalar(i32, high),
                 cube_scalar(u32, group), cube_units(256), cube_resident(cube_const(RESIDENT)),
                 cube_needs(CUBE_FEATURE_GPU)) {
    enum { ROWS = STREAMED_QUERIES, DIM = cube_const(DIM), KEYS = cube_const(KEYS) };
    const u32 batch = (u32)CUBE_POS_Z, head = (u32)CUBE_POS_Y / group;
    const i32 length = (i32)cube_extent(k, 2);

    /* The last queries see most keys, so they start first. */
    const i32 row = ROWS * (i32)(CUBE_COUNT_X - 1 - CUBE_POS_X);
    const i32 last_row = cube_min(row + ROWS, (i32)cube_extent(q, 2)) - 1;
    const u32 first = (u32)cube_max(row + low, 0) / KEYS * KEYS;
    const i32 count = cube_min(last_row + high, length) - (i32)first;

    cube_tile_fetch(queries, q, IN_BATCH(row, 0), ROWS, DIM);
    cube_tile_accumulator(f32, sums, ROWS, DIM);
    cube_tile_per_row(f32, top, sums);
    cube_tile_per_row(f32, total, sums);
    cube_tile_fill(top, BELOW_ANY_SCORE);
    cube_tile_stream(step, (count + KEYS - 1) / KEYS,
                     cube_fetch(keys, k, cube_at(batch, head, first + KEYS * step, 0), KEYS, DIM),
                     cube_fetch(values, v, cube_at(batch, head, first + KEYS * step, 0), KEYS, DIM)
                         AND_MASK) {
        cube_tile_accumulator(f32, scores, ROWS, KEYS);
        cube_tile_mma(scores, queries, cube_transposed(keys));
        if (steps.slope != 0)
            cube_tile_map(scores, s, cube_fast_tanh(steps.slope * s));
#if cube_const(1) /* MASKED */
        cube_tile_zip(scores, s, terms, term, steps.factor * s + term);
#endif
        const i32 key = (i32)(first + KEYS * step);
        if (key < last_row + low || key + KEYS > cube_min(row + high, length))
            cube_tile_map(scores, s,
                          is_seen(key + (i32)cube_tile_index(1), row + (i32)cube_tile_index(0), low,
                                  high, length)
                              ? s
                              : -INFINITY);
        WEIGH(scores, top, total, sums, steps.scale);
        cube_tile_mma(sums, scores, values);
    }
    NORMALISE(sums, total);
    cube_tile_store(out, sums, IN_BATCH(row, 0));
}

#undef AND_MASK
#include CUBE_GENERIC_END
