/* What the streamed attention kernel and its launcher agree on. */
#ifndef CUBE_KERNELS_ATTENTION_STREAMS_H
#define CUBE_KERNELS_ATTENTION_STREAMS_H

#include "parts.h"

/* What an instance takes besides. These also stand in #if. */
#define WITH_MASK 1
#define WITH_ROWS 2

/* (the widest head, one of those or 0, queries, keys in a step, cubes on a multiprocessor,
 * the KB of shared memory that it needs) */
// clang-format off
#define EACH_STREAMED_HEAD(row) \
    row(64, 0, 128, 128, 2, 82) \
    row(64, 0, 64, 128, 3, 74) \
    row(128, 0, 128, 64, 2, 98) \
    row(128, 0, 64, 64, 2, 82) \
    row(192, 0, 64, 64, 1, 122) \
    row(256, 0, 64, 64, 1, 98) \
    row(64, WITH_MASK, 64, 64, 3, 58) \
    row(128, WITH_MASK, 64, 64, 2, 98) \
    row(256, WITH_MASK, 64, 64, 1, 106) \
    row(64, WITH_ROWS, 64, 128, 2, 90) \
    row(128, WITH_ROWS, 64, 64, 2, 98) \
    row(256, WITH_ROWS, 64, 64, 1, 114)
// clang-format on

/* A cube looks up so many keys of a cache at a time, in shared memory. */
enum { LISTED_KEYS = 1024, LISTED_AT_ONCE = 256 };

/* How the cubes of one head share its scores. */
typedef struct streamed_cut {
    i32 low, high; /* a key_band */
    u32 queries;   /* row r is query r % queries, where several heads lie as one */
    u32 group, splits, stretch, keys;
} streamed_cut;

#endif
