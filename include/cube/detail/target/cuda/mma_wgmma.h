/* One warpgroup's share of a tile product with wgmma. It stays in flight: see pool.h. */
#ifndef CUBE_DETAIL_TARGET_CUDA_MMA_WGMMA_H
#define CUBE_DETAIL_TARGET_CUDA_MMA_WGMMA_H

#include "wgmma_instruction.h"

/* In units of 16 bytes, a descriptor holds the address, the distance to the next panel, and that to
 * the next 8 rows. Its top bits name the swizzle. */
template <class Side>
CUBE__INLINE uint64_t cube__describe_operand(const cube__staged_operand &operand, uint32_t layer,
                                             uint32_t line) {
    cube__staged_operand start = operand;
    start.first = 0;
    const uint32_t address =
        cube__shared_offset(operand.data) + cube__operand_offset(start, layer, line, 0);
    const uint32_t high = 8 * Side::panel / 16 | (Side::panel == 128  ? 1U
                                                  : Side::panel == 64 ? 2U
                                                                      : 3U)
                                                     << 30;
    return (uint64_t)high << 32 |
           (address % (1U << 18) / 16 + (cube__panel_pitch(operand.shape) / 16 << 16));
}

/* A move never carries out of the address, so only the low word changes. */
CUBE__INLINE uint64_t cube__move_descriptor(uint64_t descriptor,
                                            const cube__staged_operand &operand, uint32_t line,
                                            uint32_t k) {
    return descriptor >> 32 << 32 |
           ((uint32_t)descriptor + cube__operand_offset(operand, 0, line, k) / 16);
}

/* The columns of a strip from `first` on, in the widest instructions that there are. */
template <class Plan, uint32_t first, class Sum>
CUBE__INLINE void cube__start_strip(Sum *sums, const uint32_t *words, uint64_t left, uint64_t right,
                                    const cube__staged_operand &b, uint32_t k, uint32_t adds) {
    constexpr uint32_t rest = Plan::columns - first;
    if constexpr (rest > 0) {
        constexpr uint32_t width = rest >= 256  ? 256
                                   : rest == 96 ? 96
                                   : rest >= 64 ? rest / 64 * 64
                                   : rest >= 32 ? 32
                                                : 16;
        constexpr int transposes =
            (Plan::A::deep ? 0 : CUBE_TRANSPOSE_A) | (Plan::B::deep ? 0 : CUBE_TRANSPOSE_B);
        const auto lane = [&](uint32_t i) -> Sum & {
            return sums[i / 2 % 2 * Plan::columns / 4 + first / 4 + i / 4 * 2 + i % 2];
        };
        Sum ordered[width / 2];
#pragma unroll
        for (uint32_t i = 0; i < width / 2; i++)
            ordered[i] = lane(i);
        cube__wgmma<Plan::A::dtype, width / 2, Plan::held, transposes>(
            ordered, words, left, cube__move_descriptor(right, b, first, k), adds);
#pragma unroll
        for (uint32_t i = 0; i < width / 2; i++)
            lane(i) = ordered[i];
        cube__start_strip<Plan, first + width>(sums, words, left, right, b, k, adds);
    }
}

/* The registers of a held operand are not packed again until the product before has ended. One that
 * came from a product itself does not lag, since the next step's would need registers beside it. */
template <class Plan, class Tile, class Held>
CUBE__INLINE void cube__multiply_by_groups(Tile &sums, const cube__staged_operand &a,
                                           const cube__staged_operand &b, uint32_t depth,
                                           const Held &held) {
    const uint32_t plane = cube__plane_of_unit() / 4 * 4;
    const uint32_t adds = !cube__take_freshness(sums);
    uint32_t words[Plan::strips][Plan::steps][4] = {};
    if constexpr (Plan::held) {
        if constexpr (!CUBE__MAY_FLY(held)) {
            cube__pin_all(const_cast<Held &>(held).cube__lanes);
            cube__land(const_cast<Held &>(held));
        }
#pragma unroll
        for (uint32_t n = 0; n < Plan::strips * Plan::steps; n++) {
            uint32_t *const four = words[n / Plan::steps][n % Plan::steps];
            if (n % Plan::steps * Plan::step >= depth)
                continue;
            cube__pack_held<typename Plan::A::Element>(four, held, n / Plan::steps,
                                                       a.first + n % Plan::steps * Plan::step);
#pragma unroll
            for (uint32_t i = 0; i < 4; i++)
                cube__pin(four + i);
        }
    }
    cube__pin_all(sums.cube__lanes);
    asm volatile("wgmma.fence.sync.aligned;" ::: "memory");
#pragma unroll
    for (uint32_t n = 0; n < Plan::steps * Plan::strips; n++) {
        const uint32_t i = n % Plan::strips, k = n / Plan::strips * Plan::step;
        const uint32_t strip = Plan::strip(plane, i), layer = Plan::layer(strip);
        if (k >= depth)
            break;
        const uint64_t left =
            Plan::held ? 0 : cube__describe_operand<typename Plan::A>(a, layer, Plan::row(strip));
        cube__start_strip<Plan, 0>(
            sums.cube__lanes + i * Plan::columns / 2, words[i][n / Plan::strips],
            cube__move_descriptor(left, a, 0, k),
            cube__describe_operand<typename Plan::B>(b, layer, Plan::column(plane, 0)), b, k,
            k > 0 || adds);
    }
    asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory");
    cube__note_product(!Plan::held || !CUBE__MAY_FLY(held));
    if constexpr (!CUBE__MAY_FLY(sums))
        cube__land(sums);
}

#endif
