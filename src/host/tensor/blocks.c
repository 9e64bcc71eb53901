#include "blocks.h"

bool cube__as_blocks(const cube_tensor *values, cube_tensor *blocks, uint32_t *axis) {
    const size_t block = cube_traits_of(values->dtype).block;
    bool found = false, whole = values->cube__private.offset % block == 0;
    *blocks = *values;
    blocks->dtype = (cube_dtype)(CUBE__STRUCT + cube_dtype_size(values->dtype));
    blocks->cube__private.offset /= block;
    *axis = values->rank - 1;
    for (uint32_t at = values->rank; at-- > 0;) {
        if (!found && values->strides[at] == 1 && values->shape[at] % block == 0) {
            found = true;
            *axis = at;
            blocks->shape[at] /= block;
        } else {
            whole = whole && (values->shape[at] == 1 || values->strides[at] % block == 0);
            blocks->strides[at] /= block;
        }
    }
    return (found && whole) || cube__elements(values) == 0;
}

cube_status cube__as_stored(const cube_tensor *tensor, cube_tensor *stored) {
    uint32_t axis;
    *stored = *tensor;
    if (!cube__is_quantised(tensor->dtype) || cube__as_blocks(tensor, stored, &axis))
        return CUBE_OK;
    return FAIL(CUBE_ERROR_INVALID,
                "%s needs whole blocks of %u along an axis of stride 1, but the shape is %s, the "
                "strides are %s, and it begins at value %zu",
                cube_dtype_name(tensor->dtype), cube_traits_of(tensor->dtype).block,
                cube__sizes_text(tensor->shape, tensor->rank).chars,
                cube__sizes_text(tensor->strides, tensor->rank).chars,
                tensor->cube__private.offset);
}

cube_tensor cube__as_values(cube_tensor blocks, cube_dtype dtype) {
    const size_t block = cube_traits_of(dtype).block;
    blocks.dtype = dtype;
    blocks.cube__private.offset *= block;
    for (uint32_t axis = 0; axis + 1 < blocks.rank; axis++)
        blocks.strides[axis] *= block;
    blocks.shape[blocks.rank - 1] *= block;
    return blocks;
}
