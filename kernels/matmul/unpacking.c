/* Launches unpacking_hopper.cu. */
#include "unpacking.h"

#include "../common/check.h"
#include "../common/layout.h"
#include "../common/workspace.h"
#include "stretches.h"

cube_extern(cube_library_matmul_unpacking);

/* More rows use each weight often enough to pay for dequantising b first. */
enum { MOST_ROWS = 2048, MOST_TILES = 1 << 24 };

typedef struct unpacking_tile {
    size_t rows, groups, resident, step_time;
} unpacking_tile;

static const unpacking_tile tiles[] = {EACH_UNPACKING_TILE(AS_ROW)};

typedef struct plan {
    unpacking_tile tile;
    unpacking_cut cut;
    size_t stretches;
    double time;
} plan;

static cube_tensor pairs_of(const product *work) {
    return without_repeats(cube_reinterpret(cube_transpose(work->b, 2, 3), CUBE_U16), 2);
}

bool cube_library_supports_blocks_wgmma(const device *on, const void *call) {
    const product *work = &((const quantised_product *)call)->work;
    const size_t *shape = work->out.shape;
    return on->is_hopper && cube_dtype_size(work->a.dtype) == 2 && runs_along_depth(work) &&
           shape[2] > 1 && shape[2] <= MOST_ROWS && shape[2] * shape[3] / 1024 < MOST_TILES &&
           shape[3] < MOST_TILES && suits_bulk(on->client, without_repeats(work->a, 2), false) &&
           suits_bulk(on->client, pairs_of(work), false);
}

/* A multiprocessor needs all its resident cubes to keep busy, and each starts with a wait. */
static plan plan_for(const device *on, const product *work, unpacking_tile tile, size_t wanted) {
    const size_t *shape = work->out.shape,
                 all_steps = cube_div_ceil(work->a.shape[3], (size_t)STEP_DEPTH);
    const unpacking_cut cut = {(u32)cube_div_ceil(shape[2], tile.rows),
                               (u32)cube_div_ceil(shape[3], tile.groups * BLOCK),
                               (u32)cube_div_ceil(all_steps, wanted)};
    const size_t stretches = cube_div_ceil(all_steps, (size_t)cut.steps);
    const size_t in_turn =
        cube_div_ceil(shape[0] * shape[1] * cut.down * cut.across * stretches, on->processors);
    const double waves = (double)cube_div_ceil(in_turn, tile.resident);
    const double steps =
        fmax((double)in_turn, 0.8 * waves * (double)tile.resident) * cut.steps + 3 * waves;
    return (plan){tile, cut, stretches,
                  steps * (double)tile.step_time + cube_library_joining_time(work, stretches)};
}

static plan choose_plan(const device *on, const product *work) {
    enum { MOST_CUTS = 16 };
    const size_t most = cube_min(cube_library_most_stretches(work), (size_t)MOST_CUTS);
    plan best = {tiles[0], .time = INFINITY};
    for (const unpacking_tile *tile = tiles; tile < tiles + sizeof tiles / sizeof *tiles; tile++)
        for (size_t stretches = 1; stretches <= most; stretches++) {
            const plan each = plan_for(on, work, *tile, stretches);
            best = each.time < best.time ? each : best;
        }
    return best;
}

/* `sums` is [z, y, stretches * m, n]. */
static cube_status launch(const device *on, const product *work, cube_tensor sums, plan how) {
    const cube_tensor wide = sums.dtype == CUBE_F32
                                 ? stretches_of(sums, 2, 0, how.stretches, work->out.shape[2])
                                 : CUBE_NONE;
    return cube_launch(
        on->client, cube_library_matmul_unpacking,
        batch_grid(sums, (size_t)how.cut.down * how.cut.across * how.stretches),
        of_width(sums, false), wide, without_repeats(work->a, 2), pairs_of(work),
        cube_by_value(how.cut), UNIT_AT_BIT_7,
        cube_config(work->b.dtype - CUBE_Q8_0, how.tile.rows, how.tile.groups, how.tile.resident),
        cube_shared_bytes(UNPACKING_BYTES(how.tile.resident)));
}

cube_status cube_library_launch_blocks_wgmma(const device *on, const void *call) {
    const product *work = &((const quantised_product *)call)->work;
    const size_t *shape = work->out.shape;
    const plan how = choose_plan(on, work);
    if (how.stretches == 1 && is_bare(work) && !work->accumulate)
        return launch(on, work, work->out, how);
    cube_tensor sums;
    TRY(cube_empty(on->client, &sums, CUBE_F32,
                   cube_shape(shape[0], shape[1], how.stretches * shape[2], partial_pitch(work))));
    cube_status status = launch(on, work, sums, how);
    if (status == CUBE_OK)
        status = cube_library_join_stretches(on, work, sums);
    return after_freeing(on->client, sums, status);
}
