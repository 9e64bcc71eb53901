/* Shared memory for tile operations. Streams and fetched tiles take it from the pool until their
 * scope ends. Scratch lasts for one operation, which begins with a barrier. */
#ifndef CUBE_DETAIL_TILE_POOL_H
#define CUBE_DETAIL_TILE_POOL_H

#include "layout.h"

/* Whether a wgmma may be running, and if so whether the newest may outlast its stream's step. One
 * from an earlier step may not. Nor may one with an operand in registers, which it would tie up. */
enum { CUBE__NONE_IN_FLIGHT, CUBE__MAY_LAG, CUBE__IN_FLIGHT };

CUBE__INLINE void cube__finish_products(void);

#include CUBE__TARGET_POOL

CUBE__INLINE void cube__finish_products(void) {
    if (cube__get_flight() != CUBE__NONE_IN_FLIGHT)
        cube__await_products(false);
    cube__set_flight(CUBE__NONE_IN_FLIGHT);
}

/* The free part of the pool, once this unit's products have stopped reading it. */
CUBE__INLINE char *cube__pool_top(cube__site site, const char *name, uint32_t bytes) {
    const cube__pool pool = cube__get_pool();
    cube__finish_products();
    if (CUBE__UNLIKELY(pool.used + bytes > pool.room))
        cube__fail(CUBE_FAULT_SHARED, site, name, 0, pool.used + bytes, pool.room);
    return cube__pool_start() + pool.top;
}

/* Each stream hides this, and its type counts the streams that a line is in. A helper's scratch may
 * lie above any of them. */
extern char (*cube__nesting)[1];
#define CUBE__NESTING CUBE__OUTER_EXTENT(*cube__nesting)
#define CUBE__RING_LEVEL (CUBE__NESTING < 2 ? CUBE__NESTING : 2)
#define CUBE__SCRATCH_LEVEL (CUBE__KERNEL_FLAGS && CUBE__NESTING < 3 ? CUBE__NESTING : 3)

/* Declares `cube__scratch`. `bytes` is what spread tiles need, also where they are not spread. */
#define CUBE__BIND_SCRATCH(Lane, bytes) \
    enum { cube__asked_for = (bytes), cube__pooled = cube__asked_for > CUBE__SMALL_SCRATCH }; \
    CUBE__NOTE_NEED(CUBE__SCRATCH_LEVEL, cube__pooled ? cube__asked_for : 0, 0, false); \
    CUBE__UNUSED Lane *const cube__scratch = \
        (Lane *)(CUBE__SPREAD && cube__pooled \
                     ? cube__pool_top(CUBE__HERE, "tile", cube__asked_for) \
                     : CUBE__SCRATCH_OF(cube__pooled ? 0 : CUBE__GRAINS_FOR(cube__asked_for)))

/* Few sizes, since each takes memory of its own. */
#define CUBE__GRAINS_FOR(bytes) \
    ((bytes) == 0                         ? 0 \
     : (bytes) <= CUBE__SCRATCH_GRAIN     ? 1 \
     : (bytes) <= 4 * CUBE__SCRATCH_GRAIN ? 4 \
                                          : CUBE__SMALL_SCRATCH / CUBE__SCRATCH_GRAIN)

/* The simulator sees scratch too, and so checks these operations' own barriers. */
CUBE__INLINE void cube__trace_scratch(cube__site site, int kind, const void *address, size_t size) {
    const cube__origin origin = {"tile", CUBE__IN_SHARED};
    cube__trace(site, origin, kind, address, size, 1);
}
#define CUBE__IN_SCRATCH(site, kind, address) \
    (*(cube__trace_scratch(site, kind, address, sizeof *(address)), address))

#endif
