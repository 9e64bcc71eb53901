/* Attention on Hopper. Cubes stay for one tile of 128 queries after another, and one unit loads the
 * keys and values for it into two rings. Two groups take 64 queries each, and take turns at the
 * tensor cores: while one multiplies, the other works out its softmax. TMA pads a narrower head
 * with zeros.
 *
 * out, q: [batch, heads, queries, dim].  k, v: [batch, heads / shared_by, keys, dim].
 * mask: [batch, heads, queries, keys], with extent 1 where it is broadcast.
 * log_sum_exp: [batch, heads, queries, 1]. */
#include "hopper_row.h"

#define CUBE_TYPES f16, bf16
#define CUBE_CONFIGS AFTER_FIRST(~EACH_HOPPER_HEAD(AS_CONFIG))
#define CUBE_CONFIG_NAMES DIM, EXTRAS, KEYS
#include CUBE_GENERIC_BEGIN

#include "hopper_scores.h"
#include "hopper_softmax.h"
#include "hopper_steps.h"

cube_kernel(cube_library_attention_wgmma, cube_bulk_out(T, out, 4, cube_swizzled_box(PLANE_ROWS)),
            cube_out(f32, log_sum_exp, 4), cube_bulk_in(T, q, 4, cube_swizzled_box(BLOCK)),
            cube_bulk_in(T, k, 4, cube_swizzled_box(cube_const(KEYS))),
            cube_bulk_in(T, v, 4, cube_swizzled_box(BLOCK)),
            cube_bulk_in(T, mask, 4, cube_swizzled_box(PLANE_ROWS)), cube_value(query_order, order),
            cube_value(score_steps, steps), cube_units((GROUPS + 1) * CUBE_GROUP_DIM),
            cube_resident(1), cube_dependent, cube_needs(CUBE_FEATURE_SM90A)) {
    enum { DIM = cube_const(DIM), EXTRAS = cube_const(EXTRAS), KEYS = cube_const(KEYS) };
    enum { PLANES = 4 * GROUPS };
    cube_shared_swizzled(T, queries, 0, GROUPS, PANELS, BLOCK);
    cube_shared_swizzled(T, keys, KEYS_BEGIN(DIM) * BLOCK_BYTES, 2, PANELS, KEYS);
    cube_shared_swizzled(T, values, VALUES_BEGIN(DIM, KEYS) * BLOCK_BYTES, 2, KEYS / BLOCK, DIM);
    cube_shared_swizzled(T, results, RESULTS_BEGIN(DIM, KEYS) * BLOCK_BYTES, PLANES,
                         RESULT_PANELS(DIM, EXTRAS), PLANE_ROWS);
    cube_shared_swizzled(T, terms, EXTRAS * TERMS_BEGIN(DIM, EXTRAS, KEYS) * BLOCK_BYTES, PLANES,
                         KEYS / BLOCK, PLANE_ROWS);
    if (UNIT_POS == 0) {
        cube_bulk_prepare(q);
        cube_bulk_prepare(k);
        cube_bulk_prepare(v);
        cube_bulk_prepare(out);
    }
    cube_pipeline(query_ring, 1, PLANES, 1);
    cube_pipeline(key_ring, 2, PLANES, 1);
    cube_pipeline(value_ring, 2, PLANES, 1);
    cube_barriers(terms_landed, PLANES, 1);
    cube_wait_for_earlier();
    cube_let_next_start();

    const u32 group = CUBE_GROUP_POS;
    if (group >= GROUPS) {
        cube_give_registers(PRODUCER_REGISTERS);
        if (UNIT_POS != GROUPS * CUBE_GROUP_DIM)
            return;
        for (query_tile tile = first_tile(order, (u32)CUBE_POS_X); tile.item < order.items;
             tile = next_tile(order, tile)) {
            const u32 head = tile.head / order.shared_by;
            cube_unroll_by(1)
            for (i32 first = tile.begin; first < tile.end; first += KEYS) {
                cube_local(load_keys)(&key_ring, keys, cube_pass_bulk(k), tile.batch, head, first);
                if (first == tile.begin)
                    cube_local(load_queries)(&query_ring, queries, cube_pass_bulk(q), tile);
                cube_local(load_values)(&value_ring, values, cube_pass_bulk(v), tile.batch, head,
                                        first);
            }
        }
        return;
    }

    cube_take_registers(CONSUMER_REGISTERS);
    if (group == GROUPS - 1)
        end_turn(group);
    const u32 plane = 4 * group + PLANE_POS % 4;
    cube_local(Masking) masking = {cube_row(terms, plane), cube_barrier_at(terms_landed, plane), 0};
    Scores scores = {};
    cube_operand weights[KEYS / BLOCK] = {};
    for (query_tile tile = first_tile(order, (u32)CUBE_POS_X); tile.item < order.items;
         tile = next_tile(order, tile)) {
        Sums sums = {};
        Row rows[2] = {empty_row(), empty_row()};
        cube_local(request_terms)(&masking, cube_pass_bulk(mask), tile, plane, tile.begin);
        cube_pipeline_wait(&query_ring);
        cube_local(start_scores)(&scores, queries, keys, &key_ring, group);
        end_turn(group);
        cube_group_wait(0);
        cube_pipeline_release(&key_ring);
        cube_local(adjust)(&scores, &masking, cube_pass_bulk(mask), steps, tile, plane, tile.begin);
        cube_local(hide)(&scores, order, (i32)(tile.first + group * BLOCK), tile.begin);
        cube_local(weigh)(&scores, rows, steps.scale);
        cube_local(pack_weights)(weights, &scores);

        /* The values of one step are multiplied while the next step's scores are weighed. */
        cube_unroll_by(1)
        for (i32 first = tile.begin + KEYS; first < tile.end; first += KEYS) {
            cube_local(start_scores)(&scores, queries, keys, &key_ring, group);
            cube_local(start_values)(&sums, weights, values, &value_ring);
            end_turn(group);
            cube_group_wait(1);
            cube_pipeline_release(&key_ring);
            cube_local(adjust)(&scores, &masking, cube_pass_bulk(mask), steps, tile, plane, first);
            cube_local(hide)(&scores, order, (i32)(tile.first + group * BLOCK), first);
            const bool moved = cube_local(weigh)(&scores, rows, steps.scale);
            cube_group_wait(0);
            cube_pipeline_release(&value_ring);
            cube_local(pack_weights)(weights, &scores);
            if (moved)
                cube_local(rescale)(&sums, rows);
        }
        cube_pipeline_release(&query_ring);
        cube_local(start_values)(&sums, weights, values, &value_ring);
        normalise(rows);
        cube_group_wait(0);
        cube_pipeline_release(&value_ring);
        cube_local(rescale)(&sums, rows);
        cube_local(store_sums)(cube_pass_bulk(out), cube_row(results, plane), &sums, tile, plane);
        if (cube_extent(log_sum_exp, 3))
            store_log_sums(log_sum_exp, rows, steps.scale, tile, group);
    }
    cube_bulk_wait(0);
}

#include CUBE_GENERIC_END
