/* Launches hopper.cu. */
#include "hopper.h"

#include "../common/layout.h"
#include "plan.h"

cube_extern(cube_library_attention_wgmma);

typedef struct head_size {
    size_t dim, extras, keys;
} head_size;

static const head_size sizes[] = {EACH_HOPPER_HEAD(AS_ROW)};

static const head_size *size_for(const attention *work) {
    const bool extras = work->soft_cap != 0 || !cube_is_none(work->mask);
    for (const head_size *size = sizes; size < sizes + sizeof sizes / sizeof *sizes; size++)
        if (size->dim >= work->q.shape[3] && size->extras == extras)
            return size;
    return NULL;
}

/* A narrow head waits for its softmax. */
static double time_with(const device *on, const attention *work, const head_size *size) {
    const size_t *shape = work->q.shape;
    const attention_costs cost = {fmax(214 * (double)size->dim / BLOCK, 364), 0, 600};
    const covering how = {QUERY_TILE, size->keys, 1, cube_library_keys_seen(work, QUERY_TILE), 1};
    return cube_library_attention_time(
        on, work, how, shape[0] * shape[1] * cube_div_ceil(shape[2], QUERY_TILE), cost);
}

bool cube_library_supports_attention_wgmma(const device *on, const void *call) {
    const attention *work = call;
    const size_t *shape = work->q.shape;
    const size_t keys = work->keys;
    const size_t tiles = shape[0] * shape[1] * cube_div_ceil(shape[2], BLOCK);
    const score_steps steps = cube_library_score_steps(work);
    const bool suits_mask = cube_is_none(work->mask)
                                ? steps.factor > 0
                                : suits_bulk(on->client, without_repeats(work->mask, 3), false);
    const bool suits =
        on->is_hopper && cube_is_none(work->lengths) && cube_dtype_size(work->q.dtype) == 2 &&
        keys > 0 && keys < TOO_MANY_KEYS && (shape[2] | tiles) < LONGEST_AXIS &&
        steps.scale > 1e-30 && steps.scale < 1e30 && suits_mask &&
        suits_bulk(on->client, work->out, true) && suits_bulk(on->client, work->q, false) &&
        suits_bulk(on->client, work->k, false) && suits_bulk(on->client, work->v, false);
    const head_size *size = suits ? size_for(work) : NULL;
    if (!size || !cube_library_supports_attention_streams(on, work))
        return size;
    const bool needs_cut = shape[2] <= FEW_QUERIES && keys > LONGEST_STRETCH;
    return !needs_cut && time_with(on, work, size) <= cube_library_attention_streams_time(on, work);
}

query_order cube_library_query_order(const device *on, const attention *work, bool by_keys) {
    const size_t *shape = by_keys ? work->k.shape : work->q.shape;
    const size_t heads = shape[0] * shape[1], tiles = cube_div_ceil(shape[2], QUERY_TILE);
    const bool paired = work->causal && !work->window && heads * tiles > on->processors;
    const size_t items_in_head = paired ? cube_div_ceil(tiles, 2) : tiles;
    key_band band = band_of(work);
    band.low = work->window ? band.low : -2 * (i64)LONGEST_AXIS;
    return (query_order){.items = (uint32_t)(heads * items_in_head),
                         .items_in_head = (uint32_t)items_in_head,
                         .tiles_in_head = (uint32_t)tiles,
                         .heads = (uint32_t)shape[1],
                         .shared_by = (uint32_t)(work->q.shape[1] / work->k.shape[1]),
                         .keys = (int32_t)(by_keys ? work->q.shape[2] : work->keys),
                         .low = (int32_t)(by_keys ? 1 - band.high : band.low),
                         .high = (int32_t)(by_keys ? 1 - band.low : band.high),
                         .paired = paired};
}

cube_status cube_library_launch_attention_wgmma(const device *on, const void *call) {
    const attention *work = call;
    const head_size *size = size_for(work);
    const score_steps steps = cube_library_score_steps(work);
    const query_order order = cube_library_query_order(on, work, false);
    const size_t blocks = ATTENTION_BLOCKS(size->dim, size->extras, size->keys);
    return cube_launch(on->client, cube_library_attention_wgmma,
                       cube_blocks(cube_min((size_t)order.items, on->processors)), work->out,
                       work->log_sum_exp, work->q, work->k, work->v, without_repeats(work->mask, 3),
                       cube_by_value(order), cube_by_value(steps),
                       cube_config(size->dim, size->extras, size->keys),
                       cube_shared_bytes(blocks * BLOCK_BYTES));
}
