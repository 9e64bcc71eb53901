/* A unit of the simulator. */
#ifndef CUBE_DETAIL_TARGET_SIM_UNIT_H
#define CUBE_DETAIL_TARGET_SIM_UNIT_H

#define CUBE__RUNTIME(function) cube__sim_##function
#define CUBE__TARGET_FEATURES (~0)

/* The simulator must tell apart two calls of a helper that holds a barrier, and yet take the copies
 * that an optimiser makes of one call as one. clang can be told to leave a call alone, so its
 * return address will do. gcc gives each inlined call's variables their own place in the frame. */
#ifdef __clang__
CUBE__EXTERN __attribute__((noduplicate, convergent, nomerge)) uintptr_t cube__sim_caller(void);
#define CUBE__THIS_CALL(local) cube__sim_caller()
#else
#define CUBE__THIS_CALL(local) ((uintptr_t)__builtin_frame_address(0) - (uintptr_t) & (local))
#endif

#define CUBE__NOTE_IN_ELEMENT(inside) cube__here.in_element = (inside)
#define CUBE__IN_ELEMENT cube__here.in_element

/* Other units may run during the call. */
#define CUBE__IN_SIM(function, ...) \
    do { \
        cube__place *const cube__mine = (cube__place *)cube__here.runtime; \
        function(cube__mine __VA_OPT__(, ) __VA_ARGS__); \
        cube__here = *cube__mine; \
    } while (0)

#include "../cpu/place.h"

#include "../cpu/memory.h"

#endif
