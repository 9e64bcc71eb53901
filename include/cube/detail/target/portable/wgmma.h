/* The primitives of tile/wgmma.h on the portable target, which has no such products. */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_WGMMA_H
#define CUBE_DETAIL_TARGET_PORTABLE_WGMMA_H

#define CUBE__PACKS_PAIRS true
#define cube__store_pair cube__write_run
#define cube__load_pair cube__read_run
#define cube__store_matrices(data, words) false
#define cube__group_pos() (cube__unit() / CUBE__GROUP_UNITS)

#define CUBE__PIN(lane) (void)0
#define CUBE__START_PRODUCT(fragment, operand) CUBE__LACKS()
#define CUBE__DRAIN_PRODUCTS(pending) CUBE__LACKS()
#define CUBE__SET_REGISTERS(count, takes) CUBE__LACKS()
CUBE__EACH(CUBE__DEFINE_IDLE, ~, begin_filling, require_settled, commit_products)

#endif
