/* What the GPU's bulk copies ask of a tensor, checked on every backend alike. */
#include "launch.h"

cube_status cube__check_for_bulk(const cube__parameter *parameter, const region *found) {
    const cube_tensor *tensor = found->tensor;
    const uint32_t last = parameter->rank - 1;
    if (!found->begin)
        return CUBE_OK;
    if ((uintptr_t)found->begin % 16 != 0)
        return FAIL(CUBE_ERROR_INVALID, "bulk copies need an address that is a multiple of 16");
    for (uint32_t axis = 0; axis <= last; axis++) {
        const size_t pitch = tensor->strides[axis] * found->element_bytes;
        const bool suits = axis == last ? tensor->strides[axis] == 1
                                        : pitch % 16 == 0 && pitch > 0 && pitch < 1ULL << 40;
        if (tensor->shape[axis] > INT32_MAX)
            return FAIL(CUBE_ERROR_LIMIT, "axis %u has extent %zu, and bulk copies reach %d", axis,
                        tensor->shape[axis], INT32_MAX);
        if (tensor->shape[axis] > 1 && !suits)
            return FAIL(CUBE_ERROR_INVALID,
                        "the strides are %s, but bulk copies need 1 on the last axis, and a "
                        "positive multiple of 16 bytes on the others",
                        cube__sizes_text(tensor->strides, tensor->rank).chars);
    }
    if (parameter->kind == CUBE__OUTPUT && tensor->shape[last] * found->element_bytes % 16 != 0)
        return FAIL(CUBE_ERROR_INVALID,
                    "its rows have %zu bytes, but bulk stores need a multiple of 16",
                    tensor->shape[last] * found->element_bytes);
    return CUBE_OK;
}
