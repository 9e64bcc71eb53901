/* How code is compiled for the CPU backend. */
#ifndef CUBE_DETAIL_TARGET_CPU_COMPILER_H
#define CUBE_DETAIL_TARGET_CPU_COMPILER_H

#include "host_compiler.h"

#define CUBE__SIMULATING 0
#define CUBE__SPREAD 0

/* Checks fold, and unit loops vectorise, only when the whole kernel is one function. */
#ifdef __OPTIMIZE__
#define CUBE__INLINING __attribute__((always_inline))
#else
#define CUBE__INLINING
#endif

#if defined __OPTIMIZE__ && !defined __SANITIZE_ADDRESS__
#define CUBE__OPTIMISER_FOLDS 1
#else
#define CUBE__OPTIMISER_FOLDS 0
#endif

#endif
