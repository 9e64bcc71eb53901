/* A product into an accumulator, from sm_80 on: stages the factors in scratch for mma_sync.h. */
#ifndef CUBE_DETAIL_TARGET_CUDA_MMA_MATMUL_H
#define CUBE_DETAIL_TARGET_CUDA_MMA_MATMUL_H

#include "mma_staging.h"
#include "mma_sync.h"

template <int rounded>
using cube__operand = cube__type_tagged<rounded == CUBE__TF32 ? CUBE_F32 : rounded>;

/* How the accumulator type `Tile` takes slices of this depth. */
template <class Tile, int rounded, uint32_t depth> struct cube__plan {
    typedef cube__operand<rounded> Element;
    static constexpr uint32_t units = CUBE__TILE_UNITS(CUBE__SOME(Tile));
    static constexpr uint32_t across = CUBE__TILE_BLOCKS(CUBE__SOME(Tile)) ?: 1;
    static constexpr uint32_t down = units / CUBE__PLANE / across;
    static constexpr uint32_t rows = CUBE__BLOCK_EXTENT(CUBE__EXTENT(CUBE__SOME(Tile), 1), down);
    static constexpr uint32_t columns =
        CUBE__BLOCK_EXTENT(CUBE__EXTENT(CUBE__SOME(Tile), 2), across);
    static constexpr bool on_tensor_cores = rounded != CUBE_F32;
    static constexpr bool swizzled = on_tensor_cores && rounded != CUBE_F64;
    typedef cube__stage<Element, down * rows, depth, swizzled> A;
    typedef cube__stage<Element, across * columns, depth, swizzled> B;
    static constexpr uint32_t bytes = A::bytes + B::bytes;
    static constexpr uint32_t room =
        CUBE__TILE_BLOCKS(CUBE__SOME(Tile)) ? CUBE__PRODUCT_BYTES / bytes : 0;

    /* Of this plane's block. */
    static CUBE__MEMBER uint32_t first_row() {
        return threadIdx.x % units / CUBE__PLANE / across * rows;
    }
    static CUBE__MEMBER uint32_t first_column() {
        return threadIdx.x / CUBE__PLANE % across * columns;
    }
};

/* Stages the slice of a tile from depth `first` on. The left factor's rows run along the depth. */
template <class Element, class Stage, bool deep, class Tile>
CUBE__INLINE void cube__stage_tile(char *staged, const Tile &tile, cube__layout layout,
                                   uint32_t first) {
    constexpr uint32_t depth = CUBE__EXTENT(tile, deep ? 2 : 1);
    constexpr uint32_t width = CUBE__TILE_WIDTH(tile);
    constexpr uint32_t most = width * sizeof(Element) < 16 ? width : 16 / sizeof(Element);
    constexpr uint32_t run = CUBE__EXTENT(tile, 2) % most ? 1 : most;
    const cube__origin origin = {"tile", CUBE__IN_SHARED};
#pragma unroll
    for (uint32_t held = 0; held < CUBE__TILE_STEPS(tile) * width; held += run) {
        const cube__spot spot = cube__spot_of(layout, held / width);
        const uint32_t column = spot.at[2] + held % width;
        const uint32_t k = (deep ? column : spot.at[1]) - first;
        cube__piece_words<Element, run> piece;
        piece.pack(tile.cube__lanes + held);
        if (spot.owned && cube__has_lane(layout, spot, held % width) &&
            (depth <= Stage::depth || k < Stage::depth))
            cube__write_run(origin, staged + Stage::offset(deep, deep ? spot.at[1] : column, k),
                            piece.words, piece.bytes);
    }
    if (first + Stage::depth <= depth)
        return;
    for (uint32_t i = threadIdx.x; i < (first + Stage::depth - depth) * Stage::lines;
         i += layout.units)
        *(Element *)(staged +
                     Stage::offset(deep, i % Stage::lines, depth - first + i / Stage::lines)) = {};
}

template <int rounded, uint32_t slice, class Tile, class Left, class Right>
CUBE__INLINE void cube__multiply_tiles(Tile &sums, const Left &a, cube__layout a_layout,
                                       const Right &b, cube__layout b_layout, char *scratch) {
    if constexpr (slice > 0) {
        typedef cube__plan<Tile, rounded, slice> Plan;
        typedef cube__operand<rounded> Element;
#pragma unroll
        for (uint32_t first = 0; first < CUBE__EXTENT(a, 2); first += slice) {
            __syncthreads();
            cube__stage_tile<Element, typename Plan::A, true>(scratch, a, a_layout, first);
            cube__stage_tile<Element, typename Plan::B, false>(scratch + Plan::A::bytes, b,
                                                               b_layout, first);
            __syncthreads();
            if constexpr (Plan::on_tensor_cores)
                cube__multiply_slice<Plan, true, false>(sums.cube__lanes, scratch, [] {});
            else
                cube__multiply_f32<Plan, true, false>(sums.cube__lanes, scratch);
        }
    }
}

/* While one slice is multiplied, the next ones are on their way. Tensor cores finish a slice sooner
 * than memory answers, so for them a second barrier frees its stage early. */
template <class Plan, bool a_deep, bool b_deep, class Tile>
CUBE__INLINE void cube__multiply_in_stages(Tile &sums, const cube__supply *supplies, size_t depth,
                                           char *scratch) {
    typedef typename Plan::A A;
    typedef typename Plan::B B;
    constexpr uint32_t stages = Plan::room < 4 ? Plan::room : 4;
    constexpr uint32_t ahead = Plan::on_tensor_cores ? stages : stages - 1;
    cube__feeder<A, Plan::units, a_deep> left(supplies[0]);
    cube__feeder<B, Plan::units, b_deep> right(supplies[1]);
    const size_t quick_end = left.quick_end < right.quick_end ? left.quick_end : right.quick_end;
    uint32_t quick_slices = (uint32_t)(quick_end / A::depth);
    size_t first = 0; /* of the next slice to feed */
    const auto begin_feeding = [&](uint32_t stage) {
        left.feed(scratch + stage, quick_slices);
        right.feed(scratch + stage + A::bytes, quick_slices);
    };
    const auto end_feeding = [&](uint32_t stage) {
        if (CUBE__UNLIKELY(!quick_slices) && first < depth) {
            cube__feed_with_care<A, Plan::units>(scratch + stage, supplies, first);
            cube__feed_with_care<B, Plan::units>(scratch + stage + A::bytes, supplies + 1, first);
        }
        asm volatile("cp.async.commit_group;" ::: "memory");
        quick_slices -= quick_slices > 0;
        first += A::depth;
    };
    __syncthreads();
    CUBE__KEEP_LOOP
    for (uint32_t i = 0; i < ahead; i++) {
        begin_feeding(i * Plan::bytes);
        end_feeding(i * Plan::bytes);
    }
    uint32_t spent = (stages - 1) * Plan::bytes;
    CUBE__KEEP_LOOP
    while (first < depth + ahead * A::depth) {
        asm volatile("cp.async.wait_group %0;" ::"n"(ahead - 1) : "memory");
        __syncthreads();
        const uint32_t stage = spent == (stages - 1) * Plan::bytes ? 0 : spent + Plan::bytes;
        if constexpr (Plan::on_tensor_cores) {
            cube__multiply_slice<Plan, a_deep, b_deep>(sums.cube__lanes, scratch + stage, [&] {
                __syncthreads();
                begin_feeding(stage);
            });
            end_feeding(stage);
        } else {
            begin_feeding(spent);
            cube__multiply_f32<Plan, a_deep, b_deep>(sums.cube__lanes, scratch + stage);
            end_feeding(spent);
        }
        spent = stage;
    }
}

template <int rounded, uint32_t slice, class Tile>
CUBE__INLINE void cube__multiply_views(Tile &sums, const cube__supply (&supplies)[2], size_t depth,
                                       char *scratch) {
    if constexpr (slice > 0) {
        typedef cube__plan<Tile, rounded, slice> Plan;
        if (supplies[0].deep && supplies[1].deep)
            cube__multiply_in_stages<Plan, true, true>(sums, supplies, depth, scratch);
        else if (supplies[0].deep)
            cube__multiply_in_stages<Plan, true, false>(sums, supplies, depth, scratch);
        else if (supplies[1].deep)
            cube__multiply_in_stages<Plan, false, true>(sums, supplies, depth, scratch);
        else
            cube__multiply_in_stages<Plan, false, false>(sums, supplies, depth, scratch);
    }
}

/* Halves a depth until that many slices fit in scratch. 0 if they never do. */
template <class Tile, int rounded, uint32_t wanted, uint32_t stages>
CUBE__ANYWHERE constexpr uint32_t cube__slice_for() {
    constexpr uint32_t least = cube__mma_depth<cube__operand<rounded>>;
    constexpr uint32_t slice = CUBE__DIVIDE_UP(wanted, least) * least;
    if constexpr (cube__plan<Tile, rounded, slice>::room >= stages)
        return slice;
    else if constexpr (slice > least)
        return cube__slice_for<Tile, rounded, slice / 2, stages>();
    else
        return 0;
}

/* Each declares `cube__tuned`, and leaves the product undone if that is 0. */
#define CUBE__TRY_TILES(sums, a, b) \
    constexpr uint32_t cube__tuned = \
        cube__slice_for<CUBE__TYPE(sums), cube__rounded, cube__depth, 1>(); \
    cube__multiply_tiles<cube__rounded, cube__tuned>(sums, a, cube__a_layout, b, cube__b_layout, \
                                                     (char *)cube__scratch)
#define CUBE__TRY_VIEWS(sums) \
    constexpr uint32_t cube__tuned = \
        cube__slice_for<CUBE__TYPE(sums), cube__rounded, 64 / sizeof(cube__Element), 2>(); \
    const cube__supply cube__supplies[] = { \
        cube__supply_of<cube__Element>(cube__a, cube__a_view.origin), \
        cube__supply_of<cube__Element>(cube__b, cube__b_view.origin)}; \
    cube__multiply_views<cube__rounded, cube__tuned>(sums, cube__supplies, cube__depth, \
                                                     (char *)cube__scratch)

#endif
