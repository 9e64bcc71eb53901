/* The table of a client's allocations. The client's lock is held. */
#ifndef CUBE_HOST_TENSOR_SLOTS_H
#define CUBE_HOST_TENSOR_SLOTS_H

#include "../core/client.h"

/* One allocation, or a free entry of the table. */
typedef struct slot {
    char *memory;
    size_t bytes;
    uint32_t generation; /* odd while in use */
    uint32_t next;       /* of the free slots or of a graph's: 1 + its index, or 0 */
    bool borrowed;
    bool kept; /* by the graph in whose capture the tensor was freed */
    uint32_t loans;
    uint64_t made_in; /* the number of a capture, or 0 */
    struct need *need;
    struct adoption *adoption; /* who gets borrowed memory back, or null */
} slot;

/* Filling takes the slot that reserving made sure of. Emptying ends
 * the tensor, and the memory goes once nothing holds it. */
cube_status cube__find_slot(cube_client *client, const cube_tensor *tensor, slot **found);
cube_status cube__reserve_slot(cube_client *client);
void cube__fill_slot(cube_client *client, cube_tensor *tensor, slot contents);
void cube__empty_slot(cube_client *client, slot *held);
void cube__release_if_unused(cube_client *client, slot *held);

/* Makes each graph that needs the slot refuse a replay, and name this tensor. */
void cube__break_graphs_using(cube_client *client, slot *held, const cube_tensor *tensor);

/* Lets go of the list of slots that a graph kept. */
void cube__release_kept(cube_client *client, uint32_t first);

#endif
