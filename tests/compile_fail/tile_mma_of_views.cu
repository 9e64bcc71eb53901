/* A product multiplies tiles. */
// errors: 1
#include <cube/cube.h>

cube_tile_kernel(tile_mma_of_views, cube_part(f32, y, 64, 64), cube_in(bf16, x, 2)) {
    cube_tile_accumulator(f32, sums, 64, 64);
    cube_tile_fetch(staged, x, cube_at(0, 0), 64, 64);
#ifdef FIXED
    cube_tile_mma(sums, staged, staged);
#else
    cube_tile_mma(sums, x, x); // error: cube_tile_mma takes tiles
#endif
    cube_tile_store(y, sums);
}
