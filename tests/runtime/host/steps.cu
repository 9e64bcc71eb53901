/* The kernels that the tests of graphs, events and interoperation share. */
#include <cube/cube.h>

cube_kernel(add_into, cube_in(i32, x), cube_out(i32, y)) {
    if (ABSOLUTE_POS < cube_len(x))
        cube_store(y, ABSOLUTE_POS, cube_load(x, ABSOLUTE_POS) + cube_load(y, ABSOLUTE_POS));
}

/* Keeps a GPU busy for a while, and then sets y[0] to 1. */
cube_kernel(set_late, cube_scalar(u32, rounds), cube_out(i32, y)) {
    for (u32 round = 0; round < rounds; round++)
        cube_atomic_add(y, 1, 1);
    cube_store(y, 0, cube_atomic_add(y, 1, 0) == (i32)rounds);
}

cube_kernel(first_in_a_box, cube_bulk_in(i32, x, 2, cube_plain_box(8, 8)), cube_out(i32, y),
            cube_needs(CUBE_FEATURE_SM90)) {
    cube_shared(i32, box, 8, 8);
    cube_barriers(full, 1, 1);
    cube_barrier_expect(cube_barrier_at(full, 0), 8 * 8 * sizeof(i32));
    cube_bulk_load(box, x, cube_at(0, 0), cube_barrier_at(full, 0));
    cube_barrier_wait(cube_barrier_at(full, 0), 0);
    cube_store(y, 0, cube_load(box, 0, 0));
}

cube_kernel(meets, cube_out(i32, y)) {
    cube_store(y, UNIT_POS, cube_plane_sum(1));
}
