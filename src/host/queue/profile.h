/* CUBE_PROFILE: the time of each kernel. */
#ifndef CUBE_HOST_QUEUE_PROFILE_H
#define CUBE_HOST_QUEUE_PROFILE_H

#include "../core/client.h"

/* The second prints the table of a client whose work is done. Closing calls it. */
cube_status cube__begin_profile(cube_client *client);
void cube__end_profile(cube_client *client);

/* With the lock held, round a launch. A null kernel is a graph. The second gives back `status`.
 * They do nothing without a profile, or in a capture. */
cube_status cube__start_timing(cube_client *client, const cube_kernel *kernel);
cube_status cube__stop_timing(cube_client *client, cube_status status);

/* Marks the launch that is being timed, if any, as one whose units ran on fibers. */
void cube__note_fibers(cube_client *client);

#endif
