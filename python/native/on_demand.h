/* Comes before each C file of the kernel library, whose launches then name their kernels and have
 * them compiled at first use. So pip builds none. */
#ifndef CUBE_PYTHON_ON_DEMAND_H
#define CUBE_PYTHON_ON_DEMAND_H

#include <cube/cube.h>

cube_status cube__launch_named(cube_client *client, const char *name, cube_grid grid,
                               const cube_argument *arguments, size_t count);

#undef CUBE__NEAREST
#define CUBE__NEAREST(name) #name
#define cube_launch_boxed cube__launch_named

#endif
