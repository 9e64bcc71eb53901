/* The two steps of training that the kernel library lacks. */
#include <cube/cube.h>

#include "adamw.h"

#define CUBE_TYPES bf16, f32
#include CUBE_GENERIC_BEGIN

/* Adds each row of `slopes` to its token's row of `table`, in a fixed order. links[i] is twice the
 * next row with the same token, or 0 for none, plus 1 if row i is that token's first. Launch it
 * over the elements of `slopes`. */
cube_kernel(add_to_table, cube_out(f32, table, 2), cube_in(T, slopes, 2), cube_in(i64, tokens),
            cube_in(i64, links)) {
    const usize first = ABSOLUTE_POS / cube_extent(table, 1),
                column = ABSOLUTE_POS % cube_extent(table, 1);
    if (cube_load_or(links, first, 0) % 2 == 0)
        return;
    f32 sum = 0;
    usize row = first;
    do
        sum += cube_load(slopes, row, column);
    while ((row = (usize)cube_load(links, row) / 2) != 0);
    const i64 token = cube_load(tokens, first);
    cube_store(table, token, column, cube_load(table, token, column) + sum);
}

/* AdamW on a gradient that is first scaled to a norm of at most `clip`. `working` may be absent. */
cube_kernel(adamw, cube_out(f32, master), cube_out(T, working), cube_out(f32, momentum),
            cube_out(f32, variance), cube_in(f32, gradient), cube_in(f32, squared_norm),
            cube_value(adamw_step, step), cube_dependent) {
    const usize at = ABSOLUTE_POS * ADAMW_LANES;
    cube_wait_for_earlier();
    cube_let_next_start();
    const f32 share = cube_min(step.clip / (cube_sqrt(cube_load(squared_norm, 0)) + 1e-6F), 1.0F);
    cube_let(slope, cube_load_vec_or(gradient, at, ADAMW_LANES, 0) * share);
    cube_let(mean, cube_load_vec_or(momentum, at, ADAMW_LANES, 0) * step.beta1 +
                       slope * (1 - step.beta1));
    cube_let(square, cube_load_vec_or(variance, at, ADAMW_LANES, 0) * step.beta2 +
                         slope * slope * (1 - step.beta2));
    cube_let(weight, cube_load_vec_or(master, at, ADAMW_LANES, 0) * step.kept -
                         mean * step.size / (cube_sqrt(square * step.unbias) + 1e-8F));
    cube_store_vec_clip(momentum, at, mean);
    cube_store_vec_clip(variance, at, square);
    cube_store_vec_clip(master, at, weight);
    if (cube_len(working))
        cube_store_vec_clip(working, at, weight);
}

#include CUBE_GENERIC_END
