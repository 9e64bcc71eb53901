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

/* Whether each run of `count` lanes is aligned, and wholly inside the view or outside it. */
template <class Element, uint32_t count>
CUBE__INLINE bool cube__has_whole_runs(const cube__patch &patch) {
    return cube__piece_words<Element, count>::is_aligned(patch) &&
           (patch.low[2] | patch.high[2]) % count == 0;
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

/* The four members of a group each have one word of four squares, and end with all of one square.
 */
CUBE__INLINE void cube__gather_squares(uint32_t *words) {
#pragma unroll
    for (uint32_t distance = 1; distance <= 2; distance++) {
        const bool upper = threadIdx.x & distance;
#pragma unroll
        for (uint32_t pair = 0; pair < 2; pair++) {
            uint32_t &low = words[pair * (3 - distance)], &high = (&low)[distance];
            const uint32_t got = __shfl_xor_sync(UINT32_MAX, upper ? low : high, distance);
            low = upper ? got : low;
            high = upper ? high : got;
        }
    }
}

/* `squares` is 4 if a unit stores 16 bytes of one, and 1 if it stores its own pair. */
template <class Element, uint32_t steps, uint32_t squares, class Lane>
CUBE__INLINE void cube__store_squares(const cube__patch &patch, const Lane *lanes) {
#pragma unroll
    for (uint32_t first = 0; first < steps; first += squares) {
        cube__spot spot = cube__spot_in_block(patch.layout, first);
        cube__piece_words<Element, 2 * squares> piece;
        piece.pack(lanes + 2 * first);
        if constexpr (squares == 4) {
            cube__gather_squares(piece.words);
            spot.at[2] += threadIdx.x % 4 * 6;
        }
        if (cube__lane_spot(patch, spot, 0).held & spot.owned)
            cube__write_run(patch.origin, cube__piece_address(patch, spot, 1), piece.words,
                            piece.bytes);
    }
}

template <class Element, uint32_t steps, uint32_t width, uint32_t across, class Lane>
CUBE__INLINE void cube__store_any(const cube__patch &patch, const Lane *lanes) {
    constexpr uint32_t squares = sizeof(Element) == 2 && across % 4 == 0 ? 4 : 1;
    if constexpr (across == 0) {
        cube__store_steps<Element, steps, width>(patch, lanes);
    } else if (width == 2 && cube__has_whole_runs<Element, 2 * squares>(patch)) {
        if constexpr (width == 2)
            cube__store_squares<Element, steps, squares>(patch, lanes);
    } else {
#pragma unroll
        for (uint32_t i = 0; i < steps * width; i++) {
            const cube__spot spot =
                cube__lane_spot(patch, cube__spot_in_block(patch.layout, i / width), i % width);
            cube__write_if<sizeof(Element)>(
                spot.held & spot.owned, cube__piece_address(patch, spot, patch.strides[2]),
                CUBE__TO_WORD(Element, cube__convert<Element>(lanes[i])));
        }
    }
}

#define CUBE__LOAD_STEPS(lanes, first, steps, width, lean) \
    cube__load_any<cube__Element, (steps), (width), (lean), (cube__squares > 0)>( \
        cube__under, first, lanes, cube__padding);
#define CUBE__STORE_STEPS(lanes, steps, width) \
    cube__store_any<cube__Element, (steps), (width), cube__squares, cube__Lane>(cube__under, lanes);

#endif
