/* Attention on Hopper. Cubes stay for one tile of 128 queries after another, and one unit loads the
 * keys and values for it into two rings. Two groups take 64 queries each, and take turns at the
 * tensor cores: while one multiplies, the other works out its softmax.
 *
 * out, q: [batch, heads, queries, dim].  k, v: [batch, heads / shared_by, keys, dim]. */
#include "hopper_softmax.h"

#define CUBE_TYPES f16, bf16
#define CUBE_CONFIGS (128), (64)
#define CUBE_CONFIG_NAMES DIM
#include CUBE_GENERIC_BEGIN

#include "hopper_steps.h"

cube_kernel(cube_library_attention_wgmma, cube_bulk_out(T, out, 4, cube_swizzled_box(PLANE_ROWS)),
            cube_bulk_in(T, q, 4, cube_swizzled_box(BLOCK)),
            cube_bulk_in(T, k, 4, cube_swizzled_box(ATTENTION_TILE)),
            cube_bulk_in(T, v, 4, cube_swizzled_box(BLOCK)), cube_value(query_order, order),
            cube_scalar(f32, scale), cube_units(3 * CUBE_GROUP_DIM), cube_resident(1),
            cube_dependent, cube_needs(CUBE_FEATURE_SM90A)) {
    enum { TILE = ATTENTION_TILE };
    cube_shared_swizzled(T, queries, 0, 2, PANELS, BLOCK);
    cube_shared_swizzled(T, keys, TILE_BYTES, 2, PANELS, TILE);
    cube_shared_swizzled(T, values, 3 * TILE_BYTES, 2, TILE / BLOCK, cube_const(DIM));
    cube_shared_swizzled(T, results, 5 * TILE_BYTES, 8, PANELS, PLANE_ROWS);
    cube_pipeline(query_ring, 1, 8, 1);
    cube_pipeline(key_ring, 2, 8, 1);
    cube_pipeline(value_ring, 2, 8, 1);
    cube_wait_for_earlier();
    cube_let_next_start();

    const u32 group = CUBE_GROUP_POS;
    if (group >= 2) {
        cube_give_registers(PRODUCER_REGISTERS);
        if (UNIT_POS != 2 * CUBE_GROUP_DIM)
            return;
        for (query_tile tile = first_tile(order, (u32)CUBE_POS_X); tile.item < order.items;
             tile = next_tile(order, tile)) {
            const u32 head = tile.head / order.shared_by;
            cube_local(load_queries)(&query_ring, queries, cube_pass_bulk(q), tile);
            cube_unroll_by(1)
            for (i32 first = 0; first < tile.keys; first += TILE) {
                cube_local(load_keys)(&key_ring, keys, cube_pass_bulk(k), tile.batch, head, first);
                cube_local(load_values)(&value_ring, values, cube_pass_bulk(v), tile.batch, head,
                                        first);
            }
        }
        return;
    }

    cube_take_registers(CONSUMER_REGISTERS);
    if (group == 1)
        end_turn(group);
    const u32 plane = 4 * group + PLANE_POS % 4;
    Scores scores = {};
    cube_operand weights[2] = {};
    for (query_tile tile = first_tile(order, (u32)CUBE_POS_X); tile.item < order.items;
         tile = next_tile(order, tile)) {
        Sums sums = {};
        const i32 top_query = (i32)(tile.first + group * BLOCK);
        const i32 unmasked = visible_to(order, top_query) - TILE;
        Row rows[2] = {empty_row(visible_to(order, top_query + (i32)cube_fragment_row(0))),
                       empty_row(visible_to(order, top_query + (i32)cube_fragment_row(2)))};
        cube_pipeline_wait(&query_ring);
        cube_local(start_scores)(&scores, queries, keys, &key_ring, group);
        end_turn(group);
        cube_group_wait(0);
        cube_pipeline_release(&key_ring);
        weigh(&scores, rows, 0, 0 > unmasked, scale);
        cube_local(pack_weights)(weights, &scores);

        /* The values of one step are multiplied while the next step's scores are weighed. */
        cube_unroll_by(1)
        for (i32 first = TILE; first < tile.keys; first += TILE) {
            cube_local(start_scores)(&scores, queries, keys, &key_ring, group);
            cube_local(start_values)(&sums, weights, values, &value_ring);
            end_turn(group);
            cube_group_wait(1);
            cube_pipeline_release(&key_ring);
            weigh(&scores, rows, first, first > unmasked, scale);
            cube_group_wait(0);
            cube_pipeline_release(&value_ring);
            cube_local(pack_weights)(weights, &scores);
            if (cube_plane_any(rows[0].change != 1 || rows[1].change != 1))
                cube_local(rescale)(&sums, rows);
        }
        cube_pipeline_release(&query_ring);
        cube_local(start_values)(&sums, weights, values, &value_ring);
        normalise(rows);
        cube_group_wait(0);
        cube_pipeline_release(&value_ring);
        cube_local(rescale)(&sums, rows);
        cube_local(store_sums)(cube_pass_bulk(out), results, &sums, tile, plane);
    }
    cube_bulk_wait(0);
}

#include CUBE_GENERIC_END
