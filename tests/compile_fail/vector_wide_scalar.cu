/* A limit of 300 would be 44 in these lanes. */
// needs: optimiser
// no line from: nvcc
#include <cube/cube.h>

cube_kernel(vector_wide_scalar, cube_scalar(i32, limit), cube_out(u8, y)) {
    const cube_vec(u8, 16) bytes = cube_load_vec(y, 0, 16);
#ifdef FIXED
    cube_store(y, 0, cube_vec_any((bytes << limit) + 1 > 200) + cube_vec_any(cube_vec_cast(i32, bytes) > limit));
#else
    cube_store(y, 0, cube_vec_any(bytes > limit)); // error: truncation // nvcc: cube_scalar_may_not_fit_in_the_lanes_of_the_vector
#endif
}
