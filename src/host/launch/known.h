/* The kernels that a client has captured, or loaded onto a GPU. What it knows of one is dropped
 * when the kernel's library is found to have been closed. The client's lock is held. */
#ifndef CUBE_HOST_LAUNCH_KNOWN_H
#define CUBE_HOST_LAUNCH_KNOWN_H

#include "../queue/need.h"
#include "descriptor.h"
#include "origin.h"

/* What a kernel's first launch on a GPU finds out. */
typedef struct loaded_kernel {
    void *handle; /* null until then */
    uint32_t max_units;
    size_t static_shared;
    pool_demand pool;
    size_t shared_share; /* what each cube may have, with as many resident as can be */
    bool has_tma;
    bool starts_early; /* it is cube_dependent, and its code has the wait */
} loaded_kernel;

typedef struct known_kernel {
    table_link link; /* its key is the descriptor */
    code_origin origin;
    uint64_t unloads; /* the process's count when the kernel was last known to be there */
    need *need;
    loaded_kernel loaded;
    char name[]; /* for messages that come after the descriptor has gone */
} known_kernel;

/* Finds or starts the record of a kernel that the caller is launching. */
cube_status cube__know_kernel(cube_client *client, const cube_kernel *kernel, known_kernel **known);

/* These take a kernel that may be gone. Forgetting one breaks the graphs that use it. The second
 * does so if its library has been closed, and else gives its record, if it has one. */
void cube__forget_kernel(cube_client *client, const cube_kernel *kernel);
known_kernel *cube__recheck_kernel(cube_client *client, const cube_kernel *kernel);

#endif
