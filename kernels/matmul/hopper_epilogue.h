/* How a plane of Hopper's matmul stores its 16 rows of a tile, which begin at `at` in out.
 * hopper.cu includes this once for each instance, so it has no guard. */

/* With no epilogue they go out by TMA, from two buffers in turn. `stored` counts those turns. */
cube_fn void cube_local(store_plain)(cube_bulk_view_mut(U, out, 4), cube_view_mut(U, 3) buffers,
                                     u32 *stored, Sums *sums, tile_place at) {
    cube_unroll
    for (u32 column = 0; column < WIDTH; column += ROW_BYTES / sizeof(U)) {
        cube_let(buffer, cube_row(buffers, (*stored)++ % 2));
        cube_bulk_wait(1);
        cube_plane_sync();
        cube_fragment_store(buffer, *sums, column);
        cube_fence_async();
        cube_plane_sync();
        if (UNIT_POS_PLANE == 0)
            cube_bulk_store(out, buffer, cube_at(at.z, at.y, at.row, at.column + column));
        cube_bulk_commit();
    }
}

/* Four columns of one row. One pair of an output and its bias is absent. */
cube_fn void cube_local(finish)(cube_view_mut(U, 4) out, cube_view(U) bias,
                                cube_view_mut(f32, 4) wide, cube_view(f32) wide_bias,
                                matmul_epilogue epilogue, cube_vec(Sum, 4) found, tile_place at) {
    const usize old_row = epilogue.accumulate ? at.row : SIZE_MAX;
    cube_vec(f32, 4) values = cube_vec_cast(f32, found) * epilogue.scale;
    if (cube_extent(out, 3)) {
        cube_let(addend, cube_combine(CUBE_SUM, cube_load_vec_or(bias, at.column, 4, 0),
                                      cube_load_vec_or(out, at.z, at.y, old_row, at.column, 4, 0)));
#if cube_type_is(U, i32)
        found = cube_combine(CUBE_SUM, found, addend);
        cube_store_vec_clip(out, at.z, at.y, at.row, at.column,
                            epilogue.activation ? cube_max(found, 0) : found);
        return;
#else
        values += addend;
#endif
    }
    if (cube_extent(wide, 3))
        values += cube_load_vec_or(wide_bias, at.column, 4, 0) +
                  cube_load_vec_or(wide, at.z, at.y, old_row, at.column, 4, 0);
    cube_unroll
    for (u32 i = 0; i < 4; i++)
        values[i] = ACTIVATED(values[i], epilogue.activation);
    if (cube_extent(wide, 3))
        cube_store_vec_clip(wide, at.z, at.y, at.row, at.column, values);
    else
        cube_store_vec_clip(out, at.z, at.y, at.row, at.column, values);
}

/* Else they pass through a buffer 32 columns at a time, so that the epilogue's code stands once. */
cube_fn void cube_local(store_finished)(cube_view_mut(U, 4) out, cube_view(U) bias,
                                        cube_view_mut(f32, 4) wide, cube_view(f32) wide_bias,
                                        matmul_epilogue epilogue, cube_view_mut(Sum, 2) buffer,
                                        Sums *sums, tile_place at) {
    const u32 lane = UNIT_POS_PLANE;
    cube_unroll_by(1)
    for (u32 panel = 0; panel < WIDTH; panel += 32) {
        cube_unroll
        for (u32 column = 0; column < WIDTH; column += 32)
            if (column == panel)
                cube_fragment_store(buffer, *sums, column);
        cube_plane_sync();
        cube_unroll_by(1)
        for (u32 lines = 0; lines < PLANE_ROWS / 4; lines++) {
            const u32 line = 4 * lines + lane / 8;
            const tile_place mine = {at.z, at.y, at.row + line, at.column + panel + lane % 8 * 4};
            cube_local(finish)(out, bias, wide, wide_bias, epilogue,
                               cube_load_vec(buffer, line, lane % 8 * 4, 4), mine);
        }
        cube_plane_sync();
    }
}
