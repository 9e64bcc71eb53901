/* A group's scores for one step, in both of Hopper's passes. They include this once for each
 * instance, so it has no guard. A panel is 64 columns of a head. */

#define PANELS (cube_const(DIM) / BLOCK)
#define Scores cube_local(Scores)
cube_fragment_type(Scores, f32, cube_const(KEYS));

#define EACH_SCORE(i) \
    cube_unroll \
    for (u32 i = 0; i < cube_const(KEYS) / 2; i++)

/* Hides the keys outside each query's band. The group's queries begin at `top`. */
cube_fn void cube_local(hide)(Scores *scores, query_order order, i32 top, i32 first) {
    if (first + cube_const(KEYS) > visible_to(order, top)) {
        EACH_SCORE(i)
        if ((i32)(i / 4 * 8 + i % 2) >= visible_to(order, top + (i32)cube_fragment_row(i)) - first -
                                            (i32)cube_fragment_column(0))
            cube_fragment_at(*scores, i) = -INFINITY;
    }
    if (first < top + BLOCK - 1 + order.low) {
        EACH_SCORE(i)
        if ((i32)(i / 4 * 8 + i % 2) <
            top + (i32)cube_fragment_row(i) + order.low - first - (i32)cube_fragment_column(0))
            cube_fragment_at(*scores, i) = -INFINITY;
    }
}

cube_fn void cube_local(pack_weights)(cube_operand *weights, Scores *scores) {
    cube_unroll
    for (u32 i = 0; i < cube_const(KEYS) / BLOCK; i++)
        cube_operand_pack(T, weights[i], *scores, i * BLOCK);
}
