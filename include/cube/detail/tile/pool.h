/* Shared memory for tile operations. Streams and fetched tiles take it from the pool until their
 * scope ends. Scratch lasts for one operation, which begins with a barrier. */
#ifndef CUBE_DETAIL_TILE_POOL_H
#define CUBE_DETAIL_TILE_POOL_H

#include "layout.h"

/* The flight says whether a wgmma may be running. The newest are those of a stream's step that may
 * outlast it. */
CUBE__INLINE void cube__finish_products(void);

/* Only tiles of the sums' own type stay in flight. One of a narrow type is mostly an operand, which
 * can then be worked out while the product before it runs. */
#define CUBE__MAY_FLY(tile) \
    (CUBE__SUITS_WGMMA(tile) && !CUBE__IN_SET(CUBE__TILE_DTYPE(tile), CUBE__NARROW_SET))

#include CUBE__TARGET_POOL

CUBE__INLINE void cube__finish_products(void) {
    if (cube__get_flight())
        cube__await_products(0);
    cube__set_flight(false);
    cube__set_newest(0);
}

CUBE__INLINE void cube__note_product(bool may_lag) {
    cube__set_flight(true);
    cube__set_newest(may_lag ? cube__get_newest() + 1 : 0);
}

/* The free part of the pool, once this unit's products have stopped reading it. */
CUBE__INLINE char *cube__pool_top(cube__site site, const char *name, uint32_t bytes) {
    const cube__pool pool = cube__get_pool();
    cube__finish_products();
    if (CUBE__UNLIKELY(pool.used + bytes > pool.room)) {
        cube__fail(CUBE_FAULT_SHARED, site, name, 0, pool.used + bytes, pool.room);
        CUBE__AFTER_FAULT(return cube__pool_start();)
    }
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
