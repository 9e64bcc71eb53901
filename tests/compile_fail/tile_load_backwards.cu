/* The destination comes first. */
// errors: 1
#include <cube/cube.h>

cube_tile_kernel(tile_load_backwards, cube_part(f32, y, 64, 64), cube_in(bf16, x, 2)) {
    cube_tile_accumulator(f32, sums, 64, 64);
#ifdef FIXED
    cube_tile_load(sums, x, cube_at(0, 0), 0);
#else
    cube_tile_load(x, sums, cube_at(0, 0), 0); // error: with the destination first
#endif
    cube_tile_store(y, sums);
}
