/* Two parts fill the whole. */
#include <cube/cube.h>

cube_tile_kernel(tile_join_shapes, cube_out(f32, y, 2)) {
    cube_tile(f32, t, 4, 8);
    cube_tile(f32, half, 4, 4);
#ifdef FIXED
    cube_tile_join(t, half, half, 1);
#else
    cube_tile_join(t, half, half, 0); // error: two parts add up to the whole on the axis
#endif
    cube_tile_store(y, t, cube_at(0, 0));
}
