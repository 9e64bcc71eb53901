/* The program or library that holds a kernel. After dlclose, its address may hold anything. */
#ifndef CUBE_HOST_LAUNCH_ORIGIN_H
#define CUBE_HOST_LAUNCH_ORIGIN_H

#include "descriptor.h"

typedef struct code_origin {
    uint64_t build; /* a hash, or 0 for a kernel that was made at run time */
    uintptr_t base;
    bool in_library; /* so it can be unloaded */
} code_origin;

/* The kernel is not read, and may be gone. */
code_origin cube__origin_of(const cube_kernel *kernel);

static inline bool cube__same_origin(code_origin a, code_origin b) {
    return a.build == b.build && a.base == b.base;
}

/* How many libraries the process has unloaded. Until that changes, an address keeps its origin. */
uint64_t cube__count_unloads(void);

#endif
