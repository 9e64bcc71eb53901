/* From scores to weights, on the registers that wgmma leaves them in. hopper.cu includes this once
 * for each instance, so it has no guard. `first` is the first key of the step. */

/* Each plane loads its own 16 rows of the mask, a step ahead. terms: [panel, query, key]. */
typedef struct cube_local(Masking) {
    cube_view_mut(T, 3) terms;
    cube_barrier landed;
    u32 phase;
}
cube_local(Masking);

cube_fn void cube_local(request_terms)(cube_local(Masking) * masking, cube_bulk_view(T, mask, 4),
                                       query_tile tile, u32 plane, i32 first) {
    if (!cube_const(EXTRAS) || !cube_extent(mask, 3) || first >= tile.end || UNIT_POS_PLANE != 0)
        return;
    const u32 batch = cube_extent(mask, 0) > 1 ? tile.batch : 0;
    const u32 head = cube_extent(mask, 1) > 1 ? tile.head : 0;
    const u32 query = cube_extent(mask, 2) > 1 ? tile.first + plane * PLANE_ROWS : 0;
    cube_barrier_expect(masking->landed, cube_const(KEYS) / BLOCK * PLANE_ROWS * ROW_BYTES);
    cube_unroll
    for (u32 i = 0; i < cube_const(KEYS) / BLOCK; i++)
        cube_bulk_load(cube_row(masking->terms, i), mask,
                       cube_at(batch, head, query, first + i * BLOCK), masking->landed);
}

/* The first two of the score_steps. */
cube_fn void cube_local(adjust)(Scores *scores, cube_local(Masking) * masking,
                                cube_bulk_view(T, mask, 4), score_steps steps, query_tile tile,
                                u32 plane, i32 first) {
    if (cube_const(EXTRAS) && steps.slope != 0) {
        EACH_SCORE(i)
        cube_fragment_at(*scores, i) = cube_fast_tanh(steps.slope * cube_fragment_at(*scores, i));
    }
    if (!cube_const(EXTRAS) || !cube_extent(mask, 3))
        return;
    const u32 rows = cube_extent(mask, 2) > 1 ? PLANE_ROWS : 1;
    cube_barrier_wait(masking->landed, masking->phase++);
    cube_unroll
    for (u32 panel = 0; panel < cube_const(KEYS) / BLOCK; panel++) {
        cube_fragment(f32, terms, BLOCK);
        cube_fragment_load(terms, cube_sub(cube_row(masking->terms, panel), 0, rows), 0);
        cube_unroll
        for (u32 i = 0; i < 32; i++)
            cube_fragment_at(*scores, 32 * panel + i) =
                steps.factor * cube_fragment_at(*scores, 32 * panel + i) +
                cube_fragment_at(terms, i);
    }
    cube_plane_sync();
    cube_local(request_terms)(masking, cube_pass_bulk(mask), tile, plane, first + cube_const(KEYS));
}

/* Says whether a top has moved, so that the sums need each row's change. */
cube_fn bool cube_local(weigh)(Scores *scores, Row *rows, f32 scale) {
    f32 tops[2] = {-INFINITY, -INFINITY};
    EACH_SCORE(i)
    tops[HALF_OF(i)] = cube_max(tops[HALF_OF(i)], cube_fragment_at(*scores, i));
    const bool moves = cube_plane_any(!may_stay(&rows[0], tops[0]) || !may_stay(&rows[1], tops[1]));
    if (moves) {
        follow_top(&rows[0], tops[0], scale);
        follow_top(&rows[1], tops[1], scale);
    }
    EACH_SCORE(i) {
        Row *row = &rows[HALF_OF(i)];
        const f32 weight =
            cube_fast_exp2(cube_fma(cube_fragment_at(*scores, i), row->scale, -row->offset));
        cube_fragment_at(*scores, i) = weight;
        row->sum += weight;
    }
    return moves;
}
