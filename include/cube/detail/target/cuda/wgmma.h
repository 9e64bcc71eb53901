/* The primitives of tile/wgmma.h on the GPU. */
#ifndef CUBE_DETAIL_TARGET_CUDA_WGMMA_H
#define CUBE_DETAIL_TARGET_CUDA_WGMMA_H

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define CUBE__SM90A(...) asm volatile(__VA_ARGS__)
#include "wgmma_instruction.h"
#else
#define CUBE__SM90A(...) CUBE__LACKS()
template <int dtype, int lanes, bool held, int transposes, class Lane>
CUBE__INLINE void cube__wgmma(Lane *, const uint32_t *, uint64_t, uint64_t, uint32_t) {}
#endif

#define CUBE__PACKS_PAIRS true
#define cube__store_pair cube__write_run
#define cube__load_pair cube__read_run

#define CUBE__PIN(lane) cube__pin(&(lane))

CUBE__INLINE void cube__begin_filling(cube__site, const char *, cube_operand *) {}

CUBE__INLINE void cube__require_settled(cube__site, const char *, cube__mark *) {}

/* The shuffle tells the compiler that the whole plane agrees. */
CUBE__INLINE uint32_t cube__group_pos(void) {
    return __shfl_sync(UINT32_MAX, cube__unit() / CUBE__GROUP_UNITS, 0);
}

CUBE__INLINE void cube__commit_products(void) {
    CUBE__SM90A("wgmma.commit_group.sync.aligned;" ::: "memory");
}

#define CUBE__DRAIN_PRODUCTS(pending) cube__drain_products<(pending), __LINE__>()

/* ptxas would lift the wait above the work that is meant to overlap the products. It cannot lift it
 * out of a loop, though this one never repeats. Each wait has its own test, or the first would
 * answer for the rest. */
template <int pending, int line> CUBE__INLINE void cube__drain_products(void) {
    CUBE__SM90A("{.reg .pred never; setp.eq.u64 never, " CUBE__STATE ", %1;\n"
                "AGAIN: wgmma.wait_group.sync.aligned %0; @never bra.uni AGAIN;}" ::"n"(pending),
                "n"(line)
                : "memory");
}

#define CUBE__SET_REGISTERS(count, takes) cube__set_registers<(count), takes>()
template <int count, bool takes> CUBE__INLINE void cube__set_registers(void) {
    if (takes)
        CUBE__SM90A("setmaxnreg.inc.sync.aligned.u32 %0;" ::"n"(count));
    else
        CUBE__SM90A("setmaxnreg.dec.sync.aligned.u32 %0;" ::"n"(count));
}

/* Where the tensor cores find 32 bytes of depth. In units of 16 bytes, it holds the address, the
 * distance to the next 64 columns of a transposed view, and that to the next 8 rows. */
CUBE__INLINE uint64_t cube__describe(const char *data, bool transposed, uint32_t step) {
    const uint32_t address = cube__shared_offset(data) % (1U << 18) / 16;
    const uint32_t block = CUBE__GROUP_ROWS * CUBE__SWIZZLED_ROW / 16;
    const uint32_t along = transposed ? 16 * CUBE__SWIZZLED_ROW / 16 : 32 / 16;
    const uint64_t swizzled = 1ULL << 62;
    return (address + (block << 16) + step * along) | (uint64_t)(CUBE__SWIZZLED_BLOCK / 16) << 32 |
           swizzled;
}

#define CUBE__START_PRODUCT(fragment, operand) \
    cube__start_product<cube__dtype, CUBE__IS_POINTER(operand), cube__how>((fragment).cube__lanes, \
                                                                           cube__share)

template <int dtype, bool held, int transposes, int lanes, class Lane>
CUBE__INLINE void cube__start_product(Lane (&sums)[lanes], const cube__product_share &share) {
    cube__pin_all(sums);
#pragma unroll
    for (int i = 0; i < (held ? 16 : 0); i++)
        cube__pin((uint32_t *)share.words + i);
    CUBE__SM90A("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (uint32_t step = 0; step < 4; step++)
        cube__wgmma<dtype, lanes, held, transposes>(
            sums, share.words + 4 * step,
            held ? 0 : cube__describe(share.a, transposes & CUBE_TRANSPOSE_A, step),
            cube__describe(share.b, transposes & CUBE_TRANSPOSE_B, step), step > 0 || share.adds);
}

/* Each instruction stores 16 columns, and each lane gives the address of 8 of them in one row. */
CUBE__INLINE bool cube__store_matrices(void *data, CUBE__UNUSED const uint32_t *words) {
    const uint32_t lane = cube__unit() % CUBE__PLANE;
#pragma unroll
    for (uint32_t i = 0; i < 4; i++) {
        CUBE__UNUSED const uint32_t offset =
            lane % CUBE__PLANE_ROWS * CUBE__SWIZZLED_ROW + 32 * i + lane / CUBE__PLANE_ROWS * 16;
        CUBE__UNUSED const uint32_t first = cube__shared_offset(data);
        CUBE__SM90("stmatrix.sync.aligned.x4.m8n8.shared.b16 [%0], {%1, %2, %3, %4};" ::"r"(
                       first + CUBE__SWIZZLE(offset)),
                   "r"(words[4 * i]), "r"(words[4 * i + 1]), "r"(words[4 * i + 2]),
                   "r"(words[4 * i + 3])
                   : "memory");
    }
    return true;
}

#endif
