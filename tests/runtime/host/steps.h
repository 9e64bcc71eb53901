#ifndef CUBE_TESTS_STEPS_H
#define CUBE_TESTS_STEPS_H

#include "../harness/harness.h"

cube_extern(add_into);
cube_extern(set_late);
cube_extern(meets);

#define ADD(on, y, x) cube_launch(on, add_into, cube_over(cube_elements(x)), x, y)
#define SET_LATE(on, y) \
    cube_launch(on, set_late, ONE_CUBE(1), device.backend == CUBE_BACKEND_CUDA ? 2000000 : 1000, y)

static inline cube_memory_stats usage_of(cube_client *owner) {
    cube_memory_stats stats;
    OK(cube_memory_usage(owner, &stats));
    return stats;
}

#endif
