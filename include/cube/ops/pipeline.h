/* A ring of stages that one producer fills with bulk loads, and planes of consumers use in order.
 * The stages' memory is the kernel's own. It needs CUBE_FEATURE_SM90. */
#ifndef CUBE_OPS_PIPELINE_H
#define CUBE_OPS_PIPELINE_H

#include "barrier.h"

/* Each unit has its own copy, and counts the stages that it has been through. */
typedef struct cube_ring {
    cube_barrier_set cube__full, cube__empty;
    uint32_t cube__cubes;
    uint32_t cube__filled, cube__taken, cube__freed;
} cube_ring;

/* A stage to fill, and the barrier for its loads. */
typedef struct cube_stage {
    uint32_t index;
    cube_barrier barrier;
} cube_stage;

/* Declares a cube_ring whose stages are each used by `planes` planes. Every unit of the cluster
 * must come here. With `cubes` as the cluster's size rather than 1, a stage is free only once it is
 * in every cube, as a multicast needs. */
#define cube_pipeline(name, stages, planes, cubes) \
    CUBE__BARRIER_CELLS(cube__cells_##name, #name, 2 * (stages)); \
    cube_ring name = \
        cube__make_ring(CUBE__HERE, (uint64_t *)cube__cells_##name, #name, stages, planes, cubes)

/* For the producer, one unit. The first waits for a free cube_stage, which is full once `bytes`
 * have come. In a cluster, the second comes last: it keeps the cube alive until every stage is
 * free. */
#define cube_pipeline_acquire(ring, bytes) cube__acquire_stage(CUBE__HERE, ring, (size_t)(bytes))
#define cube_pipeline_drain(ring) cube__drain_ring(CUBE__HERE, ring)

/* Passes over stages that other producers fill. No more take turns than there are stages. */
#define cube_pipeline_skip(ring, stages) (void)((ring)->cube__filled += (uint32_t)(stages))

/* For consumers, in whole planes. The first waits for the next full stage, and gives its index. The
 * second frees the oldest that the plane holds. */
#define cube_pipeline_wait(ring) cube__take_stage(CUBE__HERE, ring)
#define cube_pipeline_release(ring) cube__free_stage(CUBE__HERE, ring)

CUBE__INLINE cube_ring cube__make_ring(cube__site site, uint64_t *cells, const char *name,
                                       uint32_t stages, uint32_t planes, uint32_t cubes) {
    cube__require(site, cubes == 1 || cubes == cube__cluster_dim(),
                  "a pipeline spans one cube or the whole cluster");
    const cube_ring ring = {cube__make_barriers(site, cells, name, stages, 1),
                            cube__make_barriers(site, cells + stages, name, stages, planes * cubes),
                            cubes,
                            0,
                            0,
                            0};
    cube__publish_barriers(site);
    return ring;
}

/* Waits for a turn of the ring, and gives its stage. */
CUBE__INLINE uint32_t cube__wait_turn(cube__site site, cube_barrier_set set, uint32_t turn) {
    const uint32_t stage = turn % set.cube__count;
    cube__wait(site, cube__barrier_at(site, set, stage), turn / set.cube__count % 2);
    return stage;
}

/* A new barrier takes the odd phase before its first as ended, so every stage starts free. */
CUBE__INLINE uint32_t cube__wait_free(cube__site site, cube_ring *ring) {
    return cube__wait_turn(site, ring->cube__empty,
                           ring->cube__filled++ + ring->cube__empty.cube__count);
}

CUBE__INLINE cube_stage cube__acquire_stage(cube__site site, cube_ring *ring, size_t bytes) {
    const uint32_t index = cube__wait_free(site, ring);
    const cube_stage stage = {index, cube__barrier_at(site, ring->cube__full, index)};
    cube__expect(site, stage.barrier, bytes);
    return stage;
}

CUBE__INLINE void cube__drain_ring(cube__site site, cube_ring *ring) {
    CUBE__KEEP_LOOP
    for (uint32_t stage = 0; stage < ring->cube__empty.cube__count; stage++)
        cube__wait_free(site, ring);
}

CUBE__INLINE uint32_t cube__take_stage(cube__site site, cube_ring *ring) {
    return cube__wait_turn(site, ring->cube__full, ring->cube__taken++);
}

/* Lane i tells cube i. */
CUBE__INLINE void cube__free_stage(cube__site site, cube_ring *ring) {
    const cube_barrier_set set = ring->cube__empty;
    const cube_barrier empty = cube__barrier_at(site, set, ring->cube__freed++ % set.cube__count);
    const uint32_t lane = cube__unit() % CUBE__PLANE;
    cube__barrier(site, false);
    if (ring->cube__cubes == 1 && lane == 0)
        cube__arrive(site, empty);
    else if (lane < ring->cube__cubes)
        cube__arrive_in(site, empty, lane, false);
}

#endif
