/* Products of i8 are summed in i32. */
#include <cube/cube.h>

cube_kernel(group_product_types, cube_units(128), cube_needs(CUBE_FEATURE_SM90A)) {
    cube_shared_swizzled(i8, s, 0, 64);
#ifdef FIXED
    cube_fragment(i32, sums, 64);
#else
    cube_fragment(f32, sums, 64);
#endif
    cube_group_mma(sums, s, s, 0, false); // error: a group multiplies floats but f64 into f32, and i8 into i32
}
