/* What the rest of the library tells graphs. The client's lock is held. */
#ifndef CUBE_HOST_QUEUE_GRAPH_H
#define CUBE_HOST_QUEUE_GRAPH_H

#include "../core/client.h"
#include "../launch/plan.h"
#include "need.h"

/* Work goes through these. They queue it, or during a capture record it. */
cube_status cube__submit(cube_client *client, launch_plan *plan);
cube_status cube__submit_copy(cube_client *client, const transfer *piece);

/* During a capture: new memory has been zeroed, and each replay must do so again. */
void cube__note_zeros(cube_client *client, void *memory, size_t bytes);

#endif
