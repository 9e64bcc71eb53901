/* What Hopper's attention and its launcher agree on. */
#ifndef CUBE_KERNELS_ATTENTION_HOPPER_H
#define CUBE_KERNELS_ATTENTION_HOPPER_H

#include "../common/wgmma.h"
#include "attention.h"

/* Attention works on this many queries and keys at a time, and holds six such tiles. */
enum { ATTENTION_TILE = 128 };
#define ATTENTION_BYTES(dim) (6 * ATTENTION_TILE * (dim)*2)

/* Cubes share out items. An item is one tile of a head's queries, or two that are `paired` from
 * either end, which makes causal items equally long. */
typedef struct query_order {
    uint32_t items, items_in_head, tiles_in_head, heads, shared_by;
    int32_t keys;
    int32_t lead; /* how many keys the first query sees, if there are so many */
    bool paired;
} query_order;

typedef struct query_tile {
    uint32_t item, batch, head, first;
    int32_t keys;    /* that some query sees, and at least 1 */
    uint32_t second; /* the first query of the item's last tile */
} query_tile;

cube_fn int32_t visible_to(query_order order, int32_t query) {
    return cube_min(order.lead + query, order.keys);
}

cube_fn query_tile with_queries(query_order order, query_tile tile, uint32_t first) {
    tile.first = first;
    tile.keys = cube_max(visible_to(order, (int32_t)first + ATTENTION_TILE - 1), 1);
    return tile;
}

cube_fn query_tile first_tile(query_order order, uint32_t item) {
    const uint32_t head = item / order.items_in_head, index = item % order.items_in_head;
    const uint32_t first = (order.tiles_in_head - 1 - index) * ATTENTION_TILE;
    const query_tile tile = {item,
                             head / order.heads,
                             head % order.heads,
                             0,
                             0,
                             order.paired ? index * ATTENTION_TILE : first};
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
