/* What the ways to multiply on a GPU share: where a plane's strips and columns lie in the operands.
 * Below, lane l has the group l / 4 and is member l % 4 of it. */
#ifndef CUBE_DETAIL_TARGET_GPU_MMA_OPERAND_H
#define CUBE_DETAIL_TARGET_GPU_MMA_OPERAND_H

/* An operand's constants. */
template <int dtype_, uint32_t layers_, uint32_t rows, uint32_t columns, bool deep_>
struct cube__side {
    typedef cube__type_tagged<dtype_> Element;
    static constexpr int dtype = dtype_;
    static constexpr bool deep = deep_;
    static constexpr uint32_t size = sizeof(Element), layers = layers_;
    static constexpr uint32_t lines = deep ? rows : columns, span = deep ? columns : rows;
    static constexpr uint32_t panel = CUBE__PANEL_FOR(size, columns);
};

/* The product's, where `Tile` has the sums. `slice` is the most depth that one call takes. */
template <class Tile, class Left, class Right, uint32_t slice, bool held_> struct cube__plan {
    typedef Left A;
    typedef Right B;
    static constexpr bool held = held_;
    static constexpr uint32_t blocks = CUBE__SPREAD_BLOCKS(CUBE__SOME(Tile)) ?: 1;
    static constexpr uint32_t down = CUBE__SPREAD_UNITS(CUBE__SOME(Tile)) / CUBE__PLANE / blocks;
    static constexpr uint32_t layers = CUBE__EXTENT(CUBE__SOME(Tile), 0);
    static constexpr uint32_t in_layer = CUBE__DIVIDE_UP(CUBE__EXTENT(CUBE__SOME(Tile), 1), 16);
    static constexpr uint32_t strips = CUBE__DIVIDE_UP(layers * in_layer, down);
    static constexpr uint32_t columns = CUBE__BLOCK_EXTENT(B::lines, blocks);
    static constexpr uint32_t step = A::size == 8 ? 16 : 32 / A::size; /* along the depth */
    static constexpr uint32_t steps = CUBE__DIVIDE_UP(slice, step);

    /* Strips and columns that lie past the tile read its last ones. */
    static CUBE__MEMBER uint32_t strip(uint32_t plane, uint32_t i) {
        const uint32_t mine = plane % down + i * down;
        return (i + 1) * down <= layers * in_layer ? mine : min(mine, layers * in_layer - 1);
    }
    static CUBE__MEMBER uint32_t layer(uint32_t strip) {
        return layers > 1 ? strip / in_layer : 0;
    }
    static CUBE__MEMBER uint32_t row(uint32_t strip) {
        return (strip - layer(strip) * in_layer) * 16;
    }
    static CUBE__MEMBER uint32_t column(uint32_t plane, uint32_t sixteens) {
        const uint32_t mine = (blocks > 1 ? plane / down * columns : 0) + 16 * sixteens;
        return blocks * columns < B::lines + 16 ? mine : min(mine, (B::lines - 1) / 16 * 16);
    }
};

/* The element at (line + near_line, k + near_k), where the near parts have no bits in common with
 * the others. They differ between lanes, and this form lets the rest fold into the instruction. */
template <class Side>
CUBE__INLINE const char *cube__operand_at(cube__staged_operand operand, uint32_t layer,
                                          uint32_t line, uint32_t k, uint32_t near_line,
                                          uint32_t near_k) {
    const uint32_t far = cube__operand_offset(operand, layer, line, k);
    operand.first = 0;
    const uint32_t near =
        cube__shared_offset(operand.data) + cube__operand_offset(operand, 0, near_line, near_k);
    return cube__shared_near(operand.data,
                             (near ^ far % Side::panel) + far / Side::panel * Side::panel);
}

/* A strip's left operand for one instruction, from an accumulator that holds whole rows. */
template <class Element, class Tile>
CUBE__INLINE void cube__pack_held(uint32_t *words, const Tile &tile, uint32_t strip, uint32_t k) {
    constexpr uint32_t columns = CUBE__EXTENT(tile, 2), across = CUBE__ROUND_UP(columns, 16) / 8;
#pragma unroll
    for (uint32_t i = 0; i < 4; i++) {
        const uint32_t square = k / 8 + i / 2, column = 8 * square + threadIdx.x % 4 * 2;
        const float *const held = tile.cube__lanes + 2 * ((2 * strip + i % 2) * across + square);
        const float pair[] = {8 * square + 8 <= columns || column < columns ? held[0] : 0,
                              8 * square + 8 <= columns || column + 1 < columns ? held[1] : 0};
        cube__piece_words<Element, 2> packed;
        packed.pack(pair);
        words[i] = packed.words[0];
    }
}

#endif
