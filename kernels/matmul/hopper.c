/* Launches hopper.cu, with the tile that should finish soonest. */
#include "hopper.h"

#include "../common/check.h"
#include "../common/dtype.h"
#include "../common/layout.h"
#include "../common/workspace.h"

cube_extern(cube_library_matmul_wgmma);

typedef struct matmul_tile {
    size_t groups, columns, cubes;
} matmul_tile;

static const matmul_tile tiles[] = {EACH_MATMUL_TILE(AS_ROW)};

/* An operand is worth a copy if each of its elements is used at least this often. */
enum { USES_FOR_A_COPY = 64, LONGEST_AXIS = 1 << 30 };

/* In the units of cost_of, which are about 6 ns. */
enum { LAUNCH_COST = 1000 };

/* One operand as the kernel takes it. */
typedef struct operand {
    cube_tensor view; /* [z, y, lines, k], unless it is transposed */
    bool transposed, needs_copy;
} operand;

static operand operand_for(cube_client *client, cube_tensor view) {
    for (int axis = 0; axis < 2; axis++)
        if (view.strides[axis] == 0)
            view = cube_slice(view, axis, 0, 1);
    const cube_tensor turned = cube_transpose(view, 2, 3);
    if (suits_bulk(client, view, false))
        return (operand){view, false, false};
    if (cube_dtype_size(view.dtype) == 2 && suits_bulk(client, turned, false))
        return (operand){turned, true, false};
    const bool turns = cube_dtype_size(view.dtype) == 2 && view.strides[2] < view.strides[3];
    return (operand){turns ? turned : view, turns, true};
}

static operand left_of(const device *on, const product *work) {
    return operand_for(on->client, work->a);
}

static operand right_of(const device *on, const product *work) {
    return operand_for(on->client, cube_transpose(work->b, 2, 3));
}

static tile_order order_for(const product *work, matmul_tile tile) {
    const size_t *shape = work->out.shape;
    const bool is_fp8 = is_float_of(work->a.dtype, 8, 8);
    const size_t together = is_fp8 ? 2 : 1;
    const size_t width = COLUMNS_FOR(tile.columns, is_fp8);
    const size_t rows = cube_div_ceil(shape[2], tile.cubes * tile.groups * BLOCK);
    const size_t columns = cube_div_ceil(shape[3], width);
    const size_t depth = work->a.shape[3] * cube_dtype_size(work->a.dtype);
    return (tile_order){(uint32_t)(shape[0] * shape[1] * rows * columns), (uint32_t)rows,
                        (uint32_t)columns, (uint32_t)shape[1],
                        (uint32_t)(cube_div_ceil(depth, together * ROW_BYTES) * together)};
}

/* Rows that begin inside a cache line take half as long again to load. */
static size_t cost_of_block(operand side) {
    return side.view.strides[2] * cube_dtype_size(side.view.dtype) % ROW_BYTES ? 24 : 16;
}

/* A step of a wave takes as long as its products or its loads, and a little more for each block. */
static size_t cost_of(const product *work, operand a, operand b, matmul_tile tile,
                      size_t processors) {
    const tile_order order = order_for(work, tile);
    const size_t across = tile.columns / BLOCK, loaded = across / tile.cubes;
    const size_t waves = cube_div_ceil(order.count, processors / tile.cubes);
    const size_t multiplying = 16 * tile.groups * across;
    const size_t loading = cost_of_block(a) * tile.groups + cost_of_block(b) * loaded;
    return LAUNCH_COST +
           waves * order.steps * (cube_max(multiplying, loading) + 3 * (tile.groups + loaded));
}

/* The tile that should finish soonest, and its cost. */
static size_t choose_tile(matmul_tile *best, const product *work, operand a, operand b,
                          size_t processors) {
    const bool bytes = cube_dtype_size(work->a.dtype) == 1;
    size_t least = SIZE_MAX;
    *best = tiles[0];
    for (const matmul_tile *tile = tiles; tile < tiles + sizeof tiles / sizeof *tiles; tile++) {
        const size_t cost = cost_of(work, a, b, *tile, processors);
        if (cost < least && (!bytes || IS_FOR_BYTES(tile->groups, tile->cubes))) {
            least = cost;
            *best = *tile;
        }
    }
    return least;
}

static cube_status launch_tiles(cube_client *client, const product *work, operand a, operand b,
                                matmul_tile best, size_t processors) {
    const bool is_short = best.groups == 1 && !a.transposed && a.view.shape[2] <= PLANE_ROWS;
    const cube_tensor out = work->out, none = CUBE_NONE;
    const bool wide = out.dtype == CUBE_F32;
    const bool plain = !wide && work->scale == 1 && cube_is_none(work->bias) && !work->activation &&
                       !work->accumulate && suits_bulk(client, out, true);
    const tile_order order = order_for(work, best);
    const matmul_epilogue epilogue = epilogue_of(work);
    const size_t clusters = cube_min((size_t)order.count, processors / best.cubes);
    return cube_launch(
        client, cube_library_matmul_wgmma, cube_blocks(clusters * best.cubes), a.view,
        is_short ? a.view : none, b.view, plain ? out : none, plain || wide ? none : out,
        wide ? out : none, wide ? none : work->bias, wide ? work->bias : none, cube_by_value(order),
        a.transposed * CUBE_TRANSPOSE_A + b.transposed * CUBE_TRANSPOSE_B, cube_by_value(epilogue),
        cube_config(best.groups, best.columns, best.cubes), cube_shared_bytes(MATMUL_BYTES));
}

/* A ragged last row of the largest tiles may add a whole wave. Then it goes apart, in small ones.
 */
static cube_status launch(cube_client *client, const product *work, operand a, operand b,
                          size_t processors) {
    const size_t rows = work->out.shape[2];
    const size_t cuts[] = {0, rows - rows % (tiles[0].groups * tiles[0].cubes * BLOCK), rows};
    product parts[] = {*work, *work};
    operand lefts[] = {a, a};
    matmul_tile whole, apart[2];
    const size_t together = choose_tile(&whole, work, a, b, processors);
    size_t cost = 0;
    if (cuts[1] == 0 || cuts[1] == rows)
        return launch_tiles(client, work, a, b, whole, processors);
    for (size_t i = 0; i < 2; i++) {
        parts[i].out = cube_slice(work->out, 2, cuts[i], cuts[i + 1]);
        lefts[i].view = cube_slice(a.view, a.transposed ? 3 : 2, cuts[i], cuts[i + 1]);
        cost += choose_tile(&apart[i], &parts[i], a, b, processors);
    }
    if (cost >= together)
        return launch_tiles(client, work, a, b, whole, processors);
    TRY(launch_tiles(client, &parts[0], lefts[0], b, apart[0], processors));
    return launch_tiles(client, &parts[1], lefts[1], b, apart[1], processors);
}

static bool suits_kernel(const device *on, const product *work) {
    const size_t *shape = work->out.shape;
    const size_t depth = work->a.shape[3];
    const size_t blocks =
        shape[0] * shape[1] * cube_div_ceil(shape[2], BLOCK) * cube_div_ceil(shape[3], BLOCK);
    return on->is_hopper && cube_dtype_size(work->a.dtype) <= 2 && depth > 0 &&
           (shape[2] | shape[3] | depth) < LONGEST_AXIS && blocks < LONGEST_AXIS / 8;
}

bool cube_library_supports_matmul_wgmma(const device *on, const void *call) {
    return suits_kernel(on, call) && !left_of(on, call).needs_copy &&
           !right_of(on, call).needs_copy;
}

cube_status cube_library_launch_matmul_wgmma(const device *on, const void *call) {
    return launch(on->client, call, left_of(on, call), right_of(on, call), on->processors);
}

bool cube_library_supports_wgmma_copied(const device *on, const void *call) {
    const product *work = call;
    return suits_kernel(on, work) &&
           (!left_of(on, work).needs_copy || work->out.shape[3] >= USES_FOR_A_COPY) &&
           (!right_of(on, work).needs_copy || work->out.shape[2] >= USES_FOR_A_COPY);
}

static bool reserve(cube_client *client, cube_tensor *copy, operand side) {
    cube_shape padded = cube_shape_of(side.view);
    padded.extents[3] = cube_div_ceil(padded.extents[3], 16) * 16;
    *copy = CUBE_NONE;
    return !side.needs_copy || cube_empty(client, copy, side.view.dtype, padded) == CUBE_OK;
}

bool cube_library_reserve_copies(const device *on, product *work) {
    if (!reserve(on->client, &work->copies[0], left_of(on, work)))
        return false;
    if (reserve(on->client, &work->copies[1], right_of(on, work)))
        return true;
    (void)cube_free(on->client, work->copies[0]);
    return false;
}

static cube_status move_into(cube_client *client, cube_tensor copy, operand *side) {
    const cube_tensor given = side->view;
    if (!side->needs_copy)
        return CUBE_OK;
    side->view = cube_slice(copy, 3, 0, given.shape[3]);
    return cube_copy(client, side->view, given);
}

cube_status cube_library_launch_wgmma_copied(const device *on, const void *call) {
    const product *work = call;
    cube_client *client = on->client;
    operand a = left_of(on, work), b = right_of(on, work);
    cube_status status = move_into(client, work->copies[0], &a);
    if (status == CUBE_OK)
        status = move_into(client, work->copies[1], &b);
    if (status == CUBE_OK)
        status = launch(client, work, a, b, on->processors);
    return after_freeing(client, work->copies[0], after_freeing(client, work->copies[1], status));
}
