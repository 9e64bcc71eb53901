/* Pinned host memory. */
#include <cube/memory.h>

#include "graph.h"
#include "queue.h"

struct pinned {
    struct pinned *next;
    void *host;
    size_t bytes;
};

static cube_status pin(cube_client *client, void **host, size_t bytes) {
    struct pinned *block = calloc(1, sizeof *block);
    if (!block)
        return cube__out_of_memory();
    const cube_status status = client->backend->queue->pin(client, bytes ? bytes : 1, &block->host);
    if (status != CUBE_OK) {
        free(block);
        return status == CUBE_ERROR_MEMORY ? FAIL(status, "the host cannot pin %zu bytes", bytes)
                                           : status;
    }
    *block = (struct pinned){client->pinned, block->host, bytes};
    client->pinned = block;
    client->usage.pinned_bytes += bytes;
    *host = block->host;
    return CUBE_OK;
}

cube_status cube_pinned_alloc(cube_client *client, void **host, size_t bytes) {
    if (!host)
        return FAIL(CUBE_ERROR_INVALID, "cube_pinned_alloc: the place for the pointer is NULL");
    *host = NULL;
    TRY(cube__lock_uncaptured(client, __func__));
    return cube__unlock(client, __func__, pin(client, host, bytes));
}

static cube_status unpin(cube_client *client, const void *host) {
    struct pinned **link = &client->pinned;
    while (*link && (*link)->host != host)
        link = &(*link)->next;
    struct pinned *block = *link;
    if (!block)
        return FAIL(CUBE_ERROR_INVALID, "%p is not from this client's cube_pinned_alloc", host);
    *link = block->next;
    cube__break_graphs(client, (uintptr_t)block, "pinned memory");
    client->usage.pinned_bytes -= block->bytes;
    client->backend->queue->unpin(block->host);
    free(block);
    return CUBE_OK;
}

cube_status cube_pinned_free(cube_client *client, void *host) {
    if (!host)
        return CUBE_OK;
    TRY(cube__refuse_capture(client, __func__));
    const cube_status waited = client->backend->finish(client, true);
    TRY(cube__lock_uncaptured(client, __func__));
    TRY(cube__unlock(client, __func__, unpin(client, host)));
    return cube__within(__func__, waited);
}

void cube__free_pinned(cube_client *client) {
    while (client->pinned)
        (void)unpin(client, client->pinned->host);
}

cube_status cube__use_pinned(cube_client *client, const void *host, size_t bytes) {
    for (const struct pinned *block = client->pinned; block; block = block->next) {
        const uintptr_t offset = (uintptr_t)host - (uintptr_t)block->host;
        if (offset > block->bytes || bytes > block->bytes - offset)
            continue;
        cube__note_use(client, (uintptr_t)block);
        return CUBE_OK;
    }
    return FAIL(CUBE_ERROR_INVALID,
                "the %zu bytes at %p are not all from this client's cube_pinned_alloc", bytes,
                host);
}
