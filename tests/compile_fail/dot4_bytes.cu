/* A lane holds four bytes. */
#include <cube/cube.h>

cube_kernel(dot4_bytes, cube_in(i8, x), cube_out(i32, y)) {
#ifdef FIXED
    cube_let(a, cube_bitcast(cube_vec(u32, 4), cube_load_vec(x, 0, 16)));
#else
    cube_let(a, cube_load_vec(x, 0, 16));
#endif
    cube_store_vec(y, 0, cube_dot4_i8(a, a, 0)); // error: cube_bitcast packs bytes
}
