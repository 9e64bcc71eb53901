/* What cross_entropy.cu and its launcher agree on. */
#ifndef CUBE_KERNELS_NORM_CROSS_ENTROPY_H
#define CUBE_KERNELS_NORM_CROSS_ENTROPY_H

#include "norm.h"

/* (the columns in a step, units) */
#define SHORT_LOGITS 256, 32
#define LONG_LOGITS 4096, 256

#endif
