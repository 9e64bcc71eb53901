/* A factor of a matrix product, in memory. Its lines are the rows of the left factor or the columns
 * of the right one, and each runs along the depth. */
#ifndef CUBE_DETAIL_ABI_MATMUL_OPERAND_H
#define CUBE_DETAIL_ABI_MATMUL_OPERAND_H

#include "../number/narrow.h"
#include "abi.h"

CUBE__BEGIN_C

typedef struct cube__factor {
    const char *first; /* where line 0 begins, or would */
    size_t line_stride, depth_stride;
    uint32_t low, high; /* the lines that exist; the others are zeros */
    size_t begin, end;  /* the same along the depth */
} cube__factor;

/* Stands where a dtype would, for f32 that is rounded to tf32. */
enum { CUBE__TF32 = 0 };

/* sums += a x b on the CPU. The factors hold `stored`, and are first rounded to `rounded`. */
typedef struct cube__multiplication {
    void *sums;
    uint32_t rows, columns;
    size_t depth;
    cube__factor a, b;
    int stored, rounded;
} cube__multiplication;

CUBE__API void cube__cpu_multiply(void *runtime, const cube__multiplication *work);

/* The same, with b stored in another type than a. */
CUBE__API void cube__cpu_multiply_mixed(void *runtime, const cube__multiplication *work,
                                        int b_stored);

CUBE__END_C

/* Ties go away from zero, as on the GPU. */
CUBE__INLINE float cube__round_to_tf32(float x) {
    return cube__choose_f32(cube__f32_is_nan(x), x,
                            cube__bits_f32((cube__f32_bits(x) + 0x1000) & ~0x1fffU));
}

/* The nearest value of a narrow float type or of tf32. Any other dtype leaves it alone. */
CUBE__INLINE float cube__round_to(int dtype, float x) {
#define CUBE__ROUNDING_ROW(name, tag, number, c) \
    dtype == number ? cube__widen_##name(cube__narrow_##name(x)):
    return CUBE__NARROW(CUBE__ROUNDING_ROW, ~) dtype == CUBE__TF32 ? cube__round_to_tf32(x) : x;
}

#endif
