/* An operation on elements takes a tile. */
// errors: 1
#include <cube/cube.h>

cube_tile_kernel(tile_map_of_view, cube_part(f32, y, 64, 64), cube_in(bf16, x, 2)) {
    cube_tile_accumulator(f32, sums, 64, 64);
#ifdef FIXED
    cube_tile_map(sums, v, v + 1);
#else
    cube_tile_map(x, v, v + 1); // error: this takes a tile
#endif
    cube_tile_store(y, sums);
}
