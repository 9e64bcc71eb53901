/* backward.cu on Hopper, with its names, and laid out as hopper.cu is. Two groups own 64 rows each.
 * They take turns to begin a step, so that one multiplies while the other works out its weights.
 * The summaries are [batch, heads, SUMMARY, queries] for both launches. */
#include "backward.h"

#define CUBE_TYPES f16, bf16
#define CUBE_CONFIGS AFTER_FIRST(~EACH_HOPPER_BACKWARD(AS_CONFIG))
#define CUBE_CONFIG_NAMES BY_KEYS, DIM, KEYS, STAGES
#include CUBE_GENERIC_BEGIN

#include "hopper_scores.h"

#include "backward_hopper_steps.h"

cube_kernel(cube_library_attention_backward_wgmma,
            cube_bulk_out(T, first_gradient, 4, cube_swizzled_box(PLANE_ROWS)),
            cube_bulk_out(T, second_gradient, 4, cube_swizzled_box(PLANE_ROWS)),
            cube_bulk_in(T, own_first, 4, cube_swizzled_box(BLOCK)),
            cube_bulk_in(T, own_second, 4, cube_swizzled_box(BLOCK)),
            cube_bulk_in(T, passing_first, 4, cube_swizzled_box(cube_const(KEYS))),
            cube_bulk_in(T, passing_second, 4, cube_swizzled_box(cube_const(KEYS))),
            cube_bulk_in(f32, summaries, 4, cube_plain_box(SUMMARY, cube_const(KEYS))),
            cube_value(query_order, order), cube_scalar(f32, scale),
            cube_units((GROUPS + 1) * CUBE_GROUP_DIM), cube_resident(1), cube_dependent,
            cube_needs(CUBE_FEATURE_SM90A)) {
    enum { BY_KEYS = cube_const(BY_KEYS), DIM = cube_const(DIM), KEYS = cube_const(KEYS) };
    enum { STAGES = cube_const(STAGES), PLANES = 4 * GROUPS };
    enum {
        OWN = OWN_BLOCKS(DIM) * BLOCK_BYTES,
        PASSING = PASSING_BLOCKS(DIM, KEYS, STAGES) * BLOCK_BYTES
    };
    cube_shared_swizzled(T, own_firsts, 0, GROUPS, PANELS, BLOCK);
    cube_shared_swizzled(T, own_seconds, OWN, GROUPS, PANELS, BLOCK);
    cube_shared_swizzled(T, firsts, 2 * OWN, STAGES, PANELS, KEYS);
    cube_shared_swizzled(T, seconds, 2 * OWN + PASSING, STAGES, PANELS, KEYS);
    cube_shared_swizzled(T, results, 2 * (OWN + PASSING), PLANES, 2, PLANE_ROWS);
    cube_shared(f32, passing_summaries, BY_KEYS ? STAGES : 1, SUMMARY, KEYS);
    cube_pipeline(own_ring, 1, PLANES, 1);
    cube_pipeline(ring, STAGES, PLANES, 1);
    cube_wait_for_earlier();
    cube_let_next_start();

    const u32 group = CUBE_GROUP_POS, turns = BY_KEYS ? order.shared_by : 1;
    if (group >= GROUPS) {
        cube_give_registers(24);
        if (UNIT_POS != GROUPS * CUBE_GROUP_DIM)
            return;
        for (query_tile tile = first_tile(order, (u32)CUBE_POS_X); tile.item < order.items;
             tile = next_tile(order, tile)) {
            EACH_STEP(turn, first) {
                const u32 head = BY_KEYS ? tile.head * turns + turn : tile.head / order.shared_by;
                const cube_stage stage = cube_pipeline_acquire(
                    &ring, 2 * PASSING / STAGES + BY_KEYS * SUMMARY * KEYS * 4);
                cube_local(load_panels)(cube_row(firsts, stage.index),
                                        cube_pass_bulk(passing_first), tile.batch, head, (u32)first,
                                        stage.barrier);
                cube_local(load_panels)(cube_row(seconds, stage.index),
                                        cube_pass_bulk(passing_second), tile.batch, head,
                                        (u32)first, stage.barrier);
                if (BY_KEYS)
                    cube_bulk_load(cube_row(passing_summaries, stage.index), summaries,
                                   cube_at(tile.batch, head, 0, first), stage.barrier);
                if (turn == 0 && first == tile.begin)
                    cube_local(load_own)(&own_ring, own_firsts, own_seconds,
                                         cube_pass_bulk(own_first), cube_pass_bulk(own_second),
                                         tile);
            }
        }
        return;
    }

    cube_take_registers(240);
    if (group == GROUPS - 1)
        end_turn(group);
    const u32 plane = 4 * group + PLANE_POS % 4;
    for (query_tile tile = first_tile(order, (u32)CUBE_POS_X); tile.item < order.items;
         tile = next_tile(order, tile)) {
        const u32 top = tile.first + group * BLOCK;
        const cube_vec(f32, 4) own_summaries = cube_local(summaries_of_rows)(summaries, tile, top);
        Panel first_sums[PANELS] = {}, second_sums[PANELS] = {};
        cube_pipeline_wait(&own_ring);
        EACH_STEP(turn, first) {
            Scores weights = {}, slopes = {};
            const u32 stage = cube_pipeline_wait(&ring);
            cube_let(by_column, cube_row(passing_summaries, BY_KEYS ? stage : 0));
            cube_let(stage_firsts, cube_row(firsts, stage));
            cube_let(stage_seconds, cube_row(seconds, stage));
            begin_turn(group);
            cube_local(start_scores)(&weights, cube_row(own_firsts, group), stage_firsts);
            cube_local(start_scores)(&slopes, cube_row(own_seconds, group), stage_seconds);
            cube_group_wait(1);
            end_turn(group);
            cube_local(hide)(&weights, order, (i32)top, first);
            cube_local(weigh)(&weights, own_summaries, by_column, scale * (f32)LOG2_E);
            cube_group_wait(0);
            if (turn + 1 == turns && first + KEYS >= tile.end)
                cube_pipeline_release(&own_ring);

            cube_operand packed_weights[KEYS / BLOCK], packed_slopes[KEYS / BLOCK];
            cube_local(pull_back)(&slopes, &weights, own_summaries, by_column);
            cube_local(pack_weights)(packed_slopes, &slopes);
            if (BY_KEYS)
                cube_local(pack_weights)(packed_weights, &weights);
            cube_local(start_sums)(first_sums, packed_slopes, stage_firsts);
            if (BY_KEYS)
                cube_local(start_sums)(second_sums, packed_weights, stage_seconds);
            cube_group_commit();
            cube_group_wait(0);
            cube_pipeline_release(&ring);
        }
        cube_local(store_gradient)(cube_pass_bulk(first_gradient), cube_row(results, plane), 0,
                                   first_sums, scale, tile, plane);
        if (BY_KEYS)
            cube_local(store_gradient)(cube_pass_bulk(second_gradient), cube_row(results, plane),
                                       PANELS, second_sums, 1, tile, plane);
    }
    cube_bulk_wait(0);
}

#include CUBE_GENERIC_END
