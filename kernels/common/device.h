/* What the launchers ask about a device. */
#ifndef CUBE_KERNELS_COMMON_DEVICE_H
#define CUBE_KERNELS_COMMON_DEVICE_H

#include <cube/kernels.h>

/* Whether to take the paths for a GPU, as the simulator does. */
static inline bool cube_library_on_gpu(cube_client *client, uint32_t *processors) {
    cube_device_info info;
    (void)cube_info(client, &info);
    *processors = info.processors;
    return info.backend != CUBE_BACKEND_CPU;
}

static inline bool is_hopper(cube_client *client, uint32_t *processors) {
    cube_device_info info;
    (void)cube_info(client, &info);
    *processors = info.processors;
    return info.features & CUBE_FEATURE_SM90A;
}

#endif
