/* One cube's shared memory: the dynamic part, then each declaration as it is first reached. */
#ifndef CUBE_HOST_BACKEND_SHARED_SHARED_MEMORY_H
#define CUBE_HOST_BACKEND_SHARED_SHARED_MEMORY_H

#include "../../launch/plan.h"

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
