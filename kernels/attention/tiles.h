/* What the portable attention kernel and its launcher agree on. */
#ifndef CUBE_KERNELS_ATTENTION_TILES_H
#define CUBE_KERNELS_ATTENTION_TILES_H

#include "attention.h"

enum { QUERY_BLOCK = 64, KEY_BLOCK = 64 };

/* Over a long row of keys, the sums are carried into second ones this often. */
enum { CARRIED_KEYS = 8 * KEY_BLOCK };

/* The columns of out that one cube gives. */
enum { SLAB = 64 };

#endif
