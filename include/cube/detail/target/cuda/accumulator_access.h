/* An accumulator's pieces on the GPU: see tile/access.h. A unit holds many short ones, so outside a
 * tidy store each element is one predicated instruction. */
#ifndef CUBE_DETAIL_TARGET_CUDA_ACCUMULATOR_ACCESS_H
#define CUBE_DETAIL_TARGET_CUDA_ACCUMULATOR_ACCESS_H

#include "tile_access.h"

#define CUBE__PREDICATED(instruction) "{.reg .pred p; setp.ne.u32 p, %2, 0; @p " instruction ";}"

template <size_t size> CUBE__INLINE uint64_t cube__read_if(uint32_t wanted, const char *address) {
    uint64_t wide = 0;
    uint32_t word = 0;
    if constexpr (size == 8)
        asm volatile(CUBE__PREDICATED("ld.b64 %0, [%1]")
                     : "+l"(wide)
                     : "l"(address), "r"(wanted)
                     : "memory");
    else
        asm volatile(CUBE__PREDICATED("ld.b%3 %0, [%1]")
                     : "+r"(word)
                     : "l"(address), "r"(wanted), "n"(8 * size)
                     : "memory");
    return wide | word;
}

template <size_t size>
CUBE__INLINE void cube__write_if(uint32_t wanted, char *address, uint64_t value) {
    if constexpr (size == 8)
        asm volatile(CUBE__PREDICATED("st.b64 [%1], %0")::"l"(value), "l"(address), "r"(wanted)
                     : "memory");
    else
        asm volatile(CUBE__PREDICATED("st.b%3 [%1], %0")::"r"((uint32_t)value), "l"(address),
                     "r"(wanted), "n"(8 * size)
                     : "memory");
}

/* Moves a spot along to one of its lanes, which it then holds only if that is inside the view. */
template <int = 0>
CUBE__INLINE cube__spot cube__lane_spot(const cube__patch &patch, cube__spot spot, uint32_t lane) {
    spot.at[2] += lane;
    spot.held = cube__row_is_inside(patch, spot) & (spot.at[2] >= patch.low[2]) &
                (spot.at[2] < patch.high[2]);
    return spot;
}

template <class Element, uint32_t steps, uint32_t width, bool lean, bool in_blocks, class Lane>
CUBE__INLINE void cube__load_any(const cube__patch &patch, uint32_t first, Lane *lanes, Lane pad) {
    if constexpr (in_blocks) {
#pragma unroll
        for (uint32_t i = 0; i < steps * width; i++) {
            const cube__spot spot = cube__lane_spot(
                patch, cube__spot_in_block(patch.layout, first + i / width), i % width);
            const uint64_t word = cube__read_if<sizeof(Element)>(
                spot.held, cube__piece_address(patch, spot, patch.strides[2]));
            const Lane loaded = cube__convert<Lane>(CUBE__FROM_WORD(Element, word));
            lanes[i] = spot.held ? loaded : pad;
        }
    } else {
        cube__load_steps<Element, steps, width, lean>(patch, first, lanes, pad);
    }
}

template <class Element, uint32_t steps, uint32_t width, bool in_blocks, class Lane>
CUBE__INLINE void cube__store_any(const cube__patch &patch, const Lane *lanes) {
    typedef cube__piece_words<Element, width> Words;
    if constexpr (!in_blocks) {
        cube__store_steps<Element, steps, width>(patch, lanes);
    } else if (Words::is_tidy(patch)) {
#pragma unroll
        for (uint32_t i = 0; i < steps; i++) {
            const cube__spot spot = cube__spot_in_block(patch.layout, i);
            Words piece;
            piece.pack(lanes + i * width);
            if (spot.held)
                cube__write_run(patch.origin, cube__piece_address(patch, spot, 1), piece.words,
                                Words::bytes);
        }
    } else {
#pragma unroll
        for (uint32_t i = 0; i < steps * width; i++) {
            const cube__spot spot =
                cube__lane_spot(patch, cube__spot_in_block(patch.layout, i / width), i % width);
            cube__write_if<sizeof(Element)>(
                spot.held, cube__piece_address(patch, spot, patch.strides[2]),
                CUBE__TO_WORD(Element, cube__convert<Element>(lanes[i])));
        }
    }
}

#define CUBE__LOAD_STEPS(lanes, first, steps, width, lean) \
    cube__load_any<cube__Element, (steps), (width), (lean), cube__in_blocks>( \
        cube__under, first, lanes, cube__padding);
#define CUBE__STORE_STEPS(lanes, steps, width) \
    cube__store_any<cube__Element, (steps), (width), cube__in_blocks, cube__Lane>(cube__under, \
                                                                                  lanes);

#endif
