/* A kernel with configs, for tune.c. */
#include <cube/cube.h>

#define CUBE_CONFIGS (32), (64), (128), (256)
#include CUBE_GENERIC_BEGIN

cube_kernel(tuned_axpy, cube_scalar(f32, a), cube_in(f32, x), cube_out(f32, y),
            cube_units(cube_const(0))) {
    const usize i = ABSOLUTE_POS;
    if (i < cube_len(y))
        cube_store(y, i, a * cube_load(x, i) + cube_load(y, i));
}

#include CUBE_GENERIC_END
