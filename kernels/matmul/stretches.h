/* Cutting k into stretches (split-k). Each leaves sums of its own, which join.cu adds in a fixed
 * order. */
#ifndef CUBE_KERNELS_MATMUL_STRETCHES_H
#define CUBE_KERNELS_MATMUL_STRETCHES_H

#include "matmul.h"

enum { MOST_STRETCHES = 128, MOST_PARTIAL_BYTES = 1 << 24 };
enum { JOIN_UNITS = 128, JOIN_LANES = 4, JOIN_BATCH = 4 };

/* A row of partial sums is a whole number of JOIN_LANES, and all of it is written. */
static inline size_t partial_pitch(const product *work) {
    return cube_div_ceil(work->out.shape[3], JOIN_LANES) * JOIN_LANES;
}

/* `count` stretches of a matrix's axis, from `first` on, as [z, y, count, rows, columns]. */
static inline cube_tensor stretches_of(cube_tensor matrices, int axis, size_t first, size_t count,
                                       size_t length) {
    cube_tensor cut = cube_slice(matrices, axis, first, first + length);
    for (uint32_t later = cut.rank++; later > 2; later--) {
        cut.shape[later] = cut.shape[later - 1];
        cut.strides[later] = cut.strides[later - 1];
    }
    cut.shape[2] = count;
    cut.strides[2] = length * matrices.strides[axis];
    return cut;
}

/* Finishes the product from partial: [z, y, stretches * m, pitch]. */
cube_status cube_library_join_stretches(const device *on, const product *work, cube_tensor partial);

/* The additions that one f32 sum may take, in a product that is deep enough to drift. */
enum { LONGEST_CHAIN = 2048 };
bool cube_library_is_deep(const product *work);

/* The most stretches that there is room for, where they take the place of z. */
size_t cube_library_most_stretches(const product *work);

/* The counts of stretches that are worth a look, from the most down. */
typedef struct stretch_range {
    size_t least, most;
} stretch_range;

/* For `blocks` of out, of which the device runs so many `at_once`. */
stretch_range cube_library_stretch_range(const product *work, size_t blocks, size_t at_once,
                                         bool may_cut);

/* The next count, or 0 after the last. */
static inline size_t fewer(stretch_range range, size_t stretches) {
    const size_t next = stretches > 4 ? (stretches + 1) / 2 : stretches - 1;
    return stretches == range.least ? 0 : cube_max(next, range.least);
}

/* For a model of the card: the bytes that the product moves, and the nanoseconds of its join. */
double cube_library_matmul_bytes(const product *work, size_t stretches);
double cube_library_joining_time(const product *work, size_t stretches);

/* Allocates their sums, as [stretches, y, m, pitch]. Gives CUBE_NONE if they do not fit. */
cube_tensor cube_library_reserve_stretches(const device *on, const product *work, size_t stretches);

/* Joins and frees those. `status` is that of the launch which wrote them. */
cube_status cube_library_end_stretches(const device *on, const product *work, cube_tensor sums,
                                       cube_status status);

#endif
