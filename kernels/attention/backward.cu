/* Attention's gradients, with no atomics, so that they repeat. With the weights
 * p = exp(score - log_sum_exp), and ds = scale * p * (dout x transposed v - sum(dout * out)):
 *
 *   dq = ds x k        dk = transposed ds x q        dv = transposed p x dout
 *
 * One launch owns queries and gives dq. Another owns keys, and is the same with the sides swapped.
 *
 *                  gradients   own       passing   mask               summaries
 *   by queries     dq          q, dout   k, v      [.., queries, keys]  [.., queries, SUMMARY]
 *   by keys        dk, dv      k, v      q, dout   [.., keys, queries]  [.., SUMMARY, queries] */
#include "backward.h"

#include "../common/carry.h"
#include "softmax.h"

#define CUBE_TYPES f16, bf16, f32
#define CUBE_CONFIGS AFTER_FIRST(~EACH_BACKWARD_KERNEL(AS_CONFIG))
#define CUBE_CONFIG_NAMES BY_KEYS, WIDTH, IS_GENERAL
#include CUBE_GENERIC_BEGIN

#include "backward_steps.h"

#if cube_type_is(T, f32) ? cube_const(2) : cube_const(1) > 32
cube_tile_kernel(cube_library_attention_backward, cube_out(T, first_gradient, 4),
                 cube_out(T, second_gradient, 4), INPUT(T, own_first, 4), INPUT(T, own_second, 4),
                 INPUT(T, passing_first, 4), INPUT(T, passing_second, 4), cube_in(T, mask, 4),
                 cube_in(f32, summaries, 4), cube_value(backward_plan, plan), cube_resident(2),
                 cube_cpu_simd(CUBE_SIMD_AVX2),
                 cube_needs(cube_const(IS_GENERAL) && cube_const(WIDTH) > 32 ? 0
                                                                             : CUBE_FEATURE_GPU)) {
    enum { BY_KEYS = cube_const(BY_KEYS), WIDTH = cube_const(WIDTH) };
    const u32 block = (u32)CUBE_POS_X / plan.slabs % plan.blocks;
    const u32 matrix = (u32)CUBE_POS_X / plan.slabs / plan.blocks,
              heads = (u32)cube_extent(own_first, 1);
    const u32 batch = matrix / heads, head = matrix % heads,
              column = (u32)CUBE_POS_X % plan.slabs * WIDTH;

    /* The last queries and the first keys meet most, so they start first. */
    const i32 row = BLOCK * (i32)(BY_KEYS ? block : plan.blocks - 1 - block);
    const i32 length = (i32)cube_extent(passing_first, 2);
    const i32 begin = cube_max(row + plan.low, 0) / BLOCK * BLOCK;
    const i32 end = cube_min(row + BLOCK - 1 + plan.high, length);
    const i32 stretch = cube_const(IS_GENERAL) ? (i32)CARRIED_ROWS : (i32)LONGEST_AXIS;

    cube_tile_accumulator(f32, first_sums, BLOCK, WIDTH);
    cube_tile_accumulator(f32, second_sums, BLOCK, WIDTH);
    BEGIN_CUBE();
    for (u32 turn = 0; turn < (BY_KEYS ? plan.group : 1); turn++) {
        const u32 other = BY_KEYS ? head * plan.group + turn : head / plan.group;
        for (i32 first = begin; first < end; first += stretch) {
            cube_tile_stream(
                step, (cube_min(end - first, stretch) + BLOCK - 1) / BLOCK,
                cube_fetch(firsts, passing_first,
                           cube_at(batch, other, first + BLOCK * step, column), BLOCK, WIDTH),
                cube_fetch(seconds, passing_second,
                           cube_at(batch, other, first + BLOCK * step, column), BLOCK, WIDTH)
                    AND_SUMMARIES AND_STAGES) {
                const i32 at = first + BLOCK * (i32)step;
                cube_tile_accumulator(f32, weights, BLOCK, BLOCK);
                cube_tile_accumulator(f32, slopes, BLOCK, BLOCK);
                FIND_WEIGHTS_AND_SLOPES();
                if (at < row + BLOCK - 1 + plan.low ||
                    at + BLOCK > cube_min(row + plan.high, length)) {
                    cube_tile_map(weights, p, IS_MET ? p : 0);
                    cube_tile_map(slopes, slope, IS_MET ? slope : 0);
                }
                cube_tile_zip(slopes, slope, weights, p, slope * p);
                if (BY_KEYS)
                    cube_tile_mma(second_sums, weights, seconds);
                cube_tile_mma(first_sums, slopes, firsts);
            }
            END_STRETCH();
        }
    }
    END_CUBE();
    cube_tile_map(first_sums, sum, sum * plan.scale);
    STORE_GRADIENT(first_gradient, first_sums);
    if (BY_KEYS)
        STORE_GRADIENT(second_gradient, second_sums);
}
#else
cube_skip(cube_library_attention_backward);
#endif

#include CUBE_GENERIC_END
