/* Pinned host memory. */
#include <cube/memory.h>
#include <search.h>

#include "graph.h"
#include "queue.h"

struct pinned {
    void *host;
    size_t bytes;
    need *need;
};

/* Blocks that share a byte are equal, so an empty one finds the block that holds its address. */
static int by_address(const void *first, const void *second) {
    const struct pinned *a = first, *b = second;
    if ((uintptr_t)a->host < (uintptr_t)b->host)
        return (uintptr_t)b->host - (uintptr_t)a->host < a->bytes ? 0 : -1;
    return a->host != b->host && (uintptr_t)a->host - (uintptr_t)b->host >= b->bytes;
}

static struct pinned *block_holding(const cube_client *client, const void *host) {
    struct pinned **found =
        tfind(&(struct pinned){.host = (void *)host}, &client->pinned, by_address);
    return found ? *found : NULL;
}

static cube_status unpin(cube_client *client, const void *host) {
    struct pinned *block = block_holding(client, host);
    if (!block || block->host != host)
        return FAIL(CUBE_ERROR_INVALID, "%p is not from this client's cube_pinned_alloc", host);
    (void)tdelete(block, &client->pinned, by_address);
    cube__lose_need(client, &block->need, "pinned memory", "freed");
    client->usage.pinned_bytes -= block->bytes;
    client->backend->queue->unpin(client, block->host);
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

static void unpin_all(cube_client *client) {
    while (client->pinned)
        (void)unpin(client, (*(struct pinned **)client->pinned)->host);
}

static cube_status pin(cube_client *client, void **host, size_t bytes) {
    TRY(cube__at_close(client, CLOSE_MEMORY, unpin_all));
    struct pinned *block = calloc(1, sizeof *block);
    if (!block)
        return cube__out_of_memory();
    const cube_status status = client->backend->queue->pin(client, bytes ? bytes : 1, &block->host);
    if (status != CUBE_OK) {
        free(block);
        return status == CUBE_ERROR_MEMORY ? FAIL(status, "the host cannot pin %zu bytes", bytes)
                                           : status;
    }
    block->bytes = bytes;
    if (!tsearch(block, &client->pinned, by_address)) {
        client->backend->queue->unpin(client, block->host);
        free(block);
        return cube__out_of_memory();
    }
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

cube_status cube__use_pinned(cube_client *client, const void *host, size_t bytes) {
    struct pinned *block = block_holding(client, host);
    if (block && bytes <= block->bytes - ((uintptr_t)host - (uintptr_t)block->host)) {
        cube__note_use(client, &block->need);
        return CUBE_OK;
    }
    return FAIL(CUBE_ERROR_INVALID,
                "the %zu bytes at %p are not all from this client's cube_pinned_alloc", bytes,
                host);
}
