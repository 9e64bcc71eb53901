/* A consumer's loop over one tile's depth, in Hopper's matmul. hopper.cu includes this once for
 * each instance, so it has no guard. */

/* wgmma has its transposes in the instruction, and only for 16-bit types. */
cube_fn void cube_local(start_step)(Sums *sums, cube_ring *ring, cube_view_mut(T, 4) lefts,
                                    cube_view_mut(T, 3) rights, u32 group, u32 transposes,
                                    bool adds) {
    const u32 stage = cube_pipeline_wait(ring);
    cube_let(left, cube_row(cube_row(lefts, stage), group));
    cube_let(right, cube_row(rights, stage));
    if (transposes == 0)
        cube_group_mma(*sums, left, right, 0, adds);
#if IS_HALF
    else if (transposes == CUBE_TRANSPOSE_A)
        cube_group_mma(*sums, left, right, CUBE_TRANSPOSE_A, adds);
    else if (transposes == CUBE_TRANSPOSE_B)
        cube_group_mma(*sums, left, right, CUBE_TRANSPOSE_B, adds);
    else
        cube_group_mma(*sums, left, right, CUBE_TRANSPOSE_A | CUBE_TRANSPOSE_B, adds);
#endif
    cube_group_commit();
}

/* The two fragments of fp8 leave no registers for that. */
#define LOADS_TERMS_EARLY (!IS_FP8)

#if IS_FP8

/* The tensor cores add fp8 products with too few bits for more than two steps. */
cube_fn void cube_local(multiply)(Sums *total, cube_ring *ring, cube_view_mut(T, 4) lefts,
                                  cube_view_mut(T, 3) rights, u32 group, u32 transposes,
                                  u32 steps) {
    Sums part = {};
    cube_unroll_by(1)
    for (u32 step = 0; step < steps; step += 2) {
        cube_local(start_step)(&part, ring, lefts, rights, group, transposes, false);
        cube_local(start_step)(&part, ring, lefts, rights, group, transposes, true);
        cube_group_wait(1);
        cube_pipeline_release(ring);
        cube_group_wait(0);
        cube_pipeline_release(ring);
        cube_unroll
        for (u32 i = 0; i < cube_fragment_len(*total); i++)
            cube_fragment_at(*total, i) += cube_fragment_at(part, i);
    }
}

#else

/* One wgmma stays in flight. The first step stands apart, so that the sums need no zeros. */
cube_fn void cube_local(take_steps)(Sums *sums, cube_ring *ring, cube_view_mut(T, 4) lefts,
                                    cube_view_mut(T, 3) rights, u32 group, u32 constant,
                                    u32 steps) {
    cube_local(start_step)(sums, ring, lefts, rights, group, constant, false);
    cube_unroll_by(1)
    for (u32 step = 1; step < steps; step++) {
        cube_local(start_step)(sums, ring, lefts, rights, group, constant, true);
        cube_group_wait(1);
        cube_pipeline_release(ring);
    }
    cube_group_wait(0);
    cube_pipeline_release(ring);
}

/* A branch between two wgmmas would end the first, so each value of `transposes` has a loop. */
cube_fn void cube_local(multiply)(Sums *sums, cube_ring *ring, cube_view_mut(T, 4) lefts,
                                  cube_view_mut(T, 3) rights, u32 group, u32 transposes,
                                  u32 steps) {
    enum { BOTH = CUBE_TRANSPOSE_A | CUBE_TRANSPOSE_B };
    if (transposes == 0)
        cube_local(take_steps)(sums, ring, lefts, rights, group, 0, steps);
    else if (transposes == CUBE_TRANSPOSE_A)
        cube_local(take_steps)(sums, ring, lefts, rights, group, CUBE_TRANSPOSE_A, steps);
    else if (transposes == CUBE_TRANSPOSE_B)
        cube_local(take_steps)(sums, ring, lefts, rights, group, CUBE_TRANSPOSE_B, steps);
    else
        cube_local(take_steps)(sums, ring, lefts, rights, group, BOTH, steps);
}

#endif
