/* Clusters: cubes that run at once and reach each other's shared memory. See cube_cluster. */
#ifndef CUBE_OPS_CLUSTER_H
#define CUBE_OPS_CLUSTER_H

#include "../detail/sync/async.h"

/* The cube in its cluster, counting x fastest, and the cluster's size in cubes: u32. */
#define CUBE_POS_CLUSTER cube__cluster_pos()
#define CUBE_CLUSTER_DIM cube__cluster_dim()

/* cube_sync for every unit of the cluster. */
#define cube_cluster_sync() cube__cluster_sync(CUBE__HERE)

/* The same shared view in a cube of the cluster, which must not end before the accesses do. */
#define cube_shared_in(view, cube) \
    CUBE__VALUE(({ \
        CUBE__LET cube__far = (view); \
        const uint32_t cube__target = (cube); \
        CUBE__CHECK(cube__is_own_shared(cube__far.origin) && \
                        !(cube__far.origin.flags & CUBE__SWIZZLED), \
                    "cube_shared_in takes this cube's shared memory, not swizzled"); \
        cube__require_in_cluster(CUBE__HERE, cube__target); \
        cube__far.data = (__typeof__(cube__far.data))cube__remote(cube__far.data, cube__target); \
        cube__far.origin.flags |= CUBE__REMOTE; \
        cube__far; \
    }))

#endif
