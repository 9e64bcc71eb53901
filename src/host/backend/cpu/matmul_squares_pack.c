/* Packs a slice of a factor as squares. */
#include "matmul_squares.h"

#ifdef __x86_64__
#include <immintrin.h>

#define STEP CUBE__FOR_AVX512 CUBE__INLINE

typedef uint16_t half_row __attribute__((vector_size(ROW_BYTES)));

/* What packing learns of the values. */
typedef struct survey {
    __m512i least;   /* of the bf16's magnitudes less one, so that zero is the greatest */
    real_row poison; /* NaN once an f16 was not finite */
} survey;

/* A row of a square in each plane. */
typedef struct planes {
    word_row high, low;
} planes;

STEP uint64_t first_bits(size_t count) {
    return _bzhi_u64(UINT64_MAX, (unsigned)least(count, 64));
}

STEP void prefetch_ahead(const slice *from, const char *at) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr)
    __builtin_prefetch((const char *)((uintptr_t)at + from->ahead), 0, 2);
}

STEP __m512i load_bf16(const char *at, uint64_t present, survey *seen) {
    const __m512i loaded = _mm512_maskz_loadu_epi16((__mmask32)present, at);
    seen->least = _mm512_min_epu16(seen->least, (__m512i)(((half_row)loaded - 1) & INT16_MAX));
    return loaded;
}

STEP real_row load_f16(const char *at, uint64_t present) {
    return (real_row)_mm512_cvtph_ps(_mm256_maskz_loadu_epi16((__mmask16)present, at));
}

/* The two f16 of a word are 16 apart along the depth, which spares a shuffle. */
STEP planes split(real_row first, real_row second, survey *seen) {
    const uint32_t top = 0xffff0000;
    const real_row first_rest = first - (real_row)((word_row)first & top);
    const real_row second_rest = second - (real_row)((word_row)second & top);
    seen->poison += first_rest + second_rest;
    return (planes){(word_row)first >> 16 | ((word_row)second & top),
                    (word_row)first_rest >> 16 | (word_row)second_rest};
}

CUBE__FOR_AVX512 void cube__turn_square(square *turned) {
    __m512i a[SIDE], b[SIDE];
    UNROLLED(i, SIDE) {
        const __m512i even = (__m512i)turned->rows[i & ~1U], odd = (__m512i)turned->rows[i | 1];
        a[i] = i & 1 ? _mm512_unpackhi_epi32(even, odd) : _mm512_unpacklo_epi32(even, odd);
    }
    UNROLLED(i, SIDE) {
        const size_t first = (i & ~3U) + (i >> 1 & 1);
        b[i] = i & 1 ? _mm512_unpackhi_epi64(a[first], a[first + 2])
                     : _mm512_unpacklo_epi64(a[first], a[first + 2]);
    }
    UNROLLED(i, SIDE) {
        a[i] = i & 4 ? _mm512_shuffle_i32x4(b[i & ~4U], b[i | 4], 0xdd)
                     : _mm512_shuffle_i32x4(b[i & ~4U], b[i | 4], 0x88);
    }
    UNROLLED(i, SIDE) {
        turned->rows[i] = (word_row)(i & 8 ? _mm512_shuffle_i32x4(a[i & ~8U], a[i | 8], 0xdd)
                                           : _mm512_shuffle_i32x4(a[i & ~8U], a[i | 8], 0x88));
    }
}

/* One left square, from `count` lines that run along the depth. */
STEP void pack_deep(int dtype, square *to, const slice *from, const char *at, size_t count,
                    uint64_t present, uint32_t flip, survey *seen) {
    for (size_t line = 0; line < count; line++, at += from->pitch) {
        prefetch_ahead(from, at);
        if (dtype == CUBE_F16) {
            const planes both =
                split(load_f16(at, present), load_f16(at + ROW_BYTES / 2, present >> SIDE), seen);
            to[0].rows[line] = both.high;
            to[2].rows[line] = both.low;
        } else if (dtype == CUBE_BF16) {
            to->rows[line] = (word_row)load_bf16(at, present, seen);
        } else {
            to->rows[line] = (word_row)_mm512_maskz_loadu_epi8(present, at) ^ flip;
        }
    }
    for (size_t plane = 0; plane < planes_of(dtype); plane++)
        for (size_t line = count; line < SIDE; line++)
            to[2 * plane].rows[line] = (word_row){0};
}

/* A run that crosses the depth. One past the slice's depth has no lanes present. */
typedef struct crossing {
    const char *at;
    uint64_t present;
} crossing;

STEP __m512i load_two_runs(crossing first, crossing second) {
    return _mm512_inserti64x4(
        _mm512_castsi256_si512(_mm256_maskz_loadu_epi8((__mmask32)first.present, first.at)),
        _mm256_maskz_loadu_epi8((__mmask32)second.present, second.at), 1);
}

/* One row of a panel's right squares, from the two or four runs that make its words. */
STEP void pack_across(int dtype, square *to, size_t row, const crossing *run, uint32_t flip,
                      survey *seen) {
    const word_row lane = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    if (dtype == CUBE_F16) {
        UNROLLED(half, 2) {
            const size_t skip = half * ROW_BYTES / 2;
            const planes both =
                split(load_f16(run[0].at + skip, run[0].present >> half * SIDE),
                      load_f16(run[1].at + skip, run[1].present >> half * SIDE), seen);
            to[half].rows[row] = both.high;
            to[2 + half].rows[row] = both.low;
        }
    } else if (dtype == CUBE_BF16) {
        const __m512i order = _mm512_setr_epi64(0, 4, 1, 5, 2, 6, 3, 7);
        const __m512i even =
            _mm512_permutexvar_epi64(order, load_bf16(run[0].at, run[0].present, seen));
        const __m512i odd =
            _mm512_permutexvar_epi64(order, load_bf16(run[1].at, run[1].present, seen));
        to[0].rows[row] = (word_row)_mm512_unpacklo_epi16(even, odd);
        to[1].rows[row] = (word_row)_mm512_unpackhi_epi16(even, odd);
    } else {
        /* Each 128 bits gather four lines from the four runs, and turn those 4 x 4 bytes. */
        const __m512i early = load_two_runs(run[0], run[1]), late = load_two_runs(run[2], run[3]);
        const word_row gather = lane % 4 * 8 + lane / 4, turn = lane % 4 * 0x01010101 + 0x0c080400;
        UNROLLED(half, 2) {
            const __m512i fours =
                _mm512_permutex2var_epi32(early, (__m512i)(gather + 4 * (uint32_t)half), late);
            to[half].rows[row] = (word_row)_mm512_shuffle_epi8(fours, (__m512i)turn) ^ flip;
        }
    }
}

STEP void pack_all_deep(int dtype, square *packed, const slice *from, size_t steps, bool turns,
                        uint32_t flip, survey *seen) {
    const size_t each = 2 * planes_of(dtype);
    for (size_t line = 0; line < from->lines; line += SIDE) {
        square *to = packed + line / PANEL * steps * each + line / SIDE % 2;
        for (size_t step = 0; step < steps; step++, to += each) {
            const size_t k = least(step * depth_of_square(dtype), from->depth);
            pack_deep(dtype, to, from, from->first + line * from->pitch + step * ROW_BYTES,
                      k < from->depth ? least(from->lines - line, SIDE) : 0,
                      first_bits(from->depth - k), flip, seen);
            for (size_t row = 0; is_byte(dtype) && k == from->depth && row < SIDE; row++)
                to->rows[row] ^= flip;
            for (size_t plane = 0; turns && plane < planes_of(dtype); plane++)
                cube__turn_square(to + 2 * plane);
        }
    }
}

STEP void pack_all_across(int dtype, square *packed, const slice *from, size_t steps, bool turns,
                          uint32_t flip, survey *seen) {
    const size_t each = 2 * planes_of(dtype), in_word = depth_of_square(dtype) / SIDE;
    for (size_t word = 0; word < steps * SIDE; word++) {
        const size_t step = word / SIDE, row = word % SIDE;
        const char *starts[4];
        uint64_t exists[4];
        UNROLLED(i, in_word) {
            const size_t k = dtype == CUBE_F16 ? (2 * step + i) * SIDE + row : word * in_word + i;
            starts[i] = from->first + (k < from->depth ? k * from->pitch : 0);
            exists[i] = k < from->depth ? UINT64_MAX : 0;
        }
        square *to = packed + step * each;
        for (size_t line = 0; line < from->lines; line += PANEL, to += steps * each) {
            crossing run[4];
            UNROLLED(i, in_word) {
                run[i] = (crossing){starts[i] + line * (4 / in_word),
                                    exists[i] & first_bits(from->lines - line)};
                prefetch_ahead(from, run[i].at);
            }
            pack_across(dtype, to, row, run, flip, seen);
            for (size_t i = 0; turns && row == SIDE - 1 && i < each; i++)
                cube__turn_square(to + i);
        }
    }
}

STEP unsigned pack(int dtype, square *packed, slice from, size_t steps, bool is_left,
                   uint32_t flip) {
    survey seen = {(__m512i)((half_row){0} + INT16_MAX), {0}};
    if (from.deep)
        pack_all_deep(dtype, packed, &from, steps, !is_left, flip, &seen);
    else
        pack_all_across(dtype, packed, &from, steps, is_left, flip, &seen);
    if (dtype == CUBE_F16)
        return _mm512_cmp_ps_mask((__m512)seen.poison, (__m512)seen.poison, _CMP_UNORD_Q)
                   ? 0
                   : ANY_EXPONENT;
    const word_row lesser =
        (word_row)_mm512_min_epu16(seen.least, (__m512i)((word_row)seen.least >> 16));
    return dtype == CUBE_BF16 ? (_mm512_reduce_min_epu32((__m512i)lesser) + 1) >> 7 : ANY_EXPONENT;
}

CUBE__FOR_AVX512 unsigned cube__pack_squares(square *packed, const slice *from, size_t steps,
                                             bool is_left, uint32_t flip) {
    if (from->dtype == CUBE_BF16)
        return pack(CUBE_BF16, packed, *from, steps, is_left, 0);
    if (from->dtype == CUBE_F16)
        return pack(CUBE_F16, packed, *from, steps, is_left, 0);
    return pack(CUBE_U8, packed, *from, steps, is_left, flip);
}

#endif
