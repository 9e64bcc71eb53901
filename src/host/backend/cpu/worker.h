/* One thread's share of a launch on the CPU. */
#ifndef CUBE_HOST_BACKEND_CPU_WORKER_H
#define CUBE_HOST_BACKEND_CPU_WORKER_H

#include <stdatomic.h>

#include "../shared/place.h"
#include "../shared/shared_memory.h"
#include "simd_level.h"

/* Workers take cubes in order, `chunk` at a time, so a cube may wait for an earlier one. */
typedef struct job {
    const launch_plan *plan;
    cube__entry *entry;
    const simd_level *simd; /* the device's level, which may be above the entry's */
    uint64_t cube_count;
    uint64_t chunk;
    cube_fault *fault; /* written by the worker that sets `stopped`, unless it holds one already */
    bool out_of_memory;
    atomic_bool used_fibers;
    _Alignas(64) atomic_uint_fast64_t next_cube;
    _Alignas(64) atomic_bool stopped;
} job;

typedef struct worker worker;

/* Null if there is no memory. */
worker *cube__worker_create(void);
void cube__worker_destroy(worker *self);

/* Runs cubes until none is left or the job has stopped. */
void cube__worker_run(worker *self, job *shared);

/* The level of SIMD of the job that this thread is running. */
const simd_level *cube__worker_simd(void);

#endif
