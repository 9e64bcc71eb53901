/* On the host, work is done when its call returns. So a mark is only a time. */
#include <time.h>

#include "../../queue/queue.h"

static cube_status place(cube_client *client, mark *moved) {
    struct timespec now;
    (void)client;
    clock_gettime(CLOCK_MONOTONIC, &now);
    *moved = (mark){true, .seconds = (double)now.tv_sec + 1e-9 * (double)now.tv_nsec};
    return CUBE_OK;
}

static cube_status reach(cube_client *client, mark placed, bool block) {
    (void)client, (void)placed, (void)block;
    return CUBE_OK;
}

static cube_status between(cube_client *client, mark start, mark end, double *seconds) {
    (void)client;
    *seconds = end.seconds - start.seconds;
    return CUBE_OK;
}

static cube_status pin(cube_client *client, size_t bytes, void **host) {
    enum { ALIGNMENT = 256 };
    (void)client;
    return posix_memalign(host, ALIGNMENT, bytes) == 0 ? CUBE_OK : CUBE_ERROR_MEMORY;
}

static void unpin(cube_client *client, void *host) {
    (void)client;
    free(host);
}

static cube_status copy(cube_client *client, const transfer *piece) {
    return client->backend->copy(client, piece);
}

const struct queue cube__host_queue = {
    .place = place, .reach = reach, .between = between, .pin = pin, .unpin = unpin, .copy = copy};
