/* What becomes of clients in the child of a fork, where only the forking thread goes on. */
#ifndef CUBE_HOST_CORE_FORK_H
#define CUBE_HOST_CORE_FORK_H

#include "client.h"

/* A client is on the process's list from the end of its opening to the start of its destruction. */
void cube__list_client(cube_client *client);
void cube__unlist_client(cube_client *client);

/* One lock for the process, which a fork waits for. No other lock of cube's is taken under it. */
void cube__lock_process(void);
void cube__unlock_process(void);

#endif
