/* What two_pass.cu and its launcher agree on. */
#ifndef CUBE_KERNELS_NORM_TWO_PASS_H
#define CUBE_KERNELS_NORM_TWO_PASS_H

#include "norm.h"

/* A row goes by in chunks. A summary of part of a row is this many numbers. */
enum { ROW_CHUNK = 2048, SUMMARY = 2, MOST_SPLITS = 2048 };

#endif
