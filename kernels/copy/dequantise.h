/* cube_copy of a quantised x. */
#ifndef CUBE_KERNELS_COPY_DEQUANTISE_H
#define CUBE_KERNELS_COPY_DEQUANTISE_H

#include <cube/kernels.h>

/* x has out's shape, and either is quantised. */
cube_status cube_library_copy_blocks(cube_client *client, cube_tensor out, cube_tensor x);

#endif
