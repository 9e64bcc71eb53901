/* The primitives of tile/pool.h in the simulator. */
#ifndef CUBE_DETAIL_TARGET_SIM_POOL_H
#define CUBE_DETAIL_TARGET_SIM_POOL_H

#define CUBE__HAS_WGMMA true
#define CUBE__HOLDS_OPERANDS true
#define CUBE__OPEN_POOL(allowance) (void)0
#define CUBE__START_ACCUMULATOR(name) name = CUBE__ZEROS
#define CUBE__SETTLE(tile) (CUBE__SUITS_WGMMA(tile) ? cube__finish_products() : (void)0)

CUBE__INLINE uint32_t cube__plane_of_unit(void) {
    return cube__unit() / CUBE__PLANE;
}

CUBE__INLINE cube__pool cube__get_pool(void) {
    return cube__sim_pool(cube__here.runtime)->pool;
}

CUBE__INLINE void cube__set_pool(cube__pool pool) {
    cube__sim_pool(cube__here.runtime)->pool = pool;
}

CUBE__INLINE char *cube__pool_start(void) {
    return cube__sim_pool(cube__here.runtime)->start;
}

CUBE__INLINE uint32_t cube__get_flight(void) {
    return cube__sim_pool(cube__here.runtime)->flight;
}

CUBE__INLINE void cube__set_flight(uint32_t flight) {
    cube__sim_pool(cube__here.runtime)->flight = flight;
}

CUBE__INLINE void cube__await_products(bool keeps_one) {
    cube__sim_drain(cube__here.runtime, CUBE__PRODUCTS, keeps_one);
}

#endif
