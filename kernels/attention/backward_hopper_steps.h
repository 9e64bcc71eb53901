/* The steps of backward_hopper.cu, which includes this once for each instance, so it has no guard.
 * A group's or a stage's rows lie as [panel, row, column]. */

#define Panel cube_local(Panel)
cube_fragment_type(Panel, f32, BLOCK);

/* Keys meet the queries of each head of their group in turn. */
#define EACH_STEP(turn, first) \
    cube_unroll_by(1) \
    for (u32 turn = 0; turn < turns; turn++) \
        cube_unroll_by(1) \
    for (i32 first = tile.begin; first < tile.end; first += KEYS)

cube_fn void cube_local(load_panels)(cube_view_mut(T, 3) to, cube_bulk_view(T, x, 4), u32 batch,
                                     u32 head, u32 row, cube_barrier barrier) {
    cube_unroll
    for (u32 i = 0; i < PANELS; i++)
        cube_bulk_load(cube_row(to, i), x, cube_at(batch, head, row, i * BLOCK), barrier);
}

cube_fn void cube_local(load_own)(cube_ring *ring, cube_view_mut(T, 4) firsts,
                                  cube_view_mut(T, 4) seconds, cube_bulk_view(T, first, 4),
                                  cube_bulk_view(T, second, 4), query_tile tile) {
    const cube_stage stage = cube_pipeline_acquire(ring, 2 * GROUPS * PANELS * BLOCK_BYTES);
    cube_unroll
    for (u32 i = 0; i < GROUPS; i++) {
        cube_local(load_panels)(cube_row(firsts, i), cube_pass_bulk(first), tile.batch, tile.head,
                                tile.first + i * BLOCK, stage.barrier);
        cube_local(load_panels)(cube_row(seconds, i), cube_pass_bulk(second), tile.batch, tile.head,
                                tile.first + i * BLOCK, stage.barrier);
    }
}

/* Where the own rows are queries: each kind of summary, for the unit's two rows. */
cube_fn cube_vec(f32, 4) cube_local(summaries_of_rows)(cube_view(f32, 4) summaries, query_tile tile,
                                                       u32 top) {
    cube_vec(f32, 4) found = cube_vec_splat(f32, 4, 0);
    cube_unroll
    for (u32 i = 0; i < 4; i++)
        if (!cube_const(BY_KEYS))
            found[i] = cube_load_or(summaries, tile.batch, tile.head, i / 2,
                                    top + cube_fragment_row(i % 2 * 2), 0);
    return found;
}

/* One kind of summary, for the four elements from `first` on. A vector load would check its
 * alignment each time. */
cube_fn cube_vec(f32, 4) cube_local(summaries_for)(cube_vec(f32, 4) by_row,
                                                   cube_view(f32, 2) by_column, u32 kind,
                                                   u32 first) {
    if (cube_const(BY_KEYS)) {
        const f32 even = cube_load(by_column, kind, cube_fragment_column(first));
        const f32 odd = cube_load(by_column, kind, cube_fragment_column(first + 1));
        const cube_vec(f32, 4) pairs = {even, odd, even, odd};
        return pairs;
    }
    return kind == LOG_SUM ? cube_vec_shuffle(by_row, by_row, 0, 0, 1, 1)
                           : cube_vec_shuffle(by_row, by_row, 2, 2, 3, 3);
}

cube_fn void cube_local(start_scores)(Scores *scores, cube_view_mut(T, 3) own,
                                      cube_view_mut(T, 3) passing) {
    cube_unroll
    for (u32 i = 0; i < PANELS; i++)
        cube_group_mma(*scores, cube_row(own, i), cube_row(passing, i), 0, i > 0);
    cube_group_commit();
}

cube_fn void cube_local(weigh)(Scores *scores, cube_vec(f32, 4) by_row, cube_view(f32, 2) by_column,
                               f32 scale) {
    cube_unroll
    for (u32 first = 0; first < cube_const(KEYS) / 2; first += 4) {
        cube_let(log_sums, cube_local(summaries_for)(by_row, by_column, LOG_SUM, first));
        cube_unroll
        for (u32 i = 0; i < 4; i++)
            cube_fragment_at(*scores, first + i) =
                weight_of(cube_fragment_at(*scores, first + i), scale, log_sums[i]);
    }
}

cube_fn void cube_local(pull_back)(Scores *slopes, Scores *weights, cube_vec(f32, 4) by_row,
                                   cube_view(f32, 2) by_column) {
    cube_unroll
    for (u32 first = 0; first < cube_const(KEYS) / 2; first += 4) {
        cube_let(pulls, cube_local(summaries_for)(by_row, by_column, PULL, first));
        cube_unroll
        for (u32 i = 0; i < 4; i++)
            cube_fragment_at(*slopes, first + i) =
                (cube_fragment_at(*slopes, first + i) - pulls[i]) *
                cube_fragment_at(*weights, first + i);
    }
}

cube_fn void cube_local(start_sums)(Panel *sums, cube_operand *packed,
                                    cube_view_mut(T, 3) passing) {
    cube_unroll
    for (u32 i = 0; i < cube_const(KEYS) / BLOCK * PANELS; i++) {
        const u32 row = i / PANELS * BLOCK;
        cube_group_mma_operand(sums[i % PANELS], packed[i / PANELS],
                               cube_sub(cube_row(passing, i % PANELS), row, row + BLOCK),
                               CUBE_TRANSPOSE_B, true);
    }
}

/* Results go out from the plane's two buffers in turn. `before` panels of this tile went first. */
cube_fn void cube_local(store_gradient)(cube_bulk_view_mut(T, out, 4), cube_view_mut(T, 3) buffers,
                                        u32 before, Panel *sums, f32 scale, query_tile tile,
                                        u32 plane) {
    cube_unroll
    for (u32 panel = 0; panel < PANELS; panel++) {
        cube_let(buffer, cube_row(buffers, (before + panel) % 2));
        cube_unroll
        for (u32 i = 0; i < BLOCK / 2; i++)
            cube_fragment_at(sums[panel], i) *= scale;
        cube_bulk_wait(PANELS > 1 || cube_const(BY_KEYS));
        cube_plane_sync();
        cube_fragment_store(buffer, sums[panel], 0);
        cube_fence_async();
        cube_plane_sync();
        if (UNIT_POS_PLANE == 0 && cube_extent(out, 3))
            cube_bulk_store(
                out, buffer,
                cube_at(tile.batch, tile.head, tile.first + plane * PLANE_ROWS, panel * BLOCK));
        cube_bulk_commit();
    }
}
