/* What the backends that run on the host have in common. */
#ifndef CUBE_HOST_BACKEND_SHARED_HOST_DEVICE_H
#define CUBE_HOST_BACKEND_SHARED_HOST_DEVICE_H

#include "../../core/client.h"

/* Entries of a backend table. Launches on the host finish before they return. */
cube_status cube__host_copy(cube_client *client, const transfer *piece);
cube_status cube__host_finish(cube_client *client, bool block);

/* Fills in the limits that do not depend on the backend. */
void cube__host_describe(cube_device_info *info);

#endif
