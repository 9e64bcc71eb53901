/* One plane's share of a product on the GPU, from factors that are staged in shared memory. Below,
 * lane l has the group l / 4 and is member l % 4 of it. */
#ifndef CUBE_DETAIL_TARGET_CUDA_MMA_SYNC_H
#define CUBE_DETAIL_TARGET_CUDA_MMA_SYNC_H

/* A factor's slice in shared memory, as runs that go along the depth if it is `deep`, and else
 * along the lines. To spread a plane's reads over the banks, the 16-byte chunks of each run are
 * either `swizzled`, which is quicker to copy into, or followed by padding, which is simpler to
 * address. */
template <class Element, uint32_t lines_, uint32_t depth_, bool swizzled> struct cube__stage {
    static constexpr uint32_t lines = lines_, depth = depth_, size = sizeof(Element);
    static constexpr uint32_t line_pitch = swizzled    ? depth * size
                                           : size == 8 ? depth * size | 64
                                                       : depth * size + 16;
    static constexpr uint32_t depth_pitch = lines * size + (swizzled ? 0 : size == 8 ? 16 : 32);
    static constexpr uint32_t deep_bytes = lines * line_pitch, wide_bytes = depth * depth_pitch;
    static constexpr uint32_t bytes = deep_bytes > wide_bytes ? deep_bytes : wide_bytes;

    static CUBE__MEMBER uint32_t offset(bool deep, uint32_t line, uint32_t k) {
        const uint32_t run = deep ? line : k;
        const uint32_t pitch = deep ? line_pitch : depth_pitch;
        const uint32_t span = (pitch | 128) & (0 - (pitch | 128));
        const uint32_t turn = deep || size == 2 ? run / (128 / span)
                              : size == 4       ? run * 2
                                                : run / 4;
        return run * pitch + ((deep ? k : line) * size ^ (swizzled ? turn * 16 % span : 0));
    }
};

/* The depth of one instruction. */
template <class Element>
constexpr uint32_t cube__mma_depth = sizeof(Element) == 8 ? 8 : 32 / sizeof(Element);

/* 16 lines of a factor, one instruction deep, in four quarters. Quarter q of the left factor has
 * half q % 2 of the lines and half q / 2 of the depth; for the right one it is the other way round.
 * The group picks the line, and the member a word of it. */
template <class Element> struct cube__fragment {
    static constexpr uint32_t size = sizeof(Element);
    typedef cube__pick<size == 8, double, uint32_t> Word;
    Word words[4];

    template <class Stage, bool deep, bool right>
    CUBE__MEMBER void read(const char *staged, uint32_t line, uint32_t k) {
        const uint32_t lane = threadIdx.x % CUBE__PLANE;
        if constexpr (size == 2 || (deep && size < 8)) {
            line += 8 * (right ? lane / 16 : lane / 8 % 2) + (deep ? lane % 8 : 0);
            k += 16 / size * (right ? lane / 8 % 2 : lane / 16) + (deep ? 0 : lane % 8);
            read_matrices<deep>(staged + Stage::offset(deep, line, k));
        } else {
#pragma unroll
            for (uint32_t q = 0; q < 4; q++)
                words[q] = read_word<Stage, deep, right>(
                    staged, line + 8 * (right ? q / 2 : q % 2) + lane / 4, k,
                    right ? q % 2 : q / 2);
        }
        if constexpr (size == 4) {
#pragma unroll
            for (uint32_t &word : words)
                asm("cvt.rna.tf32.f32 %0, %0;" : "+r"(word));
        }
    }

    template <bool deep> CUBE__MEMBER void read_matrices(const char *row) {
#define CUBE__LOAD_MATRICES(form) \
    asm volatile("ldmatrix.sync.aligned.m8n8.x4" form ".shared.b16 {%0, %1, %2, %3}, [%4];" \
                 : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3]) \
                 : "r"((uint32_t)__cvta_generic_to_shared(row)) \
                 : "memory")
        if constexpr (deep)
            CUBE__LOAD_MATRICES("");
        else
            CUBE__LOAD_MATRICES(".trans");
    }

    /* Any order of the depth will do if both factors have it, so a member takes f64 in pairs. The
     * left factor's pair goes to registers that lie apart, and must stay two reads. */
    template <class Stage, bool deep, bool right>
    static CUBE__MEMBER Word read_word(const char *staged, uint32_t line, uint32_t k,
                                       uint32_t half) {
        const uint32_t member = threadIdx.x % 4;
        if constexpr (size == 8 && deep) {
            const char *const pair = staged + Stage::offset(true, line, k + 2 * member);
            if (!right)
                return ((const volatile double *)pair)[half];
            const double2 both = *(const double2 *)pair;
            return half ? both.y : both.x;
        } else if constexpr (size >= 4) {
            k += size == 8 ? 2 * member + half : member + 4 * half;
            return *(const Word *)(staged + Stage::offset(false, line, k));
        } else {
            const char *const first =
                staged + Stage::offset(false, line, k + 16 * half + 4 * member);
            uint32_t word = 0;
#pragma unroll
            for (uint32_t i = 0; i < 4; i++)
                word |= (uint32_t)(uint8_t)first[i * Stage::depth_pitch] << 8 * i;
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
template <class Element, class Sum, class Word>
CUBE__INLINE void cube__mma(Sum *upper, Sum *lower, const Word *a, const Word *b) {
#define CUBE__MMA(form, sum, word) \
    asm volatile("mma.sync.aligned." form \
                 " {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};" \
                 : sum(upper[0]), sum(upper[1]), sum(lower[0]), sum(lower[1]) \
                 : word(a[0]), word(a[1]), word(a[2]), word(a[3]), word(b[0]), word(b[1]))
    constexpr int dtype = cube__built_in<Element>;
    if constexpr (dtype == CUBE_F16) {
        CUBE__MMA("m16n8k16.row.col.f32.f16.f16.f32", "+f", "r");
    } else if constexpr (dtype == CUBE_BF16) {
        CUBE__MMA("m16n8k16.row.col.f32.bf16.bf16.f32", "+f", "r");
    } else if constexpr (dtype == CUBE_F32) {
        CUBE__MMA("m16n8k8.row.col.f32.tf32.tf32.f32", "+f", "r");
    } else if constexpr (dtype == CUBE_I8) {
        CUBE__MMA("m16n8k32.row.col.s32.s8.s8.s32", "+r", "r");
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
                wide[i] = cube__widen_pair<Element>(i < 4 ? a[2 * half + i % 2] >> i / 2 * 16
                                                          : b[half] >> i % 2 * 16);
            cube__mma<cube_f16>(upper, lower, wide, wide + 4);
        }
    }
}

/* What a plane needs of both factors for one instruction's depth of its block. */
template <class Plan> struct cube__fragments {
    typedef typename Plan::Element Element;
    cube__fragment<Element> left[Plan::rows / 16];
    cube__fragment<Element> right[Plan::columns / 16];

    template <bool a_deep, bool b_deep> CUBE__MEMBER void read(const char *staged, uint32_t k) {
#pragma unroll
        for (uint32_t i = 0; i < Plan::rows / 16; i++)
            left[i].template read<typename Plan::A, a_deep, false>(staged,
                                                                   Plan::first_row() + 16 * i, k);
#pragma unroll
        for (uint32_t j = 0; j < Plan::columns / 16; j++)
            right[j].template read<typename Plan::B, b_deep, true>(
                staged + Plan::A::bytes, Plan::first_column() + 16 * j, k);
    }

    template <class Sum> CUBE__MEMBER void multiply(Sum *sums) const {
#pragma unroll
        for (uint32_t j = 0; j < Plan::columns / 8; j++) {
#pragma unroll
            for (uint32_t i = 0; i < Plan::rows / 16; i++) {
                Sum *const upper = sums + i * Plan::columns / 2 + 2 * j;
                cube__mma<Element>(upper, upper + Plan::columns / 4, left[i].words,
                                   right[j / 2].words + j % 2 * 2);
            }
        }
    }
};

/* Multiplies a staged slice on tensor cores. `when_read` runs once it is all in registers. */
template <class Plan, bool a_deep, bool b_deep, class Sum, class Work>
CUBE__INLINE void cube__multiply_slice(Sum *sums, const char *staged, Work when_read) {
    constexpr uint32_t step = cube__mma_depth<typename Plan::Element>;
#pragma unroll
    for (uint32_t k = 0; k < Plan::A::depth; k += step) {
        cube__fragments<Plan> fragments;
        fragments.template read<a_deep, b_deep>(staged, k);
        if (k + step == Plan::A::depth)
            when_read();
        fragments.multiply(sums);
    }
}

/* Four depths of `count` neighbouring lines of f32. */
template <class Stage, bool deep, uint32_t count>
CUBE__INLINE void cube__read_fours(float (*values)[4], const char *first) {
#pragma unroll
    for (uint32_t i = 0; i < (deep ? count : 4); i++) {
        if constexpr (deep) {
            *(float4 *)values[i] = *(const float4 *)(first + i * Stage::line_pitch);
        } else if constexpr (count == 2) {
            const float2 pair = *(const float2 *)(first + i * Stage::depth_pitch);
            values[0][i] = pair.x;
            values[1][i] = pair.y;
        } else {
            values[0][i] = *(const float *)(first + i * Stage::depth_pitch);
        }
    }
}

/* A whole slice of true f32, which tensor cores do not have. */
template <class Plan, bool a_deep, bool b_deep>
CUBE__INLINE void cube__multiply_f32(float *sums, const char *staged) {
    typedef typename Plan::A A;
    typedef typename Plan::B B;
    constexpr uint32_t rows = Plan::rows, columns = Plan::columns;
    const uint32_t lane = threadIdx.x % CUBE__PLANE;
    const char *const a = staged + A::offset(a_deep, Plan::first_row() + lane / 4, 0);
    const char *const b =
        staged + A::bytes + B::offset(b_deep, Plan::first_column() + lane % 4 * 2, 0);
#pragma unroll 2
    for (uint32_t first = 0; first < A::depth; first += 4) {
        alignas(16) float left[rows / 8][4];
        alignas(16) float right[columns / 4][4];
#pragma unroll
        for (uint32_t i = 0; i < rows / 8; i++)
            cube__read_fours<A, a_deep, 1>(left + i, a + A::offset(a_deep, 8 * i, first));
#pragma unroll
        for (uint32_t j = 0; j < columns / 8; j++)
            cube__read_fours<B, b_deep, 2>(right + 2 * j, b + B::offset(b_deep, 8 * j, first));
        /* Down one column and up the next, so that each product reuses an operand of the last. */
        constexpr uint32_t down = rows / 8, across = columns / 4;
#pragma unroll
        for (uint32_t k = 0; k < 4; k++) {
#pragma unroll
            for (uint32_t n = 0; n < down * across; n++) {
                const uint32_t j = n / down, i = j % 2 ? down - 1 - n % down : n % down;
                float &sum = sums[i * across + j];
                sum = __builtin_fmaf(left[i][k], right[j][k], sum);
            }
        }
    }
}

#endif
