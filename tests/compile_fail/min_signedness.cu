/* C would turn a negative operand into a huge one. */
// needs: optimiser
#include <cube/cube.h>

cube_kernel(min_signedness, cube_scalar(i32, a), cube_scalar(u32, b), cube_out(i32, y)) {
#ifdef FIXED
    cube_store(y, 0, cube_min(a, (i32)b));
#else
    cube_store(y, 0, cube_min(a, b)); // error: cube: mixed signedness
#endif
}
