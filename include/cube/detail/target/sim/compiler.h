/* How code is compiled for the simulator. */
#ifndef CUBE_DETAIL_TARGET_SIM_COMPILER_H
#define CUBE_DETAIL_TARGET_SIM_COMPILER_H

#include "../cpu/host_compiler.h"

#define CUBE__SIMULATING 1
#define CUBE__SPREAD 1
#define CUBE__OPTIMISER_FOLDS 0

/* Each call is kept apart from its neighbours: see CUBE__THIS_CALL. */
#ifdef __clang__
#define CUBE__INLINING __attribute__((always_inline, nomerge))
#else
#pragma GCC optimize("stack-reuse=none")
#define CUBE__INLINING __attribute__((always_inline))
#endif

#endif
