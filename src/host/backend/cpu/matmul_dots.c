/* Tile products of few rows, where b lies along the depth as a model's weights do. Turning b into
 * panels would cost more than the products, so each sum is a dot product that reads b where it
 * lies.
 */
#include "matmul_pack.h"

#ifdef __x86_64__
#include <immintrin.h>

/* The registers hold ROWS x COLUMNS vectors of sums. They are folded after each stretch of words,
 * over which the columns stay in the first cache. */
enum { FEW_ROWS = 32, LEAST_DEPTH = 128, ROWS = 4, COLUMNS = 3, WORDS = 8, STRETCH = 1024 };

/* The bytes of b that make one vector of words. */
CUBE__INLINE size_t step_of(int stored) {
    return stored == CUBE_F32 ? 32 : 16;
}

/* A vector of words from b. */
CUBE__FOR_AVX2 CUBE__INLINE __m256i words_at(int stored, const char *from) {
    if (stored == CUBE_F32)
        return _mm256_loadu_si256((const __m256i *)from);
    const __m128i narrow = _mm_loadu_si128((const __m128i *)from);
    return stored == CUBE_F16    ? (__m256i)_mm256_cvtph_ps(narrow)
           : stored == CUBE_BF16 ? _mm256_slli_epi32(_mm256_cvtepu16_epi32(narrow), 16)
           : stored == CUBE_I8   ? _mm256_cvtepi8_epi16(narrow)
                                 : _mm256_cvtepu8_epi16(narrow);
}

/* The two views of a total are never both in use. */
typedef struct totals {
    __m256 reals[COLUMNS][ROWS];
    __m256i integers[COLUMNS][ROWS];
} totals;

CUBE__FOR_AVX2 CUBE__INLINE void add_step(totals *all, int stored, const char *const *a,
                                          size_t a_at, const char *const *b, size_t b_at) {
    __m256i right[COLUMNS];
    UNROLLED(column, COLUMNS) right[column] = words_at(stored, b[column] + b_at);
    UNROLLED(row, ROWS) {
        __m256i left = _mm256_loadu_si256((const __m256i *)(a[row] + a_at));
        __asm__("" : "+x"(left)); /* or gcc loads it for each column */
        UNROLLED(column, COLUMNS) {
            if (is_byte(stored))
                all->integers[column][row] = _mm256_add_epi32(
                    all->integers[column][row], _mm256_madd_epi16(left, right[column]));
            else
                all->reals[column][row] =
                    _mm256_fmadd_ps((__m256)left, (__m256)right[column], all->reals[column][row]);
        }
    }
}

/* Adds one column's totals to the sums of its first `rows`. */
CUBE__FOR_AVX2 CUBE__INLINE void fold_column(const totals *all, int stored, size_t column,
                                             char *sums, size_t pitch, size_t rows) {
    const __m256 *reals = all->reals[column];
    const __m256i *integers = all->integers[column];
    const __m256 real =
        _mm256_hadd_ps(_mm256_hadd_ps(reals[0], reals[1]), _mm256_hadd_ps(reals[2], reals[3]));
    const __v8su integer = (__v8su)_mm256_hadd_epi32(_mm256_hadd_epi32(integers[0], integers[1]),
                                                     _mm256_hadd_epi32(integers[2], integers[3]));
    UNROLLED(row, ROWS) {
        if (row < rows && is_byte(stored))
            *(uint32_t *)(sums + row * pitch) += integer[row] + integer[row + 4];
        else if (row < rows)
            *(float *)(sums + row * pitch) += real[row] + real[row + 4];
    }
}

/* Some columns over one stretch. Those past the last repeat it. */
typedef struct strip {
    const char *lines[COLUMNS];
    const char *ends[COLUMNS]; /* the ragged last vector of each, padded with zeros */
    size_t columns, vectors;
    bool is_ragged;
    size_t ahead; /* the bytes from a line to its match in the next strip */
} strip;

CUBE__FOR_AVX2 CUBE__INLINE void add_block(int stored, char *sums, size_t pitch,
                                           const char *const *a, size_t rows, const strip *b,
                                           bool prefetches) {
    const size_t step = step_of(stored);
    totals all = {0};
    for (size_t i = 0; i < b->vectors; i++) {
        for (size_t column = 0; prefetches && column < COLUMNS; column++) {
            const uintptr_t later = (uintptr_t)b->lines[column] + b->ahead + i * step;
            __builtin_prefetch((const char *)later); // NOLINT(performance-no-int-to-ptr)
        }
        add_step(&all, stored, a, 32 * i, b->lines, i * step);
    }
    if (b->is_ragged)
        add_step(&all, stored, a, 32 * b->vectors, b->ends, 0);
    UNROLLED(column, COLUMNS) {
        if (column < b->columns)
            fold_column(&all, stored, column, sums + 4 * column, pitch, rows);
    }
}

CUBE__FOR_AVX2 CUBE__INLINE void multiply_stretch(const cube__multiplication *work, int stored,
                                                  const char *const *a, size_t k, size_t depth) {
    const size_t size = cube_traits_of((cube_dtype)stored).bits / 8, step = step_of(stored);
    const size_t rows = work->a.high - work->a.low, pitch = 4 * (size_t)work->columns;
    const size_t apart = work->b.line_stride * size, ragged = depth * size % step;
    char ends[COLUMNS][32] = {{0}};
    for (size_t first = work->b.low; first < work->b.high; first += COLUMNS) {
        strip b = {.columns = least(work->b.high - first, COLUMNS),
                   .vectors = depth * size / step,
                   .is_ragged = ragged > 0,
                   .ahead = COLUMNS * apart};
        UNROLLED(column, COLUMNS) {
            b.lines[column] =
                work->b.first + (first + least(column, b.columns - 1)) * apart + k * size;
            b.ends[column] = ends[column];
            if (ragged)
                memcpy(ends[column], b.lines[column] + b.vectors * step, ragged);
        }
        char *const sums = (char *)work->sums + work->a.low * pitch + 4 * first;
        add_block(stored, sums, pitch, a, rows, &b, true);
        for (size_t row = ROWS; row < rows; row += ROWS)
            add_block(stored, sums + row * pitch, pitch, a + row, rows - row, &b, false);
    }
}

#define STRETCH_CASE(dtype) \
    case dtype: \
        multiply_stretch(work, dtype, a, k, depth); \
        break;

CUBE__FOR_AVX2 static void multiply(const cube__multiplication *work, int b_stored) {
    const packing form = is_byte(b_stored) ? AS_I16_PAIRS : AS_F32;
    const size_t rows = work->a.high - work->a.low, stretch = STRETCH * steps_in_word(form);
    _Alignas(CACHE_LINE) char packed[FEW_ROWS][4 * STRETCH + CACHE_LINE];
    for (size_t k = 0; k < work->depth; k += stretch) {
        const size_t depth = least(work->depth - k, stretch);
        runs left =
            cube__runs_of(&work->a, work->stored, work->rounded, form, work->a.low, rows, k, depth);
        left.length = (left.length + WORDS - 1) / WORDS * WORDS;
        const char *a[FEW_ROWS];
        for (size_t row = 0; row < rows; row++) {
            const char *const run = cube__fetch_run_avx2(&left, row, packed[row]);
            a[row] = run == packed[row] ? run : memcpy(packed[row], run, 4 * left.length);
        }
        for (size_t row = rows; row < FEW_ROWS; row++)
            a[row] = packed[0];
        switch (b_stored) {
            STRETCH_CASE(CUBE_F32)
            STRETCH_CASE(CUBE_F16)
            STRETCH_CASE(CUBE_BF16)
            STRETCH_CASE(CUBE_I8)
        default:
            multiply_stretch(work, CUBE_U8, a, k, depth);
        }
    }
}

bool cube__multiply_by_dots(const cube__multiplication *work, int b_stored) {
    const bool is_real = b_stored == CUBE_F32 || b_stored == CUBE_F16 || b_stored == CUBE_BF16;
    if (work->rows > FEW_ROWS || work->depth < LEAST_DEPTH || work->a.depth_stride != 1 ||
        work->b.depth_stride != 1 || work->b.begin > 0 || work->b.end < work->depth ||
        !(is_byte(b_stored) || (is_real && b_stored == work->rounded)))
        return false;
    multiply(work, b_stored);
    return true;
}

#endif
