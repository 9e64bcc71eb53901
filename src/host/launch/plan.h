/* What a launch hands to a backend. */
#ifndef CUBE_HOST_LAUNCH_PLAN_H
#define CUBE_HOST_LAUNCH_PLAN_H

#include "../core/device_limits.h"
#include "descriptor.h"

/* A launch that has passed every check, and has at least one cube. */
typedef struct launch_plan {
    const cube_kernel *kernel;
    uint32_t cubes[3];
    uint32_t units[3];
    size_t shared_bytes;
    size_t slot_count; /* for a kernel from cuTile, whose arguments are so many words */
    _Alignas(cube__tensor_map) unsigned char arguments[CUBE__MAX_BLOCK_BYTES];
} launch_plan;

/* A view in the argument block: see cube__parameter. */
typedef struct packed_view {
    char *data;
    size_t sizes[];
} packed_view;

/* bulk_checks.c. Whether TMA can read a cube_streamed argument. It tells the kernel so too, and a
 * backend that has asked must then fill in the maps. */
bool cube__take_streamed(const cube__parameter *parameter, launch_plan *plan);

static inline uint64_t cube__cube_count(const launch_plan *plan) {
    return (uint64_t)plan->cubes[0] * plan->cubes[1] * plan->cubes[2];
}

#endif
