/* T is the element type, and so is no name for a count of tokens. */
// errors: 1
// no line from: gcc nvcc
#include <cube/cube.h>
#define CUBE_TYPES f32, f16
#include CUBE_GENERIC_BEGIN

#ifdef FIXED
cube_kernel(generic_parameter_named_t, cube_out(T, y), cube_scalar(i32, tokens)) {
#else
cube_kernel(generic_parameter_named_t, cube_out(T, y), cube_scalar(i32, T)) { // error: T and U are types in a generic file
#endif
    cube_store(y, 0, (cube_compute(T))1);
}

#include CUBE_GENERIC_END
