/* What the backends that run on the host have in common. */
#ifndef CUBE_HOST_BACKEND_SHARED_HOST_DEVICE_H
#define CUBE_HOST_BACKEND_SHARED_HOST_DEVICE_H

#include "../../core/client.h"

/* Entries of a backend table. Launches on the host finish before they return. */
cube_status cube__host_copy(cube_client *client, const transfer *piece);
cube_status cube__host_finish(cube_client *client, bool block);

/* Fills in the limits that do not depend on the backend. */
void cube__host_describe(cube_device_info *info);

/* Reads a whole number from the environment, leaving *value alone if the variable is unset. */
cube_status cube__read_setting(const char *variable, uint64_t low, uint64_t high, uint64_t *value);

/* The place of a cube's unit, set to run that unit alone. */
cube__place cube__place_of(const launch_plan *plan, void *runtime, uint64_t cube, uint32_t unit);

/* Makes the place of a cube's first unit into that of another. */
void cube__move_to_unit(cube__place *first, uint32_t unit);

/* Fills in a fault's names, and one of its places. */
void cube__name_fault(cube_fault *fault, const launch_plan *plan, const char *view);
void cube__locate_fault(cube_fault_place *place, const launch_plan *plan, cube__site site,
                        uint64_t cube, uint32_t unit);

/* One cube's shared memory: the dynamic part, then each declaration as it is first reached. */
enum { MOST_SHARED_VIEWS = 256, SHARED_ALIGNMENT = 128 };
enum { ARENA_BYTES = HOST_SHARED_BYTES + (MOST_SHARED_VIEWS + 1) * SHARED_ALIGNMENT };

typedef struct shared_layout {
    size_t dynamic_bytes;
    size_t static_bytes;
    size_t count;
    struct {
        const void *key;
        size_t offset;
        size_t bytes;
    } views[MOST_SHARED_VIEWS];
} shared_layout;

void cube__reset_shared(shared_layout *layout, size_t dynamic_bytes);

/* The offset of a declaration in the arena, as cube__cpu_shared defines them. If it does not fit,
 * this gives SIZE_MAX and sets the fault's kind and figures. */
size_t cube__place_shared(shared_layout *layout, const void *key, size_t *bytes, cube_fault *fault);

#endif
