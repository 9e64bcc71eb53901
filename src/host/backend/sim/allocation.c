#include "allocation.h"

#include <stdlib.h>
#include <string.h>

#include "shadow.h"

typedef struct sim_block {
    uintptr_t begin;
    size_t bytes;
    uint8_t *unwritten;
} sim_block;

/* The first block that ends after the address. */
static size_t search(const block_table *table, uintptr_t address) {
    size_t low = 0;
    for (size_t high = table->count; low < high;) {
        const size_t middle = (low + high) / 2;
        if (table->blocks[middle].begin + table->blocks[middle].bytes <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static sim_block *block_at(const block_table *table, uintptr_t address) {
    const size_t at = search(table, address);
    return at < table->count && table->blocks[at].begin <= address ? &table->blocks[at] : NULL;
}

static bool make_room(block_table *table) {
    if (table->count < table->capacity)
        return true;
    sim_block *grown = realloc(table->blocks, (2 * table->capacity + 16) * sizeof *grown);
    if (!grown)
        return false;
    table->blocks = grown;
    table->capacity = 2 * table->capacity + 16;
    return true;
}

/* The bits follow the memory itself. */
void *cube__block_allocate(block_table *table, size_t bytes, bool zeroed) {
    const size_t whole = (bytes + PAGE_BYTES - 1) / PAGE_BYTES * PAGE_BYTES;
    const size_t total = zeroed ? whole : whole + whole / 8;
    void *memory;
    if (!make_room(table) || posix_memalign(&memory, PAGE_BYTES, total) != 0)
        return NULL;
    memset(memory, zeroed ? 0 : UINT8_MAX, total);
    if (!zeroed) {
        sim_block *place = &table->blocks[search(table, (uintptr_t)memory)];
        memmove(place + 1, place, (size_t)(table->blocks + table->count++ - place) * sizeof *place);
        *place = (sim_block){(uintptr_t)memory, whole, (uint8_t *)memory + whole};
    }
    return memory;
}

void cube__block_release(block_table *table, void *memory) {
    sim_block *found = block_at(table, (uintptr_t)memory);
    if (found)
        memmove(found, found + 1, (size_t)(table->blocks + --table->count - found) * sizeof *found);
    free(memory);
}

uint8_t *cube__block_unwritten(const block_table *table, uintptr_t address) {
    const sim_block *found = block_at(table, address);
    return found ? found->unwritten + (address - found->begin) / PAGE_BYTES * PAGE_BYTES / 8 : NULL;
}

void cube__block_mark(const block_table *table, const void *memory, size_t bytes) {
    const sim_block *found = block_at(table, (uintptr_t)memory);
    if (!found)
        return;
    size_t at = (uintptr_t)memory - found->begin;
    const size_t end = bytes < found->bytes - at ? at + bytes : found->bytes;
    while (at < end) {
        const size_t whole = at % 8 ? 0 : (end - at) / 8;
        memset(found->unwritten + at / 8, 0, whole);
        if (!whole)
            found->unwritten[at / 8] &= (uint8_t) ~(1U << at % 8);
        at += whole ? 8 * whole : 1;
    }
}
