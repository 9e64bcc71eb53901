#include "host_device.h"

#include <string.h>
#include <unistd.h>

#include "../../core/device_limits.h"

cube_status cube__host_copy(cube_client *client, const transfer *piece) {
    (void)client;
    for (size_t row = 0; row < piece->rows; row++) {
        char *host = piece->host + row * piece->width;
        char *device = piece->device + row * piece->pitch;
        memmove(piece->to_host ? host : device, piece->to_host ? device : host, piece->width);
    }
    return CUBE_OK;
}

/* A launch holds the lock while it runs, so work is pending only on another thread. */
cube_status cube__host_finish(cube_client *client, bool block) {
    if ((block ? pthread_mutex_lock : pthread_mutex_trylock)(&client->lock) != 0)
        return CUBE_PENDING;
    pthread_mutex_unlock(&client->lock);
    return CUBE_OK;
}

void cube__host_describe(cube_device_info *info) {
    info->max_shared_bytes = HOST_SHARED_BYTES;
    info->memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}
