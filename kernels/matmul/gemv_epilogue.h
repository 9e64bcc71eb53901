/* How a kernel for few rows stores its result. A generic file includes this once for each instance,
 * so it has no guard. */

/* The output and the bias come in the inputs' type or in f32. The other pair is absent, so one
 * instance serves both. */
#define RESULT_PARAMETERS \
    cube_out(T, out, 4), cube_in(T, bias, 1), cube_out(f32, wide_out, 4), \
        cube_in(f32, wide_bias, 1), cube_in(f32, row_scales, 4), cube_in(f32, column_scales, 4), \
        cube_value(matmul_epilogue, epilogue)
#define STORE_RESULT(row, column, sum) \
    cube_local(store_result)(out, bias, wide_out, wide_bias, epilogue, row, column, \
                             (sum)*scales_at(row_scales, column_scales, row, column))

cube_fn void cube_local(store_result)(cube_view_mut(T, 4) out, cube_view(T) bias,
                                      cube_view_mut(f32, 4) wide_out, cube_view(f32) wide_bias,
                                      matmul_epilogue epilogue, usize row, usize column, f32 sum) {
    const bool is_wide = cube_extent(wide_out, 3) != 0;
    f32 addend = is_wide ? cube_load_or(wide_bias, column, 0) : cube_load_or(bias, column, 0);
    if (epilogue.accumulate)
        addend += is_wide ? cube_load(wide_out, CUBE_POS_Z, CUBE_POS_Y, row, column)
                          : cube_load(out, CUBE_POS_Z, CUBE_POS_Y, row, column);
    const f32 result = finished(epilogue, sum, addend);
    if (is_wide)
        cube_store(wide_out, CUBE_POS_Z, CUBE_POS_Y, row, column, result);
    else
        cube_store(out, CUBE_POS_Z, CUBE_POS_Y, row, column, result);
}
