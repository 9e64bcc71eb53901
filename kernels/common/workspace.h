/* Memory that a call holds only until its work is done. */
#ifndef CUBE_KERNELS_COMMON_WORKSPACE_H
#define CUBE_KERNELS_COMMON_WORKSPACE_H

#include <cube/kernels.h>

/* Frees a workspace in stream order, and gives the status of the work that used it. */
static inline cube_status after_freeing(cube_client *client, cube_tensor workspace,
                                        cube_status status) {
    (void)cube_free(client, workspace);
    return status;
}

#endif
