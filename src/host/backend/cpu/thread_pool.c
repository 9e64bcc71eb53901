#include "thread_pool.h"

#include <fenv.h>
#include <pthread.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <time.h>

/* After a job, helpers spin this long for the next, which costs less than waking them. */
enum { SPIN_NANOSECONDS = 200000, SPINS_BETWEEN_YIELDS = 64 };

/* `state` holds the job's number above these bits. A helper joins only while the job is open, so
 * a short job never waits for a helper to wake. */
enum { JOINED_MASK = (1 << 20) - 1, OPEN = 1 << 20, ONE_JOB = 1 << 21 };

typedef struct helper {
    pool *pool;
    worker *worker;
    pthread_t thread;
} helper;

struct pool {
    atomic_uint_fast64_t state;
    job *job; /* null tells the helpers to end */
    atomic_uint sleepers;
    pthread_mutex_t lock;
    pthread_cond_t wake;
    uint32_t threads;
    uint32_t started;
    helper helpers[]; /* the first is the launching thread's */
};

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * 1000000000 + now.tv_nsec;
}

static void relax(unsigned spins) {
    if (spins % SPINS_BETWEEN_YIELDS == 0)
        sched_yield();
#ifdef __x86_64__
    __builtin_ia32_pause();
#endif
}

static void await_job_after(pool *self, uint64_t number) {
    const int64_t deadline = nanoseconds() + SPIN_NANOSECONDS;
    for (unsigned spins = 1; spins % SPINS_BETWEEN_YIELDS || nanoseconds() < deadline; spins++) {
        if (self->state / ONE_JOB != number)
            return;
        relax(spins);
    }
    pthread_mutex_lock(&self->lock);
    self->sleepers++;
    while (self->state / ONE_JOB == number)
        pthread_cond_wait(&self->wake, &self->lock);
    self->sleepers--;
    pthread_mutex_unlock(&self->lock);
}

static void *help(void *argument) {
    const helper *me = argument;
    pool *self = me->pool;
    (void)fesetenv(FE_DFL_ENV); /* a thread starts in its maker's mode */
    for (uint64_t number = 0;;) {
        await_job_after(self, number);
        uint_fast64_t state = self->state;
        while (state & OPEN && !atomic_compare_exchange_weak(&self->state, &state, state + 1))
            continue;
        number = state / ONE_JOB;
        if (!(state & OPEN))
            continue;
        if (!self->job)
            return NULL;
        cube__worker_run(me->worker, self->job);
        self->state--;
    }
}

static void announce(pool *self, job *shared) {
    self->job = shared;
    self->state += ONE_JOB + OPEN;
    if (self->sleepers) {
        pthread_mutex_lock(&self->lock);
        pthread_cond_broadcast(&self->wake);
        pthread_mutex_unlock(&self->lock);
    }
}

void cube__pool_destroy(pool *self) {
    if (!self)
        return;
    announce(self, NULL);
    for (uint32_t i = 1; i <= self->started; i++)
        pthread_join(self->helpers[i].thread, NULL);
    for (uint32_t i = 0; i < self->threads; i++)
        cube__worker_destroy(self->helpers[i].worker);
    pthread_cond_destroy(&self->wake);
    pthread_mutex_destroy(&self->lock);
    free(self);
}

/* Helpers start with signals blocked, which leaves those to the program's own threads. */
static int start_helper(helper *fresh) {
    sigset_t blocked;
    sigset_t before;
    sigfillset(&blocked);
    sigdelset(&blocked, SIGSEGV);
    sigdelset(&blocked, SIGFPE);
    sigdelset(&blocked, SIGPROF);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    const int error = pthread_create(&fresh->thread, NULL, help, fresh);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return error;
}

static cube_status start_helpers(pool *self) {
    for (; self->started + 1 < self->threads; self->started++) {
        const int error = start_helper(&self->helpers[self->started + 1]);
        if (error)
            return FAIL(CUBE_ERROR_MEMORY, "thread %u of %u did not start: %s", self->started + 2,
                        self->threads, strerror(error));
    }
    return CUBE_OK;
}

cube_status cube__pool_run(pool *self, job *shared) {
    if (self->threads == 1 || shared->cube_count == 1) {
        cube__worker_run(self->helpers[0].worker, shared);
        return CUBE_OK;
    }
    TRY(start_helpers(self));
    announce(self, shared);
    cube__worker_run(self->helpers[0].worker, shared);
    self->state -= OPEN;
    for (unsigned spins = 1; self->state & JOINED_MASK; spins++)
        relax(spins);
    return CUBE_OK;
}

void cube__pool_forget_threads(pool *self) {
    self->started = 0;
    self->sleepers = 0;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->wake, NULL);
}

cube_status cube__pool_create(pool **created, uint32_t threads) {
    pool *self = calloc(1, sizeof *self + threads * sizeof *self->helpers);
    if (!self)
        return cube__out_of_memory();
    *created = self;
    self->threads = threads;
    cube__pool_forget_threads(self);
    for (uint32_t i = 0; i < threads; i++) {
        self->helpers[i].pool = self;
        self->helpers[i].worker = cube__worker_create();
        if (!self->helpers[i].worker)
            return cube__out_of_memory();
    }
    return start_helpers(self);
}
