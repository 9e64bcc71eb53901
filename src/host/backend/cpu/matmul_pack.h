/* Packs slices of a product's factors for the micro-kernels. What is inline here is built for each
 * level of SIMD, with constant sizes. */
#ifndef CUBE_HOST_BACKEND_CPU_MATMUL_PACK_H
#define CUBE_HOST_BACKEND_CPU_MATMUL_PACK_H

#include <string.h>

#include <cube/detail/abi/matmul_operand.h>
#include <cube/tensor.h>

#include <cube/detail/target/cpu/simd.h>

#define UNROLLED(i, count) _Pragma("GCC unroll 16") for (size_t i = 0; i < (count); i++)

/* What a factor becomes for a micro-kernel: words of four or eight bytes, each with one step along
 * the depth, or with two or four. */
typedef enum packing { AS_F32, AS_F64, AS_I16_PAIRS, AS_BYTE_FOURS } packing;

static inline size_t word_bytes(packing form) {
    return form == AS_F64 ? 8 : 4;
}

static inline size_t steps_in_word(packing form) {
    return form == AS_BYTE_FOURS ? 4 : form == AS_I16_PAIRS ? 2 : 1;
}

static inline bool is_byte(int dtype) {
    return dtype == CUBE_I8 || dtype == CUBE_U8;
}

/* A slice is this many words deep and has at most BLOCK lines. A panel of it stays in the L1 cache,
 * and both factors' slices in L2. */
enum { SLICE = 128, BLOCK = 256, CACHE_LINE = 64, TURNED_AT_ONCE = 4 };

/* The elements between packed rows, and the bytes between panels. Neither is a power of two, so
 * that they fall into different sets of the cache. */
#define PITCH(size) (SLICE + CACHE_LINE / (size))
#define PANEL_PITCH(panel_bytes) ((SLICE + 1) * (panel_bytes))

/* Whether a factor's elements are nearer to one another along the depth than across it. */
static inline bool lies_deep(const cube__factor *factor) {
    return factor->depth_stride == 1 ||
           (factor->line_stride != 1 && factor->depth_stride < factor->line_stride);
}

/* Part of a factor as runs, which go along the depth if it is `deep`. */
typedef struct runs {
    const char *first;
    size_t step, stride;  /* in bytes: from run to run, and inside one */
    size_t count, length; /* as they are packed, in words */
    size_t low, high;     /* the stored runs that exist */
    size_t begin, end;    /* the elements of one that exist */
    bool deep;
    int stored, rounded;
    packing form;
} runs;

runs cube__runs_of(const cube__factor *factor, int stored, int rounded, packing form, size_t line,
                   size_t lines, size_t k, size_t depth);

/* One run of words that lie side by side: where it is, or else in `spare`. */
typedef const char *run_fetcher(const runs *part, size_t index, char *spare);
run_fetcher cube__fetch_run, cube__fetch_run_avx2;

/* Multiplies, and is true, if a has few rows and both factors lie along the depth. It needs AVX2.
 */
bool cube__multiply_by_dots(const cube__multiplication *work, int b_stored);

static inline size_t least(size_t a, size_t b) {
    return a < b ? a : b;
}

/* gcc would make one long memcpy a string instruction, which is slow to start. */
CUBE__INLINE void copy_run(char *to, const char *from, size_t bytes) {
    const size_t piece = CACHE_LINE;
    for (size_t at = 0; at + piece <= bytes; at += piece)
        memcpy(to + at, from + at, piece);
    if (bytes % piece)
        memcpy(to + bytes / piece * piece, from + bytes / piece * piece, bytes % piece);
}

/* Writes the runs from `index` on as neighbouring columns. Those past the last are zeros. */
CUBE__INLINE void turn_runs(run_fetcher *fetch, const runs *part, size_t index, size_t size,
                            char *to, size_t pitch) {
    typedef float four __attribute__((vector_size(16), aligned(1), may_alias));
    _Alignas(CACHE_LINE) char spares[TURNED_AT_ONCE][BLOCK * sizeof(double)];
    const char *from[TURNED_AT_ONCE];
    for (size_t i = 0; i < TURNED_AT_ONCE; i++)
        from[i] = fetch(part, index + i, spares[i]);
    const size_t length = part->length;
    size_t at = 0;
    for (; size == sizeof(float) && at + 4 <= length; at += 4) {
        const four a = *(const four *)(from[0] + at * size);
        const four b = *(const four *)(from[1] + at * size);
        const four c = *(const four *)(from[2] + at * size);
        const four d = *(const four *)(from[3] + at * size);
        const four low[] = {__builtin_shufflevector(a, b, 0, 4, 1, 5),
                            __builtin_shufflevector(c, d, 0, 4, 1, 5)};
        const four high[] = {__builtin_shufflevector(a, b, 2, 6, 3, 7),
                             __builtin_shufflevector(c, d, 2, 6, 3, 7)};
        *(four *)(to + at * pitch) = __builtin_shufflevector(low[0], low[1], 0, 1, 4, 5);
        *(four *)(to + (at + 1) * pitch) = __builtin_shufflevector(low[0], low[1], 2, 3, 6, 7);
        *(four *)(to + (at + 2) * pitch) = __builtin_shufflevector(high[0], high[1], 0, 1, 4, 5);
        *(four *)(to + (at + 3) * pitch) = __builtin_shufflevector(high[0], high[1], 2, 3, 6, 7);
    }
    for (; at < length; at++)
        for (size_t i = 0; i < TURNED_AT_ONCE; i++)
            memcpy(to + at * pitch + i * size, from[i] + at * size, size);
}

/* As [rows][PITCH], with rows of zeros up to a multiple of `group`. */
CUBE__INLINE void pack_left(run_fetcher *fetch, size_t size, size_t group, runs part,
                            char *packed) {
    _Alignas(CACHE_LINE) char spare[SLICE * sizeof(double)];
    const size_t pitch = PITCH(size) * size;
    const size_t rows = part.deep ? part.count : part.length;
    for (size_t index = 0; index < part.count; index += part.deep ? 1 : TURNED_AT_ONCE) {
        if (part.deep)
            copy_run(packed + index * pitch, fetch(&part, index, spare), part.length * size);
        else
            turn_runs(fetch, &part, index, size, packed + index * size, pitch);
    }
    memset(packed + rows * pitch, 0, (group - 1 - (rows - 1) % group) * pitch);
}

/* As [panels][depth][panel_bytes], with zeros to fill the last panel. */
CUBE__INLINE void pack_right(run_fetcher *fetch, size_t size, size_t panel_bytes, runs part,
                             char *packed) {
    _Alignas(CACHE_LINE) char spare[BLOCK * sizeof(double)];
    const size_t pitch = PANEL_PITCH(panel_bytes);
    const size_t bytes = (part.deep ? part.count : part.length) * size;
    const size_t whole = bytes / panel_bytes;
    const size_t rest = bytes % panel_bytes;
    if (rest)
        memset(packed + whole * pitch, 0, pitch);
    if (part.deep) {
        for (size_t at = 0; at < bytes; at += TURNED_AT_ONCE * size)
            turn_runs(fetch, &part, at / size, size,
                      packed + at / panel_bytes * pitch + at % panel_bytes, panel_bytes);
        return;
    }
    for (size_t k = 0; k < part.count; k++) {
        const char *const run = fetch(&part, k, spare);
        char *const row = packed + k * panel_bytes;
        for (size_t panel = 0; panel < whole; panel++)
            memcpy(row + panel * pitch, run + panel * panel_bytes, panel_bytes);
        if (rest)
            memcpy(row + whole * pitch, run + whole * panel_bytes, rest);
    }
}

#endif
