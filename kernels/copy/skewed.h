/* What skewed.cu and its launcher agree on. */
#ifndef CUBE_KERNELS_COPY_SKEWED_H
#define CUBE_KERNELS_COPY_SKEWED_H

#include "../common/batch.h"
#include "../common/path.h"

enum { SKEWED_UNITS = 256 };

/* The units that write neighbouring vectors of out. More would read narrow types from one bank. */
#define SIDE_BY_SIDE(element_bytes) ((element_bytes) < 4 ? 4U : 8U)

/* A number, with what divides another under 2^16 by it. */
typedef struct divisor {
    u32 value, magic;
} divisor;

cube_fn u32 quotient(u32 number, divisor by) {
    return by.value == 1 ? number : cube_mul_hi(number, by.magic);
}

/* Rows and columns are those of the source. */
typedef struct skewed_tiles {
    usize rows, columns; /* of a matrix */
    u32 down, across;    /* its tiles */
    divisor height, width;
    u32 halo;        /* the rows above its own that a tile stages: 0, or a power of two less 1 */
    u32 pitch;       /* in shared memory: as far from a multiple of a vector as `columns` is */
    divisor vectors; /* the most that one run of the source touches */
    bool one_run_in, one_run_out; /* whether a tile's elements lie together in x, and in out */
} skewed_tiles;

path_predicate cube_library_supports_skewed;
path_launcher cube_library_launch_skewed;

#endif
