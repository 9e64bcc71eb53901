#include "watch.h"

#include <signal.h>
#include <string.h>
#include <time.h>

enum { PAUSE_NANOSECONDS = 50000000, SECOND = 1000000000 };

static bool is_stopped_in_a_pause(watch *self) {
    struct timespec until;
    clock_gettime(CLOCK_REALTIME, &until);
    until.tv_nsec += PAUSE_NANOSECONDS;
    until.tv_sec += until.tv_nsec / SECOND;
    until.tv_nsec %= SECOND;
    return sem_timedwait(&self->stop, &until) == 0;
}

static void *keep_watch(void *argument) {
    watch *self = argument;
    while (!is_stopped_in_a_pause(self) && self->check(self->context))
        continue;
    return NULL;
}

/* The thread starts with signals blocked, which leaves those to the program's own threads. */
cube_status cube__comm_start_watch(watch *self, bool (*check)(void *), void *context) {
    sigset_t all, before;
    *self = (watch){.check = check, .context = context};
    sem_init(&self->stop, false, 0);
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    const int error = pthread_create(&self->thread, NULL, keep_watch, self);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    self->started = !error;
    return error ? cube_fail(CUBE_ERROR_MEMORY, "a thread did not start: %s", strerror(error))
                 : CUBE_OK;
}

void cube__comm_stop_watch(watch *self) {
    if (!self->started)
        return;
    sem_post(&self->stop);
    pthread_join(self->thread, NULL);
    sem_destroy(&self->stop);
    self->started = false;
}
