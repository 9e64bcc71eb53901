/* What the rest of the library tells graphs. The client's lock is held. */
#ifndef CUBE_HOST_QUEUE_GRAPH_H
#define CUBE_HOST_QUEUE_GRAPH_H

#include "../core/client.h"

/* Work goes through these. They queue it, or during a capture record it. */
cube_status cube__submit(cube_client *client, launch_plan *plan);
cube_status cube__submit_copy(cube_client *client, const transfer *piece);

/* During a capture: new memory has been zeroed, and each replay must do so again. */
void cube__note_zeros(cube_client *client, void *memory, size_t bytes);

/* A key stands for something that a graph needs: the address of a module or of a block of pinned
 * memory, or a slot's odd number. Outside a capture, noting one does nothing. */
void cube__note_use(cube_client *client, uintptr_t key);
void cube__break_graphs(cube_client *client, uintptr_t key, const char *what_was_freed);

/* Drops a closing client's capture, without the lock; and later frees its graphs. */
void cube__abandon_capture(cube_client *client);
void cube__free_graphs(cube_client *client);

#endif
