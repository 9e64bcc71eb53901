/* What the scan kernels and their launcher agree on. */
#ifndef CUBE_KERNELS_SCAN_SCAN_H
#define CUBE_KERNELS_SCAN_SCAN_H

#include "../common/batch.h"
#include "../common/config.h"
#include "../common/signed.h"

/* tiles.cu's tile, whichever way it is scanned. */
enum { SCAN_ROWS = 16, SCAN_COLUMNS = 64 };

/* The elements that a unit of vectors.cu takes in a step. */
enum { SCAN_STEP = 16 };

/* chained.cu's tile, and the totals that one of the next level sums up. */
#define CHAIN_TILE(tuned) ((tuned) ? 8192 : 2048)
enum { CHAIN_RADIX = 256 };

/* Sums of these types have instances of their own. */
#define HAS_TUNED_SUM(dtype) ((dtype) == CUBE_F32 || (dtype) == CUBE_BF16 || (dtype) == CUBE_U32)

/* A total is published in halves of 32 bits, each beside a flag. */
#define LINK_WORDS(element_bytes) ((element_bytes) == 8 ? 2 : 1)

#endif
