/* The producer of Hopper's matmul. hopper.cu includes this once for each instance, so it has no
 * guard. */

#undef OPERAND_BOX
#if cube_type_is(T, f32)
#define OPERAND_BOX cube_tf32_box
#else
#define OPERAND_BOX cube_swizzled_box
#endif

/* One step's depth of the lines from `line` on, for this cube alone or for several. */
cube_fn void cube_local(load_box)(cube_view_mut(T, 2) to, cube_bulk_view(T, x, 4), tile_place tile,
                                  bool transposed, u32 line, u32 step, cube_barrier barrier,
                                  u32 cubes) {
    enum { DEPTH = ROW_BYTES / sizeof(T) };
    const u32 z = cube_extent(x, 0) > 1 ? tile.z : 0;
    const u32 y = cube_extent(x, 1) > 1 ? tile.y : 0;
    const u32 row = transposed ? step * DEPTH : line;
    const u32 column = transposed ? line : step * DEPTH;
    if (cubes == 1)
        cube_bulk_load(to, x, cube_at(z, y, row, column), barrier);
    else
        cube_bulk_multicast(to, x, cube_at(z, y, row, column), barrier, (1U << cubes) - 1);
}

/* Fills the next stage. A short one gets only the first 16 of its rows of a. */
cube_fn void cube_local(load_stage)(cube_ring *ring, cube_view_mut(T, 4) lefts,
                                    cube_view_mut(T, 3) rights, cube_bulk_view(T, a, 4),
                                    cube_bulk_view(T, short_a, 4), cube_bulk_view(T, b, 4),
                                    u32 transposes, tile_place tile, u32 step, bool is_short) {
    enum { GROUPS = cube_const(GROUPS), CUBES = cube_const(CUBES) };
    const u32 rank = CUBE_POS % CUBES;
    const cube_stage stage = cube_pipeline_acquire(
        ring, ((is_short ? (u32)PLANE_ROWS : GROUPS * BLOCK) + WIDTH) * ROW_BYTES);
    cube_unroll
    for (u32 i = 0; i < GROUPS; i++) {
        const u32 row = ((tile.row * CUBES + rank) * GROUPS + i) * BLOCK;
        cube_let(to, cube_row(cube_row(lefts, stage.index), i));
        if (is_short)
            cube_local(load_box)(cube_sub(to, 0, PLANE_ROWS), cube_pass_bulk(short_a), tile, false,
                                 0, step, stage.barrier, 1);
        else
            cube_local(load_box)(to, cube_pass_bulk(a), tile, transposes & CUBE_TRANSPOSE_A, row,
                                 step, stage.barrier, 1);
    }
    cube_unroll
    for (u32 i = 0; i < WIDTH / BLOCK; i++) {
        cube_let(to, cube_sub(cube_row(rights, stage.index), i * BLOCK, (i + 1) * BLOCK));
        if (i % CUBES == rank)
            cube_local(load_box)(to, cube_pass_bulk(b), tile, transposes & CUBE_TRANSPOSE_B,
                                 tile.column * WIDTH + i * BLOCK, step, stage.barrier, CUBES);
    }
}

cube_fn void cube_local(load_other)(cube_ring *ring, cube_view_mut(u32, 4) others,
                                    cube_bulk_view(u32, other, 4), tile_place tile, u32 panel) {
    enum { GROUPS = cube_const(GROUPS), CUBES = cube_const(CUBES) };
    const u32 top = (tile.row * CUBES + (u32)CUBE_POS % CUBES) * GROUPS * BLOCK;
    const cube_stage stage = cube_pipeline_acquire(ring, GROUPS * BLOCK_BYTES);
    cube_unroll
    for (u32 i = 0; i < GROUPS; i++)
        cube_bulk_load(cube_row(cube_row(others, stage.index), i), other,
                       cube_at(tile.z, tile.y, top + i * BLOCK, panel * (ROW_BYTES / 4)),
                       stage.barrier);
}

/* One unit of each of the producer's planes calls it, and they fill the stages in turn. With few
 * rows, the zeros under them are loaded only on the first way round the ring. */
cube_fn void cube_local(load_tiles)(cube_ring *ring, cube_view_mut(T, 4) lefts,
                                    cube_view_mut(T, 3) rights, cube_view_mut(u32, 4) others,
                                    cube_bulk_view(T, a, 4), cube_bulk_view(T, short_a, 4),
                                    cube_bulk_view(T, b, 4), cube_bulk_view(u32, other, 4),
                                    u32 transposes, tile_order order, u32 producer) {
    enum { GROUPS = cube_const(GROUPS), CUBES = cube_const(CUBES) };
    const u32 tall_loads =
        GROUPS == 1 && cube_extent(short_a, 2) ? (u32)cube_extent(lefts, 0) : UINT32_MAX;
    u32 loads = 0;
    for (u32 index = (u32)CUBE_POS_X / CUBES; index < order.count;
         index += (u32)CUBE_COUNT_X / CUBES) {
        const tile_place tile = place_of(order, index);
        cube_wait_for_earlier();
        cube_unroll_by(1)
        for (u32 step = 0; step < order.steps; step++, loads++) {
            if (loads % PRODUCERS == producer)
                cube_local(load_stage)(ring, lefts, rights, cube_pass_bulk(a),
                                       cube_pass_bulk(short_a), cube_pass_bulk(b), transposes, tile,
                                       tile.z * order.skip + step,
                                       GROUPS == 1 && loads >= tall_loads);
            else
                cube_pipeline_skip(ring, 1);
        }
        cube_unroll_by(1)
        for (u32 panel = 0; panel < order.panels; panel++, loads++) {
            if (loads % PRODUCERS == producer)
                cube_local(load_other)(ring, others, cube_pass_bulk(other), tile,
                                       tile.column * order.panels + panel);
            else
                cube_pipeline_skip(ring, 1);
        }
    }
    if (CUBES > 1 && producer == 0)
        cube_pipeline_drain(ring);
}
