/* A fetched tile is read-only. */
// errors: 1
#include <cube/cube.h>

cube_tile_kernel(tile_write_fetched, cube_part(f32, y, 64, 64), cube_in(bf16, x, 2)) {
    cube_tile_accumulator(f32, sums, 64, 64);
    cube_tile_fetch(staged, x, cube_at(0, 0), 64, 64);
#ifdef FIXED
    cube_tile_set(sums, (v, staged), 2 * v);
#else
    cube_tile_set(staged, (v, staged), 2 * v); // error: a fetched tile is read-only
#endif
    cube_tile_store(y, sums);
}
