/* What follows a sum: the scales, the bias, the old result and the activation. A generic file
 * includes this once for each instance, so it has no guard. It first defines `Result` as the type
 * of the output unless that is f32, and RESULT_LANES as the columns that a unit takes at once. */

#define Sum cube_compute(Result)
#define ResultSums cube_vec(Sum, RESULT_LANES)

/* The output and the bias come as `Result` or as f32. The other pair is absent, so one instance
 * serves both. */
#define RESULT_PARAMETERS \
    cube_out(Result, out, 4), cube_in(Result, bias, 1), cube_out(f32, wide_out, 4), \
        cube_in(f32, wide_bias, 1), cube_in(f32, row_scales, 4), cube_in(f32, column_scales, 4), \
        cube_value(matmul_epilogue, epilogue)
#define STORE_RESULTS(at, sums) \
    cube_local(store_results)(out, bias, wide_out, wide_bias, row_scales, column_scales, epilogue, \
                              at, sums)

#define LOAD_RESULTS(view, at) \
    cube_load_vec_or(view, at.z, at.y, at.row, at.column, RESULT_LANES, 0)

/* Integers are finished as f32, unless the output is i32. */
#undef Real
#if cube_type_is(Result, f64)
#define Real f64
#else
#define Real f32
#endif

/* Leaves out what lies past the edges. */
cube_fn void cube_local(store_results)(cube_view_mut(Result, 4) out, cube_view(Result) bias,
                                       cube_view_mut(f32, 4) wide_out, cube_view(f32) wide_bias,
                                       cube_view(f32, 4) row_scales,
                                       cube_view(f32, 4) column_scales, matmul_epilogue epilogue,
                                       result_place at, ResultSums sums) {
    const bool is_wide = cube_extent(wide_out, 3) != 0;
#if cube_type_is(Result, i32)
    if (!is_wide) {
        sums = cube_wrapping_add(sums, cube_load_vec_or(bias, at.column, RESULT_LANES, 0));
        if (epilogue.accumulate)
            sums = cube_wrapping_add(sums, LOAD_RESULTS(out, at));
        cube_store_vec_clip(out, at.z, at.y, at.row, at.column,
                            epilogue.activation ? cube_max(sums, 0) : sums);
        return;
    }
#endif
    cube_vec(Real, RESULT_LANES) values = cube_vec_cast(Real, sums) * (Real)epilogue.scale;
    if (cube_extent(row_scales, 3))
        values *= (Real)cube_load_or(row_scales, at.z, at.y, at.row, 0, 1);
    if (cube_extent(column_scales, 3))
        values *= cube_vec_cast(Real, LOAD_RESULTS(column_scales, at));
    if (cube_len(bias))
        values += cube_vec_cast(Real, cube_load_vec_or(bias, at.column, RESULT_LANES, 0));
    if (cube_len(wide_bias))
        values += cube_vec_cast(Real, cube_load_vec_or(wide_bias, at.column, RESULT_LANES, 0));
    if (epilogue.accumulate && is_wide)
        values += cube_vec_cast(Real, LOAD_RESULTS(wide_out, at));
    else if (epilogue.accumulate)
        values += cube_vec_cast(Real, LOAD_RESULTS(out, at));
    if (epilogue.activation) {
        cube_unroll
        for (u32 lane = 0; lane < RESULT_LANES; lane++) {
            const Real value = values[lane];
            values[lane] = cube_is_narrow(T) || cube_is_integer(T)
                               ? quickly_activated((f32)value, epilogue.activation)
                               : ACTIVATED(value, epilogue.activation);
        }
    }
    if (is_wide)
        cube_store_vec_clip(wide_out, at.z, at.y, at.row, at.column, values);
    else
        cube_store_vec_clip(out, at.z, at.y, at.row, at.column, values);
}
