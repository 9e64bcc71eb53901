/* The CUDA backend's state, shared by its files. */
#ifndef CUBE_HOST_BACKEND_CUDA_DEVICE_H
#define CUBE_HOST_BACKEND_CUDA_DEVICE_H

#include <cuda_runtime_api.h>

#include "../../core/client.h"
#include "../../launch/known.h"
#include "../../launch/plan.h"
#include "driver.h"

enum { STAGING_BYTES = 1 << 20 };

/* In pinned memory, which the device can reach and a queued copy may read at any time. */
typedef struct mapped_block {
    cube__gpu_report report;
    cube__gpu_state first_state;
    char staging[STAGING_BYTES]; /* see copy.c */
} mapped_block;

typedef struct cuda_device {
    int ordinal;
    CUcontext context;
    bool owns_stream;
    cudaMemPool_t pool; /* null on a GPU that has none */
    cube__gpu_state *state;
    mapped_block *mapped;
    size_t staged_bytes;
} cuda_device;

/* status.c. CUBE_OK for success, else the status and the sentence for the error. */
cube_status cube__cuda_status(cudaError_t error, const char *call);
cube_status cube__driver_status(CUresult error, const char *call);
#define CUDA(function, ...) cube__cuda_status(function(__VA_ARGS__), #function)
#define DRIVER(function, ...) cube__driver_status(cube__driver.function(__VA_ARGS__), #function)

/* For a call whose failure changes nothing: the thread's sentence stays as it is. */
cube_status cube__cuda_ignore(cudaError_t error);

/* context.c. Binding finds the client's context and enters it. */
cube_status cube__cuda_bind(cube_client *client, void **before);
cube_status cube__cuda_enter(cube_client *client, void **before);
void cube__cuda_leave(cube_client *client, void *before);

/* Runs a call that gives a cube_status with the client's context current, and then puts the
 * caller's back. Every call of the runtime needs this, even one that only frees or asks: in a
 * thread with no context, it would make one on GPU 0. */
#define ON_DEVICE(client, ...) \
    __extension__({ \
        void *callers_context; \
        cube_status outcome = cube__cuda_enter(client, &callers_context); \
        if (outcome == CUBE_OK) { \
            outcome = (__VA_ARGS__); \
            cube__cuda_leave(client, callers_context); \
        } \
        outcome; \
    })
#define QUIETLY_ON_DEVICE(client, call) (void)ON_DEVICE(client, cube__cuda_ignore(call))

/* stream.c, inside ON_DEVICE. The first is the stream for the client's work from this thread. */
cudaStream_t cube__cuda_stream(const cube_client *client);
bool cube__cuda_is_captured(cudaStream_t stream);
cudaError_t cube__cuda_synchronize(cudaStream_t stream);

/* memory.c. The last is for inside ON_DEVICE. */
cube_status cube__cuda_allocate(cube_client *client, size_t bytes, bool zeroed, void **memory);
void cube__cuda_release(cube_client *client, void *memory, size_t bytes);
size_t cube__cuda_pooled(cube_client *client, bool trim);
cube_status cube__cuda_borrow(cube_client *client, void *memory, size_t bytes);
cube_status cube__cuda_make_pool(cuda_device *device);

/* copy.c. The first does not wait. */
cube_status cube__cuda_queue_copy(cube_client *client, const transfer *piece);
cube_status cube__cuda_copy(cube_client *client, const transfer *piece);

/* tensor_map.c. Fills in the maps of the parameters that have them. */
cube_status cube__cuda_encode_maps(launch_plan *plan, bool has_tma);

/* pool.c. The first is part of loading a kernel. The second writes a launch's cube__allowance, and
 * gives all its dynamic shared memory. */
cube_status cube__cuda_measure_pool(cube_client *client, const cube_kernel *kernel,
                                    CUfunction function, loaded_kernel *loaded);
cube_status cube__cuda_allow_pool(const cube_client *client, const loaded_kernel *loaded,
                                  launch_plan *plan, size_t *dynamic_bytes);

/* launch.c */
cube_status cube__cuda_accept(cube_client *client, const cube_kernel *kernel);
bool cube__cuda_has_code(cube_client *client, const known_kernel *known);
cube_status cube__cuda_launch(cube_client *client, launch_plan *plan);

/* module.c */
cube_status cube__cuda_load(cube_client *client, cube_module *module);
void cube__cuda_unload(cube_client *client, cube_module *module);

#endif
