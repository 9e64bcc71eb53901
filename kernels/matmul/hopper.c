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
enum { LAUNCH_COST = 1000, JOIN_COST = 500, PARTIAL_SUMS_IN_A_UNIT = 2000 };

/* A tile, and the stretches that k is cut into. Each stretch has cubes of its own. */
typedef struct plan {
    matmul_tile tile;
    size_t stretches, cost;
} plan;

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

static tile_order order_for(const product *work, plan how) {
    const size_t *shape = work->out.shape;
    const bool is_fp8 = is_float_of(work->a.dtype, 8, 8);
    const size_t together = is_fp8 ? 2 : 1;
    const size_t width = COLUMNS_FOR(how.tile.columns, is_fp8);
    const size_t rows = cube_div_ceil(shape[2], how.tile.cubes * how.tile.groups * BLOCK);
    const size_t columns = cube_div_ceil(shape[3], width);
    const size_t depth = work->a.shape[3] * cube_dtype_size(work->a.dtype);
    const uint32_t steps =
        (uint32_t)(cube_div_ceil(depth, how.stretches * together * ROW_BYTES) * together);
    return (tile_order){(uint32_t)(how.stretches * shape[0] * shape[1] * rows * columns),
                        (uint32_t)rows,
                        (uint32_t)columns,
                        (uint32_t)shape[1],
                        steps,
                        how.stretches > 1 ? steps : 0};
}

/* Rows that begin inside a cache line take half as long again to load. */
static size_t cost_of_block(operand side) {
    return side.view.strides[2] * cube_dtype_size(side.view.dtype) % ROW_BYTES ? 24 : 16;
}

/* A step of a wave takes as long as its products or its loads, and a little more for each block. */
static size_t cost_of(const product *work, operand a, operand b, plan how, size_t processors) {
    const matmul_tile tile = how.tile;
    const tile_order order = order_for(work, how);
    const size_t across = tile.columns / BLOCK, loaded = across / tile.cubes;
    const size_t waves = cube_div_ceil(order.count, processors / tile.cubes);
    const size_t multiplying = 16 * tile.groups * across;
    const size_t loading = cost_of_block(a) * tile.groups + cost_of_block(b) * loaded;
    const size_t joining =
        JOIN_COST + how.stretches * cube_elements(work->out) / PARTIAL_SUMS_IN_A_UNIT;
    return LAUNCH_COST + (how.stretches > 1 ? joining : 0) +
           waves * order.steps * (cube_max(multiplying, loading) + 3 * (tile.groups + loaded));
}

/* Rows of partial sums suit TMA. */
static size_t partial_pitch(const product *work) {
    return cube_div_ceil(work->out.shape[3], 4) * 4;
}

/* As many stretches as fill one wave. They take the place of z. */
static size_t most_stretches(const product *work, matmul_tile tile, size_t processors) {
    const size_t wave = processors / tile.cubes / order_for(work, (plan){tile, 1, 0}).count;
    const size_t in_stretch = work->out.shape[1] * work->out.shape[2] * partial_pitch(work);
    const size_t room = cube_min(MOST_PARTIAL_SUMS / in_stretch, (size_t)MOST_STRETCHES);
    return work->out.shape[0] > 1 || work->a.dtype == CUBE_I8
               ? 1
               : cube_max(cube_min(wave, room), (size_t)1);
}

/* The plan that should finish soonest. */
static plan choose_plan(const product *work, operand a, operand b, size_t processors,
                        bool may_cut) {
    const bool bytes = cube_dtype_size(work->a.dtype) == 1;
    plan best = {tiles[0], 1, SIZE_MAX};
    for (const matmul_tile *tile = tiles; tile < tiles + sizeof tiles / sizeof *tiles; tile++) {
        const size_t most = may_cut ? most_stretches(work, *tile, processors) : 1;
        if (bytes && !IS_FOR_BYTES(tile->groups, tile->cubes))
            continue;
        for (size_t count = most; count > 0; count /= 2) {
            plan each = {*tile, count, 0};
            each.cost = cost_of(work, a, b, each, processors);
            best = each.cost < best.cost ? each : best;
        }
    }
    return best;
}

static cube_status launch_tiles(cube_client *client, const product *work, cube_tensor out,
                                operand a, operand b, plan how, size_t processors) {
    const matmul_tile tile = how.tile;
    const bool is_short = tile.groups == 1 && !a.transposed && a.view.shape[2] <= PLANE_ROWS;
    const cube_tensor none = CUBE_NONE;
    const bool wide = out.dtype == CUBE_F32, whole = out.dtype == CUBE_I32;
    const bool has_terms = work->scale != 1 || !cube_is_none(work->bias) ||
                           !cube_is_none(work->row_scales) || !cube_is_none(work->column_scales) ||
                           (wide && work->a.dtype == CUBE_I8);
    const bool in_bulk = !work->accumulate && suits_bulk(client, out, true) &&
                         !(whole && (has_terms || work->activation));
    const tile_order order = order_for(work, how);
    const matmul_epilogue epilogue = epilogue_of(work);
    const size_t clusters = cube_min((size_t)order.count, processors / tile.cubes);
    return cube_launch(
        client, cube_library_matmul_wgmma, cube_blocks(clusters * tile.cubes), a.view,
        is_short ? a.view : none, b.view, in_bulk && !wide ? out : none,
        in_bulk && wide ? out : none, in_bulk || wide ? none : out, !in_bulk && wide ? out : none,
        wide ? none : work->bias, wide ? work->bias : none, work->row_scales, work->column_scales,
        has_terms && !whole, cube_by_value(order),
        a.transposed * CUBE_TRANSPOSE_A + b.transposed * CUBE_TRANSPOSE_B, cube_by_value(epilogue),
        cube_config(tile.groups, tile.columns, tile.cubes), cube_shared_bytes(MATMUL_BYTES));
}

/* With no room for partial sums, k is not cut. */
static cube_status follow(cube_client *client, const product *work, operand a, operand b, plan how,
                          size_t processors) {
    const size_t *shape = work->out.shape;
    const size_t pitch = partial_pitch(work);
    cube_tensor room = CUBE_NONE;
    if (how.stretches > 1 &&
        cube_empty(client, &room, CUBE_F32, cube_shape(shape[1], how.stretches, shape[2], pitch)) !=
            CUBE_OK)
        how = choose_plan(work, a, b, processors, false);
    if (how.stretches == 1)
        return launch_tiles(client, work, work->out, a, b, how, processors);
    const product bare = bare_product(work);
    const cube_tensor stacked =
        cube_reshape(room, cube_shape(1, shape[1], how.stretches * shape[2], pitch));
    cube_status status =
        launch_tiles(client, &bare, cube_transpose(room, 0, 1), a, b, how, processors);
    if (status == CUBE_OK)
        status = cube_library_join_stretches(client, work, cube_slice(stacked, 3, 0, shape[3]));
    return after_freeing(client, room, status);
}

static cube_tensor some_rows(cube_tensor matrices, const size_t *cuts) {
    return cube_is_none(matrices) ? matrices : cube_slice(matrices, 2, cuts[0], cuts[1]);
}

/* A ragged last row of the largest tiles may add a whole wave. Then it goes apart, in small ones.
 */
static cube_status launch(cube_client *client, const product *work, operand a, operand b,
                          size_t processors) {
    const size_t rows = work->out.shape[2];
    const size_t cuts[] = {0, rows - rows % (tiles[0].groups * tiles[0].cubes * BLOCK), rows};
    const plan whole = choose_plan(work, a, b, processors, true);
    if (cuts[1] == 0 || cuts[1] == rows)
        return follow(client, work, a, b, whole, processors);
    product parts[] = {*work, *work};
    operand lefts[] = {a, a};
    plan apart[2];
    for (size_t i = 0; i < 2; i++) {
        parts[i].out = some_rows(work->out, cuts + i);
        parts[i].row_scales = some_rows(work->row_scales, cuts + i);
        lefts[i].view = cube_slice(a.view, a.transposed ? 3 : 2, cuts[i], cuts[i + 1]);
        parts[i].column_scales = some_rows(work->column_scales, cuts + i);
        apart[i] = choose_plan(&parts[i], a, b, processors, true);
    }
    if (apart[0].cost + apart[1].cost >= whole.cost)
        return follow(client, work, a, b, whole, processors);
    TRY(follow(client, &parts[0], lefts[0], b, apart[0], processors));
    return follow(client, &parts[1], lefts[1], b, apart[1], processors);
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
