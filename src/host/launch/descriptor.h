/* Reading a kernel's descriptor. */
#ifndef CUBE_HOST_LAUNCH_DESCRIPTOR_H
#define CUBE_HOST_LAUNCH_DESCRIPTOR_H

#include <cube/detail/abi/async.h>
#include <cube/launch.h>

#include "../core/error.h"

/* Whether this libcube can read the descriptor. */
cube_status cube__check_descriptor(const cube_kernel *kernel);

static inline bool cube__has_box(const cube__parameter *parameter) {
    return (parameter->kind == CUBE__INPUT || parameter->kind == CUBE__OUTPUT) &&
           parameter->details[CUBE__BOX_ROWS] != 0;
}

static inline uint32_t cube__cluster_size(const cube_kernel *kernel) {
    return kernel->cluster[0] ? kernel->cluster[0] * kernel->cluster[1] * kernel->cluster[2] : 1;
}

#endif
