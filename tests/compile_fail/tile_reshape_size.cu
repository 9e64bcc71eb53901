/* A reshape neither pads nor drops. */
#include <cube/cube.h>

cube_tile_kernel(tile_reshape_size, cube_out(f32, y, 2)) {
    cube_tile(f32, t, 4, 8);
    cube_tile(f32, flat, 32);
    cube_tile(f32, shorter, 24);
#ifdef FIXED
    cube_tile_reshape(t, flat);
#else
    cube_tile_reshape(t, shorter); // error: cube_tile_reshape keeps the number of elements
#endif
    cube_tile_store(y, t, cube_at(0, 0));
}
