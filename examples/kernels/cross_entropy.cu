/* The cross entropy of each row of logits with its label, and that loss's gradient. One cube takes
 * one row, in steps that suit a vocabulary. */
#include <cube/cube.h>
#include <float.h>

enum { ENTROPY_STEP = 18432 };

cube_tile_kernel(cross_entropy, cube_out(f32, losses), cube_out(bf16, gradient, 2),
                 cube_in(bf16, logits, 2), cube_in(i32, labels), cube_units(256),
                 cube_resident(2)) {
    cube_view(bf16) row = cube_row(logits, CUBE_POS);
    cube_prefetch(row);
    const i32 label = cube_load(labels, CUBE_POS);
    const f32 picked = cube_load(row, label);
    /* Steps start at 16-byte boundaries. The sum runs backwards, so that it ends with a whole step,
     * which stays in the registers. */
    const i64 first = -(i64)cube_misalignment(row);
    i64 at = first + ((i64)cube_len(row) - first + ENTROPY_STEP - 1) / ENTROPY_STEP * ENTROPY_STEP;
    cube_tile(f32, powers, ENTROPY_STEP);
    f32 top = -FLT_MAX;
    f32 sum = 0;
    do {
        at -= ENTROPY_STEP;
        cube_tile_load(powers, row, cube_at(at), -INFINITY);
        const f32 higher = cube_max(top, cube_tile_max(powers));
        cube_tile_map(powers, v, cube_fast_exp(v - higher));
        sum = sum * cube_fast_exp(top - higher) + cube_tile_sum(powers);
        top = higher;
    } while (at > first);
    const f32 share = cube_fast_div(1.0f, sum);
    cube_tile_map(powers, v, v * share);
    cube_tile_store(gradient, powers, cube_at(CUBE_POS, at));
    for (at += ENTROPY_STEP; at < (i64)cube_len(row); at += ENTROPY_STEP) {
        cube_tile_load(powers, row, cube_at(at), 0);
        cube_tile_map(powers, v, cube_fast_exp(v - top) * share);
        cube_tile_store(gradient, powers, cube_at(CUBE_POS, at));
    }
    cube_store(gradient, CUBE_POS, label, cube_fast_exp(picked - top) * share - 1);
    cube_store(losses, CUBE_POS, top - picked + cube_log(sum));
}

/* gradient and logits are [rows, classes]. A label that is not a class is a fault. */
static inline cube_status launch_cross_entropy(cube_client *client, cube_tensor losses,
                                               cube_tensor gradient, cube_tensor logits,
                                               cube_tensor labels) {
    const cube_grid rows = cube_blocks(logits.shape[0]);
    return cube_launch(client, cross_entropy, rows, losses, gradient, logits, labels);
}
