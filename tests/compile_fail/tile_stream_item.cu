/* A stream takes fetches. */
// errors: 1
#include <cube/cube.h>

cube_tile_kernel(tile_stream_item, cube_part(f32, y, 64, 64), cube_in(bf16, x, 2)) {
    cube_tile_accumulator(f32, sums, 64, 64);
#ifdef FIXED
    cube_tile_stream(step, 2, cube_fetch(rows, x, cube_at(step, 0), 64, 64)) {
#else
    cube_tile_stream(step, 2, cube_fetch(rows, x, cube_at(step, 0), 64, 64), 3) { // error: a stream takes cube_fetch
#endif
        cube_tile_mma(sums, rows, rows);
    }
    cube_tile_store(y, sums);
}
