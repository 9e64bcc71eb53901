/* What Hopper's attention and its launcher agree on. */
#ifndef CUBE_KERNELS_ATTENTION_HOPPER_H
#define CUBE_KERNELS_ATTENTION_HOPPER_H

#include "../common/wgmma.h"
#include "attention.h"

enum { GROUPS = 2, QUERY_TILE = GROUPS * BLOCK };

/* (the widest head, whether it takes a cap and a mask, keys in a step) */
// clang-format off
#define EACH_HOPPER_HEAD(row) \
    row(64, 0, 128) \
    row(128, 0, 128) \
    row(192, 0, 64) \
    row(256, 0, 64) \
    row(64, 1, 128) \
    row(128, 1, 128) \
    row(256, 1, 64)
// clang-format on

/* Shared memory, in blocks: the queries, two stages of keys and two of values, each plane's
 * results, and each plane's terms of the mask. Results wait there so many panels of 64 columns at a
 * time. */
#define RESULT_PANELS(dim, extras) ((dim) < 256 ? (dim) / BLOCK : 2 - (extras))
#define KEYS_BEGIN(dim) (GROUPS * (dim) / BLOCK)
#define VALUES_BEGIN(dim, keys) (KEYS_BEGIN(dim) + 2 * (keys) / BLOCK * (dim) / BLOCK)
#define RESULTS_BEGIN(dim, keys) (VALUES_BEGIN(dim, keys) + 2 * (keys) / BLOCK * (dim) / BLOCK)
#define TERMS_BEGIN(dim, extras, keys) \
    (RESULTS_BEGIN(dim, keys) + GROUPS * RESULT_PANELS(dim, extras))
#define ATTENTION_BLOCKS(dim, extras, keys) \
    (TERMS_BEGIN(dim, extras, keys) + (extras)*GROUPS * (keys) / BLOCK)

/* Cubes share out items. An item is one tile of a head's queries, or two that are `paired` from
 * either end, which makes causal items equally long. */
typedef struct query_order {
    uint32_t items, items_in_head, tiles_in_head, heads, shared_by;
    int32_t keys, low, high; /* the last two are a key_band */
    bool paired;
} query_order;

/* For the backward pass it may be `by_keys`, and then keys and queries swap their parts. */
query_order cube_library_query_order(const device *on, const attention *work, bool by_keys);

typedef struct query_tile {
    uint32_t item, batch, head, first;
    int32_t begin, end; /* the keys that some query sees, and at least one */
    uint32_t second;    /* the first query of the item's last tile */
} query_tile;

cube_fn int32_t visible_to(query_order order, int32_t query) {
    return cube_min(order.high + query, order.keys);
}

cube_fn query_tile with_queries(query_order order, query_tile tile, uint32_t first) {
    tile.first = first;
    tile.begin = cube_max((int32_t)first + order.low, 0) / 8 * 8;
    tile.end = cube_max(visible_to(order, (int32_t)(first + QUERY_TILE) - 1), tile.begin + 1);
    return tile;
}

cube_fn query_tile first_tile(query_order order, uint32_t item) {
    const uint32_t head = item / order.items_in_head, index = item % order.items_in_head;
    const uint32_t first = (order.tiles_in_head - 1 - index) * QUERY_TILE;
    const query_tile tile = {item,
                             head / order.heads,
                             head % order.heads,
                             0,
                             0,
                             0,
                             order.paired ? index * QUERY_TILE : first};
    return with_queries(order, tile, first);
}

cube_fn query_tile next_tile(query_order order, query_tile tile) {
    if (tile.second == tile.first)
        return first_tile(order, tile.item + (uint32_t)CUBE_COUNT_X);
    return with_queries(order, tile, tile.second);
}

/* Group g waits for its turn at the tensor cores on barrier 1 + g, where the other one arrives. */
cube_fn void begin_turn(uint32_t group) {
    cube_named_sync(1 + group, 2 * CUBE_GROUP_DIM);
}

cube_fn void end_turn(uint32_t group) {
    cube_named_arrive(2 - group, 2 * CUBE_GROUP_DIM);
}

#endif
