/* The CUDA backend's state, shared by its files. */
#ifndef CUBE_HOST_BACKEND_CUDA_DEVICE_H
#define CUBE_HOST_BACKEND_CUDA_DEVICE_H

#include <cuda_runtime_api.h>

#include "../../core/client.h"

/* What a kernel's first launch on a client finds out. */
typedef struct loaded_kernel {
    const cube_kernel *kernel;
    void *handle;
    uint32_t max_units;
    size_t static_shared;
    bool starts_early; /* it is cube_dependent, and its code has the wait */
} loaded_kernel;

typedef struct cuda_device {
    int ordinal;
    bool alone; /* the process sees no other GPU, so this one is always current */
    bool owns_stream;
    cudaMemPool_t pool;
    cube__gpu_state *state;
    cube__gpu_report *report;
    void *encode_map;      /* found at first use */
    loaded_kernel *loaded; /* a hash table, at most half full */
    size_t loaded_count;
    size_t loaded_capacity;
} cuda_device;

/* CUBE_OK for cudaSuccess, else the status and the sentence for the error. */
cube_status cube__cuda_status(cudaError_t error, const char *call);
#define CUDA(function, ...) cube__cuda_status(function(__VA_ARGS__), #function)

/* Runs a call that gives a cube_status with the client's device current, and then puts the
 * caller's device back. */
#define ON_DEVICE(client, ...) \
    __extension__({ \
        const cuda_device *const used = (cuda_device *)(client)->device; \
        const int ours = used->ordinal; \
        int theirs = ours; \
        cube_status outcome = used->alone ? CUBE_OK : CUDA(cudaGetDevice, &theirs); \
        if (outcome == CUBE_OK && theirs != ours) \
            outcome = CUDA(cudaSetDevice, ours); \
        if (outcome == CUBE_OK) \
            outcome = (__VA_ARGS__); \
        if (theirs != ours) \
            (void)cudaSetDevice(theirs); \
        outcome; \
    })

cube_status cube__cuda_queue_copy(cudaStream_t stream, const transfer *piece);

/* Fills in the maps of the parameters that have boxes. */
cube_status cube__cuda_encode_maps(cuda_device *device, launch_plan *plan);

cube_status cube__cuda_accept(cube_client *client, const cube_kernel *kernel);
cube_status cube__cuda_launch(cube_client *client, launch_plan *plan);

cube_status cube__cuda_load(cube_client *client, cube_module *module);
void cube__cuda_unload(cube_client *client, cube_module *module);
cube_status cube__cuda_launch_cutile(cube_client *client, launch_plan *plan);

#endif
