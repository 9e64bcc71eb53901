/* 300 is not a u8, and the operation works in the first operand's type. */
// needs: optimiser
#include <cube/cube.h>

cube_kernel(saturating_operand, cube_scalar(u8, a), cube_out(u8, y)) {
#ifdef FIXED
    cube_store(y, 0, cube_saturating_add(a, 200));
#else
    cube_store(y, 0, cube_saturating_add(a, 300)); // error: cube: one operand may not fit
#endif
}
