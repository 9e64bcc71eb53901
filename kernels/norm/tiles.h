/* What tiles.cu and its launcher agree on. */
#ifndef CUBE_KERNELS_NORM_TILES_H
#define CUBE_KERNELS_NORM_TILES_H

#include "norm.h"

/* The tiles that hold whole rows: (rows, columns, units, cubes on a multiprocessor). */
// clang-format off
#define EACH_ROW_TILE(row) \
    row(64, 16, 128, 8) \
    row(16, 64, 128, 8) \
    row(8, 256, 128, 8) \
    row(1, 1024, 32, 28) \
    row(1, 4096, 64, 10)
// clang-format on
#define ROW_TILES AFTER_FIRST(~EACH_ROW_TILE(AS_CONFIG))

#endif
