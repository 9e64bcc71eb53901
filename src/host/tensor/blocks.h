/* A quantised tensor counts values, and its memory holds blocks of them. */
#ifndef CUBE_HOST_TENSOR_BLOCKS_H
#define CUBE_HOST_TENSOR_BLOCKS_H

#include "view.h"

/* The same memory as structs, one for each block, and the axis that the blocks run along. It is
 * false if the view cuts a block. */
bool cube__as_blocks(const cube_tensor *values, cube_tensor *blocks, uint32_t *axis);

/* The same, with a sentence. Any other tensor is copied as it is. */
cube_status cube__as_stored(const cube_tensor *tensor, cube_tensor *stored);

/* From structs along a packed last axis to the values of this dtype. */
cube_tensor cube__as_values(cube_tensor blocks, cube_dtype dtype);

#endif
