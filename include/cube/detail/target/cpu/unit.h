/* A unit of the CPU backend. */
#ifndef CUBE_DETAIL_TARGET_CPU_UNIT_H
#define CUBE_DETAIL_TARGET_CPU_UNIT_H

#define CUBE__RUNTIME(function) cube__cpu_##function
#define CUBE__TARGET_FEATURES CUBE_FEATURE_CPU
#define CUBE__THIS_CALL(local) 0
#define CUBE__NOTE_IN_ELEMENT(inside) (void)0
#define CUBE__IN_ELEMENT false

/* The CPU shares the simulator's asynchronous primitives, and lacks each that calls it. */
#define CUBE__IN_SIM(function, ...) \
    do { \
        if (0) \
            function(NULL __VA_OPT__(, ) __VA_ARGS__); \
        CUBE__LACKS(); \
    } while (0)

#include "place.h"

#include "memory.h"

#endif
