/* What the norms' backward kernels and their launcher agree on. */
#ifndef CUBE_KERNELS_NORM_BACKWARD_H
#define CUBE_KERNELS_NORM_BACKWARD_H

#include "mixed.h"
#include "norm.h"

/* A cube takes a band of rows, a tile at a time. A row's sums are cut into stretches. */
enum { TILE_ROWS = 8, TILE_COLUMNS = 256, MOST_BAND_ROWS = 512, STRETCH = 256 * TILE_COLUMNS };

/* The tile in which the bands' shares are added up. */
enum { SHARE_ROWS = 64, SHARE_COLUMNS = 32 };

#endif
