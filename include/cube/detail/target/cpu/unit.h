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

/* Each file has its own place. It is static, and its address is never taken, so the compiler knows
 * that no store can change it: a shared one would keep kernels on bytes from vectorising. */
static __thread cube__place cube__here CUBE__UNUSED;

/* It is not set unless a kernel of this file is running. A helper that another file's
 * kernel has called then asks libcube, which asks that file. Inlined, the test folds away. */
#define CUBE__FROM_PLACE(here, offset) \
    (CUBE__UNLIKELY(!cube__here.is_set) \
         ? (__typeof__(here))cube__cpu_position(offset, sizeof(here)) \
         : (here))
#define CUBE__POSITION(field) CUBE__FROM_PLACE(cube__here.field, offsetof(cube__place, field))
#define CUBE__POSITION_ON(field, axis) \
    CUBE__FROM_PLACE(cube__here.field[axis], \
                     offsetof(cube__place, field) + (size_t)(axis) * sizeof(uint32_t))

#include "place.h"

/* A kernel's body needs no test, which would hide from clang that two reads are equal. */
#define CUBE__DIRECT(field, call) (CUBE__IN_BODY ? (__typeof__(call))(cube__here.field) : call)
#define cube__unit_at(axis) CUBE__DIRECT(unit_xyz[axis], cube__unit_at(axis))
#define cube__units_on(axis) CUBE__DIRECT(units[axis], cube__units_on(axis))
#define cube__cube_at(axis) CUBE__DIRECT(cube_xyz[axis], cube__cube_at(axis))
#define cube__cubes_on(axis) CUBE__DIRECT(cubes[axis], cube__cubes_on(axis))
#define cube__unit() CUBE__DIRECT(unit, cube__unit())
#define cube__units() (cube__units_on(0) * cube__units_on(1) * cube__units_on(2))
#define cube__cube() CUBE__DIRECT(cube, cube__cube())
#define cube__absolute() CUBE__DIRECT(absolute, cube__absolute())

#include "memory.h"

#endif
