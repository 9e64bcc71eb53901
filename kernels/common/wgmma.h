/* The sizes that Hopper's kernels share. */
#ifndef CUBE_KERNELS_COMMON_WGMMA_H
#define CUBE_KERNELS_COMMON_WGMMA_H

/* A block is 64 swizzled rows. A plane stores its results 16 rows at a time. */
enum { BLOCK = 64, ROW_BYTES = 128, BLOCK_BYTES = BLOCK * ROW_BYTES, PLANE_ROWS = 16 };

/* With two groups of consumers, the producer's group gives them its registers. */
enum { PRODUCER_REGISTERS = 40, CONSUMER_REGISTERS = 232 };

#endif
