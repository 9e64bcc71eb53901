/* What a backend supplies, and the table of them all. */
#ifndef CUBE_HOST_CORE_BACKEND_H
#define CUBE_HOST_CORE_BACKEND_H

#include <cube/module.h>

#include "error.h"

struct known_kernel;
struct launch_plan;

/* `rows` runs of `width` bytes: packed on the host, and `pitch` bytes apart on the device. */
typedef struct transfer {
    bool to_host;
    char *host;
    char *device;
    size_t width;
    size_t rows;
    size_t pitch;
} transfer;

/* The client's lock is held in every call but `open`, `close`, `finish`, `after`, `enter`, `leave`
 * and `after_fork`.
 */
typedef struct backend {
    cube_status (*open)(cube_client *client, int ordinal, const cube_client_desc *desc);
    void (*close)(cube_client *client);
    cube_status (*allocate)(cube_client *client, size_t bytes, bool zeroed, void **memory);
    void (*release)(cube_client *client, void *memory, size_t bytes);
    /* Accepts or refuses the caller's own memory. */
    cube_status (*borrow)(cube_client *client, void *memory, size_t bytes);
    /* Hears that the caller has the address of this memory. May be null. */
    void (*lend)(cube_client *client, void *memory, size_t bytes);
    /* Is done with the host memory when it returns. */
    cube_status (*copy)(cube_client *client, const transfer *transfer);
    /* Whether the kernel has code for this device. */
    cube_status (*accept)(cube_client *client, const cube_kernel *kernel);
    cube_status (*launch)(cube_client *client, struct launch_plan *plan);
    /* Waits for queued work, or without `block` says whether there is any. */
    cube_status (*finish)(cube_client *client, bool block);
    /* Moves a fault, if there is one, to client->fault. May be null. */
    void (*collect_fault)(cube_client *client);
    /* Orders two clients of this backend without waiting. May be null. */
    cube_status (*after)(cube_client *client, cube_client *other);
    /* Hears that the caller has the client's stream, with or without the lock. May be null. */
    void (*expose)(cube_client *client);
    /* Gives a module's code to the device, and takes it back. Null where none can run. */
    cube_status (*load)(cube_client *client, cube_module *module);
    void (*unload)(cube_client *client, cube_module *module);
    /* The freed bytes that it keeps, after giving them back if `trim`. May be null. */
    size_t (*pooled)(cube_client *client, bool trim);
    /* Make the device current in this thread, and put back what was. Null on the host. */
    cube_status (*enter)(cube_client *client, void **before);
    void (*leave)(cube_client *client, void *before);
    /* Whether the code that it loaded is still there, though the kernel's library may have been
     * closed and opened again. May be null. */
    bool (*has_code)(cube_client *client, const struct known_kernel *known);
    /* Frees the code that it loaded for a kernel. May be null. */
    void (*forget)(struct known_kernel *known);
    /* In the child of a fork, with no lock: forgets the parent's threads. May be null. */
    void (*after_fork)(cube_client *client);
    bool lost_in_fork; /* its clients do not work in the child */
    const struct queue *queue;
} backend;

/* A row of the table in backends.c. */
typedef struct backend_row {
    const char *name; /* as cube_open takes it */
    const backend *backend;
    bool numbered;     /* it may have any number of devices, each opened as name:N */
    bool takes_stream; /* from cube_client_desc */
    bool hidden;       /* `cube info` describes it only when asked by name */
} backend_row;

/* It ends with a null name. */
extern const backend_row cube__backends[];

/* Finds the backend, and the number of its device, in a name such as "cuda:1". */
cube_status cube__parse_device(const char *device, const backend_row **found, int *ordinal);

/* "cpu, cuda, cuda:N, opencl, opencl:N or sim". */
text cube__device_names(void);

#endif
