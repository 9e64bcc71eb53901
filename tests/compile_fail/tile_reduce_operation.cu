/* A tile has no mean or argmax. */
#include <cube/cube.h>

cube_tile_kernel(tile_reduce_operation, cube_out(f32, y, 2)) {
    cube_tile(f32, values, 4, 8);
    cube_tile(f32, results, 4, 1);
#ifdef FIXED
    cube_tile_reduce(results, values, CUBE_MAX, 1);
#else
    cube_tile_reduce(results, values, CUBE_ARGMAX, 1); // error: cube: the operation is CUBE_SUM, CUBE_PROD, CUBE_MIN or CUBE_MAX
#endif
    cube_tile_store(y, results, cube_at(0, 0));
}
