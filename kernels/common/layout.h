/* What a tensor's strides and alignment allow. */
#ifndef CUBE_KERNELS_COMMON_LAYOUT_H
#define CUBE_KERNELS_COMMON_LAYOUT_H

#include <cube/kernels.h>

/* Whether each run along this axis is packed, aligned and a whole number of 16-byte vectors. */
static inline bool lies_in_vectors(cube_client *client, cube_tensor tensor, uint32_t axis) {
    const size_t width = 16 / cube_dtype_size(tensor.dtype);
    for (uint32_t other = 0; other < tensor.rank; other++)
        if (other != axis && tensor.shape[other] > 1 && tensor.strides[other] % width != 0)
            return false;
    return tensor.strides[axis] == 1 && tensor.shape[axis] % width == 0 &&
           cube_misalignment_of(client, tensor) == 0;
}

/* Whether the last two axes lie in row-major order, with no gaps. */
static inline bool is_packed_matrix(cube_tensor x) {
    return (x.shape[3] == 1 || x.strides[3] == 1) &&
           (x.shape[2] == 1 || x.strides[2] == x.shape[3]);
}

/* Whether each row of x is packed, and lies as far past a boundary as that of out. */
static inline bool lie_alike(cube_client *client, cube_tensor x, cube_tensor out) {
    const size_t width = 16 / cube_dtype_size(x.dtype);
    bool alike = x.strides[3] == 1 && out.strides[3] == 1 &&
                 cube_misalignment_of(client, x) == cube_misalignment_of(client, out);
    for (int axis = 0; axis < 3; axis++)
        alike = alike && x.strides[axis] % width == out.strides[axis] % width;
    return alike;
}

/* Gives extent 1 to those of the first axes that are broadcast, as TMA needs. */
static inline cube_tensor without_repeats(cube_tensor tensor, int axes) {
    for (int axis = 0; axis < axes && !cube_is_none(tensor); axis++)
        if (tensor.strides[axis] == 0)
            tensor = cube_slice(tensor, axis, 0, 1);
    return tensor;
}

/* Whether a tensor can be a cube_bulk_in, or with `stored` a cube_bulk_out. */
static inline bool suits_bulk(cube_client *client, cube_tensor tensor, bool stored) {
    const size_t width = 16 / cube_dtype_size(tensor.dtype);
    const uint32_t last = tensor.rank - 1;
    bool suits = cube_misalignment_of(client, tensor) == 0 && tensor.strides[last] == 1 &&
                 !(stored && tensor.shape[last] % width);
    for (uint32_t axis = 0; axis < last; axis++)
        suits = suits && (tensor.shape[axis] == 1 ||
                          (tensor.strides[axis] && tensor.strides[axis] % width == 0));
    return suits;
}

/* Whether a kernel that works along the last axis should rather see it as going down columns. */
static inline bool runs_down(cube_tensor x) {
    return x.shape[2] >= 16 && x.strides[2] < x.strides[3];
}

#endif
