/* An accumulator's pieces on the GPU: see tile/access.h. A unit holds many short ones, so outside a
 * tidy store each element is one predicated instruction. */
#ifndef CUBE_DETAIL_TARGET_GPU_ACCUMULATOR_ACCESS_H
#define CUBE_DETAIL_TARGET_GPU_ACCUMULATOR_ACCESS_H

#include "tile_access.h"

/* Moves a spot along to one of its lanes, which it then holds only if that is inside the view. */
template <int = 0>
CUBE__INLINE cube__spot cube__lane_spot(const cube__patch &patch, cube__spot spot, uint32_t lane) {
    spot.at[2] += lane;
    spot.held = cube__row_is_inside(patch, spot) & (spot.at[2] >= patch.low[2]) &
                (spot.at[2] < patch.high[2]);
    return spot;
}

/* Calls work(lane, inside, spot, address) for the lanes of some steps. It walks along each row, so
 * that the optimiser keeps no address or bound ahead of its use. */
template <uint32_t steps, uint32_t width, uint32_t across, class Work>
CUBE__INLINE void cube__each_address(const cube__patch &patch, uint32_t first, Work work) {
    const size_t stride = patch.strides[2] * patch.size;
    char *address = NULL;
    uint32_t column = 0, inside = 0;
#pragma unroll
    for (uint32_t step = 0; step < steps; step++) {
        cube__spot spot = cube__spot_in_block(patch.layout, first + step);
        if (width == 1 || step == 0 || (first + step) % across == 0) {
            spot = cube__rare(spot);
            address = cube__piece_address(patch, spot, patch.strides[2]);
            column = spot.at[2] - patch.low[2];
            inside = cube__row_is_inside(patch, spot) & (patch.high[2] > patch.low[2])
                         ? patch.high[2] - patch.low[2]
                         : 0;
        }
#pragma unroll
        for (uint32_t lane = 0; lane < width; lane++)
            work(step * width + lane, column + lane < inside, spot, address + lane * stride);
        address += 8 * stride;
        column += 8;
        CUBE__HIDE(CUBE__IN_PAIR(address), CUBE__IN_REGISTER(column));
    }
}

template <class Element, uint32_t steps, uint32_t width, bool lean, uint32_t across, class Lane>
CUBE__INLINE void cube__load_any(const cube__patch &patch, uint32_t first, Lane *lanes, Lane pad) {
    if constexpr (across > 0) {
        cube__each_address<steps, width, across>(
            patch, first, [&](uint32_t i, bool inside, cube__spot, char *address) {
                const uint64_t word = cube__read_if<sizeof(Element)>(inside, address);
                lanes[i] = inside ? cube__convert<Lane>(CUBE__FROM_WORD(Element, word)) : pad;
            });
    } else {
        cube__load_steps<Element, steps, width, lean>(patch, first, lanes, pad);
    }
}

/* Of two units this far apart, the first ends with both low words, and the second with both high.
 */
CUBE__INLINE void cube__trade_words(uint32_t &low, uint32_t &high, uint32_t distance) {
    const bool second = threadIdx.x & distance;
    const uint32_t got = __shfl_xor_sync(UINT32_MAX, second ? low : high, distance);
    low = second ? got : low;
    high = second ? high : got;
}

/* The four members of a group each have one word of four squares, and end with all of one square.
 */
CUBE__INLINE void cube__gather_squares(uint32_t *words) {
    cube__trade_words(words[0], words[1], 1);
    cube__trade_words(words[2], words[3], 1);
    cube__trade_words(words[0], words[2], 2);
    cube__trade_words(words[1], words[3], 2);
}

/* `squares` is 4 if a unit stores 16 bytes of one, and 1 if it stores its own pair. */
template <class Element, uint32_t steps, uint32_t squares, class Lane>
CUBE__INLINE void cube__store_squares(const cube__patch &patch, const Lane *lanes) {
#pragma unroll
    for (uint32_t first = 0; first < steps; first += squares) {
        cube__spot spot = cube__rare(cube__spot_in_block(patch.layout, first));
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

/* For a view that runs down the tile's columns. Each square is transposed, and a unit stores four
 * rows of a strip's column. */
template <class Element, uint32_t steps, uint32_t across, class Lane>
CUBE__INLINE void cube__store_turned(const cube__patch &patch, const Lane *lanes) {
#pragma unroll
    for (uint32_t i = 0; i < steps / 2; i++) {
        const uint32_t upper = i / across * 2 * across + i % across;
        const uint32_t group = threadIdx.x / 4 % 8, member = threadIdx.x % 4;
        cube__spot spot = cube__spot_in_block(patch.layout, upper);
        uint32_t words[2];
#pragma unroll
        for (uint32_t half = 0; half < 2; half++) {
            cube__piece_words<Element, 2> pair;
            pair.pack(lanes + 2 * (upper + half * across));
            words[half] = cube__turn_square(pair.words[0]);
        }
        cube__trade_words(words[0], words[1], 1);
        spot.at[1] += member % 2 * 8 + member / 2 * 4 - group;
        spot.at[2] += group - 2 * member;
        spot.held = true;
        if (cube__lane_spot(patch, spot, 0).held)
            cube__write_run(patch.origin, cube__piece_address(patch, spot, patch.strides[2]), words,
                            8);
    }
}

template <class Element, uint32_t steps, uint32_t width, uint32_t across, bool turned, class Lane>
CUBE__INLINE void cube__store_any(cube__patch patch, const Lane *lanes) {
    /* In a loop, the optimiser would else keep every piece's offset in a register. */
    if constexpr (across > 0)
        CUBE__HIDE(CUBE__IN_PAIR(patch.strides[0]), CUBE__IN_PAIR(patch.strides[1]));
    if constexpr (CUBE__NVIDIA_ARCH && turned && across > 0 && sizeof(Element) == 2 &&
                  steps % (2 * across ?: 1) == 0) {
        if (patch.layout.kind == CUBE__ACCUMULATOR &&
            cube__piece_words<Element, 4>::has_whole_runs(cube__flip_patch(patch, true)))
            return cube__store_turned<Element, steps, across>(patch, lanes);
    }
    constexpr uint32_t squares = sizeof(Element) == 2 && across % 4 == 0 ? 4 : 1;
    if constexpr (across == 0) {
        cube__store_steps<Element, steps, width>(patch, lanes);
    } else if (width == 2 && !turned &&
               cube__piece_words<Element, 2 * squares>::has_whole_runs(patch)) {
        if constexpr (width == 2)
            cube__store_squares<Element, steps, squares>(patch, lanes);
    } else {
        cube__each_address<steps, width, across>(
            patch, 0, [&](uint32_t i, bool inside, cube__spot spot, char *address) {
                cube__write_if<sizeof(Element)>(
                    inside & spot.owned, address,
                    CUBE__TO_WORD(Element, cube__convert<Element>(lanes[i])));
            });
    }
}

#define CUBE__LOAD_STEPS(lanes, first, steps, width, lean) \
    cube__load_any<cube__Element, (steps), (width), (lean), cube__squares>(cube__under, first, \
                                                                           lanes, cube__padding);
#define CUBE__STORE_STEPS(lanes, steps, width) \
    cube__store_any<cube__Element, (steps), (width), cube__squares, (cube__turned > 0), \
                    cube__Lane>(cube__under, lanes);

#endif
