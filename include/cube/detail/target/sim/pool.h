/* The primitives of tile/pool.h in the simulator. */
#ifndef CUBE_DETAIL_TARGET_SIM_POOL_H
#define CUBE_DETAIL_TARGET_SIM_POOL_H

#define CUBE__HAS_WGMMA true
#define CUBE__HOLDS_OPERANDS true
#define CUBE__OPEN_POOL(allowance) (void)0
#define CUBE__START_ACCUMULATOR(name) name = CUBE__ZEROS
#define cube__agreed(value) (value)
#define CUBE__SETTLE(tile) (CUBE__MAY_FLY(tile) ? cube__finish_products() : (void)0)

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

#define cube__get_flight() (cube__sim_pool(cube__here.runtime)->flight)
#define cube__get_newest() (cube__sim_pool(cube__here.runtime)->newest)
#define cube__set_flight(value) (void)(cube__sim_pool(cube__here.runtime)->flight = (value))

CUBE__INLINE void cube__set_newest(uint32_t value) {
    cube__sim_pool(cube__here.runtime)->newest = value;
}

CUBE__INLINE void cube__await_products(uint32_t pending) {
    cube__sim_drain(cube__here.runtime, CUBE__PRODUCTS, pending < 3 ? pending : 3);
}

#endif
