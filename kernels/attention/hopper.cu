/* Attention on Hopper. Cubes stay for one tile of 128 queries after another, and one unit loads the
 * keys and values for it into two rings. Two groups take 64 queries each, and take turns at the
 * tensor cores: while one multiplies, the other works out its softmax.
 *
 * out, q: [batch, heads, queries, dim].  k, v: [batch, heads / shared_by, keys, dim]. */
#include <float.h>

#include "hopper.h"

#define CUBE_TYPES f16, bf16
#define CUBE_CONFIGS (128), (64)
#define CUBE_CONFIG_NAMES DIM
#include CUBE_GENERIC_BEGIN

#define Scores cube_local(Scores)
#define Row cube_local(Row)
#define weigh cube_local(weigh)
#define HALF_OF(i) ((i) / 2 % 2)

cube_fragment_type(Scores, f32, ATTENTION_TILE);

/* A unit has a part of two rows. Scores are in powers of two. */
typedef struct Row {
    f32 top, sum;
    f32 change;  /* of the weights so far, since the top has moved */
    i32 visible; /* keys */
} Row;

/* Turns the scores of the keys from `first` on into weights. A row's top may lag behind its scores
 * by LAG, so that most steps need not rescale the sums. */
cube_fn void weigh(Scores *scores, Row *rows, i32 first, bool masks, f32 scale) {
    enum { LAG = 8 };
    f32 tops[2] = {-INFINITY, -INFINITY};
    if (masks) {
        cube_unroll
        for (u32 i = 0; i < ATTENTION_TILE / 2; i++)
            if ((i32)cube_fragment_column(i) >= rows[HALF_OF(i)].visible - first)
                cube_fragment_at(*scores, i) = -INFINITY;
    }
    cube_unroll
    for (u32 i = 0; i < ATTENTION_TILE / 2; i++)
        tops[HALF_OF(i)] = cube_max(tops[HALF_OF(i)], cube_fragment_at(*scores, i));
    cube_unroll
    for (u32 half = 0; half < 2; half++) {
        f32 top = cube_max(tops[half], cube_plane_shuffle_xor(tops[half], 1));
        top = cube_max(top, cube_plane_shuffle_xor(top, 2));
        top = top * scale <= rows[half].top + LAG ? rows[half].top : top * scale;
        rows[half].change = cube_fast_exp2(rows[half].top - top);
        rows[half].sum *= rows[half].change;
        rows[half].top = top;
    }
    cube_unroll
    for (u32 i = 0; i < ATTENTION_TILE / 2; i++) {
        const f32 weight =
            cube_fast_exp2(cube_fragment_at(*scores, i) * scale - rows[HALF_OF(i)].top);
        cube_fragment_at(*scores, i) = weight;
        rows[HALF_OF(i)].sum += weight;
    }
}

cube_kernel(cube_library_attention_wgmma, cube_bulk_out(T, out, 4, cube_swizzled_box(PLANE_ROWS)),
            cube_bulk_in(T, q, 4, cube_swizzled_box(BLOCK)),
            cube_bulk_in(T, k, 4, cube_swizzled_box(ATTENTION_TILE)),
            cube_bulk_in(T, v, 4, cube_swizzled_box(BLOCK)), cube_value(query_order, order),
            cube_scalar(f32, scale), cube_units(3 * CUBE_GROUP_DIM), cube_resident(1),
            cube_dependent, cube_needs(CUBE_FEATURE_SM90A)) {
    enum {
        DIM = cube_const(DIM),
        PANELS = DIM / BLOCK,
        TILE = ATTENTION_TILE,
        BYTES = TILE * DIM * 2
    };
    cube_shared_swizzled(T, queries, 0, 2, PANELS, BLOCK);
    cube_shared_swizzled(T, keys, BYTES, 2, PANELS, TILE);
    cube_shared_swizzled(T, values, 3 * BYTES, 2, TILE / BLOCK, DIM);
    cube_shared_swizzled(T, results, 5 * BYTES, 8, PANELS, PLANE_ROWS);
    cube_pipeline(query_ring, 1, 8, 1);
    cube_pipeline(key_ring, 2, 8, 1);
    cube_pipeline(value_ring, 2, 8, 1);
    cube_wait_for_earlier();
    cube_let_next_start();

#define EACH_TILE(tile) \
    for (query_tile tile = first_tile(order, (u32)CUBE_POS_X); tile.item < order.items; \
         tile = next_tile(order, tile, (u32)CUBE_COUNT_X))
    const u32 group = CUBE_GROUP_POS;
    if (group >= 2) {
        cube_give_registers(PRODUCER_REGISTERS);
        if (UNIT_POS != 2 * CUBE_GROUP_DIM)
            return;
        EACH_TILE(tile) {
            const u32 head = tile.head / order.shared_by;
            cube_stage stage = cube_pipeline_acquire(&query_ring, BYTES);
            cube_unroll
            for (u32 i = 0; i < 2 * PANELS; i++)
                cube_bulk_load(cube_row(cube_row(queries, i / PANELS), i % PANELS), q,
                               cube_at(tile.batch, tile.head, tile.first + i / PANELS * BLOCK,
                                       i % PANELS * BLOCK),
                               stage.barrier);
            cube_unroll_by(1)
            for (i32 first = 0; first < tile.keys; first += TILE) {
                stage = cube_pipeline_acquire(&key_ring, BYTES);
                cube_unroll
                for (u32 i = 0; i < PANELS; i++)
                    cube_bulk_load(cube_row(cube_row(keys, stage.index), i), k,
                                   cube_at(tile.batch, head, first, i * BLOCK), stage.barrier);
                stage = cube_pipeline_acquire(&value_ring, BYTES);
                cube_unroll
                for (u32 i = 0; i < 2 * PANELS; i++) {
                    const u32 column = i % PANELS * BLOCK;
                    cube_bulk_load(cube_sub(cube_row(cube_row(values, stage.index), i / PANELS),
                                            column, column + BLOCK),
                                   v, cube_at(tile.batch, head, first + i / PANELS * BLOCK, column),
                                   stage.barrier);
                }
            }
        }
        return;
    }

#define BEGIN_TURN() cube_named_sync(1 + group, 2 * CUBE_GROUP_DIM)
#define END_TURN() cube_named_arrive(2 - group, 2 * CUBE_GROUP_DIM)
#define START_SCORES() \
    do { \
        const u32 stage = cube_pipeline_wait(&key_ring); \
        BEGIN_TURN(); \
        cube_unroll \
        for (u32 i = 0; i < PANELS; i++) \
            cube_group_mma(scores, cube_row(cube_row(queries, group), i), \
                           cube_row(cube_row(keys, stage), i), 0, i > 0); \
        cube_group_commit(); \
    } while (0)
#define START_VALUES() \
    do { \
        const u32 stage = cube_pipeline_wait(&value_ring); \
        cube_unroll \
        for (u32 i = 0; i < 2; i++) \
            cube_group_mma_operand(sums, weights[i], cube_row(cube_row(values, stage), i), \
                                   CUBE_TRANSPOSE_B, true); \
        cube_group_commit(); \
    } while (0)
#define PACK_WEIGHTS() \
    cube_operand_pack(T, weights[0], scores, 0); \
    cube_operand_pack(T, weights[1], scores, BLOCK)
#define SCALE_SUMS() \
    cube_unroll \
    for (u32 i = 0; i < DIM / 2; i++) \
    cube_fragment_at(sums, i) *= rows[HALF_OF(i)].change

    cube_take_registers(CONSUMER_REGISTERS);
    if (group == 1)
        END_TURN();
    const u32 plane = 4 * group + PLANE_POS % 4;
    Scores scores = {};
    cube_operand weights[2] = {};
    EACH_TILE(tile) {
        cube_fragment(f32, sums, DIM);
        const i32 top_query = (i32)(tile.first + group * BLOCK);
        const i32 unmasked = visible_to(order, top_query) - TILE;
        Row rows[2] = {{-FLT_MAX, 0, 0, visible_to(order, top_query + (i32)cube_fragment_row(0))},
                       {-FLT_MAX, 0, 0, visible_to(order, top_query + (i32)cube_fragment_row(2))}};
        cube_pipeline_wait(&query_ring);
        START_SCORES();
        END_TURN();
        cube_group_wait(0);
        cube_pipeline_release(&key_ring);
        weigh(&scores, rows, 0, 0 > unmasked, scale);
        PACK_WEIGHTS();

        /* The values of one step are multiplied while the next step's scores are weighed. */
        cube_unroll_by(1)
        for (i32 first = TILE; first < tile.keys; first += TILE) {
            START_SCORES();
            START_VALUES();
            END_TURN();
            cube_group_wait(1);
            cube_pipeline_release(&key_ring);
            weigh(&scores, rows, first, first > unmasked, scale);
            cube_group_wait(0);
            cube_pipeline_release(&value_ring);
            PACK_WEIGHTS();
            if (cube_plane_any(rows[0].change != 1 || rows[1].change != 1)) {
                SCALE_SUMS();
            }
        }
        cube_pipeline_release(&query_ring);
        START_VALUES();
        cube_unroll
        for (u32 half = 0; half < 2; half++) {
            f32 sum = rows[half].sum + cube_plane_shuffle_xor(rows[half].sum, 1);
            sum += cube_plane_shuffle_xor(sum, 2);
            rows[half].change = sum == 0 ? 0 : cube_fast_div(1.0F, sum);
        }
        cube_group_wait(0);
        cube_pipeline_release(&value_ring);
        SCALE_SUMS();

        cube_bulk_wait(0);
        cube_plane_sync();
        cube_unroll
        for (u32 i = 0; i < PANELS; i++)
            cube_fragment_store(cube_row(cube_row(results, plane), i), sums, i * BLOCK);
        cube_fence_async();
        cube_plane_sync();
        cube_unroll
        for (u32 i = 0; i < PANELS; i++)
            if (UNIT_POS_PLANE == 0)
                cube_bulk_store(
                    out, cube_row(cube_row(results, plane), i),
                    cube_at(tile.batch, tile.head, tile.first + plane * PLANE_ROWS, i * BLOCK));
        cube_bulk_commit();
    }
    cube_bulk_wait(0);
}

#include CUBE_GENERIC_END
