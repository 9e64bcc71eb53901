/* A library for plugin_host.c. Its builds differ only in NUMBER, so their kernels lie alike. */
#include <cube/cube.h>

#ifndef NUMBER
#define NUMBER 1
#endif

#define CUBE_CONFIGS (0), (1)
#include CUBE_GENERIC_BEGIN

cube_kernel(stamp, cube_scalar(u32, at), cube_out(u32, y)) {
    cube_store(y, at, NUMBER);
}

#include CUBE_GENERIC_END
