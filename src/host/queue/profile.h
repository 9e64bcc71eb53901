/* CUBE_SYNC and CUBE_PROFILE. Each call does nothing unless its variable asks, or in a capture. */
#ifndef CUBE_HOST_QUEUE_PROFILE_H
#define CUBE_HOST_QUEUE_PROFILE_H

#include "../core/client.h"

/* Reads the variables for a new client. */
cube_status cube__watch(cube_client *client);

/* Prints the profile of a client whose work is done, and ends both kinds of watching. */
void cube__unwatch(cube_client *client);

/* With the lock held, round a launch. A null kernel is a graph. The second gives back `status`. */
cube_status cube__start_timing(cube_client *client, const cube_kernel *kernel);
cube_status cube__stop_timing(cube_client *client, cube_status status);

/* Without the lock, after a launch. */
cube_status cube__sync_if_asked(cube_client *client);

#endif
