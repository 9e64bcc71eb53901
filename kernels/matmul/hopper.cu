/* Matrix products on Hopper. Cubes stay for one tile after another. One unit loads 128 bytes of
 * depth at a time into a ring, and each group of consumers multiplies 64 of the tile's rows. The
 * cubes of a cluster lie one under the other, and each loads part of B for all.
 *
 * a: [z, y, m, k] and b: [z, y, n, k], with the last two swapped as `transposes` says, and extent 1
 * where they are broadcast. short_a is a again if that has few rows, and else absent. Exactly one
 * of the three outputs, [z, y, m, n], is present. */
#include "hopper.h"

#define CUBE_TYPES (f16, f16), (bf16, bf16), (e4m3, bf16), (e5m2, bf16), (i8, i32)
#define CUBE_CONFIGS MATMUL_TILES
#define CUBE_CONFIG_NAMES GROUPS, COLUMNS, CUBES
#include CUBE_GENERIC_BEGIN

#define IS_FP8 (cube_type_is(T, e4m3) || cube_type_is(T, e5m2))
#if (IS_FP8 || cube_type_is(T, i8)) && !IS_FOR_BYTES(cube_const(0), cube_const(2))
cube_skip(cube_library_matmul_wgmma);
#else

#define Sum cube_compute(U)
#define PLUS(a, b) cube_combine(CUBE_SUM, a, b)

/* What the epilogue adds to four columns of a row. */
#define ADDEND(out, bias) \
    PLUS(cube_load_vec_or(bias, column, 4, 0), \
         cube_load_vec_or(out, z, y, accumulate ? row : SIZE_MAX, column, 4, 0))

cube_kernel(cube_library_matmul_wgmma, cube_bulk_in(T, a, 4, cube_swizzled_box(BLOCK)),
            cube_bulk_in(T, short_a, 4, cube_swizzled_box(PLANE_ROWS)),
            cube_bulk_in(T, b, 4, cube_swizzled_box(BLOCK)),
            cube_bulk_out(U, plain, 4, cube_swizzled_box(PLANE_ROWS)), cube_out(U, out, 4),
            cube_out(f32, wide, 4), cube_in(U, bias, 1), cube_in(f32, wide_bias, 1),
            cube_value(tile_order, order), cube_scalar(u32, transposes), cube_scalar(f32, scale),
            cube_scalar(u32, activation), cube_scalar(bool, accumulate),
            cube_units((cube_const(GROUPS) + 1) * CUBE_GROUP_DIM), cube_resident(1),
            cube_cluster(cube_const(CUBES)), cube_dependent, cube_needs(CUBE_FEATURE_SM90A)) {
    enum { GROUPS = cube_const(GROUPS), CUBES = cube_const(CUBES), PLANES = 4 * GROUPS };
    enum { COLUMNS = COLUMNS_FOR(cube_const(COLUMNS), IS_FP8), DEPTH = ROW_BYTES / sizeof(T) };
    enum { STAGE_BLOCKS = GROUPS + COLUMNS / BLOCK, STAGES = RING_BLOCKS / STAGE_BLOCKS };
    enum { RESULTS = RING_BLOCKS * BLOCK_BYTES, PANEL = ROW_BYTES / sizeof(U) };
    cube_shared_swizzled(T, lefts, 0, STAGES, GROUPS, BLOCK);
    cube_shared_swizzled(T, rights, STAGES * GROUPS * BLOCK_BYTES, STAGES, COLUMNS);
    cube_shared_swizzled(U, results, RESULTS, PLANES, 2, PLANE_ROWS);
    cube_shared_swizzled(Sum, sums, RESULTS, PLANES, PLANE_ROWS);
    if (UNIT_POS == 0) {
        cube_bulk_prepare(a);
        cube_bulk_prepare(b);
    }
    cube_pipeline(ring, STAGES, PLANES, CUBES);
    cube_wait_for_earlier();
    cube_let_next_start();

    const u32 group = CUBE_GROUP_POS, rank = CUBE_POS % CUBES;
    const u32 first = (u32)CUBE_POS_X / CUBES, clusters = (u32)CUBE_COUNT_X / CUBES;
    const u32 flags = sizeof(T) == 2 ? transposes & (CUBE_TRANSPOSE_A | CUBE_TRANSPOSE_B) : 0;
    if (group >= GROUPS) {
        if (GROUPS == 2)
            cube_give_registers(PRODUCER_REGISTERS);
        if (UNIT_POS != GROUPS * CUBE_GROUP_DIM)
            return;
#define BOX_AT(x, flag, line) \
    cube_at(cube_extent(x, 0) > 1 ? tile.z : 0, cube_extent(x, 1) > 1 ? tile.y : 0, \
            flags & flag ? step * DEPTH : line, flags & flag ? line : step * DEPTH)
        /* With few rows, the zeros under them are loaded only on the first way round the ring. */
        const u32 tall_loads = GROUPS == 1 && cube_extent(short_a, 2) ? (u32)STAGES : UINT32_MAX;
        u32 loads = 0;
        for (u32 index = first; index < order.count; index += clusters) {
            const tile_place tile = place_of(order, index);
            cube_unroll_by(1)
            for (u32 step = 0; step < order.steps; step++) {
                const bool is_short = GROUPS == 1 && loads++ >= tall_loads;
                const cube_stage stage = cube_pipeline_acquire(
                    &ring, ((is_short ? (u32)PLANE_ROWS : GROUPS * BLOCK) + COLUMNS) * ROW_BYTES);
                cube_unroll
                for (u32 i = 0; i < GROUPS; i++) {
                    const u32 row = ((tile.row * CUBES + rank) * GROUPS + i) * BLOCK;
                    cube_let(to, cube_row(cube_row(lefts, stage.index), i));
                    if (is_short)
                        cube_bulk_load(cube_sub(to, 0, PLANE_ROWS), short_a, BOX_AT(a, 0, 0),
                                       stage.barrier);
                    else
                        cube_bulk_load(to, a, BOX_AT(a, CUBE_TRANSPOSE_A, row), stage.barrier);
                }
                cube_unroll
                for (u32 i = 0; i < COLUMNS / BLOCK; i++) {
                    const u32 column = tile.column * COLUMNS + i * BLOCK;
                    cube_let(to,
                             cube_sub(cube_row(rights, stage.index), i * BLOCK, (i + 1) * BLOCK));
                    if (CUBES == 1)
                        cube_bulk_load(to, b, BOX_AT(b, CUBE_TRANSPOSE_B, column), stage.barrier);
                    else if (i % CUBES == rank)
                        cube_bulk_multicast(to, b, BOX_AT(b, CUBE_TRANSPOSE_B, column),
                                            stage.barrier, (1 << CUBES) - 1);
                }
            }
        }
        if (CUBES > 1)
            cube_pipeline_drain(&ring);
        return;
    }

    if (GROUPS == 2)
        cube_take_registers(CONSUMER_REGISTERS);
    const u32 plane = 4 * group + PLANE_POS % 4, lane = UNIT_POS_PLANE;
    u32 stage, stored = 0;
    cube_fragment(Sum, part, COLUMNS);
    for (u32 index = first; index < order.count; index += clusters) {
#define START_STEP(transposes, adds) \
    stage = cube_pipeline_wait(&ring); \
    cube_group_mma(part, cube_row(cube_row(lefts, stage), group), cube_row(rights, stage), \
                   transposes, adds); \
    cube_group_commit()
#if IS_FP8
        /* The tensor cores add fp8 products with too few bits for more than two steps. */
        cube_fragment(f32, total, COLUMNS);
        cube_unroll_by(1)
        for (u32 step = 0; step < order.steps; step += 2) {
            START_STEP(0, false);
            START_STEP(0, true);
            cube_group_wait(1);
            cube_pipeline_release(&ring);
            cube_group_wait(0);
            cube_pipeline_release(&ring);
            cube_unroll
            for (u32 i = 0; i < COLUMNS / 2; i++)
                cube_fragment_at(total, i) += cube_fragment_at(part, i);
        }
#else
#define total part
#define MULTIPLY_IF(transposes) \
    if (flags == transposes) { \
        cube_unroll_by(1) \
        for (u32 step = 0; step < order.steps; step++) { \
            START_STEP(sizeof(T) == 2 ? transposes : 0, step > 0); \
            cube_group_wait(1); \
            if (step > 0) \
                cube_pipeline_release(&ring); \
        } \
        cube_group_wait(0); \
    }
        MULTIPLY_IF(0)
        MULTIPLY_IF(1)
        MULTIPLY_IF(2)
        MULTIPLY_IF(3)
        cube_pipeline_release(&ring);
#endif
        const tile_place tile = place_of(order, index);
        const u32 z = tile.z, y = tile.y, left = tile.column * COLUMNS;
        const u32 top = ((tile.row * CUBES + rank) * PLANES + plane) * PLANE_ROWS;

        /* With no epilogue, a plane's results go out by bulk stores, from two buffers in turn. */
        if (cube_extent(plain, 3)) {
            cube_unroll
            for (u32 column = 0; column < COLUMNS; column += PANEL) {
                cube_let(buffer, cube_row(cube_row(results, plane), stored++ % 2));
                cube_bulk_wait(1);
                cube_plane_sync();
                cube_fragment_store(buffer, total, column);
                cube_fence_async();
                cube_plane_sync();
                if (lane == 0)
                    cube_bulk_store(plain, buffer, cube_at(z, y, top, left + column));
                cube_bulk_commit();
            }
            continue;
        }

        /* Else they pass through shared memory, so that the epilogue's code stands only once. */
        cube_unroll_by(1)
        for (u32 panel = 0; panel < COLUMNS; panel += 32) {
            cube_unroll
            for (u32 column = 0; column < COLUMNS; column += 32)
                if (column == panel)
                    cube_fragment_store(cube_row(sums, plane), total, column);
            cube_plane_sync();
            cube_unroll_by(1)
            for (u32 lines = 0; lines < PLANE_ROWS / 4; lines++) {
                const u32 line = 4 * lines + lane / 8;
                const u32 row = top + line, column = left + panel + lane % 8 * 4;
                cube_vec(Sum, 4) found = cube_load_vec(sums, plane, line, lane % 8 * 4, 4);
#if cube_type_is(T, i8)
                if (cube_extent(out, 3)) {
                    found = PLUS(found, ADDEND(out, bias));
                    cube_store_vec_clip(out, z, y, row, column,
                                        activation ? cube_max(found, 0) : found);
                    continue;
                }
#endif
                cube_vec(f32, 4) values = cube_vec_cast(f32, found) * scale;
#if !cube_type_is(T, i8)
                if (cube_extent(out, 3))
                    values += ADDEND(out, bias);
#endif
                if (cube_extent(wide, 3))
                    values += ADDEND(wide, wide_bias);
                cube_unroll
                for (u32 i = 0; i < 4; i++)
                    values[i] = ACTIVATED(values[i], activation);
                if (cube_extent(wide, 3))
                    cube_store_vec_clip(wide, z, y, row, column, values);
                else
                    cube_store_vec_clip(out, z, y, row, column, values);
            }
            cube_plane_sync();
        }
    }
    cube_bulk_wait(0);
}
#undef total

#endif
#include CUBE_GENERIC_END
