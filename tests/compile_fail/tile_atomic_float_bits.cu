/* Bitwise atomics take no floats. */
#include <cube/cube.h>

cube_tile_kernel(tile_atomic_float_bits, cube_out(f32, y, 2)) {
    cube_tile(f32, t, 4, 8);
#ifdef FIXED
    cube_tile_atomic_add(y, t, cube_at(4, 0));
#else
    cube_tile_atomic_xor(y, t, cube_at(4, 0)); // error: atomic and, or and xor work on integers
#endif
    cube_tile_store(y, t, cube_at(0, 0));
}
