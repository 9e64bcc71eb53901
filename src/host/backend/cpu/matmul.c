/* Tile products on the CPU. A slice of each factor is packed as f32 or f64, and a micro-kernel
 * multiplies a few rows of the one by a panel of the other in registers. Bytes go through f32, in
 * which the sums over one slice are exact. */
#ifndef __clang__
#pragma GCC optimize("fp-contract=fast")
#endif

#include "matmul_pack.h"
#include "worker.h"

enum { MOST_ROWS = 8, WIDEST_PANEL = 128, STEPS_BETWEEN_PREFETCHES = 16 };

/* The memory of the next slice, which the micro-kernel asks for bit by bit. */
typedef struct lookahead {
    uintptr_t run;
    size_t at, bytes, step, left;
} lookahead;

typedef void micro_kernel(char *sums, size_t pitch, const char *a, const char *b, size_t depth,
                          lookahead *ahead);

typedef struct method {
    micro_kernel *kernel;
    size_t size;        /* of a packed element */
    size_t rows;        /* that the kernel takes */
    size_t panel_bytes; /* in a row of a panel */
} method;

CUBE__INLINE void prefetch_some(lookahead *ahead) {
    if (!ahead->left)
        return;
    for (size_t line = 0; line < 4; line++) // NOLINTNEXTLINE(performance-no-int-to-ptr)
        __builtin_prefetch((const char *)(ahead->run + ahead->at + line * CACHE_LINE), 0, 2);
    ahead->at += 4 * CACHE_LINE;
    if (ahead->at < ahead->bytes)
        return;
    ahead->at = 0;
    ahead->run += ahead->step;
    ahead->left--;
}

// clang-format off
#define EACH_TOTAL(rows, ...) \
    CUBE__PRAGMA(GCC unroll 8) \
    for (size_t row = 0; row < (rows); row++) { \
        CUBE__PRAGMA(GCC unroll 2) \
        for (size_t half = 0; half < 2; half++) \
            __VA_ARGS__; \
    }
// clang-format on

#define ONE_STEP(Real, rows, k) \
    EACH_TOTAL(rows, totals[row][half] += ((const Real *)a)[row * PITCH(sizeof(Real)) + (k)] * \
                                          ((const Vector *)b)[2 * (k) + half])

/* sums[rows][two vectors] += a x b */
#define DEFINE_KERNEL(name, attributes, Real, rows, vector_bytes) \
    attributes static void name(char *sums, size_t pitch, const char *a, const char *b, \
                                size_t depth, lookahead *ahead) { \
        typedef Real Vector __attribute__((vector_size(vector_bytes), aligned(4), may_alias)); \
        Vector totals[rows][2]; \
        EACH_TOTAL(rows, totals[row][half] = (Vector){0}) \
        EACH_TOTAL(rows, __builtin_prefetch(sums + row * pitch + half * (vector_bytes), 1)) \
        size_t k = 0; \
        for (; k + 4 <= depth; k += 4) { \
            if (k % STEPS_BETWEEN_PREFETCHES == 0) \
                prefetch_some(ahead); \
            ONE_STEP(Real, rows, k) \
            ONE_STEP(Real, rows, k + 1) \
            ONE_STEP(Real, rows, k + 2) \
            ONE_STEP(Real, rows, k + 3) \
        } \
        for (; k < depth; k++) { \
            ONE_STEP(Real, rows, k) \
        } \
        EACH_TOTAL(rows, ((Vector *)(sums + row * pitch))[half] += totals[row][half]) \
    }

static lookahead lookahead_for(runs next) {
    const size_t size = cube_dtype_size((cube_dtype)next.stored);
    const size_t left = next.stride == size && next.end ? next.high : 0;
    return (lookahead){(uintptr_t)next.first, 0, next.end * size, next.step, left};
}

/* Adds a micro-kernel's totals to sums that are fewer, or are integers. */
static void add_totals(int dtype, char *sums, const char *totals, size_t count) {
    for (size_t i = 0; i < count; i++) {
        if (dtype == CUBE_F64)
            ((double *)sums)[i] += ((const double *)totals)[i];
        else if (dtype == CUBE_I8 || dtype == CUBE_U8)
            ((uint32_t *)sums)[i] += (uint32_t)(int32_t)((const float *)totals)[i];
        else
            ((float *)sums)[i] += ((const float *)totals)[i];
    }
}

CUBE__INLINE void multiply_packed(const cube__multiplication *work, method how, char *sums,
                                  size_t rows, size_t bytes, const char *a, const char *b,
                                  size_t depth, lookahead ahead[2]) {
    const size_t pitch = work->columns * how.size;
    for (size_t at = 0; at < bytes; at += how.panel_bytes, b += PANEL_PITCH(how.panel_bytes)) {
        const size_t taken = least(bytes - at, how.panel_bytes);
        for (size_t row = 0; row < rows; row += how.rows) {
            char *const corner = sums + row * pitch + at;
            const char *const left = a + row * PITCH(how.size) * how.size;
            lookahead *const wanted = ahead + !ahead->left;
            if (taken == how.panel_bytes && row + how.rows <= rows && work->stored != CUBE_I8 &&
                work->stored != CUBE_U8) {
                how.kernel(corner, pitch, left, b, depth, wanted);
                continue;
            }
            _Alignas(CACHE_LINE) char totals[MOST_ROWS * WIDEST_PANEL];
            memset(totals, 0, how.rows * how.panel_bytes);
            how.kernel(totals, how.panel_bytes, left, b, depth, wanted);
            for (size_t i = 0; i < least(how.rows, rows - row); i++)
                add_totals(work->stored, corner + i * pitch, totals + i * how.panel_bytes,
                           taken / how.size);
        }
    }
}

/* Rows and columns that lie outside the views are passed over. */
CUBE__INLINE void multiply(const cube__multiplication *work, int b_stored, method how) {
    _Alignas(CACHE_LINE) char a[(BLOCK + MOST_ROWS) * (SLICE * sizeof(double) + CACHE_LINE)];
    _Alignas(CACHE_LINE) char b[BLOCK * (SLICE + 1) * sizeof(double)];
    for (size_t row = work->a.low; row < work->a.high; row += BLOCK) {
        const size_t rows = least(work->a.high - row, BLOCK);
        for (size_t column = work->b.low; column < work->b.high; column += BLOCK) {
            const size_t columns = least(work->b.high - column, BLOCK);
            char *const sums = (char *)work->sums + (row * work->columns + column) * how.size;
            for (size_t k = 0; k < work->depth; k += SLICE) {
                const size_t depth = least(work->depth - k, SLICE);
                lookahead ahead[2] = {lookahead_for(cube__runs_of(&work->a, work->stored, row, rows,
                                                                  k + SLICE, SLICE)),
                                      lookahead_for(cube__runs_of(&work->b, b_stored, column,
                                                                  columns, k + SLICE, SLICE))};
                pack_left(work, how.size, how.rows,
                          cube__runs_of(&work->a, work->stored, row, rows, k, depth), a);
                pack_right(work, how.size, how.panel_bytes,
                           cube__runs_of(&work->b, b_stored, column, columns, k, depth), b);
                multiply_packed(work, how, sums, rows, columns * how.size, a, b, depth, ahead);
            }
        }
    }
}

#define DEFINE_LEVEL(level, attributes, rows, vector_bytes) \
    DEFINE_KERNEL(level##_f32, attributes, float, rows, vector_bytes) \
    DEFINE_KERNEL(level##_f64, attributes, double, rows, vector_bytes) \
    attributes static void level(const cube__multiplication *work, int b_stored) { \
        if (work->stored == CUBE_F64) \
            multiply(work, b_stored, \
                     (method){level##_f64, sizeof(double), rows, 2 * (vector_bytes)}); \
        else \
            multiply(work, b_stored, \
                     (method){level##_f32, sizeof(float), rows, 2 * (vector_bytes)}); \
    }

DEFINE_LEVEL(portable, , 6, 16)
#ifdef __x86_64__
DEFINE_LEVEL(avx2, __attribute__((target("avx2,fma"))), 6, 32)
DEFINE_LEVEL(avx512, __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,fma"))), 8, 64)
#endif

void cube__cpu_multiply_mixed(void *runtime, const cube__multiplication *work, int b_stored) {
#ifdef __x86_64__
    (void)runtime;
    static void (*const levels[])(const cube__multiplication *, int) = {portable, avx2, avx512};
    levels[cube__worker_simd()](work, b_stored);
#else
    (void)runtime;
    portable(work, b_stored);
#endif
}

void cube__cpu_multiply(void *runtime, const cube__multiplication *work) {
    cube__cpu_multiply_mixed(runtime, work, work->stored);
}
