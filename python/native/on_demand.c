#include "on_demand.h"

#undef cube_launch_boxed

/* `config` may be null. */
typedef cube_status finder(cube_client *client, const cube_kernel **kernel, const char *name,
                           const cube_shape *config);

/* _library.py sets it. */
CUBE__API finder *cube_python_finder;

cube_status cube__launch_named(cube_client *client, const char *name, cube_grid grid,
                               const cube_argument *arguments, size_t count) {
    const cube_shape *config = NULL;
    const cube_kernel *kernel = NULL;
    for (size_t i = 0; i < count; i++)
        if (arguments[i].kind == CUBE__ARGUMENT_CONFIG)
            config = &arguments[i].as.list;
    CUBE_TRY(cube_python_finder(client, &kernel, name, config));
    return cube_launch_boxed(client, kernel, grid, arguments, count);
}
