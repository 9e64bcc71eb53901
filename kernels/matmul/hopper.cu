/* Matrix products on Hopper. Cubes stay for one tile after another. One unit loads 128 bytes of
 * depth at a time into a ring, and each group of consumers multiplies 64 of the tile's rows. The
 * cubes of a cluster lie one under the other, and each loads part of B for all.
 *
 * a: [z, y, m, k] and b: [z, y, n, k], with the last two swapped as `transposes` says, and extent 1
 * where they are broadcast. short_a is a again if that has few rows, and else absent. Exactly one
 * of the four outputs, [z, y, m, n], is present. */
#include "hopper.h"

#define CUBE_TYPES (f16, f16), (bf16, bf16), (e4m3, bf16), (e5m2, bf16), (i8, i32)
#define CUBE_CONFIGS MATMUL_TILES
#define CUBE_CONFIG_NAMES GROUPS, COLUMNS, CUBES
#include CUBE_GENERIC_BEGIN

#define IS_FP8 (cube_type_is(T, e4m3) || cube_type_is(T, e5m2))
#define IS_BYTES (IS_FP8 || cube_type_is(T, i8))
#if IS_BYTES && !IS_FOR_BYTES(cube_const(0) /* GROUPS */, cube_const(2) /* CUBES */)
cube_skip(cube_library_matmul_wgmma);
#else

#define WIDTH COLUMNS_FOR(cube_const(COLUMNS), IS_FP8)
#define Sum cube_compute(U)
#define Sums cube_local(Sums)
cube_fragment_type(Sums, Sum, WIDTH);

#include "hopper_epilogue.h"
#include "hopper_load.h"
#include "hopper_multiply.h"

cube_kernel(cube_library_matmul_wgmma, cube_bulk_in(T, a, 4, cube_swizzled_box(BLOCK)),
            cube_bulk_in(T, short_a, 4, cube_swizzled_box(PLANE_ROWS)),
            cube_bulk_in(T, b, 4, cube_swizzled_box(BLOCK)),
            cube_bulk_out(U, plain, 4, cube_swizzled_box(PLANE_ROWS)),
            cube_bulk_out(f32, plain_wide, 4, cube_swizzled_box(PLANE_ROWS)), cube_out(U, out, 4),
            cube_out(f32, wide, 4), cube_in(U, bias, 1), cube_in(f32, wide_bias, 1),
            cube_in(f32, row_scales, 4), cube_in(f32, column_scales, 4),
            cube_scalar(bool, has_terms), cube_value(tile_order, order),
            cube_scalar(u32, transposes), cube_value(matmul_epilogue, epilogue),
            cube_units((cube_const(GROUPS) + 1) * CUBE_GROUP_DIM), cube_resident(1),
            cube_cluster(cube_const(CUBES)), cube_dependent, cube_needs(CUBE_FEATURE_SM90A)) {
    enum { GROUPS = cube_const(GROUPS), CUBES = cube_const(CUBES), PLANES = 4 * GROUPS };
    enum { STAGES = RING_BLOCKS / (GROUPS + WIDTH / BLOCK), RESULTS = RING_BLOCKS * BLOCK_BYTES };
    cube_shared_swizzled(T, lefts, 0, STAGES, GROUPS, BLOCK);
    cube_shared_swizzled(T, rights, STAGES * GROUPS * BLOCK_BYTES, STAGES, WIDTH);
    cube_shared_swizzled(U, results, RESULTS, PLANES, 2, PLANE_ROWS);
    cube_shared_swizzled(f32, wide_results, RESULTS, PLANES, 2, PLANE_ROWS);
    cube_shared_swizzled(Sum, wide_sums, RESULTS, PLANES, 2, PLANE_ROWS);
    if (UNIT_POS == 0) {
        cube_bulk_prepare(a);
        cube_bulk_prepare(b);
    }
    cube_pipeline(ring, STAGES, PLANES, CUBES);
    cube_wait_for_earlier();
    cube_let_next_start();

    const u32 group = CUBE_GROUP_POS, rank = CUBE_POS % CUBES;
    const u32 first = (u32)CUBE_POS_X / CUBES, clusters = (u32)CUBE_COUNT_X / CUBES;
    const u32 flags = IS_BYTES ? 0 : transposes & (CUBE_TRANSPOSE_A | CUBE_TRANSPOSE_B);
    if (group >= GROUPS) {
        if (GROUPS == 2)
            cube_give_registers(PRODUCER_REGISTERS);
        if (UNIT_POS != GROUPS * CUBE_GROUP_DIM)
            return;
        /* With few rows, the zeros under them are loaded only on the first way round the ring. */
        const u32 tall_loads = GROUPS == 1 && cube_extent(short_a, 2) ? (u32)STAGES : UINT32_MAX;
        u32 loads = 0;
        for (u32 index = first; index < order.count; index += clusters) {
            const tile_place tile = place_of(order, index);
            cube_unroll_by(1)
            for (u32 step = 0; step < order.steps; step++) {
                const bool is_short = GROUPS == 1 && loads++ >= tall_loads;
                cube_local(load_stage)(&ring, lefts, rights, cube_pass_bulk(a),
                                       cube_pass_bulk(short_a), cube_pass_bulk(b), flags, tile,
                                       tile.z * order.skip + step, is_short);
            }
        }
        if (CUBES > 1)
            cube_pipeline_drain(&ring);
        return;
    }

    if (GROUPS == 2)
        cube_take_registers(CONSUMER_REGISTERS);
    const u32 plane = 4 * group + PLANE_POS % 4;
    u32 stored = 0;
    for (u32 index = first; index < order.count; index += clusters) {
        Sums part = {};
#if IS_FP8 /* Its two fragments leave no registers to load the terms early. */
        Sums total = {};
        Sums *const sums = &total;
        cube_local(multiply_in_pairs)(sums, &part, &ring, lefts, rights, group, order.steps);
#endif
        const tile_place tile = place_of(order, index);
        const u32 top = ((tile.row * CUBES + rank) * PLANES + plane) * PLANE_ROWS;
        const tile_place at = {tile.z, tile.y, top, tile.column * WIDTH};
        cube_local(Terms) terms = {};
        if (has_terms)
            cube_local(load_terms)(&terms, bias, wide_bias, row_scales, column_scales, at);
#if !IS_FP8
        Sums *const sums = &part;
        cube_local(multiply)(sums, &ring, lefts, rights, group, flags, order.steps);
#endif
        if (has_terms && cube_extent(column_scales, 3))
            cube_local(apply_terms)(sums, &terms, epilogue.scale, true);
        else if (has_terms)
            cube_local(apply_terms)(sums, &terms, epilogue.scale, false);
        if (epilogue.activation && !epilogue.accumulate && (!cube_type_is(U, i32) || has_terms))
            cube_local(activate)(sums, epilogue.activation);

        if (cube_extent(plain, 3))
            cube_local(store_in_bulk)(cube_pass_bulk(plain), cube_row(results, plane),
                                      cube_row(results, plane), &stored, sums, at);
        else if (cube_extent(plain_wide, 3))
            cube_local(store_wide_in_bulk)(cube_pass_bulk(plain_wide),
                                           cube_row(wide_results, plane),
                                           cube_row(wide_sums, plane), &stored, sums, at);
        else
            cube_local(store_by_fours)(out, bias, wide, epilogue,
                                       cube_row(cube_row(wide_sums, plane), 0), sums, at);
    }
    cube_bulk_wait(0);
}

#endif
#include CUBE_GENERIC_END
