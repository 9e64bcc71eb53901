/* One plane's share of a product with mma.sync, from sm_80 on. */
#ifndef CUBE_DETAIL_TARGET_CUDA_MMA_SYNC_H
#define CUBE_DETAIL_TARGET_CUDA_MMA_SYNC_H

/* 16 lines of an operand, one instruction deep, in four quarters. Quarter q of the left one has
 * half q % 2 of the lines and half q / 2 of the depth; for the right one it is the other way round.
 * The group picks the line, and the member a word of it.
 *
 * If it is `twisted`, odd members have the halves of the depth swapped. That keeps a plane's reads
 * of tf32 across the depth in different banks. */
template <class Side, bool right, bool twisted> struct cube__fragment {
    static constexpr uint32_t size = Side::size;
    typedef cube__pick<size == 8, double, uint32_t> Word;
    Word words[4];

    CUBE__MEMBER void read(const cube__staged_operand &operand, uint32_t layer, uint32_t line,
                           uint32_t k) {
        const uint32_t lane = threadIdx.x % CUBE__PLANE;
        if constexpr (size == 2 || (Side::deep && size < 8)) {
            read_matrices(cube__operand_at<Side>(
                operand, layer, line, k,
                8 * (right ? lane / 16 : lane / 8 % 2) + (Side::deep ? lane % 8 : 0),
                16 / size * (right ? lane / 8 % 2 : lane / 16) + (Side::deep ? 0 : lane % 8)));
        } else {
#pragma unroll
            for (uint32_t q = 0; q < 4; q++)
                words[q] = read_word(operand, layer, line + 8 * (right ? q / 2 : q % 2), k,
                                     right ? q % 2 : q / 2);
        }
        if constexpr (twisted && Side::deep) {
#pragma unroll
            for (uint32_t q = 0; q < 2; q++) {
                const Word early = words[q], late = words[q + 2];
                words[q] = lane % 2 ? late : early;
                words[q + 2] = lane % 2 ? early : late;
            }
        }
        if constexpr (size == 4) {
#pragma unroll
            for (uint32_t &word : words)
                asm("cvt.rna.tf32.f32 %0, %0;" : "+r"(word));
        }
    }

    CUBE__MEMBER void read_matrices(const char *row) {
#define CUBE__LOAD_MATRICES(form) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) \
                 : "r"(cube__shared_offset(row)) \
                 : "memory")
        if constexpr (Side::deep)
            CUBE__LOAD_MATRICES("");
        else
            CUBE__LOAD_MATRICES(".trans");
    }

    /* Any order of the depth will do if both operands have it. So of 16 terms of f64, a member
     * takes the pairs that keep a plane's reads in different banks. The left operand's pair goes to
     * registers that lie apart, and must stay two reads. */
    static CUBE__MEMBER Word read_word(const cube__staged_operand &operand, uint32_t layer,
                                       uint32_t line, uint32_t k, uint32_t half) {
        const uint32_t member = threadIdx.x % 4, group = threadIdx.x % CUBE__PLANE / 4;
        const auto at = [&](uint32_t far_k, uint32_t near_k) {
            return cube__operand_at<Side>(operand, layer, line, far_k, group, near_k);
        };
        if constexpr (size == 8) {
            const uint32_t pair = 4 * member + 2 * (member / 2 ^ k / 8 % 2);
            if (!Side::deep)
                return *(const double *)at(k / 16 * 16 + half, pair);
            if (!right)
                return ((const volatile double *)at(k / 16 * 16, pair))[half];
            const double2 both = *(const double2 *)at(k / 16 * 16, pair);
            return half ? both.y : both.x;
        } else if constexpr (size == 4) {
            return *(const Word *)at(k, member + 4 * (half ^ (twisted ? member % 2 : 0)));
        } else {
            uint32_t word = 0;
#pragma unroll
            for (uint32_t i = 0; i < 4; i++)
                word |= (uint32_t) * (const uint8_t *)at(k + 16 * half + i, 4 * member) << 8 * i;
            return word;
        }
    }
};

/* Two fp8 values as two of f16. */
template <class Element> CUBE__INLINE uint32_t cube__widen_pair(uint16_t pair) {
    uint32_t halves = __byte_perm(pair, 0, 0x1404);
    if constexpr (std::is_same<Element, cube_e4m3>::value) {
#if __CUDA_ARCH__ >= 890
        asm("cvt.rn.f16x2.e4m3x2 %0, %1;" : "=r"(halves) : "h"(pair));
#else
        /* With its bits moved into place, a value is 256 times too small. */
        const uint32_t magnitudes = (halves & 0x7f007f00) >> 1;
        const uint32_t nans = (magnitudes + 0x00800080) & 0x40004000;
        halves = (halves & 0x80008000) | magnitudes | nans;
        asm("mul.rn.f16x2 %0, %0, %1;" : "+r"(halves) : "r"(0x5c005c00));
#endif
    }
    return halves;
}

/* 16 x 8 sums: a unit has two in each half of the rows. */
template <int dtype, int other, class Sum, class Word>
CUBE__INLINE void cube__mma(Sum *upper, Sum *lower, const Word *a, const Word *b) {
#define CUBE__MMA(form, sum, word) \
    asm volatile("mma.sync.aligned." form \
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
                 : sum(upper[0]), sum(upper[1]), sum(lower[0]), sum(lower[1]) \
                 : word(a[0]), word(a[1]), word(a[2]), word(a[3]), word(b[0]), word(b[1]))
    if constexpr (dtype == CUBE_F16) {
        CUBE__MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f", "r");
    } else if constexpr (dtype == CUBE_BF16) {
        CUBE__MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", "r");
    } else if constexpr (dtype == CUBE_F32) {
        CUBE__MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f", "r");
    } else if constexpr (dtype == CUBE_I8 && other == CUBE_I8) {
        CUBE__MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r", "r");
    } else if constexpr (dtype == CUBE_I8) {
        CUBE__MMA("m16n8k32.row.col.s32.s8.u8.s32", "+r", "r");
    } else if constexpr (dtype == CUBE_U8 && other == CUBE_I8) {
        CUBE__MMA("m16n8k32.row.col.s32.u8.s8.s32", "+r", "r");
    } else if constexpr (dtype == CUBE_U8) {
        CUBE__MMA("m16n8k32.row.col.s32.u8.u8.s32", "+r", "r");
    } else if constexpr (dtype == CUBE_F64 && __CUDA_ARCH__ >= 900) {
        CUBE__MMA("m16n8k8.row.col.f64.f64.f64.f64", "+d", "d");
    } else if constexpr (dtype == CUBE_F64) {
#pragma unroll
        for (int quarter = 0; quarter < 4; quarter++) {
            Sum *const sums = quarter % 2 ? lower : upper;
            asm volatile(
                "mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
                : "+d"(sums[0]), "+d"(sums[1])
                : "d"(a[quarter]), "d"(b[quarter / 2]));
        }
    } else {
#pragma unroll
        for (int half = 0; half < 2; half++) {
            uint32_t wide[6];
#pragma unroll
            for (int i = 0; i < 6; i++)
                wide[i] = cube__widen_pair<cube__type_tagged<dtype>>(
                    i < 4 ? a[2 * half + i % 2] >> i / 2 * 16 : b[half] >> i % 2 * 16);
            cube__mma<CUBE_F16, CUBE_F16>(upper, lower, wide, wide + 4);
        }
    }
}

template <class Plan, class Sum, class Held>
CUBE__INLINE void cube__multiply_by_planes(Sum *sums, const cube__staged_operand &a,
                                           const cube__staged_operand &b, uint32_t depth,
                                           const Held &held) {
    typedef typename Plan::A A;
    typedef typename Plan::B B;
    constexpr bool twisted = B::size == 4 && !B::deep;
    const uint32_t plane = threadIdx.x / CUBE__PLANE;
#pragma unroll
    for (uint32_t k = 0; k < Plan::steps * Plan::step; k += A::size == 8 ? 8 : Plan::step) {
        cube__fragment<A, false, twisted> left[Plan::strips];
        cube__fragment<B, true, twisted> right;
        if (k / Plan::step * Plan::step >= depth)
            break;
#pragma unroll
        for (uint32_t i = 0; i < Plan::strips; i++) {
            const uint32_t strip = Plan::strip(plane, i);
            if constexpr (Plan::held)
                cube__pack_held<typename A::Element>(left[i].words, held, i, a.first + k);
            else
                left[i].read(a, Plan::layer(strip), Plan::row(strip), k);
        }
#pragma unroll
        for (uint32_t j = 0; j < Plan::columns / 16; j++) {
#pragma unroll
            for (uint32_t i = 0; i < Plan::strips; i++) {
                if (i == 0 || B::layers > 1)
                    right.read(b, Plan::layer(Plan::strip(plane, i)), Plan::column(plane, j), k);
                Sum *const upper = sums + i * Plan::columns / 2 + 4 * j;
                Sum *const lower = upper + Plan::columns / 4;
                cube__mma<A::dtype, B::dtype>(upper, lower, left[i].words, right.words);
                cube__mma<A::dtype, B::dtype>(upper + 2, lower + 2, left[i].words, right.words + 2);
            }
        }
    }
}

#endif
