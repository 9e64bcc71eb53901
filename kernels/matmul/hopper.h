/* What Hopper's matmul and its launcher agree on. */
#ifndef CUBE_KERNELS_MATMUL_HOPPER_H
#define CUBE_KERNELS_MATMUL_HOPPER_H

#include "../common/wgmma.h"
#include "matmul.h"

/* Matmul tiles: (groups of 64 rows, columns, cubes that share B, cubes on a multiprocessor). Sums
 * of fp8 need a second fragment, so there the widest tile has 192 columns. */
// clang-format off
#define EACH_MATMUL_TILE(row) \
    row(2, 256, 2, 1) \
    row(2, 192, 1, 1) \
    row(1, 128, 1, 1) \
    row(1, 64, 1, 2)
// clang-format on
#define MATMUL_TILES AFTER_FIRST(~EACH_MATMUL_TILE(AS_CONFIG))
#define COLUMNS_FOR(columns, is_fp8) ((is_fp8) && (columns) > 192 ? 192 : (columns))

/* Shared memory is a ring of stages, and then a block of results for each half of a group. */
#define RING_BLOCKS(resident) (24 / (resident))
#define MATMUL_BYTES(groups, resident) ((RING_BLOCKS(resident) + 2 * (groups)) * BLOCK_BYTES)

/* Planes that start loads. A ring has at least as many stages. */
enum { PRODUCERS = 4 };

/* The tiles of all the products, where a row is as high as a cluster. */
typedef struct tile_order {
    uint32_t count, rows, columns, batch_y;
    uint32_t steps;  /* of 128 bytes of depth; for fp8, an even number */
    uint32_t skip;   /* steps for each z, where z counts stretches of k; else 0 */
    uint32_t panels; /* of 128 bytes in a row of a tile of `other`, or 0 */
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

#endif
