/* The simulator does each piece of work at once, but holds it to be running until the host has
 * waited for it, as it may be on a GPU. Work that is running races with that of other clients, with
 * a dependent launch, and with the host's use of pinned memory.
 *
 *   stream.c     what is ordered after what, and what has ended
 *   footprint.c  the bytes that running work touches
 *   pinned.c     host memory that copies are using
 *   queue.c      copies and events
 *
 * All clients share this state. Each function here needs the streams' lock, which is taken last. */
#ifndef CUBE_HOST_BACKEND_SIM_STREAM_H
#define CUBE_HOST_BACKEND_SIM_STREAM_H

#include "../../queue/queue.h"
#include "address_map.h"
#include "shadow.h"

/* A place in each of some streams. Start it zeroed. */
typedef struct sim_frontier {
    struct stream_place {
        uintptr_t serial;
        uint64_t work;
    } * places;
    size_t count;
} sim_frontier;

typedef struct sim_stream {
    map_entry serial;
    uint64_t issued;  /* the number of its newest work */
    uint64_t earlier; /* that of the launch that a dependent one would overlap, or 0 */
    sim_frontier after;
    struct touch *oldest, *newest;
    bool exposed;
    cube_fault fault;
} sim_stream;

/* A launch, a copy, or the zeroing of a tensor. */
typedef struct sim_work {
    sim_stream *stream;
    uint64_t number;
    size_t references;
    char name[128];
} sim_work;

/* Some bytes of a page, and one kind of access to them. */
enum { PAGE_WORDS = PAGE_BYTES / 64 };
typedef struct page_part {
    uintptr_t page; /* its address */
    int kind;
    bool pinned; /* it is the host's side of a copy that does not wait */
    uint64_t bytes[PAGE_WORDS];
} page_part;

/* A byte at which new work races with running work. With no `work`, there is none. */
typedef struct sim_clash {
    const sim_work *work;
    uintptr_t address;
} sim_clash;

/* stream.c */
void cube__streams_lock(void);
void cube__streams_unlock(void);
void cube__stream_open(sim_stream *stream);
void cube__stream_close(sim_stream *stream);
/* The caller has a CUDA stream, by which it may wait or order work unseen. So while such a client
 * is open, nothing is held against any. */
void cube__stream_expose(sim_stream *stream);
bool cube__streams_are_exposed(void);
/* These add to a frontier another, or a stream's work up to a number and all that it follows. They
 * give false if memory runs out. */
bool cube__frontier_join(sim_frontier *to, const sim_frontier *from);
bool cube__frontier_pass(sim_frontier *to, const sim_stream *stream, uint64_t work);
bool cube__stream_follows(const sim_stream *stream, const sim_work *work);
/* The host has waited for all before a frontier, or for all that a stream has. */
void cube__frontier_reach(const sim_frontier *reached);
void cube__stream_finish(sim_stream *stream);
/* The stream's next work, or NULL. It lasts until it is let go and has no footprint. */
sim_work *cube__work_begin(sim_stream *stream, const char *verb, const char *name);
void cube__work_let_go(sim_work *work);
/* Starts the stream's fault, or gives NULL if an earlier one stands. */
cube_fault *cube__stream_fault(sim_stream *stream, cube_fault_kind kind, const char *work,
                               const char *other_work);

/* footprint.c. Gives the part of a run that lies in its first page, and moves on past it. */
page_part cube__page_part(uintptr_t *begin, uintptr_t end, int kind);
/* Gives false if memory runs out. */
bool cube__footprint_add(sim_work *work, const page_part *part);
/* Running work of another stream, which this does not follow, with one of these kinds of access. */
sim_clash cube__footprint_clash(const sim_stream *stream, const page_part *part, uint32_t kinds);
/* Whether the stream's `earlier` launch made one of these kinds of access. */
bool cube__footprint_is_earlier(const sim_stream *stream, const page_part *part, uint32_t kinds);
/* Ends the stream's work up to a number. */
void cube__footprint_end(sim_stream *stream, uint64_t work);
/* The stream frees whole pages, which is a fault of any other that may still be using them. */
void cube__footprint_free(const sim_stream *stream, const void *memory, size_t bytes);

/* pinned.c. The first gives NULL if memory runs out. */
void *cube__pinned_allocate(sim_stream *owner, size_t bytes);
void cube__pinned_free(void *host);
/* A copy is using these bytes. Those that it fills read as 0xff until it has ended. */
void cube__pinned_watch(const void *host, size_t bytes, bool filled);
/* Any bytes of this run that were watched are checked, and hold their values from now on. */
void cube__pinned_settle(uintptr_t begin, size_t bytes);

/* queue.c. These take the lock themselves. */
extern const struct queue cube__sim_queue;
cube_status cube__sim_transfer(cube_client *client, const transfer *piece);
bool cube__sim_note_zeros(sim_stream *stream, const void *memory, size_t bytes);

#endif
