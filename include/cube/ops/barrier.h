/* Barriers for part of a cube, which units can arrive at without waiting. */
#ifndef CUBE_OPS_BARRIER_H
#define CUBE_OPS_BARRIER_H

#include "../detail/sync/async.h"

/* Named barriers, numbered 1 to 15, complete when `units` units have come, in whole planes. They
 * need CUBE_FEATURE_GPU, and are not on OpenCL. */
#define cube_named_sync(number, units) CUBE__NAMED(number, units, true)
#define cube_named_arrive(number, units) CUBE__NAMED(number, units, false)

/* Declares a cube_barrier_set of `count` barrier objects, which need CUBE_FEATURE_SM90. Every unit
 * of the cluster must come here. A phase of one ends when it has had its arrivals and all the bytes
 * that it expects. */
#define cube_barriers(name, count, arrivals) \
    CUBE__BARRIER_CELLS(cube__cells_##name, #name, count); \
    const cube_barrier_set name = \
        cube__make_barriers(CUBE__HERE, cube__cells_##name, #name, count, arrivals); \
    cube__publish_barriers(CUBE__HERE)

/* One cube_barrier of a set. */
#define cube_barrier_at(set, index) cube__barrier_at(CUBE__HERE, set, (size_t)(index))

/* An arrival releases this unit's accesses. The second also makes the phase wait for that many more
 * bytes of bulk loads, and the third arrives at the same barrier in a cube of the cluster. */
#define cube_barrier_arrive(barrier) cube__arrive(CUBE__HERE, barrier)
#define cube_barrier_expect(barrier, bytes) cube__expect(CUBE__HERE, barrier, (size_t)(bytes))
#define cube_barrier_arrive_in(barrier, cube) \
    __extension__({ \
        const uint32_t cube__target = (cube); \
        cube__require_in_cluster(CUBE__HERE, cube__target); \
        cube__arrive_in(CUBE__HERE, barrier, cube__target, true); \
    })

/* Waits until a phase has ended. They count from 0, and only the number's lowest bit is used, so it
 * must be the current phase or the one before. */
#define cube_barrier_wait(barrier, phase) \
    cube__wait_for_cluster(CUBE__HERE, barrier, (uint32_t)(phase) % 2)

#endif
