/* The running softmax of the tile kernels. Tiles have no one type, so its steps are macros. */
#ifndef CUBE_KERNELS_ATTENTION_SOFTMAX_H
#define CUBE_KERNELS_ATTENTION_SOFTMAX_H

#include "attention.h"

/* `low` and `high` are a key_band, counted from the same key and query. */
cube_fn bool is_seen(i32 key, i32 query, i32 low, i32 high, i32 keys) {
    return key >= query + low && key < cube_min(query + high, keys);
}

/* Turns a block's scores into weights, and brings `top`, `total` and `sums` up to date for them. */
#define WEIGH(scores, top, total, sums, scale) \
    do { \
        cube_tile_per_row(f32, best, sums); \
        cube_tile_per_row(f32, kept, sums); \
        cube_tile_reduce(best, scores, CUBE_MAX, 1); \
        cube_tile_zip(best, now, top, before, cube_max(now, before)); \
        cube_tile_set(kept, (now, best), (before, top), cube_fast_exp2((before - now) * (scale))); \
        cube_tile_copy(top, best); \
        cube_tile_zip(scores, s, top, most, cube_fast_exp2((s - most) * (scale))); \
        cube_tile_reduce(best, scores, CUBE_SUM, 1); \
        cube_tile_set(total, (sum, total), (share, kept), (more, best), sum *share + more); \
        cube_tile_zip(sums, sum, kept, share, sum *share); \
    } while (0)

/* Does nothing if the view is absent, and spoils `top`. */
#define STORE_LOG_SUM_EXP(view, row, top, total, scale) \
    do { \
        if (cube_extent(view, 3)) { \
            cube_tile_zip(top, most, total, sum, log_sum_exp_of(most, sum, scale)); \
            cube_tile_store(view, top, IN_BATCH(row, 0)); \
        } \
    } while (0)

/* A query that has seen no key gets zeros. */
#define NORMALISE(sums, total) \
    do { \
        cube_tile_map(total, sum, sum == 0 ? 0 : 1 / sum); \
        cube_tile_zip(sums, sum, total, share, kept_in_range(sum *share, cube_dtype_of(T))); \
    } while (0)

#endif
