/* What the copy kernels and their launcher agree on. */
#ifndef CUBE_KERNELS_COPY_COPY_H
#define CUBE_KERNELS_COPY_COPY_H

#include "../common/batch.h"

/* A path's call is the two tensors, as [z, y, rows, columns]. */
enum { COPY_OUT, COPY_X };

/* A tile is a square, or one row of this many bytes of the wider type. */
enum { COPY_SQUARE = 64, COPY_ROW_BYTES = 8192, CONVERT_ROW = 1024 };

/* Tile `CUBE_POS_X` of a matrix, counting along its rows. */
cube_tuple_type(corner, usize, usize);
cube_fn corner find_corner(u32 tiles_across, usize rows, usize columns) {
    const u32 tile = (u32)CUBE_POS_X;
    return cube_make(corner, tile / tiles_across * rows, tile % tiles_across * columns);
}

#endif
