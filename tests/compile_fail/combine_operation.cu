/* CUBE_MEAN combines no pair. */
#include <cube/cube.h>

cube_kernel(combine_operation, cube_out(i32, y)) {
#ifdef FIXED
    cube_store(y, 0, cube_combine(CUBE_SUM, cube_load(y, 0), 1));
#else
    cube_store(y, 0, cube_combine(CUBE_MEAN, cube_load(y, 0), 1)); // error: cube: the operation is CUBE_SUM
#endif
}
