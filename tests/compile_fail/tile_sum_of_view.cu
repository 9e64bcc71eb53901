/* A reduction takes a tile. */
// errors: 1
#include <cube/cube.h>

cube_tile_kernel(tile_sum_of_view, cube_part(f32, y, 64, 64), cube_in(bf16, x, 2)) {
    cube_tile_fetch(staged, x, cube_at(0, 0), 64, 64);
#ifdef FIXED
    cube_store(y, 0, 0, cube_tile_sum(staged));
#else
    cube_store(y, 0, 0, cube_tile_sum(x)); // error: this takes a tile
#endif
}
