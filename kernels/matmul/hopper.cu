/* Matrix products on Hopper. Cubes stay for one tile after another. A group of producers loads 128
 * bytes of depth at a time into a ring, and each group of consumers multiplies 64 of the tile's
 * rows. The cubes of a cluster lie one under the other, and each loads part of B for all.
 *
 * a: [z, y, m, k] and b: [z, y, n, k], with the last two swapped as `transposes` says, and extent 1
 * where they are broadcast. short_a is a again if that has few rows, and else absent. The output,
 * [z, y, m, n], is `plain` or `plain_wide` if TMA can store it, and else one of RESULT_PARAMETERS.
 * With the first two, `kept` may take the values before the activation, and `other` may be the
 * words of a tensor like the output. That is added before the activation, or is where its slope is
 * taken.
 */
#include "hopper.h"

#define CUBE_TYPES (bf16, bf16), (f16, f16), (e4m3, bf16), (e5m2, bf16), (i8, i32), (f32, f32)
#define CUBE_CONFIGS MATMUL_TILES
#define CUBE_CONFIG_NAMES GROUPS, COLUMNS, CUBES, RESIDENT
#include CUBE_GENERIC_BEGIN

#define IS_FP8 (cube_type_is(T, e4m3) || cube_type_is(T, e5m2))
#define IS_HALF (cube_type_is(T, f16) || cube_type_is(T, bf16))
#define WIDTH COLUMNS_FOR(cube_const(COLUMNS), IS_FP8)
#define Result U
#define RESULT_LANES 4
#include "epilogue.h"

#define Sums cube_local(Sums)
#define Others cube_local(Others)
cube_fragment_type(Sums, Sum, WIDTH);
cube_fragment_type(Others, f32, BLOCK);

#include "hopper_finish.h"
#include "hopper_load.h"
#include "hopper_multiply.h"

cube_kernel(cube_library_matmul_wgmma, cube_bulk_in(T, a, 4, OPERAND_BOX(BLOCK)),
            cube_bulk_in(T, short_a, 4, OPERAND_BOX(PLANE_ROWS)),
            cube_bulk_in(T, b, 4, OPERAND_BOX(BLOCK)),
            cube_bulk_in(u32, other, 4, cube_swizzled_box(BLOCK)),
            cube_bulk_out(U, kept, 4, cube_swizzled_box(PLANE_ROWS)),
            cube_bulk_out(U, plain, 4, cube_swizzled_box(PLANE_ROWS)),
            cube_bulk_out(f32, plain_wide, 4, cube_swizzled_box(PLANE_ROWS)), RESULT_PARAMETERS,
            cube_scalar(bool, has_terms), cube_scalar(bool, takes_slope),
            cube_value(tile_order, order), cube_scalar(u32, transposes),
            cube_units((cube_const(GROUPS) + 1) * CUBE_GROUP_DIM),
            cube_resident(cube_const(RESIDENT)), cube_cluster(cube_const(CUBES)), cube_dependent,
            cube_needs(CUBE_FEATURE_SM90A)) {
    enum { GROUPS = cube_const(GROUPS), CUBES = cube_const(CUBES), PLANES = 4 * GROUPS };
    enum { RING = RING_BLOCKS(cube_const(RESIDENT)), STAGES = RING / (GROUPS + WIDTH / BLOCK) };
    cube_shared_swizzled(T, lefts, 0, STAGES, GROUPS, BLOCK);
    cube_shared_swizzled(u32, other_words, 0, STAGES, GROUPS, BLOCK);
    cube_shared_swizzled(U, others, 0, STAGES, PLANES, PLANE_ROWS);
    cube_shared_swizzled(f32, wide_others, 0, STAGES, PLANES, PLANE_ROWS);
    cube_shared_swizzled(T, rights, STAGES * GROUPS * BLOCK_BYTES, STAGES, WIDTH);
    cube_shared_swizzled(U, results, RING * BLOCK_BYTES, PLANES, 2, PLANE_ROWS);
    cube_shared_swizzled(f32, wide_results, RING * BLOCK_BYTES, PLANES, 2, PLANE_ROWS);
    cube_shared_swizzled(Sum, wide_sums, RING * BLOCK_BYTES, PLANES, 2, PLANE_ROWS);
    if (UNIT_POS == 0) {
        cube_bulk_prepare(a);
        cube_bulk_prepare(b);
        if (cube_extent(plain, 3))
            cube_bulk_prepare(plain);
        if (cube_extent(plain_wide, 3))
            cube_bulk_prepare(plain_wide);
    }
    cube_pipeline(ring, STAGES, PLANES, CUBES);
    const u32 group = CUBE_GROUP_POS, rank = CUBE_POS % CUBES;
    const u32 flags = sizeof(T) == 2 ? transposes & (CUBE_TRANSPOSE_A | CUBE_TRANSPOSE_B) : 0;
    if (group >= GROUPS) {
        if (GROUPS == 2)
            cube_give_registers(PRODUCER_REGISTERS);
        const u32 producer = cube_plane_broadcast(PLANE_POS % PRODUCERS, 0);
        if (UNIT_POS_PLANE == 0)
            cube_local(load_tiles)(&ring, lefts, rights, other_words, cube_pass_bulk(a),
                                   cube_pass_bulk(short_a), cube_pass_bulk(b),
                                   cube_pass_bulk(other), flags, order, producer);
        return;
    }

    if (GROUPS == 2)
        cube_take_registers(CONSUMER_REGISTERS);
    cube_wait_for_earlier();
    cube_let_next_start();
    const u32 plane = 4 * group + PLANE_POS % 4;
    u32 stored = 0;
    for (u32 index = (u32)CUBE_POS_X / CUBES; index < order.count;
         index += (u32)CUBE_COUNT_X / CUBES) {
        Sums sums = {};
        if (!LOADS_TERMS_EARLY)
            cube_local(multiply)(&sums, &ring, lefts, rights, group, flags, order.steps);
        const tile_place tile = place_of(order, index);
        const u32 top = ((tile.row * CUBES + rank) * PLANES + plane) * PLANE_ROWS;
        const tile_place at = {tile.z, tile.y, top, tile.column * WIDTH};
        cube_local(Terms) terms = {};
        if (has_terms)
            cube_local(load_terms)(&terms, bias, wide_bias, row_scales, column_scales, at);
        if (LOADS_TERMS_EARLY)
            cube_local(multiply)(&sums, &ring, lefts, rights, group, flags, order.steps);

        if (has_terms && cube_extent(column_scales, 3))
            cube_local(apply_terms)(&sums, &terms, (f32)epilogue.scale, true);
        else if (has_terms)
            cube_local(apply_terms)(&sums, &terms, (f32)epilogue.scale, false);
        if (order.panels && cube_extent(plain_wide, 3))
            cube_local(take_wide_other)(&sums, &ring, wide_others, plane, 0);
        else if (order.panels && sizeof(U) == 2)
            cube_local(take_other)(&sums, &ring, others, plane,
                                   IS_HALF && takes_slope ? epilogue.activation : 0);
        if (IS_HALF && cube_extent(kept, 3))
            cube_local(store_in_bulk)(cube_pass_bulk(kept), cube_row(results, plane),
                                      cube_row(results, plane), &stored, &sums, at);
        if (epilogue.activation && !takes_slope &&
            cube_extent(plain, 3) + cube_extent(plain_wide, 3))
            cube_local(activate)(&sums, epilogue.activation);

        if (cube_extent(plain, 3)) {
            cube_local(store_in_bulk)(cube_pass_bulk(plain), cube_row(results, plane),
                                      cube_row(results, plane), &stored, &sums, at);
        } else if (cube_extent(plain_wide, 3)) {
            cube_local(store_wide_in_bulk)(cube_pass_bulk(plain_wide),
                                           cube_row(wide_results, plane),
                                           cube_row(wide_sums, plane), &stored, &sums, at);
        } else {
            const cube_view_mut(Sum, 2) buffer = cube_row(cube_row(wide_sums, plane), 0);
            cube_unroll_by(1) /* With one loop for both, ptxas serialises the wgmmas. */
            for (u32 panel = 0; panel < WIDTH; panel += 32) {
                cube_local(store_panel)(buffer, &sums, panel);
                cube_unroll_by(1)
                for (u32 line = UNIT_POS_PLANE / 8; line < PLANE_ROWS; line += 4) {
                    const u32 column = UNIT_POS_PLANE % 8 * 4;
                    const result_place mine = {at.z, at.y, at.row + line,
                                               at.column + panel + column};
                    STORE_RESULTS(mine, cube_load_vec(buffer, line, column, 4));
                }
                cube_plane_sync();
            }
        }
    }
    cube_bulk_wait(0);
}

#include CUBE_GENERIC_END
