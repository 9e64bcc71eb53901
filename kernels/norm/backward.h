/* What the norms' backward kernels and their launcher agree on. */
#ifndef CUBE_KERNELS_NORM_BACKWARD_H
#define CUBE_KERNELS_NORM_BACKWARD_H

#include "mixed.h"
#include "norm.h"

/* A cube takes a band of rows, a tile at a time. A row's sums are cut into stretches. */
enum { TILE_ROWS = 8, TILE_COLUMNS = 256, MOST_BAND_ROWS = 512, STRETCH = 256 * TILE_COLUMNS };

/* The tile in which the bands' shares are added up. */
enum { SHARE_ROWS = 256, SHARE_COLUMNS = 16 };

/* Where a cube holds whole rows, each unit has HELD_COLUMNS of a few. (units, those rows) */
#define EACH_HOLDING_CUBE(row) \
    row(32, 2) row(64, 2) row(128, 2) row(256, 2) row(512, 2) row(1024, 1)
#define ROWS_HELD(rows, bytes) ((rows) > 1 && (bytes) > 2 ? (rows) / 2 : (rows))
#define HOLDERS_RESIDENT(units) ((units) < 512 ? 640 / (units) : 1)

#endif
