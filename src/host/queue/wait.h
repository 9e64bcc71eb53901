/* Waiting for a client's queued work. The client's lock is not held. */
#ifndef CUBE_HOST_QUEUE_WAIT_H
#define CUBE_HOST_QUEUE_WAIT_H

#include "../core/client.h"

/* cube_wait, or without `block` cube_poll, with errors in the name of `call`. */
cube_status cube__finish(cube_client *client, const char *call, bool block);

/* companion.c. After a wait: the error that another library has announced, if any. */
cube_status cube__check_failures(const cube_client *client);

/* After a launch: waits if CUBE_SYNC asks for that, unless the launch was captured. */
cube_status cube__sync_if_asked(cube_client *client);

#endif
