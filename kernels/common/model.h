/* What the models of a GPU share. They choose among tiles and cuts by a time in nanoseconds, from
 * rates that were fitted on an H200. Only the order of their answers matters. */
#ifndef CUBE_KERNELS_COMMON_MODEL_H
#define CUBE_KERNELS_COMMON_MODEL_H

#include <math.h>

/* A kernel that joins partial results has a launch and little to do. */
enum { LAUNCH_TIME = 1500, JOIN_TIME = 2200 };

/* Two kinds of work at once take a little longer than the longer. */
static inline double overlapped(double one, double other) {
    return sqrt(hypot(one * one, other * other));
}

#endif
