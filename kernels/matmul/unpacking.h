/* What the kernel that unpacks quantised weights for tensor cores, and its launcher, agree on. */
#ifndef CUBE_KERNELS_MATMUL_UNPACKING_H
#define CUBE_KERNELS_MATMUL_UNPACKING_H

#include "../common/wgmma.h"
#include "quantised.h"

enum { STEP_DEPTH = 256 };

/* (rows of a, groups that take 64 columns of b each, cubes on a multiprocessor, a step's
 * nanoseconds) */
// clang-format off
#define EACH_UNPACKING_TILE(row) \
    row(16, 1, 4, 400) \
    row(64, 2, 2, 850) \
    row(256, 2, 1, 1400)
// clang-format on

/* A cube's shared memory. */
#define UNPACKING_BYTES(resident) ((226 / (resident) - ((resident) > 1)) * 1024)

/* The formats, in the order of their dtypes. These also stand in #if. */
#define AS_Q8_0 0
#define AS_Q4_0 1
#define AS_Q5_0 2
#define AS_Q4_K 3
#define AS_Q6_K 4
#define IN_EACH_FORMAT(rows, groups, resident, time) \
    , (AS_Q8_0, rows, groups, resident), (AS_Q4_0, rows, groups, resident), \
        (AS_Q5_0, rows, groups, resident), (AS_Q4_K, rows, groups, resident), \
        (AS_Q6_K, rows, groups, resident)

/* How the cubes of one matrix share it. */
typedef struct unpacking_cut {
    u32 down, across; /* tiles of out */
    u32 steps;        /* in a stretch of k */
} unpacking_cut;

/* The bits of 2^16. A kernel gets them as an argument: with a register for them, one instruction
 * both masks a level and gives it an exponent. */
enum { UNIT_AT_BIT_7 = (127 + 16) << 23 };

/* The field of `mask` at bit `at` of 16, less `zero`. It goes into a float's mantissa, which is
 * quicker than a conversion. */
cube_fn f32 level_in(u32 pair, u32 at, u32 mask, u32 zero, u32 exponent) {
    return cube_bitcast(f32, (pair << 7 & mask << (7 + at)) | (exponent - (at << 23))) -
           (f32)((0x10000U >> at) + zero);
}

cube_fn f32 half_from(u32 bits) {
    return cube_cast(f32, cube_bitcast(f16, (u16)bits));
}

#endif
