/* The steps of Hopper's attention. hopper.cu includes this once for each instance, so it has no
 * guard. */

#define Sums cube_local(Sums)
#define STAGE_BYTES (cube_const(KEYS) * cube_const(DIM) * 2)

cube_fragment_type(Sums, f32, cube_const(DIM));

/* queries: [group, panel, query, column]. */
cube_fn void cube_local(load_queries)(cube_ring *ring, cube_view_mut(T, 4) queries,
                                      cube_bulk_view(T, q, 4), query_tile tile) {
    const cube_stage stage = cube_pipeline_acquire(ring, GROUPS * PANELS * BLOCK_BYTES);
    cube_unroll
    for (u32 i = 0; i < GROUPS * PANELS; i++)
        cube_bulk_load(
            cube_row(cube_row(queries, i / PANELS), i % PANELS), q,
            cube_at(tile.batch, tile.head, tile.first + i / PANELS * BLOCK, i % PANELS * BLOCK),
            stage.barrier);
}

/* keys: [stage, panel, key, column]. */
cube_fn void cube_local(load_keys)(cube_ring *ring, cube_view_mut(T, 4) keys,
                                   cube_bulk_view(T, k, 4), u32 batch, u32 head, i32 first) {
    const cube_stage stage = cube_pipeline_acquire(ring, STAGE_BYTES);
    cube_unroll
    for (u32 i = 0; i < PANELS; i++)
        cube_bulk_load(cube_row(cube_row(keys, stage.index), i), k,
                       cube_at(batch, head, first, i * BLOCK), stage.barrier);
}

/* values: [stage, block of keys, panel * 64 + key, column]. */
cube_fn void cube_local(load_values)(cube_ring *ring, cube_view_mut(T, 4) values,
                                     cube_bulk_view(T, v, 4), u32 batch, u32 head, i32 first) {
    const cube_stage stage = cube_pipeline_acquire(ring, STAGE_BYTES);
    cube_unroll
    for (u32 i = 0; i < cube_const(KEYS) / BLOCK * PANELS; i++) {
        const u32 column = i % PANELS * BLOCK;
        cube_bulk_load(
            cube_sub(cube_row(cube_row(values, stage.index), i / PANELS), column, column + BLOCK),
            v, cube_at(batch, head, first + i / PANELS * BLOCK, column), stage.barrier);
    }
}

/* Begins the group's turn, once the keys have come. */
cube_fn void cube_local(start_scores)(Scores *scores, cube_view_mut(T, 4) queries,
                                      cube_view_mut(T, 4) keys, cube_ring *ring, u32 group) {
    /* Read anew, or ptxas would keep the place of each wgmma's queries in registers. */
    const u32 own = PANELS > 3 ? CUBE_GROUP_POS % GROUPS : group;
    const u32 stage = cube_pipeline_wait(ring);
    begin_turn(group);
    cube_unroll
    for (u32 i = 0; i < PANELS; i++)
        cube_group_mma(*scores, cube_row(cube_row(queries, own), i),
                       cube_row(cube_row(keys, stage), i), 0, i > 0);
    cube_group_commit();
}

cube_fn void cube_local(start_values)(Sums *sums, cube_operand *weights, cube_view_mut(T, 4) values,
                                      cube_ring *ring) {
    const u32 stage = cube_pipeline_wait(ring);
    cube_unroll
    for (u32 i = 0; i < cube_const(KEYS) / BLOCK; i++)
        cube_group_mma_operand(*sums, weights[i], cube_row(cube_row(values, stage), i),
                               CUBE_TRANSPOSE_B, true);
    cube_group_commit();
}

cube_fn void cube_local(rescale)(Sums *sums, const Row *rows) {
    cube_unroll
    for (u32 i = 0; i < cube_fragment_len(*sums); i++)
        cube_fragment_at(*sums, i) *= rows[HALF_OF(i)].change;
}

/* results: [panel, query, column], the plane's own. */
cube_fn void cube_local(store_sums)(cube_bulk_view_mut(T, out, 4), cube_view_mut(T, 3) results,
                                    Sums *sums, query_tile tile, u32 plane) {
    enum { AT_ONCE = RESULT_PANELS(cube_const(DIM), cube_const(EXTRAS)) };
    cube_unroll
    for (u32 i = 0; i < cube_fragment_len(*sums); i++)
        cube_fragment_at(*sums, i) = kept_in_range(cube_fragment_at(*sums, i), cube_dtype_of(T));
    cube_unroll
    for (u32 first = 0; first < PANELS; first += AT_ONCE) {
        cube_bulk_wait(0);
        cube_plane_sync();
        cube_unroll
        for (u32 i = 0; i < AT_ONCE; i++)
            cube_fragment_store(cube_row(results, i), *sums, (first + i) * BLOCK);
        cube_fence_async();
        cube_plane_sync();
        cube_unroll
        for (u32 i = 0; i < AT_ONCE; i++)
            if (UNIT_POS_PLANE == 0)
                cube_bulk_store(out, cube_row(results, i),
                                cube_at(tile.batch, tile.head, tile.first + plane * PLANE_ROWS,
                                        (first + i) * BLOCK));
        cube_bulk_commit();
    }
}
