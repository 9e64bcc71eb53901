/* Launches the streamed attention. */
#include "streams.h"

#include "plan.h"

cube_extern(cube_library_attention_streams);

/* More queries read the keys often enough to pay for gathering them. */
enum { MOST_LISTED_QUERIES = 64 };

typedef struct head_size {
    size_t dim, with, rows, keys, resident, kilobytes;
} head_size;

static const head_size sizes[] = {EACH_STREAMED_HEAD(AS_ROW)};

static bool fits(const device *on, const attention *work, const head_size *size) {
    const size_t with = WITH_MASK * !cube_is_none(work->mask) + WITH_ROWS * (work->cache.size != 0);
    return size->dim >= work->q.shape[3] && size->with == with &&
           size->kilobytes * 1024 <= on->shared_bytes;
}

static const head_size *narrowest(const device *on, const attention *work) {
    for (const head_size *size = sizes; size < sizes + sizeof sizes / sizeof *sizes; size++)
        if (fits(on, work, size))
            return size;
    return NULL;
}

bool cube_library_supports_attention_streams(const device *on, const void *call) {
    const attention *work = call;
    const size_t keys = work->keys;
    const size_t most_queries = work->cache.size ? MOST_LISTED_QUERIES : LONGEST_AXIS - 1;
    return on->is_gpu && cube_dtype_size(work->k.dtype) == 2 && narrowest(on, work) && keys > 0 &&
           keys < TOO_MANY_KEYS && work->q.shape[2] <= most_queries && work->scale > 0;
}

static bool rows_continue(cube_tensor tensor) {
    return cube_is_none(tensor) || tensor.shape[2] == 1 ||
           tensor.strides[1] == tensor.shape[2] * tensor.strides[2];
}

static cube_tensor with_heads_as_rows(cube_tensor tensor, size_t group) {
    if (cube_is_none(tensor))
        return tensor;
    tensor.strides[2] = tensor.shape[2] == 1 ? tensor.strides[1] : tensor.strides[2];
    tensor.shape[2] *= group;
    tensor.strides[1] *= group;
    tensor.shape[1] /= group;
    return tensor;
}

/* Heads of few queries that share their keys become one, if their rows lie evenly. */
static attention folded(attention work) {
    const size_t group = work.q.shape[1] / work.k.shape[1];
    if (work.q.shape[2] < 64 && rows_continue(work.q) && rows_continue(work.out) &&
        rows_continue(work.mask) && rows_continue(work.log_sum_exp)) {
        work.log_sum_exp = with_heads_as_rows(work.log_sum_exp, group);
        work.out = with_heads_as_rows(work.out, group);
        work.q = with_heads_as_rows(work.q, group);
        work.mask = with_heads_as_rows(work.mask, group);
    }
    return work;
}

typedef struct plan {
    const head_size *size;
    covering how;
    double time;
} plan;

/* The rows of each stretch, in blocks. */
static size_t cubes_for(const attention *work, const head_size *size) {
    return work->q.shape[0] * work->q.shape[1] * cube_div_ceil(work->q.shape[2], size->rows);
}

/* `work` is `given`, folded. A taller block loads less for each score. A block begins on a whole
 * step, up to one before its first key. Listed rows come without TMA, and later. */
static plan plan_for(const device *on, const attention *given, const attention *work,
                     const head_size *size, size_t splits) {
    const double panels = (double)size->dim / 64;
    const attention_costs cost = {(130 + 261 * panels) * (size->rows > 64 ? 0.85 : 1),
                                  (195 + 78 * panels) * (size->with == WITH_ROWS ? 4 : 1), 1030};
    const size_t seen =
        cube_min(cube_library_keys_seen(given, size->rows) + size->keys - 1, work->keys);
    const size_t stretch = cube_div_ceil(seen, splits * size->keys) * size->keys;
    const covering how = {size->rows, size->keys, size->resident, stretch,
                          cube_div_ceil(seen, stretch)};
    return (plan){size, how,
                  cube_library_attention_time(on, given, how, cubes_for(work, size), cost)};
}

/* The most stretches fill one wave, or even out a few. A few queries are also cut for their sums'
 * sake, where that takes little room. */
static plan choose_plan(const device *on, const attention *given, const attention *work,
                        bool may_cut) {
    const size_t dim = narrowest(on, work)->dim;
    const size_t least = may_cut && given->q.shape[2] <= FEW_QUERIES
                             ? cube_div_ceil(work->keys, LONGEST_STRETCH)
                             : 1;
    plan best = {narrowest(on, work), .time = INFINITY};
    for (const head_size *size = sizes; size < sizes + sizeof sizes / sizeof *sizes; size++) {
        if (size->dim != dim || !fits(on, work, size))
            continue;
        const size_t cubes = cubes_for(work, size), at_once = on->processors * size->resident;
        const size_t filling = cubes >= at_once      ? 1
                               : 2 * cubes > at_once ? 3
                                                     : at_once / cube_max(cubes, (size_t)1);
        for (size_t splits = may_cut ? cube_clamp(filling, least, (size_t)MOST_PARTS) : 1;
             splits >= least; splits = splits > 4 ? (splits + 1) / 2 : splits - 1) {
            const plan each = plan_for(on, given, work, size, splits);
            best = each.time < best.time ? each : best;
        }
    }
    return best;
}

double cube_library_attention_streams_time(const device *on, const attention *work) {
    const attention as_one = folded(*work);
    return choose_plan(on, work, &as_one, true).time;
}

/* Some columns of the partial results, as [batch, heads, stretches, rows, columns]. */
static cube_tensor by_stretch(cube_tensor partial, size_t splits, size_t begin, size_t end) {
    const size_t *shape = partial.shape;
    if (cube_is_none(partial))
        return partial;
    const cube_shape apart = cube_shape(shape[0], shape[1], shape[2] / splits, splits, shape[3]);
    return cube_slice(cube_transpose(cube_reshape(partial, apart), 2, 3), 4, begin, end);
}

/* With no room for partial results, the keys are not cut. */
cube_status cube_library_launch_attention_streams(const device *on, const void *call) {
    const attention *given = call;
    const attention work = folded(*given);
    const key_band band = band_of(given);
    const score_steps steps = cube_library_score_steps(&work);
    const size_t dim = work.q.shape[3];
    plan chosen = choose_plan(on, given, &work, true);
    cube_tensor partial;
    if (cube_library_reserve_parts(on->client, &partial, &work, chosen.how.splits) != CUBE_OK) {
        partial = CUBE_NONE;
        chosen = choose_plan(on, given, &work, false);
    }
    const head_size *size = chosen.size;
    const streamed_cut cut = {(i32)band.low,          (i32)band.high,
                              (u32)given->q.shape[2], (u32)(work.q.shape[1] / work.k.shape[1]),
                              (u32)chosen.how.splits, (u32)chosen.how.stretch,
                              (u32)work.keys};
    const cube_status status =
        cube_launch(on->client, cube_library_attention_streams,
                    batch_grid(work.q, cube_div_ceil(work.q.shape[2], size->rows) * cut.splits),
                    work.out, work.log_sum_exp, by_stretch(partial, cut.splits, 0, dim),
                    by_stretch(partial, cut.splits, dim, dim + PARTIAL_EXTRAS), work.q, work.k,
                    work.v, work.mask, work.lengths, work.pages, cube_by_value(work.cache),
                    cube_by_value(steps), cube_by_value(cut),
                    cube_config(size->dim, size->with, size->rows, size->keys, size->resident,
                                size->kilobytes));
    return cube_library_join_parts(on, &work, partial, steps.scale, status);
}
