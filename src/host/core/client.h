/* A client's insides, and the table that each backend fills. */
#ifndef CUBE_HOST_CORE_CLIENT_H
#define CUBE_HOST_CORE_CLIENT_H

#include <cube/detail/abi/async.h>
#include <cube/graph.h>
#include <cube/memory.h>
#include <cube/module.h>
#include <pthread.h>

#include "error.h"

/* CUDA's limits, which every backend enforces. The shared memory is a Hopper GPU's. */
enum {
    MAX_UNITS = 1024,
    MAX_UNITS_Z = 64,
    MAX_CUBES_X = INT32_MAX,
    MAX_CUBES_YZ = 65535,
    HOST_SHARED_BYTES = 232448
};

/* A launch that has passed every check, and has at least one cube. */
typedef struct launch_plan {
    const cube_kernel *kernel;
    uint32_t cubes[3];
    uint32_t units[3];
    size_t shared_bytes;
    size_t slot_count; /* for a kernel from cuTile, whose arguments are so many words */
    _Alignas(cube__tensor_map) unsigned char arguments[CUBE__MAX_ARGUMENT_BYTES];
} launch_plan;

/* A view in the argument block: see cube__parameter. */
typedef struct packed_view {
    char *data;
    size_t sizes[];
} packed_view;

static inline bool cube__has_box(const cube__parameter *parameter) {
    return (parameter->kind == CUBE__INPUT || parameter->kind == CUBE__OUTPUT) &&
           parameter->details[CUBE__BOX_ROWS] != 0;
}

static inline uint32_t cube__cluster_size(const cube_kernel *kernel) {
    return kernel->cluster[0] ? kernel->cluster[0] * kernel->cluster[1] * kernel->cluster[2] : 1;
}

static inline uint64_t cube__cube_count(const launch_plan *plan) {
    return (uint64_t)plan->cubes[0] * plan->cubes[1] * plan->cubes[2];
}

/* `rows` runs of `width` bytes: packed on the host, and `pitch` bytes apart on the device. */
typedef struct transfer {
    bool to_host;
    char *host;
    char *device;
    size_t width;
    size_t rows;
    size_t pitch;
} transfer;

/* The client's lock is held in every call but `open`, `close`, `finish` and `after`. */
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
    cube_status (*launch)(cube_client *client, launch_plan *plan);
    /* Waits for queued work, or without `block` says whether there is any. */
    cube_status (*finish)(cube_client *client, bool block);
    /* Moves a fault, if there is one, to client->fault. May be null. */
    void (*collect_fault)(cube_client *client);
    /* Orders two clients of this backend without waiting. May be null. */
    cube_status (*after)(cube_client *client, cube_client *other);
    /* Gives a module's code to the device, and takes it back. Null where none can run. */
    cube_status (*load)(cube_client *client, cube_module *module);
    void (*unload)(cube_client *client, cube_module *module);
    /* The freed bytes that it keeps, after giving them back if `trim`. May be null. */
    size_t (*pooled)(cube_client *client, bool trim);
    const struct queue *queue;
} backend;

extern const backend cube__cpu_backend;
extern const backend cube__cuda_backend;
extern const backend cube__sim_backend;

/* One allocation, or a free entry of the table. */
typedef struct slot {
    char *memory;
    size_t bytes;
    uint32_t generation; /* odd while in use */
    uint32_t next_free;  /* 1 + its index, or 0 */
    bool borrowed;
    uint32_t loans;
    uint64_t made_in;          /* the number of a capture, or 0 */
    uint64_t used_in;          /* the last capture that used it, or 0 */
    const cube_graph *keeper;  /* holds the memory of a tensor that was freed in its capture */
    struct adoption *adoption; /* who gets borrowed memory back, or null */
} slot;

struct cube_client {
    pthread_mutex_t lock;
    const backend *backend;
    void *device; /* the backend's own state */
    void *stream;
    uint64_t serial;
    cube_device_info info;
    slot *slots;
    uint32_t slot_count;
    uint32_t slot_capacity;
    uint32_t first_free; /* 1 + its index, or 0 */
    cube_memory_stats usage;
    size_t memory_cap;
    bool stream_is_callers;
    _Atomic size_t holders; /* the caller until cube_close, and each loan */

    /* Lists of what it has made. */
    cube_module *modules;
    cube_graph *graphs;
    struct cube_event *events;
    struct pinned *pinned;
    struct adoption *_Atomic given_up; /* borrowed memory that is waiting for queued work */

    cube_graph *_Atomic capture; /* that is under way, or null */
    pthread_t capturer;
    uint64_t captures; /* so far */
    bool sync;
    struct profile *profile;
    cube_fault fault;             /* the first since the last report */
    uint64_t seed;                /* as its description gave it */
    struct answer_table *answers; /* of cube_tune: one allocation, or null */
};

/* Takes the lock, or fails if the client is null or another thread is capturing. The second is for
 * calls that cannot be captured, and the third is its test alone. */
cube_status cube__lock(cube_client *client, const char *call);
cube_status cube__lock_uncaptured(cube_client *client, const char *call);
cube_status cube__refuse_capture(const cube_client *client, const char *call);

/* One holder is done with the client. The last one destroys it. */
void cube__let_go(cube_client *client);

/* Drops the lock, and names the call in the sentence if `status` is an error. */
cube_status cube__unlock(cube_client *client, const char *call, cube_status status);

/* With the lock held: reports and clears the client's fault, if it has one. */
cube_status cube__take_fault(cube_client *client);

#endif
