/* The part of a backend that deals with its stream: events, graphs and pinned memory. */
#ifndef CUBE_HOST_QUEUE_QUEUE_H
#define CUBE_HOST_QUEUE_QUEUE_H

#include "../core/client.h"

/* A place in the stream. Zero is a mark that has never been placed. */
typedef struct mark {
    bool placed;
    union {
        void *handle;   /* on a GPU */
        double seconds; /* on the host */
    };
} mark;

/* The client's lock is held in every call but `reach`. A null entry has nothing to do. */
struct queue {
    cube_status (*place)(cube_client *client, mark *moved);
    /* Waits for a mark, or without `block` says whether that would wait. */
    cube_status (*reach)(cube_client *client, mark placed, bool block);
    /* Of two marks that have been reached. */
    cube_status (*between)(cube_client *client, mark start, mark end, double *seconds);
    /* Makes later work wait for a mark of any client of this backend. */
    cube_status (*follow)(cube_client *client, mark placed);
    void (*drop_mark)(cube_client *client, mark placed);
    /* Makes the second stream wait for the first; and makes the host wait for a stream. */
    cube_status (*order)(cube_client *client, void *first, void *second);
    void (*drain)(cube_client *client, void *stream);
    /* A stream's name may mean another stream in each thread. These give one that keeps the order
     * in this thread: with the client's stream, and with one that another thread named. The first
     * needs no lock. */
    void *(*own_stream)(cube_client *client);
    void *(*foreign_stream)(void *stream);

    cube_status (*pin)(cube_client *client, size_t bytes, void **host);
    void (*unpin)(cube_client *client, void *host);
    /* Does not wait. */
    cube_status (*copy)(cube_client *client, const transfer *piece);

    /* A backend without these has its steps recorded for it. */
    cube_status (*begin_capture)(cube_client *client);
    cube_status (*end_capture)(cube_client *client, void **graph);
    cube_status (*replay)(cube_client *client, void *graph);
    void (*drop_graph)(cube_client *client, void *graph);
    /* Whether anyone is capturing the stream, the caller's own CUDA code included. */
    bool (*is_captured)(cube_client *client);
};

extern const struct queue cube__host_queue;
extern const struct queue cube__cuda_queue;

static inline void cube__drop_mark(cube_client *client, mark placed) {
    if (placed.placed && client->backend->queue->drop_mark)
        client->backend->queue->drop_mark(client, placed);
}

/* By cube_graph_begin, or by the caller's own CUDA code. */
static inline bool cube__is_captured(cube_client *client) {
    const struct queue *queue = client->backend->queue;
    return client->capture || (queue->is_captured && queue->is_captured(client));
}

/* pinned.c. With the lock held: checks that the bytes are pinned, and tells a capture of them. */
cube_status cube__use_pinned(cube_client *client, const void *host, size_t bytes);

#endif
