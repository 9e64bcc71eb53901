/* A client's insides, its lock, and its closing. */
#ifndef CUBE_HOST_CORE_CLIENT_H
#define CUBE_HOST_CORE_CLIENT_H

#include <cube/fault.h>
#include <cube/graph.h>
#include <cube/memory.h>
#include <pthread.h>

#include "backend.h"
#include "table.h"

struct cube_client {
    pthread_mutex_t lock;
    const backend *backend;
    void *device; /* the backend's own state */
    void *stream;
    uint64_t opener; /* the thread that named the stream */
    uint64_t serial;
    cube_device_info info;
    struct slot *slots;
    uint32_t slot_count;
    uint32_t slot_capacity;
    uint32_t first_free; /* 1 + its index, or 0 */
    uint32_t first_kept; /* the same, for the slots that the capture under way keeps */
    cube_memory_stats usage;
    size_t memory_cap;
    bool stream_is_callers;
    _Atomic size_t holders; /* the caller until cube_close, and each loan */
    struct cleanup *cleanups;
    cube_client *next, **listed_at; /* in the process's list */
    const char *lost_in_fork;       /* why it cannot be used in this child, or null */

    /* What it has made. */
    address_table modules;
    address_table compiled; /* those of the modules that cube_compile may give again */
    address_table graphs;
    address_table events;
    void *pinned;                      /* the root of a tree for tsearch */
    struct adoption *_Atomic given_up; /* borrowed memory that is waiting for queued work */
    struct adoption *last_given_up;
    address_table kernels; /* see launch/known.h */
    uint64_t needs_lost;   /* how many things that some graph uses have gone */

    cube_graph *_Atomic capture; /* that is under way, or null */
    pthread_t capturer;
    uint64_t captures; /* so far */
    bool sync;         /* CUBE_SYNC */
    struct profile *profile;
    cube_fault fault;             /* the first since the last report */
    _Atomic size_t failures;      /* that other libraries have announced */
    text failure;                 /* the last of them */
    uint64_t seed;                /* as its description gave it */
    const cube_client *tunes_for; /* whose modules it may launch, or null */
    struct answer_table *answers; /* of cube_tune: one allocation, or null */
};

/* Fails if the client is null, or did not survive a fork. */
cube_status cube__check_client(const cube_client *client);

/* Takes the lock, or fails if that check does or another thread is capturing. The second is for
 * calls that cannot be captured, and the third is its test alone. */
cube_status cube__lock(cube_client *client, const char *call);
cube_status cube__lock_uncaptured(cube_client *client, const char *call);
cube_status cube__refuse_capture(const cube_client *client, const char *call);

/* The stages of closing, in order. */
typedef enum close_stage {
    CLOSE_BEFORE_WAIT, /* without the lock, for what would make the last wait fail */
    CLOSE_WORK,        /* with the lock, for what refers to memory or code: graphs, marks */
    CLOSE_MEMORY,      /* with the lock, for memory and code */
    CLOSE_AFTER_LOANS  /* when nothing else holds the client, just before its device closes */
} close_stage;

/* With the lock held: has `run` called once at that stage, however often this is asked. A part of
 * the library asks before it makes anything that must be freed. */
cube_status cube__at_close(cube_client *client, close_stage stage, void (*run)(cube_client *));

/* A number that no other thread has had, which a pthread_t is not. */
uint64_t cube__this_thread(void);

/* One holder is done with the client. The last one destroys it. */
void cube__let_go(cube_client *client);

/* Drops the lock, and names the call in the sentence if `status` is an error. */
cube_status cube__unlock(cube_client *client, const char *call, cube_status status);

/* With the lock held: reports and clears the client's fault, if it has one. */
cube_status cube__take_fault(cube_client *client);

#endif
