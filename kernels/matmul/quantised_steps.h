/* One sum of quantised.cu, which includes this once for each instance, so it has no guard. */

/* A CPU keeps the lanes of a register apart. `excess` is what the weights' minimum takes off. */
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
#if cube_const(0) /* ON_GPU */
    return cube_plane_sum(sum.lanes[0] - sum.excess);
#else
    return fold_values(CUBE_SUM, sum.lanes) - sum.excess;
#endif
}

#if cube_const(1) /* ROUNDED */
cube_fn void cube_local(add_piece)(cube_local(Sum) * sum, piece weights, cube_view(u32) row,
                                   usize index) {
    const usize at = index * ROUNDED_WORDS;
    const Words bytes = cube_load_vec(row, at, 8);
    cube_vec(i32, 8) dots = weights.is_signed ? cube_dot4_i8(weights.bytes, bytes, 0)
                                              : cube_dot4_u8_i8(weights.bytes, bytes, 0);
    if (weights.zero) /* The columns share this. */
        dots -= cube_dot4_u8_i8(cube_vec_splat(u32, 8, 0x01010101U * (u32)weights.zero), bytes, 0);
    const f32 scale = cube_bitcast(f32, cube_load(row, at + ROUNDED_SCALE));
    const f32 first = weights.scales[0], second = weights.scales[1];
    const bool halved = cube_type_is(T, q6_k_block);
#if cube_const(0) /* ON_GPU */
    const i32 low = dots[0] + dots[1] + dots[2] + dots[3];
    const i32 high = dots[4] + dots[5] + dots[6] + dots[7];
    sum->lanes +=
        scale * (halved ? first * (f32)low + second * (f32)high : first * (f32)(low + high));
#else
    const Values scales = cube_vec_shuffle(
        cube_vec_splat(f32, 8, first), cube_vec_splat(f32, 8, second), 0, 1, 2, 3, 12, 13, 14, 15);
    sum->lanes += cube_vec_cast(f32, dots) *
                  (halved ? scales * scale : cube_vec_splat(f32, 8, first * scale));
#endif
    if (cube_type_is(T, q4_k_block))
        sum->excess += weights.minimum * cube_bitcast(f32, cube_load(row, at + ROUNDED_SUM));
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
