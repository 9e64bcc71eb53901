/* The order between the clients' streams, and how far the host has waited in each. */
#include "stream.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static address_map streams;
static uintptr_t opened_count;
static size_t exposed_count;

void cube__streams_lock(void) {
    pthread_mutex_lock(&lock);
}

void cube__streams_unlock(void) {
    pthread_mutex_unlock(&lock);
}

/* A child of fork must not find the lock held by a thread that it lacks. */
__attribute__((constructor)) static void guard_forks(void) {
    (void)pthread_atfork(cube__streams_lock, cube__streams_unlock, cube__streams_unlock);
}

void cube__stream_open(sim_stream *stream) {
    stream->serial.key = ++opened_count;
    cube__map_insert(&streams, &stream->serial);
}

void cube__stream_close(sim_stream *stream) {
    cube__stream_finish(stream);
    cube__map_remove(&streams, &stream->serial);
    exposed_count -= stream->exposed;
    free(stream->after.places);
}

void cube__stream_expose(sim_stream *stream) {
    if (stream->exposed)
        return;
    stream->exposed = true;
    exposed_count++;
    for (sim_stream *each = cube__map_at_least(&streams, 0); each;
         each = cube__map_at_least(&streams, each->serial.key + 1))
        cube__stream_finish(each);
}

bool cube__streams_are_exposed(void) {
    return exposed_count > 0;
}

/* A new place takes over one in a stream that has closed. */
static bool move_to(sim_frontier *to, struct stream_place place) {
    struct stream_place *slot = NULL;
    for (size_t i = 0; i < to->count; i++) {
        struct stream_place *each = &to->places[i];
        if (each->serial == place.serial) {
            each->work = each->work > place.work ? each->work : place.work;
            return true;
        }
        slot = slot || cube__map_find(&streams, each->serial) ? slot : each;
    }
    if (!slot) {
        struct stream_place *grown = realloc(to->places, (to->count + 1) * sizeof *grown);
        if (!grown)
            return false;
        to->places = grown;
        slot = &grown[to->count++];
    }
    *slot = place;
    return true;
}

bool cube__frontier_join(sim_frontier *to, const sim_frontier *from) {
    for (size_t i = 0; i < from->count; i++)
        if (!move_to(to, from->places[i]))
            return false;
    return true;
}

bool cube__frontier_pass(sim_frontier *to, const sim_stream *stream, uint64_t work) {
    return cube__frontier_join(to, &stream->after) &&
           move_to(to, (struct stream_place){stream->serial.key, work});
}

bool cube__stream_follows(const sim_stream *stream, const sim_work *work) {
    for (size_t i = 0; work->stream != stream && i < stream->after.count; i++)
        if (stream->after.places[i].serial == work->stream->serial.key)
            return stream->after.places[i].work >= work->number;
    return work->stream == stream;
}

void cube__frontier_reach(const sim_frontier *reached) {
    for (size_t i = 0; i < reached->count; i++) {
        sim_stream *stream = cube__map_find(&streams, reached->places[i].serial);
        if (stream)
            cube__footprint_end(stream, reached->places[i].work);
    }
}

void cube__stream_finish(sim_stream *stream) {
    cube__frontier_reach(&stream->after);
    cube__footprint_end(stream, stream->issued);
    stream->after.count = 0;
    stream->earlier = 0;
}

sim_work *cube__work_begin(sim_stream *stream, const char *verb, const char *name) {
    sim_work *work = malloc(sizeof *work);
    if (!work)
        return NULL;
    *work = (sim_work){stream, ++stream->issued, 1, ""};
    (void)snprintf(work->name, sizeof work->name, "%s%s", verb, name);
    return work;
}

void cube__work_let_go(sim_work *work) {
    if (work && --work->references == 0)
        free(work);
}

cube_fault *cube__stream_fault(sim_stream *stream, cube_fault_kind kind, const char *work,
                               const char *other_work) {
    cube_fault *fault = &stream->fault;
    if (fault->kind != CUBE_FAULT_NONE)
        return NULL;
    *fault = (cube_fault){.kind = kind};
    (void)snprintf(fault->at.file, sizeof fault->at.file, "%s", work);
    (void)snprintf(fault->other.file, sizeof fault->other.file, "%s", other_work);
    return fault;
}
