/* A name that is a macro would stand for its value, and not for the constant. */
// only: gcc
#include <cube/cube.h>
#ifndef FIXED
#define HEIGHT 16 // error: expected identifier
#endif
#define CUBE_CONFIGS (64)
#define CUBE_CONFIG_NAMES HEIGHT
#include CUBE_GENERIC_BEGIN

cube_kernel(generic_name_is_macro, cube_out(i32, y)) {
    cube_store(y, 0, cube_const(HEIGHT));
}

#include CUBE_GENERIC_END
