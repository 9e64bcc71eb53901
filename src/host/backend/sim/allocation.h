/* The simulator's allocations, each with a bit for every byte that nothing has written yet. */
#ifndef CUBE_HOST_BACKEND_SIM_ALLOCATION_H
#define CUBE_HOST_BACKEND_SIM_ALLOCATION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "address_map.h"

/* It lists only the blocks that began unwritten. */
typedef address_map block_table;

/* Whole shadow pages, or NULL. Unless zeroed, every byte is unwritten and holds 0xff. */
void *cube__block_allocate(block_table *table, size_t bytes, bool zeroed);
void cube__block_release(block_table *table, void *memory);

/* The bits for the shadow page that holds this address, or NULL if it counts as written. */
uint8_t *cube__block_unwritten(block_table *table, uintptr_t address);

/* Marks a run of bytes, which lies in one allocation, as written. */
void cube__block_mark(block_table *table, const void *memory, size_t bytes);

#endif
