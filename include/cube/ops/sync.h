/* Barriers and fences. */
#ifndef CUBE_OPS_SYNC_H
#define CUBE_OPS_SYNC_H

#include "../detail/sync/async.h"

/* Waits for the cube's other units, and makes their writes visible. Units that have returned do
 * not count. The rest must reach the same cube_sync. */
#define cube_sync() cube__barrier(CUBE__HERE, true)

/* The same, for one plane. */
#define cube_plane_sync() cube__barrier(CUBE__HERE, false)

/* Orders this unit's accesses for the whole device. A fence before an atomic write releases, and
 * one after an atomic read acquires. The first does both, and is sequentially consistent. */
#define cube_fence() CUBE__FENCE(CUBE_ACQ_REL)
#define cube_fence_acquire() CUBE__FENCE(CUBE_ACQUIRE)
#define cube_fence_release() CUBE__FENCE(CUBE_RELEASE)

/* In a cube_dependent kernel: waits until the launch before has ended. */
#define cube_wait_for_earlier() cube__wait_for_earlier()

/* Once every cube has called this or ended, a cube_dependent launch that follows may start. */
#define cube_let_next_start() cube__let_next_start()

#endif
