/* What the kernels of cube_top_k and their launcher agree on. */
#ifndef CUBE_KERNELS_REDUCE_TOP_K_H
#define CUBE_KERNELS_REDUCE_TOP_K_H

#include "../common/batch.h"

/* How a dtype's bits are ordered. `infinity` is 0 for integers, and `sign` for unsigned ones. */
typedef struct bit_order {
    u64 sign, infinity;
} bit_order;

/* Unsigned order is the values' order, with -0 under +0 and every NaN on top. */
cube_fn u64 key_of(u64 bits, bit_order order) {
    const u64 all = 2 * order.sign - 1;
    if (!order.infinity)
        return bits ^ order.sign;
    return (bits & ~order.sign) > order.infinity ? all
                                                 : bits ^ (bits & order.sign ? all : order.sign);
}

/* Of equal keys, the earlier column comes first. */
typedef struct candidate {
    u64 key;
    i64 column;
} candidate;

cube_fn bool beats(candidate one, candidate other) {
    return one.key > other.key || (one.key == other.key && one.column < other.column);
}

/* A GPU sorts chunks of one of two lengths, and merges so many runs at once. */
#define SHORT_CHUNK 128
#define LONG_CHUNK 1024
enum { MERGED_RUNS = 16, MERGE_UNITS = 128 };

#endif
