/* The product of two panels by AVX512-VNNI or AVX512-BF16, eight left lines at a time. */
#include "matmul_squares.h"

#ifdef __x86_64__
#include <immintrin.h>

enum { ROWS = 8 };

typedef enum instruction { BF16, U8_I8, I8_U8 } instruction;

/* As assembly, since gcc 12 copies the total to another register round each intrinsic. */
#define ADD_BY(name, total, first, second) \
    __asm__(name " %2, %1, %0" : "+v"(total) : "v"(first), "v"(second))

CUBE__FOR_AVX512 CUBE__INLINE word_row add_product(instruction by, word_row total, uint32_t word,
                                                   word_row right) {
    const word_row left = (word_row){0} + word;
    if (by == BF16)
        ADD_BY("vdpbf16ps", total, left, right);
    else if (by == U8_I8)
        ADD_BY("vpdpbusd", total, left, right);
    else
        ADD_BY("vpdpbusd", total, right, left);
    return total;
}

/* What flipping the sign bits of a left line adds to its sums. */
CUBE__FOR_AVX512 CUBE__INLINE word_row excess_of(const panels *work, instruction by, size_t half) {
    word_row parts[ROWS] = {{0}};
    for (size_t step = 0; step < work->steps; step++) {
#pragma GCC unroll 8
        for (size_t word = 0; word < SIDE; word++) {
            parts[word % ROWS] = add_product(by, parts[word % ROWS], SIGN_BITS,
                                             work->right[2 * step + half].rows[word]);
        }
    }
    UNROLLED(i, ROWS - 1) parts[0] += parts[i + 1];
    return parts[0];
}

CUBE__FOR_AVX512 CUBE__INLINE void multiply(const panels *work, instruction by, size_t halves) {
    word_row excess[2] = {{0}};
    if (by != BF16 && work->left_dtype == work->right_dtype)
        UNROLLED(half, halves) excess[half] = excess_of(work, by, half);
    for (size_t line = 0; line < work->left_lines; line += ROWS) {
        square *const kept = work->totals + line / SIDE * 2;
        const size_t first = line % SIDE;
        word_row totals[ROWS][2];
        UNROLLED(row, ROWS) UNROLLED(half, halves) {
            totals[row][half] =
                (work->is_first ? (word_row){0} : kept[half].rows[first + row]) - excess[half];
        }
        for (size_t step = 0; step < work->steps; step++) {
            const uint32_t *const left =
                (const uint32_t *)&work->left[2 * step + line / SIDE].rows[first];
            const square *const right = work->right + 2 * step;
            for (size_t word = 0; word < SIDE; word++) {
                UNROLLED(row, ROWS) UNROLLED(half, halves) {
                    totals[row][half] = add_product(by, totals[row][half], left[row * SIDE + word],
                                                    right[half].rows[word]);
                }
            }
        }
        UNROLLED(row, ROWS) UNROLLED(half, halves) kept[half].rows[first + row] = totals[row][half];
    }
}

CUBE__FOR_AVX512 CUBE__INLINE void multiply_halves(const panels *work, instruction by) {
    if (work->right_lines > SIDE)
        multiply(work, by, 2);
    else
        multiply(work, by, 1);
}

CUBE__FOR_AVX512 void cube__multiply_by_avx512(const panels *work) {
    if (work->right_dtype == CUBE_BF16)
        multiply_halves(work, BF16);
    else if (work->right_dtype == CUBE_I8)
        multiply_halves(work, U8_I8);
    else
        multiply_halves(work, I8_U8);
}

#endif
