/* The kernel of closeness.c: each row gives the output that the test has made for it. */
#include <cube/cube.h>

#define CUBE_TYPES bf16, f32, f64
#define CUBE_CONFIGS (0, 1), (1, 1)
#include CUBE_GENERIC_BEGIN

cube_kernel(pick, cube_in(T, first), cube_in(T, second), cube_out(T, y)) {
    cube_store(y, ABSOLUTE_POS,
               cube_const(0) ? cube_load(second, ABSOLUTE_POS) : cube_load(first, ABSOLUTE_POS));
}

#include CUBE_GENERIC_END
