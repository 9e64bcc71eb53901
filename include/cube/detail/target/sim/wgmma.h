/* The primitives of tile/wgmma.h in the simulator. */
#ifndef CUBE_DETAIL_TARGET_SIM_WGMMA_H
#define CUBE_DETAIL_TARGET_SIM_WGMMA_H

#define CUBE__PIN(lane) (void)0
#define CUBE__PACKS_PAIRS false
#define cube__load_pair CUBE__COPY
#define CUBE__DRAIN_PRODUCTS(pending) cube__drain(CUBE__PRODUCTS, pending)
#define CUBE__SET_REGISTERS(count, takes) \
    CUBE__IN_SIM(cube__sim_registers, CUBE__HERE, count, takes)
#define CUBE__START_PRODUCT(fragment, operand) \
    cube__start_product(&cube__share, &(fragment).cube__used, operand)

CUBE__INLINE uint32_t cube__group_pos(void) {
    return cube__unit() / CUBE__GROUP_UNITS;
}

CUBE__INLINE void cube__commit_products(void) {
    cube__commit(CUBE__PRODUCTS);
}

CUBE__INLINE void cube__start_product(const cube__product_share *share, cube__mark *used,
                                      cube_operand *operand) {
    used->site = share->site;
    CUBE__IN_SIM(used->batch = cube__sim_multiply, share);
    if (operand)
        operand->cube__used = *used;
}

CUBE__INLINE void cube__require_settled(cube__site site, const char *name, cube__mark *used) {
    if (CUBE__SIMULATING && used->batch)
        cube__sim_settled(cube__here.runtime, site, name, *used);
    used->batch = 0;
}

CUBE__INLINE void cube__begin_filling(cube__site site, const char *name, cube_operand *operand) {
    if (CUBE__SIMULATING)
        cube__sim_refill(cube__here.runtime, site, name, operand->cube__words,
                         &operand->cube__used);
}

CUBE__INLINE bool cube__store_matrices(void *data, const uint32_t *words) {
    (void)data, (void)words;
    return false;
}

CUBE__INLINE void cube__store_pair(cube__origin origin, void *to, const uint32_t *words,
                                   size_t bytes) {
    (void)origin;
    CUBE__COPY(to, words, bytes);
}

#endif
