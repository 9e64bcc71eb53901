/* What the Hopper kernels and their launchers agree on. */
#ifndef CUBE_KERNELS_HOPPER_H
#define CUBE_KERNELS_HOPPER_H

#include "common.h"

/* A block is 64 swizzled rows. A plane stores its results 16 rows at a time. */
enum { BLOCK = 64, ROW_BYTES = 128, BLOCK_BYTES = BLOCK * ROW_BYTES, PLANE_ROWS = 16 };

/* With two groups of consumers, the producer's group gives them its registers. */
enum { PRODUCER_REGISTERS = 40, CONSUMER_REGISTERS = 232 };

/* Matmul tiles: (groups of 64 rows, columns, cubes that share B). Sums of fp8 need a second
 * fragment, so there the widest tile has 192 columns. */
// clang-format off
#define EACH_MATMUL_TILE(row) \
    row(2, 256, 2) \
    row(2, 128, 1) \
    row(2, 64, 1) \
    row(1, 64, 1)
// clang-format on
#define MATMUL_TILES AFTER_FIRST(~EACH_MATMUL_TILE(AS_CONFIG))
#define COLUMNS_FOR(columns, is_fp8) ((is_fp8) && (columns) > 192 ? 192 : (columns))

/* Bytes have only the first tile and the last. */
#define IS_FOR_BYTES(groups, cubes) ((groups) == 1 || (cubes) == 2)

/* Shared memory is a ring of stages, and then a block of results for each half of a group. */
enum { RING_BLOCKS = 24, MATMUL_BYTES = (RING_BLOCKS + 4) * BLOCK_BYTES };

/* The tiles of all the products, where a row is as high as a cluster. */
typedef struct tile_order {
    uint32_t count, rows, columns, batch_y;
    uint32_t steps; /* of 128 bytes of depth; for fp8, an even number */
} tile_order;

typedef struct tile_place {
    uint32_t z, y, row, column;
} tile_place;

/* The order runs down a band of rows before it moves right, so that cubes share inputs in L2. */
cube_fn tile_place place_of(tile_order order, uint32_t index) {
    enum { BAND = 8 };
    const uint32_t matrix = index / (order.rows * order.columns);
    const uint32_t within = index % (order.rows * order.columns);
    const uint32_t top = within / (BAND * order.columns) * BAND;
    const uint32_t height = order.rows - top < BAND ? order.rows - top : (uint32_t)BAND;
    const uint32_t in_band = within - top * order.columns;
    const tile_place place = {matrix / order.batch_y, matrix % order.batch_y,
                              top + in_band % height, in_band / height};
    return place;
}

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

cube_fn query_tile next_tile(query_order order, query_tile tile, uint32_t cubes) {
    if (tile.second == tile.first)
        return first_tile(order, tile.item + cubes);
    return with_queries(order, tile, tile.second);
}

static inline bool is_hopper(cube_client *client, uint32_t *processors) {
    cube_device_info info;
    (void)cube_info(client, &info);
    *processors = info.processors;
    return info.features & CUBE_FEATURE_SM90A;
}

/* Whether a tensor can be a cube_bulk_in, or with `stored` a cube_bulk_out. */
static inline bool suits_bulk(cube_client *client, cube_tensor tensor, bool stored) {
    const size_t width = 16 / cube_dtype_size(tensor.dtype);
    const uint32_t last = tensor.rank - 1;
    bool suits = cube_misalignment_of(client, tensor) == 0 && tensor.strides[last] == 1 &&
                 !(stored && tensor.shape[last] % width);
    for (uint32_t axis = 0; axis < last; axis++)
        suits = suits && (tensor.shape[axis] == 1 ||
                          (tensor.strides[axis] && tensor.strides[axis] % width == 0));
    return suits;
}

#endif
