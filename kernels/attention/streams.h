/* What the streamed attention kernel and its launcher agree on. */
#ifndef CUBE_KERNELS_ATTENTION_STREAMS_H
#define CUBE_KERNELS_ATTENTION_STREAMS_H

#include "attention.h"

enum { STREAMED_QUERIES = 128 };

/* (the widest head, whether there is a mask, keys in a step, cubes on a multiprocessor, the KB of
 * shared memory that it needs) */
// clang-format off
#define EACH_STREAMED_HEAD(row) \
    row(64, 0, 128, 2, 82) \
    row(96, 0, 64, 2, 74) \
    row(128, 0, 64, 2, 98) \
    row(192, 0, 64, 1, 146) \
    row(256, 0, 64, 1, 130) \
    row(64, 1, 64, 2, 82) \
    row(128, 1, 64, 1, 130) \
    row(256, 1, 64, 1, 146)
// clang-format on

#endif
