/* The CPU and the simulator add to one element at a time: see tile/pieces.h. */
#ifndef CUBE_DETAIL_TARGET_CPU_TILE_ATOMIC_H
#define CUBE_DETAIL_TARGET_CPU_TILE_ATOMIC_H

#define cube__adds_runs(origin, dtype, bytes) false
#define cube__add_run(dtype, address, words, bytes) (void)0

#endif
