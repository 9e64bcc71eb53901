/* What the portable attention kernel and its launcher agree on. */
#ifndef CUBE_KERNELS_ATTENTION_TILES_H
#define CUBE_KERNELS_ATTENTION_TILES_H

#include "attention.h"

enum { QUERY_BLOCK = 64, KEY_BLOCK = 64 };

/* The columns of out that one cube gives. */
enum { SLAB = 64 };

#endif
