/* How a plane of Hopper's matmul finishes and stores its 16 rows of a tile, which begin at `at` in
 * out. Where TMA stores them, the steps of epilogue.h happen in the fragment. hopper.cu includes
 * this once for each instance, so it has no guard. */

/* A unit has the scales of its two rows, and the terms of one column in every 32. They stay as they
 * are loaded, so that nothing waits for them before the sums are done. One of the biases is absent.
 */
typedef struct cube_local(Terms) {
    f32 rows[2], factors[WIDTH / 32], wide_addends[WIDTH / 32];
    cube_vec(cube_bits(U), 1) addends[WIDTH / 32];
}
cube_local(Terms);

cube_fn void cube_local(load_terms)(cube_local(Terms) * terms, cube_view(U) bias,
                                    cube_view(f32) wide_bias, cube_view(f32, 4) row_scales,
                                    cube_view(f32, 4) column_scales, tile_place at) {
    const u32 row = at.row + cube_fragment_row(0) % PLANE_ROWS, first = at.column + UNIT_POS_PLANE;
    terms->rows[0] = terms->rows[1] = 1;
    if (cube_extent(row_scales, 3)) {
        terms->rows[0] = cube_load_or(row_scales, at.z, at.y, row, 0, 1);
        terms->rows[1] = cube_load_or(row_scales, at.z, at.y, row + 8, 0, 1);
    }
    if (cube_extent(column_scales, 3)) {
        cube_unroll
        for (u32 i = 0; i < WIDTH / 32; i++)
            terms->factors[i] = cube_load_or(column_scales, at.z, at.y, 0, first + 32 * i, 1);
    }
    if (cube_len(wide_bias)) {
        cube_unroll
        for (u32 i = 0; i < WIDTH / 32; i++)
            terms->wide_addends[i] = cube_load_or(wide_bias, first + 32 * i, 0);
    } else if (cube_len(bias)) {
        cube_unroll
        for (u32 i = 0; i < WIDTH / 32; i++)
            terms->addends[i] =
                cube_load_raw(bias, cube_min(first + 32 * i, (u32)cube_len(bias) - 1), 1);
    }
}

/* Element i's share of the terms that the plane holds for its columns. */
cube_fn f32 cube_local(for_element)(const f32 *terms, u32 i) {
    return cube_plane_shuffle(terms[i / 16], cube_fragment_column(i) % 32);
}

/* Sums of i8 stay in their fragment once they are floats, as bits. */
cube_fn void cube_local(apply_terms)(Sums *sums, const cube_local(Terms) * terms, f32 scale,
                                     bool by_columns) {
    f32 addends[WIDTH / 32];
    cube_unroll
    for (u32 i = 0; i < WIDTH / 32; i++)
        addends[i] = terms->wide_addends[i] + (f32)cube_vec_unpack(U, terms->addends[i])[0];
    cube_unroll
    for (u32 first = 0; first < WIDTH / 2; first += 4) {
        cube_unroll
        for (u32 i = first; i < first + 2; i++) {
            const f32 factor = by_columns ? cube_local(for_element)(terms->factors, i) : 1;
            const f32 addend = cube_local(for_element)(addends, i);
            cube_unroll
            for (u32 half = 0; half < 2; half++) {
                const f32 sum = (f32)cube_fragment_at(*sums, i + 2 * half) * factor;
                cube_fragment_at(*sums, i + 2 * half) =
                    cube_bitcast(Sum, sum * (scale * terms->rows[half]) + addend);
            }
        }
    }
}

cube_fn void cube_local(activate_run)(Sums *sums, u32 first, u32 constant) {
    cube_unroll
    for (u32 i = first; i < first + 32; i++) {
        const f32 value = cube_bitcast(f32, cube_fragment_at(*sums, i));
        cube_fragment_at(*sums, i) = cube_bitcast(Sum, quickly_activated(value, constant));
    }
}

/* With one branch round them all, ptxas spills registers. */
cube_fn void cube_local(activate)(Sums *sums, u32 activation) {
    cube_unroll
    for (u32 first = 0; first < WIDTH / 2; first += 32)
        WITH_ACTIVATION(activation, cube_local(activate_run), sums, first);
}

cube_fn void cube_local(take_run)(Sums *sums, u32 first, Others *others, u32 count, u32 constant) {
    cube_unroll
    for (u32 i = 0; i < count; i++) {
        const f32 sum = cube_bitcast(f32, cube_fragment_at(*sums, first + i));
        const f32 other = cube_fragment_at(*others, i);
        cube_fragment_at(*sums, first + i) =
            cube_bitcast(Sum, constant ? sum * quick_slope(other, constant) : sum + other);
    }
}

/* The tile of `other` follows the operands through the ring, with 128 bytes of each row in a stage.
 * With an activation, this takes that one's slope, and else it adds. */
#define DEFINE_TAKE_OTHER(name, Other) \
    cube_fn void cube_local(name)(Sums * sums, cube_ring * ring, cube_view_mut(Other, 4) stages, \
                                  u32 plane, u32 activation) { \
        enum { COUNT = 64 / sizeof(Other) }; \
        cube_unroll \
        for (u32 first = 0; first < WIDTH / 2; first += COUNT) { \
            Others others = {}; \
            cube_fragment_load(others, \
                               cube_row(cube_row(stages, cube_pipeline_wait(ring)), plane), 0); \
            cube_pipeline_release(ring); \
            if (activation) \
                WITH_ACTIVATION(activation, cube_local(take_run), sums, first, &others, COUNT); \
            else \
                cube_local(take_run)(sums, first, &others, COUNT, CUBE_NO_ACTIVATION); \
        } \
    }
DEFINE_TAKE_OTHER(take_other, U)
DEFINE_TAKE_OTHER(take_wide_other, f32)

/* Results go out by TMA from two buffers in turn, which `stored` counts. `filled` is the same
 * memory as `buffers`, in the type that the fragment stores. */
#define DEFINE_BULK_STORE(name, Stored, Filled) \
    cube_fn void cube_local(name)( \
        cube_bulk_view_mut(Stored, out, 4), cube_view_mut(Stored, 3) buffers, \
        cube_view_mut(Filled, 3) filled, u32 * stored, Sums * sums, tile_place at) { \
        cube_unroll \
        for (u32 column = 0; column < WIDTH; column += ROW_BYTES / sizeof(Stored)) { \
            const u32 turn = (*stored)++ % 2; \
            cube_bulk_wait(1); \
            cube_plane_sync(); \
            cube_fragment_store(cube_row(filled, turn), *sums, column); \
            cube_fence_async(); \
            cube_plane_sync(); \
            if (UNIT_POS_PLANE == 0) \
                cube_bulk_store(out, cube_row(buffers, turn), \
                                cube_at(at.z, at.y, at.row, at.column + column)); \
            cube_bulk_commit(); \
        } \
    }
DEFINE_BULK_STORE(store_in_bulk, U, U)
DEFINE_BULK_STORE(store_wide_in_bulk, f32, Sum)

/* Without TMA they pass through a buffer 32 columns at a time, so that the code stands once. */
cube_fn void cube_local(store_panel)(cube_view_mut(Sum, 2) buffer, Sums *sums, u32 panel) {
    cube_unroll
    for (u32 column = 0; column < WIDTH; column += 32)
        if (column == panel)
            cube_fragment_store(buffer, *sums, column);
    cube_plane_sync();
}
