/* Only f32 has bits for a load to round away. */
#include <cube/cube.h>

#ifdef FIXED
#define ELEMENT f32
#else
#define ELEMENT f16
#endif

cube_kernel(tf32_box_of_halves, cube_bulk_in(ELEMENT, a, 2, cube_tf32_box(64))) {} // error: cube_tf32_box is for a cube_bulk_in of f32
