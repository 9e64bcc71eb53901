/* y = a * x + y. The whole file repeats once for each type. */
#include <cube/device.h>
#define CUBE_TYPES CUBE_NUMERIC
#include CUBE_GENERIC_BEGIN

cube_kernel(axpy, cube_scalar(T, a), cube_in(T, x), cube_out(T, y)) {
    usize i = ABSOLUTE_POS;
    if (i < cube_len(y))
        cube_store(y, i, a * cube_load(x, i) + cube_load(y, i));
}

#include CUBE_GENERIC_END
