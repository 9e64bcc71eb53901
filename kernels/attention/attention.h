/* What the paths of cube_attention share. */
#ifndef CUBE_KERNELS_ATTENTION_ATTENTION_H
#define CUBE_KERNELS_ATTENTION_ATTENTION_H

#include "../common/batch.h"
#include "../common/config.h"
#include "../common/exponent.h"
#include "../common/path.h"

/* Where the keys of a cache lie: how far apart its pages and their keys are, in rows of k and of v.
 */
typedef struct paging {
    i64 page[2], key[2];
    usize size,
        pages; /* the keys in a page, or 0 if k and v are plain; and the pages that there are */
} paging;

/* One checked call, with a non-empty out. Batch and heads suit a grid's z and y. The tensors from
 * `mask` on may be absent. */
typedef struct attention {
    cube_tensor out, q;      /* [batch, heads, queries, dim] */
    cube_tensor k, v;        /* [batch, heads / group, keys, dim], but see `rows` */
    cube_tensor mask;        /* [batch, heads, queries, keys] */
    cube_tensor log_sum_exp; /* [batch, heads, queries, 1] */
    cube_tensor lengths;     /* [batch]; see cache.h for what lies past them */
    cube_tensor rows;        /* [batch, 2, keys or more]: the row of k, and of v, for each key */
    cube_tensor pages;       /* [batch, n] */
    paging cache;
    size_t keys; /* with `lengths`, the most that there may be */
    double scale, soft_cap;
    size_t window; /* 0 if it would hide no key */
    bool causal;
} attention;

static inline bool has_extras(const attention *work) {
    return work->window || work->soft_cap != 0 || !cube_is_none(work->mask);
}

/* Of the keys, query i sees those from i + low up to i + high. A sequence that lacks some keys
 * takes that many off both. */
typedef struct key_band {
    i64 low, high;
} key_band;

static inline key_band band_of(const attention *work) {
    const i64 queries = (i64)work->q.shape[2], keys = (i64)work->keys;
    const i64 own = keys - queries, window = (i64)work->window;
    const key_band band = {window ? own - window + 1 : -queries, work->causal ? own + 1
                                                                 : window     ? own + window
                                                                              : keys};
    return band;
}

/* How a tile kernel makes weights from the sums s of q x k. In turn:
 *
 *   s = tanh(slope * s)      if there is a slope
 *   s = factor * s + mask    if there is a mask or a factor other than 1
 *   exp2((s - top) * scale)
 *
 * `scale` is positive. It comes after the top score is taken off: a compiler may fuse
 * s * scale - top, which is far from 0 for a large top score. */
typedef struct score_steps {
    f32 slope, factor, scale;
} score_steps;

score_steps cube_library_score_steps(const attention *work);

/* Where a running maximum starts. From -inf, a row of masked scores would give NaN. */
#define BELOW_ANY_SCORE (-0x1.fffffep127F)

/* Weights are summed before they are rounded to multiply v, so a mean of f16 values may come out a
 * little past the highest. */
cube_fn f32 kept_in_range(f32 mean, cube_dtype dtype) {
    return dtype == CUBE_F16 && cube_is_finite(mean) ? cube_clamp(mean, -65504.0F, 65504.0F) : mean;
}

/* The keys that this cube's sequence has, of so many at most. */
cube_fn usize length_of(cube_view(i32, 1) lengths, usize most) {
    return cube_len(lengths) ? cube_min((usize)cube_load(lengths, CUBE_POS_Z), most) : most;
}

/* Of a row whose weights, exp2((score - top) * scale), add up to `total`. */
cube_fn f32 log_sum_exp_of(f32 top, f32 total, f32 scale) {
    return top * (scale / (f32)LOG2_E) + cube_log(total);
}

/* The most that the decoding paths take. On tensor cores, their sums are cut at so many keys. */
enum { FEW_QUERIES = 4, LONGEST_STRETCH = 16384 };

/* Tensor cores keep the sums over all keys, and from this many on those drift too far. */
enum { TOO_MANY_KEYS = 1 << 20, LONGEST_AXIS = 1 << 29 };

/* The scale for a softmax in powers of two. */
static inline double binary_scale(const attention *work) {
    return work->scale * LOG2_E;
}

path_predicate cube_library_supports_decode, cube_library_supports_decode_cpu;
path_predicate cube_library_supports_attention_wgmma, cube_library_supports_attention_streams;
path_launcher cube_library_launch_decode, cube_library_launch_decode_cpu;
path_launcher cube_library_launch_attention_wgmma, cube_library_launch_attention_streams;
path_launcher cube_library_launch_attention_tiles;

/* The checks that the backward pass shares. The mask and log_sum_exp take their shapes from above,
 * and the caller sees to overlaps. */
cube_status cube_library_check_attention(cube_client *client, attention *made, cube_tensor out,
                                         cube_tensor q, cube_tensor k, cube_tensor v,
                                         const cube_attention_options *options);

#endif
