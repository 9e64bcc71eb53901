/* Products without tensor cores: of true f32, into a plain tile, or before sm_80. */
#ifndef CUBE_DETAIL_TARGET_GPU_MMA_SCALAR_H
#define CUBE_DETAIL_TARGET_GPU_MMA_SCALAR_H

/* Four depths of `count` neighbouring lines of f32. */
template <class Side, uint32_t count>
CUBE__INLINE void cube__read_fours(float (*values)[4], const cube__staged_operand &operand,
                                   uint32_t layer, uint32_t line, uint32_t near_line, uint32_t k,
                                   uint32_t near_k) {
#pragma unroll
    for (uint32_t i = 0; i < (Side::deep ? count : 4); i++) {
        const char *const first =
            cube__operand_at<Side>(operand, layer, line + (Side::deep ? i : 0),
                                   k + (Side::deep ? 0 : i), near_line, near_k);
        if constexpr (Side::deep) {
            *(float4 *)values[i] = *(const float4 *)first;
        } else if constexpr (count == 2) {
            const float2 pair = *(const float2 *)first;
            values[0][i] = pair.x;
            values[1][i] = pair.y;
        } else {
            values[0][i] = *(const float *)first;
        }
    }
}

/* Into an accumulator, with one right operand for all layers. */
template <class Plan>
CUBE__INLINE void cube__multiply_f32(float *sums, const cube__staged_operand &a,
                                     const cube__staged_operand &b, uint32_t depth) {
    constexpr uint32_t down = 2 * Plan::strips, across = Plan::columns / 4;
    const uint32_t plane = threadIdx.x / CUBE__PLANE, lane = threadIdx.x % CUBE__PLANE;
    constexpr bool is_even = Plan::layers == 1 && Plan::strips * Plan::down == Plan::in_layer &&
                             (Plan::down & (Plan::down - 1)) == 0;
    const uint32_t near_line = lane / 4 + (is_even ? plane % Plan::down * 16 : 0);
    CUBE__KEEP_LOOP
    for (uint32_t eights = 0; eights < CUBE__DIVIDE_UP(depth, 8); eights++) {
#pragma unroll
        for (uint32_t half = 0; half < 2; half++) {
            alignas(16) float left[down][4];
            alignas(16) float right[across][4];
#pragma unroll
            for (uint32_t i = 0; i < down; i++) {
                const uint32_t strip = Plan::strip(is_even ? 0 : plane, i / 2);
                cube__read_fours<typename Plan::A, 1>(left + i, a, Plan::layer(strip),
                                                      Plan::row(strip) + i % 2 * 8, near_line,
                                                      4 * half, 8 * eights);
            }
#pragma unroll
            for (uint32_t j = 0; j < across / 2; j++)
                cube__read_fours<typename Plan::B, 2>(right + 2 * j, b, 0,
                                                      Plan::column(plane, j / 2) + j % 2 * 8,
                                                      lane % 4 * 2, 4 * half, 8 * eights);
                /* Down one column and up the next, so that each product reuses an operand of the
                 * last.
                 */
#pragma unroll
            for (uint32_t n = 0; n < 4 * down * across; n++) {
                const uint32_t k = n / down / across, j = n / down % across;
                const uint32_t i = j % 2 ? down - 1 - n % down : n % down;
                sums[i * across + j] =
                    __builtin_fmaf(left[i][k], right[j][k], sums[i * across + j]);
            }
        }
    }
}

template <class Side, class Sum, bool tf32>
CUBE__INLINE Sum cube__term_of(const cube__staged_operand &operand, uint32_t layer, uint32_t line,
                               uint32_t k) {
    const Sum term = (Sum)cube__widen(
        *(const typename Side::Element *)(operand.data +
                                          cube__operand_offset(operand, layer, line, k)));
    if constexpr (tf32)
        return cube__round_to_tf32(term);
    else
        return term;
}

/* Narrow floats into an accumulator, with one right operand for all layers. Its columns are a
 * constant apart, so their addresses take few registers. */
template <class Plan>
CUBE__INLINE void cube__multiply_narrow(float *sums, const cube__staged_operand &a,
                                        const cube__staged_operand &b, uint32_t depth) {
    typedef typename Plan::A A;
    typedef typename Plan::B B;
    constexpr uint32_t down = 2 * Plan::strips, across = Plan::columns / 4;
    const uint32_t unit = cube__unit_at(0), plane = unit / CUBE__PLANE, lane = unit % CUBE__PLANE;
    CUBE__KEEP_LOOP
    for (uint32_t k = 0; k < depth; k++) {
        float left[down];
#pragma unroll
        for (uint32_t i = 0; i < down; i++) {
            const uint32_t strip = Plan::strip(plane, i / 2);
            left[i] = cube__term_of<A, float, false>(a, Plan::layer(strip),
                                                     Plan::row(strip) + i % 2 * 8 + lane / 4, k);
        }
#pragma unroll
        for (uint32_t j = 0; j < across; j++) {
            const float right = cube__widen(*(const typename B::Element *)cube__operand_at<B>(
                b, 0, Plan::column(plane, j / 4) + j / 2 % 2 * 8 + j % 2, 0, lane % 4 * 2, k));
#pragma unroll
            for (uint32_t i = 0; i < down; i++)
                sums[i * across + j] = __builtin_fmaf(left[i], right, sums[i * across + j]);
        }
    }
}

/* Into a tile of any layout. Integers wrap. */
template <class Plan, bool tf32, class Sum>
CUBE__INLINE void cube__multiply_plainly(Sum *sums, cube__layout layout,
                                         const cube__staged_operand &a,
                                         const cube__staged_operand &b, uint32_t depth) {
    typedef cube__pick<std::is_integral<Sum>::value, uint32_t, Sum> Wrapping;
    const auto product = [&](cube__spot spot, uint32_t column, uint32_t k) {
        return cube__term_of<typename Plan::A, Wrapping, tf32>(a, spot.at[0], spot.at[1], k) *
               cube__term_of<typename Plan::B, Wrapping, tf32>(b, spot.at[0], column, k);
    };
    CUBE__KEEP_LOOP
    for (uint32_t k = 0; k < depth; k++) {
        CUBE__EACH_ELEMENT(layout,
                           sums[cube__held] = (Sum)((Wrapping)sums[cube__held] +
                                                    product(cube__spot_now, cube__column, k)))
    }
}

#endif
