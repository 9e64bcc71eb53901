/* The simulator's copies and events. */
#include "../shared/host_device.h"
#include "sim.h"

typedef struct sim_mark {
    mark time;
    sim_frontier frontier;
} sim_mark;

static sim_stream *stream_of(const cube_client *client) {
    return &((simulator *)client->device)->stream;
}

static bool touch_run(sim_work *work, const void *memory, size_t bytes, int kind, bool pinned) {
    const uintptr_t end = (uintptr_t)memory + bytes;
    for (uintptr_t at = (uintptr_t)memory; at < end;) {
        page_part part = cube__page_part(&at, end, kind);
        const sim_clash clash = cube__footprint_clash(work->stream, &part, cube__rivals_of(kind));
        if (clash.work)
            (void)cube__stream_fault(work->stream, CUBE_FAULT_UNORDERED, work->name,
                                     clash.work->name);
        part.pinned = pinned;
        if (!cube__footprint_add(work, &part))
            return false;
    }
    return true;
}

bool cube__sim_note_zeros(sim_stream *stream, const void *memory, size_t bytes) {
    cube__streams_lock();
    sim_work *work = cube__work_begin(stream, "cube_zeros", "");
    const bool noted = work && touch_run(work, memory, bytes, CUBE__WRITE, false);
    cube__work_let_go(work);
    cube__streams_unlock();
    return noted;
}

static bool copy_as(cube_client *client, sim_work *work, const transfer *piece, bool queued) {
    const size_t host_bytes = piece->rows * piece->width;
    cube__pinned_settle((uintptr_t)piece->host, host_bytes);
    for (size_t row = 0; row < piece->rows; row++) {
        const char *run = piece->device + row * piece->pitch;
        cube__pinned_settle((uintptr_t)run, piece->width);
        if (!touch_run(work, run, piece->width, piece->to_host ? CUBE__READ : CUBE__WRITE, false))
            return false;
        if (!piece->to_host)
            cube__block_mark(&((simulator *)client->device)->blocks, run, piece->width);
    }
    if (queued &&
        !touch_run(work, piece->host, host_bytes, piece->to_host ? CUBE__WRITE : CUBE__READ, true))
        return false;
    (void)cube__host_copy(client, piece);
    if (queued)
        cube__pinned_watch(piece->host, host_bytes, piece->to_host);
    return true;
}

/* A write that is done with its host memory may still be on its way to the device. */
static cube_status copy(cube_client *client, const transfer *piece, bool queued) {
    sim_stream *stream = stream_of(client);
    cube__streams_lock();
    sim_work *work = cube__work_begin(stream, piece->to_host ? "cube_read" : "cube_write",
                                      queued ? "_async" : "");
    const bool copied = work && copy_as(client, work, piece, queued);
    cube__work_let_go(work);
    stream->earlier = 0;
    if (piece->to_host && !queued)
        cube__stream_finish(stream);
    cube__streams_unlock();
    return copied ? CUBE_OK : cube__out_of_memory();
}

cube_status cube__sim_transfer(cube_client *client, const transfer *piece) {
    return copy(client, piece, false);
}

static cube_status copy_queued(cube_client *client, const transfer *piece) {
    return copy(client, piece, true);
}

static cube_status place(cube_client *client, mark *moved) {
    const sim_stream *stream = stream_of(client);
    sim_mark *own = moved->placed ? moved->handle : calloc(1, sizeof *own);
    if (!own)
        return cube__out_of_memory();
    *moved = (mark){true, .handle = own};
    cube__streams_lock();
    (void)cube__host_queue.place(client, &own->time);
    const bool passed = cube__frontier_pass(&own->frontier, stream, stream->issued);
    cube__streams_unlock();
    return passed ? CUBE_OK : cube__out_of_memory();
}

static cube_status reach(cube_client *client, mark placed, bool block) {
    (void)client, (void)block;
    cube__streams_lock();
    cube__frontier_reach(&((const sim_mark *)placed.handle)->frontier);
    cube__streams_unlock();
    return CUBE_OK;
}

static cube_status between(cube_client *client, mark start, mark end, double *seconds) {
    const sim_mark *first = start.handle, *last = end.handle;
    return cube__host_queue.between(client, first->time, last->time, seconds);
}

static cube_status follow(cube_client *client, mark placed) {
    cube__streams_lock();
    const bool joined = cube__frontier_join(&stream_of(client)->after,
                                            &((const sim_mark *)placed.handle)->frontier);
    cube__streams_unlock();
    return joined ? CUBE_OK : cube__out_of_memory();
}

static void drop_mark(cube_client *client, mark placed) {
    (void)client;
    sim_mark *own = placed.handle;
    free(own->frontier.places);
    free(own);
}

static cube_status order(cube_client *client, void *first, void *second) {
    (void)first, (void)second;
    client->backend->expose(client);
    return CUBE_OK;
}

static cube_status pin(cube_client *client, size_t bytes, void **host) {
    cube__streams_lock();
    *host = cube__pinned_allocate(stream_of(client), bytes);
    cube__streams_unlock();
    return *host ? CUBE_OK : CUBE_ERROR_MEMORY;
}

static void unpin(cube_client *client, void *host) {
    (void)client;
    cube__streams_lock();
    cube__pinned_free(host);
    cube__streams_unlock();
}

const struct queue cube__sim_queue = {
    .place = place,
    .reach = reach,
    .between = between,
    .follow = follow,
    .drop_mark = drop_mark,
    .order = order,
    .pin = pin,
    .unpin = unpin,
    .copy = copy_queued,
};
