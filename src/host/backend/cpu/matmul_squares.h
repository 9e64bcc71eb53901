/* Tile products by AMX, AVX512-VNNI and AVX512-BF16. All three multiply squares of 16 x 16 words,
 * where a word is two bf16 or four bytes that follow one another along the depth. In a left square
 * each line of the factor is a row, and in a right square it is a column. */
#ifndef CUBE_HOST_BACKEND_CPU_MATMUL_SQUARES_H
#define CUBE_HOST_BACKEND_CPU_MATMUL_SQUARES_H

#include "matmul_pack.h"

/* A panel is two squares of lines, and a step is one square of the depth. */
enum { SIDE = 16, PANEL = 2 * SIDE, ROW_BYTES = 64 };
#define SIGN_BITS 0x80808080U

typedef uint32_t word_row __attribute__((vector_size(ROW_BYTES), may_alias));
typedef float real_row __attribute__((vector_size(ROW_BYTES), may_alias));

typedef struct square {
    _Alignas(ROW_BYTES) word_row rows[SIDE];
} square;

/* An f16 is the sum of two bf16, so it is packed as two planes, and takes four products. */
static inline size_t planes_of(int dtype) {
    return dtype == CUBE_F16 ? 2 : 1;
}

static inline size_t depth_of_square(int dtype) {
    return is_byte(dtype) ? 4 * SIDE : 2 * SIDE;
}

/* Some lines of a factor over a slice of the depth, in bf16, f16, i8 or u8. Its elements lie side
 * by side along the depth if it is `deep`, and else across it. Past `depth` they count as zeros. */
typedef struct slice {
    const char *first;
    size_t pitch, lines, depth;
    bool deep;
    int dtype;
    size_t ahead; /* the bytes from an element to one that is worth prefetching */
} slice;

/* Packs as [panels][steps][planes][2] squares, with each word of bytes xored with `flip`. Gives the
 * least exponent field of a bf16 that is not zero. For f16 it gives 0 if one is not finite. */
enum { ANY_EXPONENT = 256 };
unsigned cube__pack_squares(square *packed, const slice *from, size_t steps, bool is_left,
                            uint32_t flip);

void cube__turn_square(square *turned);

/* The product of two packed panels. Its totals are [left half][right half]. */
typedef struct panels {
    square *totals;
    const square *left, *right;
    size_t left_lines, right_lines, steps;
    int left_dtype, right_dtype;
    bool is_first; /* the totals start from zero */
} panels;

typedef void panel_kernel(const panels *work);

/* VNNI takes bytes of unlike signs. For like ones, the left's sign bits are flipped in packing. */
panel_kernel cube__multiply_by_avx512, cube__multiply_by_amx;

/* No tile register is live outside a pair of these, so fibers and callers never see them. */
void cube__begin_amx(void);
void cube__end_amx(void);

/* Takes at most BLOCK lines of each factor. Gives the first column that it has left undone, because
 * the instructions do not take the type, or would not give the right sums for these values. */
uint32_t cube__multiply_by_squares(const cube__multiplication *work, int b_stored,
                                   unsigned extensions);

#endif
