/* Reading a kernel's descriptor. One of version 1 is shorter than the struct, so none is copied
 * whole. */
#ifndef CUBE_HOST_LAUNCH_DESCRIPTOR_H
#define CUBE_HOST_LAUNCH_DESCRIPTOR_H

#include <cube/detail/abi/staging.h>
#include <cube/launch.h>

#include "../core/error.h"

/* Whether this libcube can read the descriptor. */
cube_status cube__check_version(const cube_kernel *kernel);

/* Whether it knows all that an instance asks for. Instances of one kernel may differ in that. */
cube_status cube__check_flags(const cube_kernel *instance);

/* "ROWS=128", the separator, "COLUMNS=64"; or the values alone, where they have no names. */
text cube__constants_text(const cube_kernel *instance, const char *separator);

/* "[ROWS=128, COLUMNS=64]". */
text cube__config_text(const cube_kernel *instance);

static inline bool cube__has_box(const cube__parameter *parameter) {
    return (parameter->kind == CUBE__INPUT || parameter->kind == CUBE__OUTPUT) &&
           parameter->details[CUBE__BOX_ROWS] != 0;
}

static inline bool cube__is_streamed(const cube__parameter *parameter) {
    return parameter->kind == CUBE__INPUT && !cube__has_box(parameter) &&
           parameter->details[CUBE__BOX_MAP] != 0;
}

/* Version 1 may have the flag's bit by chance. */
static inline bool cube__has_pool(const cube_kernel *kernel) {
    return kernel->version > 1 && kernel->flags & CUBE__POOLED;
}

/* What a kernel takes from its pool: `certain` in its body, and `likely` with the helpers that it
 * may call. */
typedef struct pool_demand {
    size_t certain, likely, spare;
    bool hopper;
} pool_demand;

pool_demand cube__pool_demand(const cube_kernel *instance);

static inline uint32_t cube__cluster_size(const cube_kernel *kernel) {
    return kernel->cluster[0] ? kernel->cluster[0] * kernel->cluster[1] * kernel->cluster[2] : 1;
}

#endif
