/* The compiler's own shuffle would take -1 for any value. */
#include <cube/cube.h>

cube_kernel(shuffle_index, cube_out(f32, y)) {
    cube_let(a, cube_load_vec(y, 0, 2));
#ifdef FIXED
    cube_store_vec(y, 0, cube_vec_shuffle(a, a, 0, 3));
#else
    cube_store_vec(y, 0, cube_vec_shuffle(a, a, 0, -1)); // error: cube: an index of cube_vec_shuffle
#endif
}
