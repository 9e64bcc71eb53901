/* CUDA's limits, which every backend enforces. The shared memory is a Hopper GPU's. */
#ifndef CUBE_HOST_CORE_DEVICE_LIMITS_H
#define CUBE_HOST_CORE_DEVICE_LIMITS_H

#include <stdint.h>

enum {
    MAX_UNITS = 1024,
    MAX_UNITS_Z = 64,
    MAX_CUBES_X = INT32_MAX,
    MAX_CUBES_YZ = 65535,
    HOST_SHARED_BYTES = 232448
};

#endif
