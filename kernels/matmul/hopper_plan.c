#include "hopper_plan.h"

#include "../common/model.h"
#include "stretches.h"

static const matmul_tile tiles[] = {EACH_MATMUL_TILE(AS_ROW)};

/* A multiprocessor's nanoseconds: for a product of two blocks; to load a block; to store 4 KB; and
 * what a step and a tile wait, which a second resident cube can fill. */
static const struct { double multiply, load, store, step, tile; } cost = {61, 17, 139, 126, 780};

/* The device's bytes in a nanosecond, for each multiprocessor. */
static const double from_memory = 29, from_cache = 139;

/* The next launch begins beside a grid that leaves it room, and else this much later. */
enum { LATE_START = 2300 };

static size_t height_of(matmul_tile tile) {
    return tile.cubes * tile.groups * BLOCK;
}

static size_t clusters_at_once(const device *on, matmul_tile tile) {
    return on->processors * tile.resident / tile.cubes;
}

static tile_order order_for(const product *work, matmul_tile tile, size_t stretches) {
    const size_t *shape = work->out.shape;
    const size_t together = is_float_of(work->a.dtype, 8, 8) ? 2 : 1;
    const size_t rows = cube_div_ceil(shape[2], height_of(tile));
    const size_t columns = cube_div_ceil(shape[3], width_of(work, tile));
    const size_t depth = work->a.shape[3] * cube_dtype_size(work->a.dtype);
    const uint32_t steps =
        (uint32_t)(cube_div_ceil(depth, stretches * together * ROW_BYTES) * together);
    return (tile_order){(uint32_t)(stretches * shape[0] * shape[1] * rows * columns),
                        (uint32_t)rows,
                        (uint32_t)columns,
                        (uint32_t)shape[1],
                        steps,
                        stretches > 1 ? steps : 0,
                        0};
}

/* A row that begins inside a cache line loads far more slowly. */
static double blocks_loaded(const operand *side, size_t lines) {
    const bool straddles = side->view.strides[2] * cube_dtype_size(side->view.dtype) % ROW_BYTES;
    return (straddles ? 2.5 : 1) * (double)lines / BLOCK;
}

/* Cubes that may share a multiprocessor do so before all are in use, and stream a little worse. */
static hopper_plan plan_for(const device *on, const hopper_product *whole, matmul_tile tile,
                            size_t stretches) {
    const product *work = &whole->work;
    const tile_order order = order_for(work, tile, stretches);
    const size_t width = width_of(work, tile), *shape = work->out.shape;
    const size_t in_turn = cube_div_ceil(order.count, on->processors / tile.cubes);
    const double blocks = (double)(tile.groups * width) / BLOCK, steps = order.steps;
    const double loaded =
        blocks_loaded(&whole->a,
                      cube_min(whole->a.transposed ? SIZE_MAX : shape[2], tile.groups * BLOCK)) +
        blocks_loaded(&whole->b, cube_min(shape[3], width) / tile.cubes);
    const double stored = (double)(stretches > 1 ? 4 : cube_dtype_size(work->out.dtype));
    const size_t at_once = clusters_at_once(on, tile);
    const bool doubles_up = tile.resident > 1 && 2 * (size_t)order.count > on->processors;
    const double busy =
        (double)cube_max(in_turn, (size_t)1 + doubles_up) *
            (steps * overlapped(cost.multiply * blocks, cost.load * loaded) +
             cost.store * blocks * stored) +
        (double)cube_div_ceil(in_turn, tile.resident) * (steps * cost.step + cost.tile);
    const double cached = (double)(order.count * tile.cubes) * steps * loaded * BLOCK_BYTES;
    const double moving =
        fmax(cube_library_matmul_bytes(work, stretches) / from_memory, cached / from_cache) /
        (double)on->processors * (tile.resident > 1 ? 1.07 : 1);
    const double starting = LAUNCH_TIME + (2 * (size_t)order.count > at_once ? LATE_START : 0);
    return (hopper_plan){tile, stretches, order, cube_min((size_t)order.count, at_once),
                         starting + overlapped(busy, moving) +
                             cube_library_joining_time(work, stretches)};
}

hopper_plan cube_library_plan_wgmma(const device *on, const hopper_product *whole, bool may_cut) {
    hopper_plan best = {.time = INFINITY};
    for (const matmul_tile *tile = tiles; tile < tiles + sizeof tiles / sizeof *tiles; tile++) {
        const size_t count = order_for(&whole->work, *tile, 1).count;
        const stretch_range range =
            cube_library_stretch_range(&whole->work, count, clusters_at_once(on, *tile), may_cut);
        for (size_t stretches = range.most; stretches; stretches = fewer(range, stretches)) {
            const hopper_plan each = plan_for(on, whole, *tile, stretches);
            best = each.time < best.time ? each : best;
        }
    }
    return best;
}

static void narrow(cube_tensor *tensor, int axis, size_t begin, size_t end) {
    if (!cube_is_none(*tensor))
        *tensor = cube_slice(*tensor, axis, begin, end);
}

/* Some rows of out, or for axis 3 some columns. */
static hopper_product part_of(hopper_product part, int axis, size_t begin, size_t end) {
    operand *side = axis == 2 ? &part.a : &part.b;
    narrow(&side->view, side->transposed ? 3 : 2, begin, end);
    cube_tensor *const like_out[] = {&part.work.out,           &part.work.row_scales,
                                     &part.work.column_scales, &part.work.pre_activation,
                                     &part.work.gradient_at,   &part.work.residual};
    for (size_t i = 0; i < sizeof like_out / sizeof *like_out; i++)
        narrow(like_out[i], axis, begin, end);
    if (axis == 3)
        narrow(&part.work.bias, 0, begin, end);
    return part;
}

/* The lines of that axis which the largest tiles cover in whole waves. */
static size_t in_whole_waves(const device *on, const product *work, int axis) {
    const tile_order order = order_for(work, tiles[0], 1);
    const size_t wave = clusters_at_once(on, tiles[0]);
    const size_t in_line = order.count / (axis == 2 ? order.rows : order.columns);
    return order.count / wave * wave / cube_max(in_line, (size_t)1) *
           (axis == 2 ? height_of(tiles[0]) : width_of(work, tiles[0]));
}

size_t cube_library_plan_wgmma_parts(const device *on, const hopper_product *whole,
                                     hopper_product *parts, hopper_plan *plans) {
    const product *work = &whole->work;
    const size_t *shape = work->out.shape;
    const struct {
        int axis;
        size_t at;
    } cuts[] = {{2, shape[2] - shape[2] % height_of(tiles[0])},
                {2, in_whole_waves(on, work, 2)},
                {3, in_whole_waves(on, work, 3)}};
    parts[0] = *whole;
    plans[0] = cube_library_plan_wgmma(on, whole, true);
    double best = 0.96 * plans[0].time; /* a smaller gain is the model's error */
    const bool has_waves = plans[0].order.count > plans[0].clusters;
    size_t count = 1;
    for (size_t i = 0; i < sizeof cuts / sizeof *cuts && has_waves; i++) {
        const int axis = cuts[i].axis;
        if (cuts[i].at == 0 || cuts[i].at >= shape[axis])
            continue;
        const hopper_product first = part_of(*whole, axis, 0, cuts[i].at);
        const hopper_product second = part_of(*whole, axis, cuts[i].at, shape[axis]);
        const hopper_plan early = cube_library_plan_wgmma(on, &first, true);
        const hopper_plan late = cube_library_plan_wgmma(on, &second, true);
        if (early.time + late.time >= best)
            continue;
        best = early.time + late.time;
        count = 2;
        parts[0] = first;
        parts[1] = second;
        plans[0] = early;
        plans[1] = late;
    }
    return count;
}
