/* What a graph needs to stay alive: a tensor, pinned memory, a module or a library's kernel. The
 * thing and its graphs share one record, which outlives the thing, so neither searches for the
 * other. The client's lock is held. */
#ifndef CUBE_HOST_QUEUE_NEED_H
#define CUBE_HOST_QUEUE_NEED_H

#include "../core/client.h"

typedef struct need {
    size_t holders;
    uint64_t noted_in;         /* the last capture that used it */
    const cube_kernel *kernel; /* if it is one, whose loss shows only to those who look */
    char loss[128];            /* why a replay is refused, or "" */
} need;

/* graph.c. Makes the capture, if there is one, hold the thing's record. `*record` starts null. */
void cube__note_use(cube_client *client, need **record);

/* The thing is gone, and `fate` is "freed" or the like. The record may be null. */
void cube__lose_need(cube_client *client, need **record, const char *thing, const char *fate);

/* One holder is done with the record, which may be null. */
void cube__drop_need(need **record);

#endif
