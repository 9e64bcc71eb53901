/* What staged.cu and its launcher agree on. */
#ifndef CUBE_KERNELS_NORM_STAGED_H
#define CUBE_KERNELS_NORM_STAGED_H

#include "norm.h"

/* More cubes on a multiprocessor overlap their loads and stores better, so there are as many as
 * their rows leave room for: (units, cubes on a multiprocessor). */
#define STAGED_MANY 256, 4
#define STAGED_FEW 512, 2

#endif
