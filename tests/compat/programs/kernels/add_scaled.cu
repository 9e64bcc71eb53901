#include <cube/cube.h>
#define CUBE_TYPES f16, f32
#define CUBE_CONFIGS (1, 0), (2, 10)
#include CUBE_GENERIC_BEGIN

cube_kernel(add_scaled, cube_scalar(i32, factor), cube_in(T, x), cube_out(f32, y)) {
    const usize i = ABSOLUTE_POS;
    if (i < cube_len(y))
        cube_store(y, i,
                   cube_load(y, i) + factor * cube_const(0) * cube_load(x, i) + cube_const(1));
}

#include CUBE_GENERIC_END
