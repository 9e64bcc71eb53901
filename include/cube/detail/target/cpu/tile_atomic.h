/* On the CPU and in the simulator a tile's atomics are scalar ones: see tile/pieces.h. */
#ifndef CUBE_DETAIL_TARGET_CPU_TILE_ATOMIC_H
#define CUBE_DETAIL_TARGET_CPU_TILE_ATOMIC_H

#define cube__send_atomic(origin, operation, dtype, cell, word) false
#define cube__adds_runs(origin, dtype, bytes) false
#define cube__add_run(dtype, address, words, bytes) (void)0

#endif
