/* One sum of quantised.cu, which includes this once for each instance, so it has no guard. */

/* A CPU keeps the lanes of a register apart. `excess` is what the weights' zero and minimum take
 * off a sum of bytes. */
typedef struct cube_local(Sum) {
    cube_vec(f32, cube_const(ON_GPU) ? 1 : 8) lanes;
    f32 excess;
}
cube_local(Sum);

cube_fn cube_local(Sum) cube_local(no_sum)(void) {
    const cube_local(Sum) sum = {cube_vec_splat(f32, cube_const(ON_GPU) ? 1 : 8, 0), 0};
    return sum;
}

cube_fn f32 cube_local(total_of)(cube_local(Sum) sum) {
    const f32 own = cube_vec_sum(sum.lanes) - sum.excess;
    return cube_const(ON_GPU) ? cube_plane_sum(own) : own;
}

#if cube_const(1) /* ROUNDED */
cube_fn void cube_local(add_piece)(cube_local(Sum) * sum, piece weights, cube_view(u32) row,
                                   usize index) {
    const usize at = index * ROUNDED_WORDS;
    const Words bytes = cube_load_vec(row, at, 8);
    const cube_vec(i32, 8) dots = weights.is_signed ? cube_dot4_i8(weights.bytes, bytes, 0)
                                                    : cube_dot4_u8_i8(weights.bytes, bytes, 0);
    const f32 scale = cube_bitcast(f32, cube_load(row, at + ROUNDED_SCALE));
    const f32 early = cube_bitcast(f32, cube_load(row, at + ROUNDED_SUMS));
    const f32 late = cube_bitcast(f32, cube_load(row, at + ROUNDED_SUMS + 1));
    const f32 both = cube_bitcast(f32, cube_load(row, at + ROUNDED_SUMS + 2));
    const f32 first = weights.scales[0], second = weights.scales[1];
    const bool halved = cube_type_is(T, q6_k_block);
#if cube_const(0) /* ON_GPU */
    const i32 low = dots[0] + dots[1] + dots[2] + dots[3];
    const i32 high = dots[4] + dots[5] + dots[6] + dots[7];
    sum->lanes +=
        scale * (halved ? first * (f32)low + second * (f32)high : first * (f32)(low + high));
#else
    const Values scales = {first, first, first, first, second, second, second, second};
    sum->lanes += cube_vec_cast(f32, dots) * (scales * scale);
#endif
    if (halved)
        sum->excess += (f32)weights.zero * (first * early + second * late);
    else if (!weights.is_signed)
        sum->excess += (weights.zero ? (f32)weights.zero * first : weights.minimum) * both;
}
#else
cube_fn void cube_local(add_piece)(cube_local(Sum) * sum, piece weights, cube_view(u32) row,
                                   usize index) {
    Values terms = cube_vec_splat(f32, 8, -0.0F);
    cube_unroll
    for (u32 quarter = 0; quarter < 4; quarter++)
        terms += values_of(weights, quarter) *
                 cube_vec_unpack(f32, cube_load_vec(row, index * PIECE + 8 * quarter, 8));
#if cube_const(0) /* ON_GPU */
    sum->lanes += cube_vec_sum(terms);
#else
    sum->lanes += terms;
#endif
}
#endif
