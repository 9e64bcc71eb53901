/* The CPU backend's threads. The thread that launches is one of them. */
#ifndef CUBE_HOST_BACKEND_CPU_THREAD_POOL_H
#define CUBE_HOST_BACKEND_CPU_THREAD_POOL_H

#include "worker.h"

typedef struct pool pool;

cube_status cube__pool_create(pool **created, uint32_t threads);
void cube__pool_destroy(pool *self);

/* Returns when the job is done. */
cube_status cube__pool_run(pool *self, job *shared);

/* For the child of a fork, between jobs. The next job that needs threads starts new ones. */
void cube__pool_forget_threads(pool *self);

#endif
