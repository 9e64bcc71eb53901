/* The instructions of tile/staged_matmul.h on the GPU: picks the fastest way that the product
 * allows. */
#ifndef CUBE_DETAIL_TARGET_GPU_TILE_MATMUL_H
#define CUBE_DETAIL_TARGET_GPU_TILE_MATMUL_H

#include "mma_operand.h"

#include "mma_scalar.h"
#if CUBE__NVIDIA_ARCH >= 800
#include "../cuda/mma_sync.h"
#else
template <class Plan, class... Any> CUBE__INLINE void cube__multiply_by_planes(Any...) {}
#endif
#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#include "../cuda/mma_wgmma.h"
#else
template <class Plan, class... Any> CUBE__INLINE void cube__multiply_by_groups(Any...) {}
#endif

/* Writes a unit's pieces in runs of up to 16 bytes. */
template <int dtype, class Tile>
CUBE__INLINE void cube__stage_pieces(const cube__staged_operand &operand, const Tile &tile,
                                     cube__layout layout, uint32_t first) {
    typedef cube__type_tagged<dtype> Element;
    constexpr uint32_t width = CUBE__TILE_WIDTH(tile);
    constexpr uint32_t most = width * sizeof(Element) < 16 ? width : 16 / sizeof(Element);
    constexpr uint32_t run = CUBE__EXTENT(tile, 2) % most ? 1 : most;
    const cube__origin origin = {"tile", CUBE__IN_SHARED};
#pragma unroll
    for (uint32_t held = 0; held < CUBE__TILE_STEPS(tile) * width; held += run) {
        const cube__spot spot = cube__spot_of(layout, held / width);
        const uint32_t column = spot.at[2] + held % width;
        cube__piece_words<Element, run> piece;
        piece.pack(tile.cube__lanes + held);
        if (cube__has_lane(layout, spot, held % width) &&
            cube__is_in_slice(operand, layout, spot, column, first))
            cube__write_run(origin, cube__place_in_slice(operand, spot, column, first), piece.words,
                            piece.bytes);
    }
}
#define CUBE__STAGE_PIECES(side) \
    if constexpr (cube__valid > 0 && cube__##side##_moves > 0) \
        cube__stage_pieces<cube__##side##_dtype>(cube__##side, *cube__##side##_tile, \
                                                 cube__##side##_layout, cube__first);

template <class Plan, bool valid, bool flies, bool tf32, class Tile, class Held>
CUBE__INLINE void cube__multiply_staged(Tile &sums, cube__layout layout,
                                        const cube__staged_operand &a,
                                        const cube__staged_operand &b, uint32_t depth,
                                        CUBE__UNUSED const Held &held) {
    constexpr bool in_strips = CUBE__TILE_KIND(sums) == CUBE__ACCUMULATOR;
    constexpr bool true_f32 = Plan::A::dtype == CUBE_F32 && !tf32;
    if constexpr (!flies)
        cube__settle(sums);
    if constexpr (!valid)
        return;
    else if constexpr (flies)
        cube__multiply_by_groups<Plan>(sums, a, b, depth, held);
    else if constexpr (in_strips && true_f32 && Plan::B::layers == 1)
        cube__multiply_f32<Plan>(sums.cube__lanes, a, b, depth);
    else if constexpr (in_strips && !true_f32 && CUBE__NVIDIA_ARCH >= 800)
        cube__multiply_by_planes<Plan>(sums.cube__lanes, a, b, depth, held);
    else if constexpr (in_strips && !CUBE__NVIDIA_ARCH && Plan::B::layers == 1 &&
                       CUBE__IN_SET(Plan::A::dtype, CUBE__NARROW_SET))
        cube__multiply_narrow<Plan>(sums.cube__lanes, a, b, depth);
    else
        cube__multiply_plainly<Plan, tf32>(sums.cube__lanes, layout, a, b, depth);
}

#define CUBE__SIDE_OF(side) \
    cube__side<cube__##side##_dtype, cube__##side##_layers, cube__##side##_rows, \
               cube__##side##_columns, (cube__##side##_deep > 0)>
#define CUBE__MULTIPLY_STAGED(depth, held, held_layout) \
    cube__multiply_staged<cube__plan<CUBE__TYPE(*cube__sums), CUBE__SIDE_OF(a), CUBE__SIDE_OF(b), \
                                     cube__slice, (cube__is_held > 0)>, \
                          (cube__valid > 0), (cube__flies > 0), (cube__tf32 > 0)>( \
        *cube__sums, cube__summed, cube__a, cube__b, depth, held);

#endif
