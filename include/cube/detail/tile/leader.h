/* A tile kernel's body runs once for each cube, though on the GPU and in the simulator every unit
 * goes through it. So there the first unit makes its scalar stores and atomics, between barriers. A
 * view knows that it is a tile kernel's, which carries this into helpers. */
#ifndef CUBE_DETAIL_TILE_LEADER_H
#define CUBE_DETAIL_TILE_LEADER_H

#include "../kernel/attributes.h"
#include "../kernel/unit.h"

/* The expression of cube_tile_map hides this, since its accesses are made for each element. */
enum { cube__per_element = 0 };

/* Its value where several units hold an element, and each evaluates the expression. */
enum { CUBE__FOR_EACH_HOLDER = 2 };
#define CUBE__IS_ONCE(flags) (CUBE__SPREAD && !cube__per_element && (flags)&CUBE__TILED)
#define CUBE__REQUIRE_ONE_HOLDER \
    CUBE__REQUIRE((int)cube__per_element != CUBE__FOR_EACH_HOLDER, \
                  "the expression for a per-row or per-column tile does not write memory")

CUBE__INLINE void cube__tile_barrier(cube__site site) {
    if (CUBE__SPREAD)
        cube__barrier(site, cube__units_on(0) > CUBE__PLANE);
}

/* Whether this unit makes the access. A helper cannot see cube__per_element, so the simulator keeps
 * track, and reports one that takes itself as once. */
CUBE__INLINE bool cube__begin_once(cube__site site, bool once) {
    if (once && CUBE__IN_ELEMENT)
        cube__fail(CUBE_FAULT_ASSERT, site,
                   "a helper that writes for each element takes a cube_per_element view", 0, 0, 0);
    if (once)
        cube__tile_barrier(site);
    return !once || cube__unit() == 0;
}

#define CUBE__ONCE(origin, ...) \
    CUBE__REQUIRE_ONE_HOLDER; \
    if (cube__begin_once(CUBE__HERE, CUBE__IS_ONCE(origin.flags))) { \
        __VA_ARGS__; \
    } \
    (void)cube__begin_once(CUBE__HERE, CUBE__IS_ONCE(origin.flags))

/* The first unit makes the atomics, so it must release and acquire for the others. */
CUBE__INLINE void cube__fence_once(cube__site site, cube_order order, bool once) {
    if (once && order & CUBE_RELEASE)
        cube__tile_barrier(site);
    if (order == CUBE_ACQ_REL)
        cube__full_fence(site);
    else
        cube__fence(site, order, false);
    if (once && order & CUBE_ACQUIRE)
        cube__tile_barrier(site);
}
#define CUBE__FENCE(order) cube__fence_once(CUBE__HERE, order, CUBE__IS_ONCE(CUBE__KERNEL_FLAGS))

/* Gives all units the first one's word; theirs is 0. If it has stopped for a fault, they stop too.
 */
CUBE__INLINE uint64_t cube__share_once(cube__site site, bool once, uint64_t word) {
    if (!once)
        return word;
    if (!CUBE__SIMULATING)
        cube__poll(site, true);
    return CUBE__CALL_FOR(cube__collect, u64, site, true, CUBE__REDUCE, CUBE__OR, word);
}

#endif
