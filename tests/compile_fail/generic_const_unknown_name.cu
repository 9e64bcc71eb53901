/* cube_const takes the names of CUBE_CONFIG_NAMES. */
#include <cube/cube.h>
#define CUBE_CONFIGS (64, 32)
#define CUBE_CONFIG_NAMES ROWS, COLUMNS
#include CUBE_GENERIC_BEGIN

cube_kernel(generic_const_unknown_name, cube_out(i32, y)) {
#ifdef FIXED
    cube_store(y, 0, cube_const(COLUMNS));
#else
    cube_store(y, 0, cube_const(DEPTH)); // error: cube_const_is_not_in_CUBE_CONFIG_NAMES__DEPTH
#endif
}

#include CUBE_GENERIC_END
