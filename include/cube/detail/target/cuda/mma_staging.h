/* Brings slices of a factor into the stages of mma_sync.h, in chunks of 16 bytes. A slice keeps the
 * order that it has in the view: runs of chunks, along either the depth or the lines. */
#ifndef CUBE_DETAIL_TARGET_CUDA_MMA_STAGING_H
#define CUBE_DETAIL_TARGET_CUDA_MMA_STAGING_H

/* `aligned` means that whole chunks can be copied asynchronously. */
struct cube__supply : cube__factor {
    bool deep, global, aligned;
};

template <class Element>
CUBE__INLINE cube__supply cube__supply_of(const cube__factor &factor, cube__origin origin) {
    const bool deep = factor.depth_stride == 1 ||
                      (factor.line_stride != 1 && factor.depth_stride < factor.line_stride);
    const size_t inner = deep ? factor.depth_stride : factor.line_stride;
    const size_t outer = (deep ? factor.line_stride : factor.depth_stride) * sizeof(Element);
    const bool global = !(origin.flags & CUBE__IN_SHARED);
    return {factor, deep, global,
            global && inner == 1 && ((uintptr_t)factor.first | outer) % 16 == 0};
}

/* Starts to copy `taken` bytes, and to fill up to `bytes` with zeros. */
template <uint32_t bytes>
CUBE__INLINE void cube__start_copy(char *to, const char *from, uint32_t taken) {
    const uint32_t shared = (uint32_t)__cvta_generic_to_shared(to);
    asm volatile("cp.async.ca.shared.global [%0], [%1], %3, %2;"
                 :
                 : "r"(shared), "l"(from), "r"(taken), "n"(bytes)
                 : "memory");
}

/* Elements `low` up to `high` are inside the view. */
template <uint32_t size>
CUBE__INLINE void cube__copy_chunk(char *to, const char *from, const cube__supply &supply, int low,
                                   int high) {
    if (supply.aligned && low <= 0)
        return cube__start_copy<16>(to, from, cube__within(high, 16 / size) * size);
    const size_t stride = (supply.deep ? supply.depth_stride : supply.line_stride) * size;
    uint32_t words[4];
#pragma unroll
    for (int i = 0; i < (int)(16 / size); i++, from += stride) {
        const bool inside = i >= low && i < high;
        if (size >= 4 && supply.global)
            cube__start_copy<(size < 4 ? 4 : size)>(to + i * size, from, inside ? size : 0);
        else
            cube__set_lane(words, size, i, cube__read_if<size>(inside, from));
    }
    if (size < 4 || !supply.global)
        *(uint4 *)to = make_uint4(words[0], words[1], words[2], words[3]);
}

/* Takes any slice. It is a call, so that what it needs takes no registers from the main loop. */
template <class Stage, uint32_t units>
static __device__ __noinline__ void cube__feed_with_care(char *staged, const cube__supply *given,
                                                         size_t first) {
    constexpr uint32_t width = 16 / Stage::size;
    constexpr uint32_t deep_run = Stage::depth / width, wide_run = Stage::lines / width;
    const cube__supply supply = *given;
    const bool deep = supply.deep;
    const uint32_t begin = (uint32_t)cube__count_before(supply.begin, first, Stage::depth);
    const uint32_t end = (uint32_t)cube__count_before(supply.end, first, Stage::depth);
    CUBE__KEEP_LOOP
    for (uint32_t chunk = threadIdx.x; chunk < Stage::lines * deep_run; chunk += units) {
        const uint32_t line = deep ? chunk / deep_run : chunk % wide_run * width;
        const uint32_t k = deep ? chunk % deep_run * width : chunk / wide_run;
        const bool inside = deep ? line >= supply.low && line < supply.high : k >= begin && k < end;
        const int low = deep ? (int)(begin - k) : (int)(supply.low - line);
        const int high = deep ? (int)(end - k) : (int)(supply.high - line);
        const size_t offset = line * supply.line_stride + (first + k) * supply.depth_stride;
        cube__copy_chunk<Stage::size>(staged + Stage::offset(deep, line, k),
                                      supply.first + offset * Stage::size, supply, low,
                                      inside ? high : 0);
    }
}

/* Takes the first slices, for as long as each chunk is aligned and wholly inside or outside. */
template <class Stage, uint32_t units, bool deep> struct cube__feeder {
    static constexpr uint32_t width = 16 / Stage::size;
    static constexpr uint32_t chunks = Stage::lines * Stage::depth / width;
    static constexpr uint32_t in_run = (deep ? Stage::depth : Stage::lines) / width;
    static constexpr uint32_t runs = units / in_run; /* that the cube copies at once */
    static constexpr uint32_t pitch = deep ? Stage::line_pitch : Stage::depth_pitch;

    size_t quick_end;
    const char *next; /* this unit's first chunk of the next slice */
    size_t outer;     /* the bytes from one run to the next */
    uint32_t places[CUBE__DIVIDE_UP(chunks, units)];
    int lines_left; /* from that chunk to the view's edge */

    CUBE__MEMBER explicit cube__feeder(const cube__supply &supply) {
        const bool regular = units % in_run == 0 && supply.aligned && supply.low == 0 &&
                             supply.begin == 0 && (deep || supply.high % width == 0);
        quick_end = regular && supply.end <= UINT32_MAX ? supply.end : 0;

        /* Eight units write at once, and with this pitch runs that lie 4 apart share no bank. */
        const uint32_t nth = threadIdx.x / in_run;
        const uint32_t run = deep && pitch == 80 ? nth / 8 * 8 + nth % 2 * 4 + nth / 2 % 4 : nth;
        const uint32_t along = threadIdx.x % in_run;
        outer = (deep ? supply.line_stride : supply.depth_stride) * Stage::size;
        next = supply.first + run * outer + along * 16;
#pragma unroll
        for (uint32_t i = 0; i * units < chunks; i++)
            places[i] = deep ? Stage::offset(true, run + i * runs, along * width)
                             : Stage::offset(false, along * width, run + i * runs);
        lines_left = (int)(supply.high - (deep ? run : along * width));
        /* The optimiser would rather work these out again for each slice. */
        asm volatile("" : "+l"(next), "+l"(outer), "+r"(lines_left));
    }

    /* Predicated, so that it mixes with the arithmetic round it. */
    CUBE__MEMBER void feed(char *staged, uint32_t wanted) {
        const uint32_t to = (uint32_t)__cvta_generic_to_shared(staged);
        const char *from = next;
#pragma unroll
        for (uint32_t i = 0; i * units < chunks; i++, from += runs * outer) {
            const bool exists = (i + 1) * units <= chunks || i * units + threadIdx.x < chunks;
            asm volatile(
                "{.reg .pred p, outside; setp.ne.u32 p, %2, 0; setp.le.s32 outside, %3, %4;"
                "@p cp.async.cg.shared.global.L2::128B [%0], [%1], 16, outside;}"
                :
                : "r"(to + places[i]), "l"(from), "r"(exists ? wanted : 0), "r"(lines_left),
                  "r"(deep ? i * runs : 0)
                : "memory");
        }
        next += deep ? Stage::depth * Stage::size : Stage::depth * outer;
    }
};

#endif
