/* A client is one device and one stream. Its calls are thread-safe. */
#ifndef CUBE_CLIENT_H
#define CUBE_CLIENT_H

#include "feature.h"
#include "status.h"

CUBE__BEGIN_C

typedef struct cube_client cube_client;

typedef enum cube_backend {
    CUBE_BACKEND_CPU = 1,
    CUBE_BACKEND_CUDA = 2,
    CUBE_BACKEND_SIM = 3,
    CUBE_BACKEND_OPENCL = 4
} cube_backend;

/* Zero means the default in every field. */
typedef struct cube_client_desc {
    const char *device; /* as for cube_open */
    void *stream;       /* the caller's cudaStream_t; cudaStreamLegacy names the default stream */
    size_t memory_cap;  /* the most bytes that the client's tensors may hold at once */
    uint32_t threads;   /* CPU threads; by default $CUBE_THREADS, else one for each core. In the
                           simulator, its processors, from 4 to 132. */
    uint32_t reserved32;
    uint64_t seed; /* varies the simulator's schedule; by default $CUBE_SEED, else none */
    uint64_t reserved[11];
} cube_client_desc;

typedef struct cube_device_info {
    char device[32]; /* as cube_open takes it: "cuda:0" */
    char name[128];  /* "NVIDIA H100 80GB HBM3" */
    char isa[16];    /* "sm_90", or a level of SIMD such as "avx2" or "amx" */
    cube_backend backend;
    uint32_t features;   /* cube_feature bits */
    uint32_t processors; /* multiprocessors, or CPU threads */
    uint32_t plane_dim;
    uint32_t max_units;    /* in one cube */
    uint32_t max_cubes[3]; /* on each axis of a grid */
    size_t max_shared_bytes;
    size_t memory_bytes;
    uint64_t reserved[12];
} cube_device_info;

CUBE__REQUIRE(sizeof(cube_client_desc) == 128, "cube_client_desc has one size in C and C++");
CUBE__REQUIRE(sizeof(cube_device_info) == 320, "cube_device_info has one size in C and C++");

/* Opens "cuda", "cuda:N", "opencl", "opencl:N", "cpu" or "sim". NULL means $CUBE_DEVICE; else "sim"
 * in a simulator build; else "cuda" if a GPU answers and every linked kernel has GPU code; else
 * "cpu". On failure *client is NULL. */
CUBE__API cube_status cube_open(cube_client **client, const char *device);
CUBE__API cube_status cube_open_with(cube_client **client, const cube_client_desc *desc);

/* Waits, frees all that the client made, and returns any unreported fault. NULL is allowed. */
CUBE__API cube_status cube_close(cube_client *client);

CUBE__API cube_status cube_info(cube_client *client, cube_device_info *info);

/* Waits for all queued work, and returns the first fault since the last report. */
CUBE__API cube_status cube_wait(cube_client *client);

/* As cube_wait, but returns CUBE_PENDING where that would block. */
CUBE__API cube_status cube_poll(cube_client *client);

/* Makes the client's later work wait for all that `other` has queued so far. */
CUBE__API cube_status cube_after(cube_client *client, cube_client *other);

/* The client's cudaStream_t, or NULL on other backends. */
CUBE__API void *cube_stream(cube_client *client);

CUBE__END_C

#endif
