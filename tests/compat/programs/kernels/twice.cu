#include <cube/cube.h>
#define CUBE_TYPES f32
#define CUBE_CONFIGS (1), (2), (3)
#include CUBE_GENERIC_BEGIN

cube_kernel(twice, cube_in(T, x), cube_out(T, y)) {
    if (ABSOLUTE_POS < cube_len(y))
        cube_store(y, ABSOLUTE_POS, cube_const(0) * cube_load(x, ABSOLUTE_POS));
}

#include CUBE_GENERIC_END
