/* A thread that makes one check again and again. */
#ifndef CUBE_COMM_WATCH_H
#define CUBE_COMM_WATCH_H

#include <pthread.h>
#include <semaphore.h>

#include "comm.h"

typedef struct watch {
    bool (*check)(void *context); /* false ends the thread */
    void *context;
    bool started;
    pthread_t thread;
    sem_t stop;
} watch;

cube_status cube__comm_start_watch(watch *self, bool (*check)(void *context), void *context);

/* Waits for a check that is under way. It takes a zeroed watch too. */
void cube__comm_stop_watch(watch *self);

#endif
