/* Indices are integers. */
#include <cube/cube.h>

cube_tile_kernel(tile_argsort_floats, cube_out(f32, y, 2)) {
    cube_tile(f32, t, 4, 8);
    cube_tile(u8, indices, 4, 8);
#ifdef FIXED
    cube_tile_argsort(indices, t, CUBE_ASCENDING);
#else
    cube_tile_argsort(t, indices, CUBE_ASCENDING); // error: a tile of indices has an integer type that holds the largest one
#endif
    cube_tile_store(y, t, cube_at(0, 0));
}
