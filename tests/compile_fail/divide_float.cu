/* The exact divisions are for integers. */
#include <cube/cube.h>

cube_kernel(divide_float, cube_scalar(f32, a), cube_out(f32, y)) {
#ifdef FIXED
    cube_store(y, 0, cube_floor(a / 3));
#else
    cube_store(y, 0, cube_div_floor(a, 3)); // error: cube: this operation takes integers
#endif
}
