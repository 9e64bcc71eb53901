/* A kernel whose constants have names. Its two configs disagree. */
#include <cube/cube.h>
#define CUBE_TYPES i32
#define CUBE_CONFIGS (7, -1), (8, 2)
#define CUBE_CONFIG_NAMES VALUE, SPARE
#include CUBE_GENERIC_BEGIN

cube_kernel(store_value, cube_out(T, y)) {
    cube_store(y, 0, cube_const(VALUE));
}

#include CUBE_GENERIC_END
