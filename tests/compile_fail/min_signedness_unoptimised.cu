/* Without its optimiser gcc has other words, and names the rule in a note. */
#include <cube/cube.h>

cube_kernel(min_signedness_unoptimised, cube_scalar(u32, b), cube_out(u32, y)) {
#ifdef FIXED
    cube_store(y, 0, cube_min(1, b));
#else
    cube_store(y, 0, cube_min(-1, b)); // error: cube: mixed signedness // gcc: initializer element is not constant
#endif
}
