/* A permutation repeats no axis. */
#include <cube/cube.h>

cube_tile_kernel(tile_permute_axes, cube_out(f32, y, 2)) {
    cube_tile(f32, t, 4, 8);
    cube_tile(f32, tall, 8, 4);
#ifdef FIXED
    cube_tile_permute(t, tall, 1, 0);
#else
    cube_tile_permute(t, tall, 1, 1); // error: cube_tile_permute names each axis of the tile once
#endif
    cube_tile_store(y, t, cube_at(0, 0));
}
