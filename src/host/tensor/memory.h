/* From a tensor to its memory. */
#ifndef CUBE_HOST_TENSOR_MEMORY_H
#define CUBE_HOST_TENSOR_MEMORY_H

#include "../core/client.h"
#include "view.h"

/* Where a tensor's elements lie. Both ends are null when it has none. */
typedef struct region {
    const cube_tensor *tensor;
    char *begin;
    char *end;
    size_t element_bytes;
} region;

/* With the lock held: checks that the tensor is sound, live, the client's and inside its memory. */
cube_status cube__resolve(cube_client *client, const cube_tensor *tensor, region *found);

/* slots.c, with the lock held. Filling takes the slot that reserving made sure of. Emptying ends
 * the tensor, and the memory goes once nothing holds it. */
cube_status cube__find_slot(cube_client *client, const cube_tensor *tensor, slot **found);
cube_status cube__reserve_slot(cube_client *client);
void cube__fill_slot(cube_client *client, cube_tensor *tensor, slot contents);
void cube__empty_slot(cube_client *client, slot *held);
void cube__release_if_unused(cube_client *client, slot *held);

/* Makes each graph that needs the slot refuse a replay, and name this tensor. */
void cube__break_graphs_using(cube_client *client, const slot *held, const cube_tensor *tensor);
void cube__release_held_by(cube_client *client, const cube_graph *graph);
void cube__release_all(cube_client *client);

/* interop.c. Adopted memory is given up with the lock held, and released without it, once the work
 * that was queued by then is done. */
struct adoption *cube__new_adoption(void (*release)(void *), void *context);
void cube__give_up(cube_client *client, struct adoption *done);
void cube__run_releases(cube_client *client, bool wait);

/* Whether two regions may share a byte, and whether one may reach an element twice. Each is exact
 * unless the strides are so tangled that the search gives up, and then says yes. */
bool cube__overlap(const region *a, const region *b);
bool cube__repeats(const cube_tensor *tensor);

#endif
