/* A tile's pieces on the GPU: see tile/access.h. In a patch that is aligned, and whose edges cut no
 * piece, each moves under one predicate. In any other, each piece that can still moves at once. */
#ifndef CUBE_DETAIL_TARGET_GPU_TILE_ACCESS_H
#define CUBE_DETAIL_TARGET_GPU_TILE_ACCESS_H

/* A bit for each of a piece's lanes that is inside the view. */
CUBE__INLINE uint32_t cube__lanes_inside(const cube__patch &patch, cube__spot spot) {
    const cube__piece piece = cube__piece_of(patch, spot);
    return ((1U << piece.high) - 1) >> piece.low << piece.low;
}

template <class Element, uint32_t width> struct cube__piece_words {
    static constexpr size_t bytes = width * sizeof(Element);
    static constexpr size_t alignment = bytes < 16 ? bytes : 16;
    uint32_t words[(bytes + 3) / 4];

    static CUBE__MEMBER bool is_packed(const cube__patch &patch) {
        return width == 1 || patch.strides[2] == 1;
    }

    static CUBE__MEMBER bool is_aligned(const cube__patch &patch) {
        const size_t rows = (patch.layout.extents[0] > 1 ? patch.strides[0] : 0) |
                            (patch.layout.extents[1] > 1 ? patch.strides[1] : 0);
        return is_packed(patch) &&
               ((uintptr_t)patch.first | rows * sizeof(Element)) % alignment == 0;
    }

    static CUBE__MEMBER bool is_tidy(const cube__patch &patch) {
        return patch.whole && patch.layout.extents[2] % width == 0 && is_aligned(patch);
    }

    /* Whether every piece is easy, or else wholly outside the view. */
    static CUBE__MEMBER bool has_whole_runs(const cube__patch &patch) {
        return is_aligned(patch) && (patch.low[2] | patch.high[2]) % width == 0;
    }

    static CUBE__MEMBER bool is_hard(const cube__patch &patch, cube__spot spot) {
        return cube__row_is_inside(patch, spot) & (spot.at[2] < patch.high[2]) &
                   (spot.at[2] + width > patch.low[2]) &&
               !is_easy(patch, spot);
    }

    CUBE__MEMBER void fill(uint64_t bits) {
#pragma unroll
        for (uint32_t lane = 0; lane < width; lane++)
            cube__set_lane(words, sizeof(Element), lane, bits);
    }

    /* Whether a piece of an untidy patch lies wholly inside the view, and is aligned for sure. */
    static CUBE__MEMBER bool is_easy(const cube__patch &patch, cube__spot spot) {
        const uint32_t inside = patch.high[2] - patch.low[2];
        const bool possible = is_aligned(patch) && patch.high[2] >= patch.low[2] + width;
        uint32_t starts = possible ? inside - width + 1 : 0;
        CUBE__BLUR("+r"(starts)); /* keeps it one comparison for each piece */
        return (spot.at[2] - patch.low[2] < starts) & cube__row_is_inside(patch, spot);
    }

    CUBE__MEMBER void read_if(bool wanted, const cube__patch &patch, cube__spot spot) {
        const char *const address = cube__piece_address(patch, spot, 1);
        if constexpr (bytes % 16 == 0) {
            if (!(patch.origin.flags & CUBE__IN_SHARED)) {
#pragma unroll
                for (size_t i = 0; i < bytes / 4; i += 4)
                    cube__read_four_if(wanted, words + i, address + 4 * i);
                return;
            }
        }
        if (wanted)
            cube__read_run(words, address, bytes);
    }

    /* 16 misaligned bytes, out of the two aligned runs that hold them. */
    static __device__ __noinline__ cube__piece_words read_shifted(const char *address) {
        cube__piece_words piece;
        const uint32_t skew = (uintptr_t)address % 16;
        uint32_t both[8];
        cube__read_run(both, address - skew, 32);
#pragma unroll
        for (int i = 0; i < 6; i++)
            both[i] = skew & 8 ? both[i + 2] : both[i];
#pragma unroll
        for (int i = 0; i < 5; i++)
            both[i] = skew & 4 ? both[i + 1] : both[i];
#pragma unroll
        for (size_t i = 0; i < bytes / 4 && i < 4; i++)
            piece.words[i] = __funnelshift_r(both[i], both[i + 1], 8 * skew);
        return piece;
    }

    /* The slow ways are calls: a copy for each piece would be most of a kernel's code. */
    static __device__ __noinline__ cube__piece_words read_lanes(const char *address, size_t stride,
                                                                uint32_t inside, uint64_t pad) {
        cube__piece_words piece;
#pragma unroll
        for (uint32_t lane = 0; lane < width; lane++) {
            uint32_t one[2] = {(uint32_t)pad, (uint32_t)(pad >> 32)};
            if (inside >> lane & 1)
                cube__read_run(one, address + lane * stride * sizeof(Element), sizeof(Element));
            cube__set_lane(piece.words, sizeof(Element), lane,
                           cube__get_lane(one, sizeof(Element), 0));
        }
        return piece;
    }

    /* Moves every lane down one place, and puts a value in the last. */
    CUBE__MEMBER void shift_in(uint64_t value) {
        constexpr size_t count = sizeof words / 4;
        constexpr size_t whole = sizeof(Element) / 4;
#pragma unroll
        for (size_t i = 0; i < count; i++) {
            if constexpr (whole > 0)
                words[i] = i + whole < count ? words[(i + whole) % count]
                                             : (uint32_t)(value >> i % whole * 32);
            else if constexpr (bytes < 4)
                words[i] = words[i] >> 8 * sizeof(Element) | (uint32_t)value
                                                                 << 8 * (bytes - sizeof(Element));
            else
                words[i] = __funnelshift_r(words[i],
                                           i + 1 < count ? words[(i + 1) % count] : (uint32_t)value,
                                           8 * sizeof(Element));
        }
    }

    /* These two take a lane at a time. That needs the fewest registers, for when a whole tile is
     * live. */
    CUBE__MEMBER void read_in_turn(const cube__patch &patch, cube__spot spot, uint64_t pad) {
        const cube_bits(Element) *element =
            (const cube_bits(Element) *)cube__piece_address(patch, spot, patch.strides[2]);
        *this = {};
        CUBE__KEEP_LOOP
        for (uint32_t left = cube__lanes_inside(patch, spot) | 1U << width; left > 1; left /= 2) {
            shift_in(left & 1 ? *element : pad);
            element += patch.strides[2];
        }
    }

    CUBE__MEMBER void write_in_turn(const cube__patch &patch, cube__spot spot) {
        cube_bits(Element) *element =
            (cube_bits(Element) *)cube__piece_address(patch, spot, patch.strides[2]);
        CUBE__KEEP_LOOP
        for (uint32_t left = cube__lanes_inside(patch, spot); left; left /= 2) {
            if (left & 1)
                *element = (cube_bits(Element))cube__get_lane(words, sizeof(Element), 0);
            shift_in(0);
            element += patch.strides[2];
        }
    }

    static CUBE__MEMBER bool is_full(const cube__patch &patch, uint32_t inside) {
        return is_packed(patch) && inside == (1U << width) - 1;
    }

    CUBE__MEMBER void read(const cube__patch &patch, cube__spot spot, uint64_t pad) {
        const char *const address = cube__piece_address(patch, spot, patch.strides[2]);
        const uint32_t inside = cube__lanes_inside(patch, spot);
        const bool has_margins =
            spot.at[2] >= patch.low[2] + width && spot.at[2] + 2 * width <= patch.high[2];
        if (bytes == 16 && is_full(patch, inside) && has_margins)
            *this = read_shifted(address);
        else
            *this = read_lanes(address, patch.strides[2], inside, pad);
    }

    template <class Lane> CUBE__MEMBER void unpack(Lane *lanes) const {
#pragma unroll
        for (uint32_t lane = 0; lane < width; lane++)
            lanes[lane] = cube__convert<Lane>(
                CUBE__FROM_WORD(Element, cube__get_lane(words, sizeof(Element), lane)));
    }

    template <class Lane> CUBE__MEMBER void pack(const Lane *lanes) {
        if (std::is_same<Lane, float>::value &&
            cube__narrow_run(cube__built_in<Element>, words, lanes, width))
            return;
#pragma unroll
        for (uint32_t lane = 0; lane < width; lane++)
            cube__set_lane(words, sizeof(Element), lane,
                           CUBE__TO_WORD(Element, cube__convert<Element>(lanes[lane])));
    }
};

/* Hides a value from the optimiser. It would else work out all that a rare path needs ahead of a
 * loop, and hold that in registers. */
CUBE__INLINE cube__spot cube__rare(cube__spot spot) {
    CUBE__HIDE(CUBE__IN_REGISTER(spot.at[2]));
    return spot;
}

/* A padding as an element's bits, if it is one that folds: a number of the lanes' own type, or a
 * zero or an infinity. */
template <class Element, class Lane>
CUBE__INLINE bool cube__pad_as_element(Lane pad, uint64_t *bits) {
    *bits = 0;
    if constexpr (std::is_same<Element, Lane>::value) {
        *bits = CUBE__TO_WORD(Lane, pad);
        return true;
    } else if constexpr (sizeof(Element) == 2 && cube_is_narrow(Element) &&
                         std::is_same<Lane, float>::value) {
        const uint32_t wide = cube__f32_bits(pad),
                       infinity = cube__built_in<Element> == CUBE_F16 ? 0x7c00 : 0x7f80;
        *bits = (wide >> 31 << 15) | (wide << 1 ? infinity : 0);
        return wide << 1 == 0 || wide << 1 == CUBE__F32_INFINITY << 1;
    } else {
        return CUBE__TO_WORD(Lane, pad) == 0;
    }
}

/* All the easy loads are issued before any lane is used. With the padding in place beforehand, even
 * a later tile's loads need not wait for these. */
template <class Element, uint32_t steps, uint32_t width, bool lean, class Lane>
CUBE__INLINE void cube__load_steps(const cube__patch &patch, uint32_t first, Lane *lanes,
                                   Lane pad) {
    typedef cube__piece_words<Element, width> Words;
    Words pieces[steps];
    uint64_t pad_bits;
    const bool pads_early = cube__pad_as_element<Element>(pad, &pad_bits);
#pragma unroll
    for (uint32_t i = 0; i < steps; i++)
        pieces[i].fill(pad_bits);
    /* For one piece, finding the patch's edges would cost more than all the rest. */
    if (steps == 1 && Words::is_tidy(patch)) {
        const cube__spot spot = cube__spot_of(patch.layout, first);
        pieces[0].read_if(spot.held, patch, spot);
    } else {
#pragma unroll
        for (uint32_t i = 0; i < steps; i++) {
            const cube__spot spot = cube__spot_of(patch.layout, first + i);
            pieces[i].read_if(Words::is_easy(patch, spot), patch, spot);
        }
#pragma unroll
        for (uint32_t i = 0; i < steps && !Words::has_whole_runs(patch); i++) {
            const cube__spot spot = cube__spot_of(patch.layout, first + i);
            if (!CUBE__UNLIKELY(Words::is_hard(patch, spot)))
                continue;
            if constexpr (lean)
                pieces[i].read_in_turn(patch, cube__rare(spot), pad_bits);
            else
                pieces[i].read(patch, cube__rare(spot), pad_bits);
        }
    }
#pragma unroll
    for (uint32_t i = 0; i < steps; i++)
        pieces[i].unpack(lanes + i * width);
    if (pads_early || patch.whole)
        return;
#pragma unroll
    for (uint32_t i = 0; i < steps; i++) {
        const cube__spot spot = cube__spot_of(patch.layout, first + i);
        if (!CUBE__UNLIKELY(spot.held && !Words::is_easy(patch, spot)))
            continue;
        const uint32_t inside = cube__lanes_inside(patch, cube__rare(spot));
#pragma unroll
        for (uint32_t lane = 0; lane < width; lane++)
            lanes[i * width + lane] = inside >> lane & 1 ? lanes[i * width + lane] : pad;
    }
}

template <class Element, uint32_t steps, uint32_t width, class Lane>
CUBE__INLINE void cube__store_steps(const cube__patch &patch, const Lane *lanes) {
    typedef cube__piece_words<Element, width> Words;
    Words pieces[steps];
    const bool tidy = Words::is_tidy(patch);
#pragma unroll
    for (uint32_t i = 0; i < steps; i++) {
        const cube__spot spot = cube__spot_of(patch.layout, i);
        pieces[i].pack(lanes + i * width);
        if (steps == 1 && tidy ? spot.owned : spot.owned & Words::is_easy(patch, spot))
            cube__write_run(patch.origin, cube__piece_address(patch, spot, 1), pieces[i].words,
                            Words::bytes);
    }
    if ((steps == 1 && tidy) || Words::has_whole_runs(patch))
        return;
#pragma unroll
    for (uint32_t i = 0; i < steps; i++) {
        const cube__spot spot = cube__spot_of(patch.layout, i);
        if (CUBE__UNLIKELY(spot.owned && Words::is_hard(patch, spot)))
            pieces[i].write_in_turn(patch, cube__rare(spot));
    }
}

#endif
