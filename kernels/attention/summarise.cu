/* Each query's summary for backward.cu. out, dout: [batch, heads, queries, dim].
 * log_sum_exp: [batch, heads, queries, 1].  summaries: [batch, heads, queries, SUMMARY]. */
#include "backward.h"

#define CUBE_TYPES f16, bf16, f32
#include CUBE_GENERIC_BEGIN

cube_tile_kernel(cube_library_attention_summarise, cube_out(f32, summaries, 4), cube_in(T, out, 4),
                 cube_in(T, dout, 4), cube_in(f32, log_sum_exp, 4), cube_scalar(u32, blocks),
                 cube_units(256), cube_dependent, cube_cpu_simd(CUBE_SIMD_PORTABLE)) {
    const u32 matrix = (u32)CUBE_POS_X / blocks, row = (u32)CUBE_POS_X % blocks * BLOCK;
    const u32 batch = matrix / (u32)cube_extent(out, 1), head = matrix % (u32)cube_extent(out, 1);
    cube_tile(f32, terms, BLOCK, 64);
    cube_tile_per_row(f32, part, terms);
    cube_tile_per_row(f32, total, terms);
    cube_wait_for_earlier();
    cube_let_next_start();
    for (usize column = 0; column < cube_extent(out, 3); column += 64) {
        cube_tile_load(terms, out, cube_at(batch, head, row, column), 0);
        cube_tile_zip_load(terms, v, dout, cube_at(batch, head, row, column), 0, slope, v * slope);
        cube_tile_reduce(part, terms, CUBE_SUM, 1);
        cube_tile_zip(total, sum, part, more, sum + more);
    }
    cube_tile_store(summaries, total, cube_at(batch, head, row, PULL));

    /* A query that saw no key gets weights of 0. */
    cube_tile_load(total, log_sum_exp, cube_at(batch, head, row, 0), 0);
    cube_tile_map(total, v, v == -INFINITY ? INFINITY : v * (f32)LOG2_E);
    cube_tile_store(summaries, total, cube_at(batch, head, row, LOG_SUM));
}

#include CUBE_GENERIC_END
