#include "common.h"

#include <time.h>

cube_client *client;

double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

void *address_of(cube_tensor tensor) {
    void *address;
    CUBE_CHECK(cube_data(client, tensor, &address));
    return address;
}
