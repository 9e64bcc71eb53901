/* What libcube-comm asks of libcube beyond the public API. No program includes it. */
#ifndef CUBE_DETAIL_ABI_COMPANION_H
#define CUBE_DETAIL_ABI_COMPANION_H

#include "../../client.h"

CUBE__BEGIN_C

/* Makes the client's device current in this thread, and then puts back what was. */
CUBE__API cube_status cube__enter_device(cube_client *client, void **before);
CUBE__API void cube__leave_device(cube_client *client, void *before);

/* Queued work has gone wrong, so every wait gives CUBE_ERROR_DEVICE and this sentence until the
 * failure is withdrawn. Neither takes the client's lock, which a stuck call may hold. */
CUBE__API void cube__announce_failure(cube_client *client, const char *sentence);
CUBE__API void cube__withdraw_failure(cube_client *client);

CUBE__END_C

#endif
