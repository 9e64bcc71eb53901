#include "allocation.h"

#include <stdlib.h>
#include <string.h>

#include "shadow.h"

typedef struct sim_block {
    map_entry begin;
    size_t bytes;
    uint8_t unwritten[];
} sim_block;

static sim_block *block_at(block_table *table, uintptr_t address) {
    sim_block *found = cube__map_at_most(table, address);
    return found && address - found->begin.key < found->bytes ? found : NULL;
}

/* The block's record follows the memory itself. */
void *cube__block_allocate(block_table *table, size_t bytes, bool zeroed) {
    const size_t whole = (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    const size_t total = zeroed ? whole : whole + sizeof(sim_block) + whole / 8;
    void *memory;
    if (posix_memalign(&memory, PAGE_BYTES, total) != 0)
        return NULL;
    memset(memory, zeroed ? 0 : UINT8_MAX, total);
    if (!zeroed) {
        sim_block *block = (void *)((char *)memory + whole);
        block->begin.key = (uintptr_t)memory;
        block->bytes = whole;
        cube__map_insert(table, &block->begin);
    }
    return memory;
}

void cube__block_release(block_table *table, void *memory) {
    const sim_block *found = block_at(table, (uintptr_t)memory);
    if (found)
        cube__map_remove(table, &found->begin);
    free(memory);
}

uint8_t *cube__block_unwritten(block_table *table, uintptr_t address) {
    sim_block *found = block_at(table, address);
    return found ? found->unwritten + (address - found->begin.key) / PAGE_BYTES * PAGE_BYTES / 8
                 : NULL;
}

void cube__block_mark(block_table *table, const void *memory, size_t bytes) {
    sim_block *found = block_at(table, (uintptr_t)memory);
    if (!found)
        return;
    size_t at = (uintptr_t)memory - found->begin.key;
    const size_t end = bytes < found->bytes - at ? at + bytes : found->bytes;
    while (at < end) {
        const size_t whole = at % 8 ? 0 : (end - at) / 8;
        memset(found->unwritten + at / 8, 0, whole);
        if (!whole)
            found->unwritten[at / 8] &= (uint8_t) ~(1U << at % 8);
        at += whole ? 8 * whole : 1;
    }
}
