/* The primitives of tile/pool.h on the portable target. A cube's units share one count of the pool.
 */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_POOL_H
#define CUBE_DETAIL_TARGET_PORTABLE_POOL_H

#define CUBE__HAS_WGMMA false
#define CUBE__HOLDS_OPERANDS false
#define CUBE__START_ACCUMULATOR(name) name = CUBE__ZEROS
#define CUBE__SETTLE(tile) (void)0
#define cube__settle(tile) (void)0
#define cube__agreed(value) (value)
#define cube__get_flight() 0U
#define cube__get_newest() 0U
#define cube__set_flight(value) (void)0
#define cube__set_newest(value) (void)0
#define cube__await_products(pending) (void)0

#define CUBE__OPEN_POOL(allowance) cube__now.pool = {0, 0, (allowance).room, 0}

CUBE__INLINE uint32_t cube__plane_of_unit(void) {
    return cube__unit() / CUBE__PLANE;
}

CUBE__INLINE cube__pool cube__get_pool(void) {
    return {cube__now.pool.top, cube__now.pool.used, cube__now.pool.room, 0};
}

/* Every unit writes the same, once all have read what was there. */
CUBE__INLINE void cube__set_pool(cube__pool pool) {
    CUBE__SYNC_CUBE();
    cube__now.pool = pool;
}

CUBE__INLINE char *cube__pool_start(void) {
    return (char *)cube__now.memory + CUBE__ROUND_UP(cube__now.given, 16);
}

#endif
