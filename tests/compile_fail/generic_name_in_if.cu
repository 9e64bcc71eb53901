/* The preprocessor cannot read a name, and must not take it for 0. */
#include <cube/cube.h>
#define CUBE_CONFIGS (64, 32)
#define CUBE_CONFIG_NAMES ROWS, COLUMNS
#include CUBE_GENERIC_BEGIN

#ifdef FIXED
#if cube_const(0) == 64
#endif
#else
#if cube_const(ROWS) == 64 // error: cube: #if needs a constant's index // clang: token is not a valid binary operator
#endif
#endif
cube_kernel(generic_name_in_if, cube_out(i32, y)) {
    cube_store(y, 0, cube_const(ROWS));
}

#include CUBE_GENERIC_END
