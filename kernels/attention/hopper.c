/* Launches hopper.cu. */
#include "../common/hopper.h"
#include "attention.h"

cube_extern(cube_library_attention_wgmma);

enum { LONGEST_AXIS = 1 << 29 };

cube_status cube_library_attention_hopper(cube_client *client, const attention *work) {
    const size_t *shape = work->q.shape;
    const size_t heads = shape[0] * shape[1], keys = work->k.shape[2], dim = shape[3];
    const size_t tiles = cube_div_ceil(shape[2], ATTENTION_TILE);
    const double scale = work->scale * LOG2_E;
    uint32_t processors;
    if (!is_hopper(client, &processors) || cube_dtype_size(work->q.dtype) != 2 ||
        (dim != 64 && dim != 128) || keys == 0 ||
        (keys | shape[2] | heads * tiles) >= LONGEST_AXIS || !(scale > 1e-30 && scale < 1e30) ||
        !suits_bulk(client, work->out, true) || !suits_bulk(client, work->q, false) ||
        !suits_bulk(client, work->k, false) || !suits_bulk(client, work->v, false))
        return CUBE_ERROR_UNSUPPORTED;

    const bool paired = work->causal && heads * tiles > processors;
    const size_t items_in_head = paired ? cube_div_ceil(tiles, 2) : tiles;
    const query_order order = {.items = (uint32_t)(heads * items_in_head),
                               .items_in_head = (uint32_t)items_in_head,
                               .tiles_in_head = (uint32_t)tiles,
                               .heads = (uint32_t)shape[1],
                               .shared_by = (uint32_t)(shape[1] / work->k.shape[1]),
                               .keys = (int32_t)keys,
                               .lead = (int32_t)(work->causal ? keys - shape[2] + 1 : keys),
                               .paired = paired};
    return cube_launch(client, cube_library_attention_wgmma,
                       cube_blocks(cube_min(order.items, processors)), work->out, work->q, work->k,
                       work->v, cube_by_value(order), scale, cube_config(dim),
                       cube_shared_bytes(ATTENTION_BYTES(dim)));
}
