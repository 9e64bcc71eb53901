/* Bringing tensors of any rank to four axes, of which a grid's z and y take the first two. */
#ifndef CUBE_KERNELS_COMMON_BATCH_H
#define CUBE_KERNELS_COMMON_BATCH_H

#include <cube/kernels.h>

/* Tensors that a launch walks through together. All but the last axis, which a kernel works along,
 * have the first tensor's extents. Absent ones stay absent. */
enum { MOST_OPERANDS = 8 };
typedef struct operands {
    cube_tensor tensors[MOST_OPERANDS];
    size_t count;
} operands;

/* Sorts the leading axes by the first tensor's strides, merges those that it can, and fills up to a
 * rank of at least 4: [z, y, rows, last]. With `every_axis`, the last axis takes part too. */
void cube_library_simplify(operands *all, bool every_axis);

/* The same, for batches of matrices, whose last two axes stay. */
void cube_library_simplify_batch(operands *all);

void cube_library_swap(operands *all, int axis, int other);

enum { MOST_CUBES_YZ = 65535 };

/* Calls `launch` on slices of rank 4 whose first two extents suit a grid's z and y. */
typedef cube_status launcher(cube_client *client, const cube_tensor *tensors, const void *context);
cube_status cube_library_batches(cube_client *client, const operands *all, launcher *launch,
                                 const void *context);

/* The grid for such a slice, with this many cubes for each [z, y]. */
static inline cube_grid batch_grid(cube_tensor slice, size_t cubes) {
    return cube_blocks(cubes, slice.shape[1], slice.shape[0]);
}

/* The same, for a kernel whose cubes may have any size. */
static inline cube_grid batch_grid_of(cube_tensor slice, size_t cubes, size_t units) {
    return cube_grid(cube_xyz(cubes, slice.shape[1], slice.shape[0]), cube_xyz(units));
}

/* In a kernel: where that cube's matrix has this element. */
#define IN_BATCH(row, column) cube_at(CUBE_POS_Z, CUBE_POS_Y, row, column)

/* That matrix, as a view of rank 2, and one of its rows. */
#define MATRIX_OF(view) cube_row(cube_row(view, CUBE_POS_Z), CUBE_POS_Y)
#define ROW_OF(view, row) cube_row(MATRIX_OF(view), row)

#endif
