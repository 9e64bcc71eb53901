/* A float would lose its fraction in integer lanes. */
#include <cube/cube.h>

cube_kernel(vector_float_scalar, cube_scalar(f32, gain), cube_out(u8, y)) {
    const cube_vec(u8, 16) bytes = cube_load_vec(y, 0, 16);
#ifdef FIXED
    cube_store_vec(y, 0, cube_vec_cast(f32, bytes) * gain);
#else
    cube_store_vec(y, 0, bytes * gain); // error: cannot convert // nvcc: cube: integer lanes take an integer scalar
#endif
}
