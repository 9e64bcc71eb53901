/* A helper that takes a part cannot be given a plain view. */
#include <cube/cube.h>

cube_fn void mark_slab(cube_part_view(f32, slab, 8)) {
    cube_store(slab, 0, 1);
}

cube_tile_kernel(pass_plain_view_as_part, cube_part(f32, part, 8), cube_out(f32, y)) {
#ifdef FIXED
    mark_slab(cube_pass_part(part));
#else
    mark_slab(cube_pass_part(y)); // error: this_needs_a_cube_part__y
#endif
}
