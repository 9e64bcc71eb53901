/* What the GPU's bulk copies ask of a tensor, checked on every backend alike. */
#include <string.h>

#include "launch.h"

static bool suits(size_t stride, size_t size, bool last) {
    const size_t pitch = stride * size;
    return last ? stride == 1 : pitch % 16 == 0 && pitch > 0 && pitch < 1ULL << 40;
}

cube_status cube__check_for_bulk(const cube__parameter *parameter, const region *found) {
    const cube_tensor *tensor = found->tensor;
    const uint32_t last = parameter->rank - 1;
    if (!found->begin)
        return CUBE_OK;
    if ((uintptr_t)found->begin % 16 != 0)
        return FAIL(CUBE_ERROR_INVALID, "bulk copies need an address that is a multiple of 16");
    for (uint32_t axis = 0; axis <= last; axis++) {
        if (tensor->shape[axis] > INT32_MAX)
            return FAIL(CUBE_ERROR_LIMIT, "axis %u has extent %zu, and bulk copies reach %d", axis,
                        tensor->shape[axis], INT32_MAX);
        if (tensor->shape[axis] > 1 &&
            !suits(tensor->strides[axis], found->element_bytes, axis == last))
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

/* A fetch adds its offsets to those of cube_row and cube_sub, and the sum must fit 31 bits. */
bool cube__take_streamed(const cube__parameter *parameter, launch_plan *plan) {
    const packed_view *view = (const packed_view *)(void *)(plan->arguments + parameter->offset);
    const size_t size = cube_dtype_size((cube_dtype)parameter->dtype);
    const uint32_t rank = parameter->rank;
    uint32_t built = view->data && (uintptr_t)view->data % 16 == 0;
    for (uint32_t axis = 0; axis < rank; axis++)
        built = built && view->sizes[axis] - 1 < 1U << 29 &&
                (view->sizes[axis] == 1 || suits(view->sizes[rank + axis], size, axis == rank - 1));
    memcpy(plan->arguments + parameter->details[CUBE__MAPS_BUILT], &built, sizeof built);
    return built;
}
