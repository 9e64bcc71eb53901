/* Launches hopper.cu. */
#include "hopper.h"

#include "../common/layout.h"

cube_extern(cube_library_attention_wgmma);

bool cube_library_supports_attention_wgmma(const device *on, const void *call) {
    const attention *work = call;
    const size_t *shape = work->q.shape;
    const size_t keys = work->k.shape[2], dim = shape[3];
    const size_t tiles = shape[0] * shape[1] * cube_div_ceil(shape[2], ATTENTION_TILE);
    const double scale = binary_scale(work);
    return on->is_hopper && !has_extras(work) && cube_dtype_size(work->q.dtype) == 2 &&
           (dim == 64 || dim == 128) && keys > 0 && keys < TOO_MANY_KEYS &&
           (shape[2] | tiles) < LONGEST_AXIS && scale > 1e-30 && scale < 1e30 &&
           suits_bulk(on->client, work->out, true) && suits_bulk(on->client, work->q, false) &&
           suits_bulk(on->client, work->k, false) && suits_bulk(on->client, work->v, false);
}

cube_status cube_library_launch_attention_wgmma(const device *on, const void *call) {
    const attention *work = call;
    const size_t *shape = work->q.shape;
    const size_t heads = shape[0] * shape[1], keys = work->k.shape[2], dim = shape[3];
    const size_t tiles = cube_div_ceil(shape[2], ATTENTION_TILE);
    const bool paired = work->causal && heads * tiles > on->processors;
    const size_t items_in_head = paired ? cube_div_ceil(tiles, 2) : tiles;
    const query_order order = {.items = (uint32_t)(heads * items_in_head),
                               .items_in_head = (uint32_t)items_in_head,
                               .tiles_in_head = (uint32_t)tiles,
                               .heads = (uint32_t)shape[1],
                               .shared_by = (uint32_t)(shape[1] / work->k.shape[1]),
                               .keys = (int32_t)keys,
                               .lead = (int32_t)(work->causal ? keys - shape[2] + 1 : keys),
                               .paired = paired};
    return cube_launch(on->client, cube_library_attention_wgmma,
                       cube_blocks(cube_min((size_t)order.items, on->processors)), work->out,
                       work->q, work->k, work->v, cube_by_value(order), binary_scale(work),
                       cube_config(dim), cube_shared_bytes(ATTENTION_BYTES(dim)));
}
