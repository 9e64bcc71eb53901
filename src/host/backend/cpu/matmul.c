/* Tile products on the CPU. A slice of each factor is packed as words, and a micro-kernel
 * multiplies a few rows of the one by a panel of the other in registers. Where there is no
 * instruction for bytes they go through f32, in which the sums over one slice are exact. */
#ifndef __clang__
#pragma GCC optimize("fp-contract=fast")
#endif

#include <sys/auxv.h>

#include "matmul_kernels.h"
#include "matmul_squares.h"
#include "worker.h"

typedef struct method {
    micro_kernel *most, *four, *two; /* by their rows */
    size_t rows;                     /* that the first takes */
    size_t panel_bytes;              /* in a row of a panel */
    packing form;
    run_fetcher *fetch;
    bool needs_unlike_signs;
} method;

static lookahead lookahead_for(runs next) {
    const size_t size = cube_dtype_size((cube_dtype)next.stored);
    const size_t left = next.stride == size && next.end ? next.high : 0;
    return (lookahead){(uintptr_t)next.first, 0, next.end * size, next.step, left};
}

/* Adds a micro-kernel's totals to sums that are fewer, or are of another type. */
static void add_totals(int dtype, packing form, char *sums, const char *totals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (form == AS_F64)
            ((double *)sums)[i] += ((const double *)totals)[i];
        else if (form != AS_F32)
            ((uint32_t *)sums)[i] += ((const uint32_t *)totals)[i];
        else if (is_byte(dtype))
            ((uint32_t *)sums)[i] += (uint32_t)(int32_t)((const float *)totals)[i];
        else
            ((float *)sums)[i] += ((const float *)totals)[i];
    }
}

CUBE__INLINE void multiply_packed(const cube__multiplication *work, method how, char *sums,
                                  size_t rows, size_t bytes, const char *a, const char *b,
                                  size_t words, lookahead ahead[2]) {
    const size_t size = word_bytes(how.form), pitch = work->columns * size;
    const bool converts = how.form == AS_F32 && is_byte(work->stored);
    for (size_t at = 0; at < bytes; at += how.panel_bytes, b += PANEL_PITCH(how.panel_bytes)) {
        const size_t taken = least(bytes - at, how.panel_bytes);
        for (size_t row = 0; row < rows; row += how.rows) {
            const size_t height = rows - row > 4 ? how.rows : rows - row > 2 ? 4 : 2;
            micro_kernel *const kernel = height > 4 ? how.most : height > 2 ? how.four : how.two;
            char *const corner = sums + row * pitch + at;
            const char *const left = a + row * PITCH(size) * size;
            lookahead *const wanted = ahead + !ahead->left;
            if (taken == how.panel_bytes && row + height <= rows && !converts) {
                kernel(corner, pitch, left, b, words, wanted);
                continue;
            }
            _Alignas(CACHE_LINE) char totals[MOST_ROWS * WIDEST_PANEL];
            memset(totals, 0, how.rows * how.panel_bytes);
            kernel(totals, how.panel_bytes, left, b, words, wanted);
            for (size_t i = 0; i < least(height, rows - row); i++)
                add_totals(work->stored, how.form, corner + i * pitch, totals + i * how.panel_bytes,
                           taken / size);
        }
    }
}

/* Flips the sign bits of a's packed bytes, and takes from the sums what that will add to them. */
CUBE__INLINE void flip_signs(const cube__multiplication *work, method how, uint32_t *sums,
                             size_t rows, size_t columns, char *a, const char *b, size_t depth) {
    uint32_t signs[2 * PITCH(4)], excess[BLOCK] = {0};
    memset(signs, 0x80, sizeof signs);
    multiply_packed(work, how, (char *)excess, 1, 4 * columns, (const char *)signs, b, depth,
                    (lookahead[2]){{0}});
    for (size_t row = 0; row < rows; row++) {
        for (size_t word = 0; word < depth; word++)
            ((uint32_t *)(void *)a)[row * PITCH(4) + word] ^= signs[0];
        for (size_t column = 0; column < columns; column++)
            sums[row * work->columns + column] -= excess[column];
    }
}

/* Takes at most BLOCK lines of each factor. */
CUBE__INLINE void multiply(const cube__multiplication *work, int b_stored, method how) {
    _Alignas(CACHE_LINE) char a[(BLOCK + MOST_ROWS) * (SLICE * sizeof(double) + CACHE_LINE)];
    _Alignas(CACHE_LINE) char b[BLOCK * (SLICE + 1) * sizeof(double)];
    const size_t size = word_bytes(how.form), steps = steps_in_word(how.form),
                 slice_depth = SLICE * steps;
    const size_t row = work->a.low, rows = work->a.high - row;
    const size_t column = work->b.low, columns = work->b.high - column;
    void *const sums = (char *)work->sums + (row * work->columns + column) * size;
#define LEFT(k, depth) \
    cube__runs_of(&work->a, work->stored, work->rounded, how.form, row, rows, k, depth)
#define RIGHT(k, depth) \
    cube__runs_of(&work->b, b_stored, work->rounded, how.form, column, columns, k, depth)
    for (size_t k = 0; k < work->depth; k += slice_depth) {
        const size_t depth = least(work->depth - k, slice_depth);
        const size_t in_words = (depth + steps - 1) / steps;
        lookahead ahead[2] = {lookahead_for(LEFT(k + slice_depth, slice_depth)),
                              lookahead_for(RIGHT(k + slice_depth, slice_depth))};
        pack_left(how.fetch, size, how.rows, LEFT(k, depth), a);
        pack_right(how.fetch, size, how.panel_bytes, RIGHT(k, depth), b);
        if (how.needs_unlike_signs && work->stored == b_stored)
            flip_signs(work, how, sums, rows, columns, a, b, in_words);
        multiply_packed(work, how, sums, rows, columns * size, a, b, in_words, ahead);
    }
}

typedef void multiplier(const cube__multiplication *work, int b_stored);

#define DEFINE_MULTIPLIER(name, attributes, ...) \
    attributes static void name(const cube__multiplication *work, int b_stored) { \
        multiply(work, b_stored, \
                 (method){name##_most, name##_4, name##_2, name##_rows, name##_panel_bytes, \
                          .form = __VA_ARGS__}); \
    }

DEFINE_MULTIPLIER(portable_f32, , AS_F32, cube__fetch_run)
DEFINE_MULTIPLIER(portable_f64, , AS_F64, cube__fetch_run)
#ifdef __x86_64__
DEFINE_MULTIPLIER(avx2_f32, CUBE__FOR_AVX2, AS_F32, cube__fetch_run_avx2)
DEFINE_MULTIPLIER(avx2_f64, CUBE__FOR_AVX2, AS_F64, cube__fetch_run_avx2)
DEFINE_MULTIPLIER(avx2_pairs, CUBE__FOR_AVX2, AS_I16_PAIRS, cube__fetch_run_avx2)
DEFINE_MULTIPLIER(vnni_i8, CUBE__FOR_AVX2, AS_BYTE_FOURS, cube__fetch_run_avx2, true)
DEFINE_MULTIPLIER(vnni_u8, CUBE__FOR_AVX2, AS_BYTE_FOURS, cube__fetch_run_avx2, true)
DEFINE_MULTIPLIER(avx512_f32, CUBE__FOR_AVX512, AS_F32, cube__fetch_run_avx2)
DEFINE_MULTIPLIER(avx512_f64, CUBE__FOR_AVX512, AS_F64, cube__fetch_run_avx2)
#endif
#ifdef __aarch64__
DEFINE_MULTIPLIER(neon_i8, , AS_BYTE_FOURS, cube__fetch_run)
DEFINE_MULTIPLIER(neon_u8, , AS_BYTE_FOURS, cube__fetch_run)
#endif

static multiplier *choose(CUBE__UNUSED const simd_level *level, int a_stored,
                          CUBE__UNUSED int b_stored) {
    const bool is_f64 = a_stored == CUBE_F64;
#ifdef __x86_64__
    if (level->entry == CUBE__AVX512)
        return is_f64 ? avx512_f64 : avx512_f32;
    if (level->extensions & WITH_AVX_VNNI && is_byte(a_stored))
        return b_stored == CUBE_I8 ? vnni_i8 : vnni_u8;
    if (level->entry == CUBE__AVX2)
        return is_f64 ? avx2_f64 : is_byte(a_stored) ? avx2_pairs : avx2_f32;
#endif
#ifdef __aarch64__
    if (is_byte(a_stored) && a_stored == b_stored && getauxval(AT_HWCAP) & HWCAP_ASIMDDP)
        return a_stored == CUBE_I8 ? neon_i8 : neon_u8;
#endif
    return is_f64 ? portable_f64 : portable_f32;
}

static void multiply_block(const simd_level *level, cube__multiplication *block, int b_stored) {
#ifdef __x86_64__
    block->b.low = cube__multiply_by_squares(block, b_stored, level->extensions);
    if (block->b.low == block->b.high ||
        (level->entry >= CUBE__AVX2 && cube__multiply_by_dots(block, b_stored)))
        return;
#endif
    choose(level, block->stored, b_stored)(block, b_stored);
}

/* Rows and columns that lie outside the views are passed over. */
void cube__cpu_multiply_mixed(void *runtime, const cube__multiplication *work, int b_stored) {
    (void)runtime;
    for (uint32_t row = work->a.low; row < work->a.high; row += BLOCK) {
        for (uint32_t column = work->b.low; column < work->b.high; column += BLOCK) {
            cube__multiplication block = *work;
            block.a.low = row;
            block.a.high = (uint32_t)least(work->a.high, row + BLOCK);
            block.b.low = column;
            block.b.high = (uint32_t)least(work->b.high, column + BLOCK);
            multiply_block(cube__worker_simd(), &block, b_stored);
        }
    }
}

void cube__cpu_multiply(void *runtime, const cube__multiplication *work) {
    cube__cpu_multiply_mixed(runtime, work, work->stored);
}
