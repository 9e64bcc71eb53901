/* Each constant has a name, or none has. */
#include <cube/cube.h>
#define CUBE_CONFIGS (64, 32)
#ifdef FIXED
#define CUBE_CONFIG_NAMES ROWS, COLUMNS
#else
#define CUBE_CONFIG_NAMES ROWS
#endif
#include CUBE_GENERIC_BEGIN // error: cube: CUBE_CONFIG_NAMES has one name for each constant

cube_kernel(generic_names_count, cube_out(i32, y)) {
    cube_store(y, 0, cube_const(ROWS));
}

#include CUBE_GENERIC_END
