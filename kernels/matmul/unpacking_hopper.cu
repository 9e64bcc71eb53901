/* a times quantised weights, on Hopper. Each group unpacks 64 columns of b into registers while its
 * last wgmma runs. Only a left operand can lie there, so the sums are transposed.
 *
 * a: [z, y, m, k] and b: [z, y, n, pairs of bytes], with extent 1 where they are broadcast. The
 * result goes to out: [z, y, m, n], or to wide_out: [z, y, stretches, m, n]. */
#include "unpacking.h"

#define CUBE_TYPES f16, bf16
#define CUBE_CONFIGS AFTER_FIRST(~EACH_UNPACKING_TILE(IN_EACH_FORMAT))
#define CUBE_CONFIG_NAMES FORMAT, ROWS, GROUPS, RESIDENT
#include CUBE_GENERIC_BEGIN

#include "unpacking_formats.h"

/* A step's bytes are loaded from the 16-byte boundary before them. */
#define STEP_BYTES (STEP_DEPTH / PIECE / PIECES_IN(Block) * (u32)sizeof(Block))
#define STEP_PAIRS ((STEP_BYTES + 15) / 16 * 8)

/* Only the largest sums need the registers of a whole group of producers. */
#define TAKES_REGISTERS (cube_const(ROWS) > 128)

#define IN_MATRIX(x, row, column) \
    cube_at(cube_extent(x, 0) > 1 ? CUBE_POS_Z : 0, cube_extent(x, 1) > 1 ? CUBE_POS_Y : 0, row, \
            column)

#define STORE_TRANSPOSED(view, sums) \
    cube_unroll \
    for (u32 i = 0; i < ROWS / 2; i++) \
        if (row + cube_fragment_column(i) < cube_extent(view, 0) && \
            column + cube_fragment_row(i) < cube_extent(view, 1)) \
    cube_store(view, row + cube_fragment_column(i), column + cube_fragment_row(i), \
               cube_fragment_at(sums, i))

cube_kernel(cube_library_matmul_unpacking, cube_out(T, out, 4), cube_out(f32, wide_out, 5),
            cube_bulk_in(T, a, 4, cube_swizzled_box(cube_const(ROWS))),
            cube_bulk_in(u16, b, 4, cube_plain_box(cube_const(GROUPS) * BLOCK, STEP_PAIRS)),
            cube_value(unpacking_cut, cut), cube_scalar(u32, exponent),
            cube_units(cube_const(GROUPS) * CUBE_GROUP_DIM +
                       (TAKES_REGISTERS ? CUBE_GROUP_DIM : 32)),
            cube_resident(cube_const(RESIDENT)), cube_dependent, cube_needs(CUBE_FEATURE_SM90A)) {
    enum { ROWS = cube_const(ROWS), GROUPS = cube_const(GROUPS), PANELS = STEP_DEPTH / BLOCK };
    enum { EIGHTS = PIECES_IN(Block) * PIECE / 8, STAGE_BYTES = GROUPS * BLOCK * STEP_PAIRS * 2 };
    enum { STAGES = STAGE_BYTES < 10000 ? 3 : 2, PANEL_BYTES = ROWS * ROW_BYTES };
    enum { SLOTS = (UNPACKING_BYTES(cube_const(RESIDENT)) - STAGES * STAGE_BYTES) / PANEL_BYTES };
    cube_shared_swizzled(T, inputs, 0, SLOTS, ROWS);
    cube_shared_at(u16, packed, SLOTS * PANEL_BYTES, STAGES, GROUPS * BLOCK, STEP_PAIRS);
    if (UNIT_POS == 0) {
        cube_bulk_prepare(a);
        cube_bulk_prepare(b);
    }
    cube_pipeline(input_ring, SLOTS, 4 * GROUPS, 1);
    cube_pipeline(packed_ring, STAGES, 4 * GROUPS, 1);
    const u32 tile = (u32)CUBE_POS_X % (cut.down * cut.across);
    const u32 stretch = (u32)CUBE_POS_X / (cut.down * cut.across), first = stretch * cut.steps;
    const u32 end = cube_min(first + cut.steps, ((u32)cube_extent(a, 3) - 1) / STEP_DEPTH + 1);
    const u32 group = CUBE_GROUP_POS, row = tile % cut.down * ROWS;
    const u32 column = (tile / cut.down * GROUPS + group % GROUPS) * BLOCK;
    cube_wait_for_earlier();
    cube_let_next_start();

    if (group >= GROUPS) {
        if (TAKES_REGISTERS)
            cube_give_registers(PRODUCER_REGISTERS);
        cube_unroll_by(1)
        for (u32 step = first; step < end && UNIT_POS == GROUPS * CUBE_GROUP_DIM; step++) {
            const cube_stage stage = cube_pipeline_acquire(&packed_ring, STAGE_BYTES);
            cube_bulk_load(cube_row(packed, stage.index), b,
                           IN_MATRIX(b, column, step * STEP_BYTES / 16 * 8), stage.barrier);
            cube_unroll_by(1)
            for (u32 panel = step * PANELS; panel < (step + 1) * PANELS; panel++) {
                const cube_stage slot = cube_pipeline_acquire(&input_ring, PANEL_BYTES);
                cube_bulk_load(cube_row(inputs, slot.index), a, IN_MATRIX(a, row, panel * BLOCK),
                               slot.barrier);
            }
        }
        return;
    }

    if (TAKES_REGISTERS)
        cube_take_registers(CONSUMER_REGISTERS);
    cube_fragment(f32, sums, ROWS);
    cube_operand lefts[2];
    cube_unroll_by(1)
    for (u32 step = first; step < end; step++) {
        cube_let(lines, cube_row(packed, cube_pipeline_wait(&packed_ring)));
        const u32 lead = step * STEP_BYTES % 16 / 2;
        cube_unroll
        for (u32 panel = 0; panel < PANELS; panel++) {
            cube_fragment(f32, weights, BLOCK);
            cube_unroll
            for (u32 i = 0; i < cube_fragment_len(weights); i++) {
                const u32 eight = 8 * panel + i / 4;
                cube_fragment_at(weights, i) = cube_local(weight_at)(
                    cube_row(lines, group * BLOCK + cube_fragment_row(0) + i / 2 % 2 * 8),
                    lead + eight / EIGHTS * sizeof(Block) / 2, eight % EIGHTS, i % 2, exponent);
            }
            cube_operand_pack(T, lefts[panel % 2], weights, 0);
            cube_group_mma_operand(sums, lefts[panel % 2],
                                   cube_row(inputs, cube_pipeline_wait(&input_ring)), 0, true);
            cube_group_commit();
            cube_group_wait(1);
            if (panel > 0 || step > first)
                cube_pipeline_release(&input_ring);
        }
        cube_pipeline_release(&packed_ring);
    }
    cube_group_wait(0);
    if (cube_extent(out, 3)) {
        cube_let(results, MATRIX_OF(out));
        STORE_TRANSPOSED(results, sums);
    } else {
        cube_let(results, cube_row(MATRIX_OF(wide_out), stretch));
        STORE_TRANSPOSED(results, sums);
    }
}

#include CUBE_GENERIC_END
