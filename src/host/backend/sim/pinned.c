/* Pinned memory. The host's own accesses are unseen, so a copy's bytes are compared when it ends.
 */
#include <string.h>

#include "stream.h"

enum { UNWATCHED, READ_BY_A_COPY, FILLED_BY_A_COPY };

typedef struct pinned_block {
    map_entry begin;
    uint8_t *host;
    size_t bytes, watched_count;
    sim_stream *owner;
    uint8_t *values; /* that watched bytes really have */
    uint8_t states[];
} pinned_block;

static address_map blocks;

/* It has whole pages, so that freeing it ends no other memory's footprint. */
void *cube__pinned_allocate(sim_stream *owner, size_t bytes) {
    void *host;
    if (bytes > SIZE_MAX / 4)
        return NULL;
    pinned_block *block = calloc(1, sizeof *block + 2 * bytes);
    if (!block ||
        posix_memalign(&host, PAGE_BYTES, (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES)) {
        free(block);
        return NULL;
    }
    *block = (pinned_block){{.key = (uintptr_t)host}, host, bytes, 0, owner, block->states + bytes};
    cube__map_insert(&blocks, &block->begin);
    return host;
}

void cube__pinned_free(void *host) {
    pinned_block *block = cube__map_find(&blocks, (uintptr_t)host);
    cube__footprint_free(block->owner, host, block->bytes);
    cube__map_remove(&blocks, &block->begin);
    free(block);
    free(host);
}

static pinned_block *block_at(uintptr_t address) {
    pinned_block *block = cube__map_at_most(&blocks, address);
    return block && address - block->begin.key < block->bytes ? block : NULL;
}

void cube__pinned_watch(const void *host, size_t bytes, bool filled) {
    pinned_block *block = block_at((uintptr_t)host);
    if (!block || cube__streams_are_exposed())
        return;
    const size_t first = (uintptr_t)host - block->begin.key;
    memcpy(block->values + first, host, bytes);
    memset(block->states + first, filled ? FILLED_BY_A_COPY : READ_BY_A_COPY, bytes);
    if (filled)
        memset(block->host + first, UINT8_MAX, bytes);
    block->watched_count += bytes;
}

static void report_change(const pinned_block *block, size_t offset) {
    const bool filled = block->states[offset] == FILLED_BY_A_COPY;
    cube_fault *fault = cube__stream_fault(block->owner, CUBE_FAULT_PINNED,
                                           filled ? "cube_read_async" : "cube_write_async", "");
    if (!fault)
        return;
    fault->index = offset;
    fault->extent = block->bytes;
}

void cube__pinned_settle(uintptr_t begin, size_t bytes) {
    pinned_block *block = block_at(begin);
    if (!block)
        return;
    for (size_t at = begin - block->begin.key; bytes-- && at < block->bytes && block->watched_count;
         at++) {
        if (block->states[at] == UNWATCHED)
            continue;
        const bool filled = block->states[at] == FILLED_BY_A_COPY;
        if (block->host[at] != (filled ? UINT8_MAX : block->values[at]))
            report_change(block, at);
        if (filled)
            block->host[at] = block->values[at];
        block->states[at] = UNWATCHED;
        block->watched_count--;
    }
}
