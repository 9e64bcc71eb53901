/* nvcc would drop the call and all that follows it. */
// only: nvcc
#include <cube/cube.h>

#ifdef FIXED
cube_fn
#else
static
#endif
f32 doubled(f32 value) {
    return 2 * value;
}

cube_kernel(helper_without_cube_fn, cube_out(f32, y)) {
    cube_store(y, 0, doubled(cube_load(y, 0))); // error: calling a __host__ function("doubled(float)")
}
