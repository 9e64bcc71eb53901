#include "batch.h"

#include <string.h>

#include "check.h"

void cube_library_swap(operands *all, int axis, int other) {
    for (size_t i = 0; i < all->count; i++)
        if (!cube_is_none(all->tensors[i]))
            all->tensors[i] = cube_transpose(all->tensors[i], axis, other);
}

static bool merges(const operands *all, uint32_t outer) {
    bool packed = true;
    for (size_t i = 0; i < all->count; i++) {
        const cube_tensor *each = &all->tensors[i];
        packed =
            packed && (cube_is_none(*each) ||
                       each->strides[outer] == each->strides[outer + 1] * each->shape[outer + 1]);
    }
    return packed;
}

/* Drops an axis, and multiplies the next by its extent. */
static void fold_axis(cube_tensor *tensor, uint32_t axis) {
    const size_t later = (--tensor->rank - axis) * sizeof(size_t);
    if (later)
        tensor->shape[axis + 1] *= tensor->shape[axis];
    memmove(&tensor->shape[axis], &tensor->shape[axis + 1], later);
    memmove(&tensor->strides[axis], &tensor->strides[axis + 1], later);
}

static void add_leading_axes(cube_tensor *tensor) {
    for (; tensor->rank < 4; tensor->rank++) {
        memmove(&tensor->shape[1], &tensor->shape[0], tensor->rank * sizeof(size_t));
        memmove(&tensor->strides[1], &tensor->strides[0], tensor->rank * sizeof(size_t));
        tensor->shape[0] = 1;
        tensor->strides[0] = 0;
    }
}

/* An axis of extent 1 sorts first. */
static size_t sorting_key(const cube_tensor *tensor, int axis) {
    return tensor->shape[axis] == 1 ? SIZE_MAX : tensor->strides[axis];
}

/* The last `fixed` axes stay as they are. */
static void simplify(operands *all, uint32_t fixed) {
    const cube_tensor *first = &all->tensors[0];
    for (int next = 1; next + fixed < first->rank; next++)
        for (int axis = next; axis > 0 && sorting_key(first, axis - 1) < sorting_key(first, axis);
             axis--)
            cube_library_swap(all, axis - 1, axis);
    for (uint32_t axis = 0; axis + fixed < first->rank;) {
        const bool goes =
            first->shape[axis] == 1 || (axis + 1 + fixed < first->rank && merges(all, axis));
        for (size_t i = 0; i < all->count && goes; i++)
            if (!cube_is_none(all->tensors[i]))
                fold_axis(&all->tensors[i], axis);
        axis += !goes;
    }
    for (size_t i = 0; i < all->count; i++)
        if (!cube_is_none(all->tensors[i]))
            add_leading_axes(&all->tensors[i]);
}

void cube_library_simplify(operands *all, bool every_axis) {
    simplify(all, !every_axis);
}

void cube_library_simplify_batch(operands *all) {
    simplify(all, 2);
}

// NOLINTNEXTLINE(misc-no-recursion): it goes one level down for each axis
cube_status cube_library_batches(cube_client *client, const operands *all, launcher *launch,
                                 const void *context) {
    const cube_tensor *first = &all->tensors[0];
    const bool too_deep = first->rank > 4;
    const int axis = too_deep || first->shape[0] > MOST_CUBES_YZ ? 0 : 1;
    const size_t extent = first->shape[axis];
    const size_t step = too_deep ? 1 : MOST_CUBES_YZ;
    if (!too_deep && extent <= step)
        return launch(client, all->tensors, context);
    for (size_t begin = 0; begin < extent; begin += step) {
        operands part = *all;
        for (size_t i = 0; i < all->count; i++)
            if (!cube_is_none(all->tensors[i]))
                part.tensors[i] = too_deep ? cube_index(all->tensors[i], 0, begin)
                                           : cube_slice(all->tensors[i], axis, begin,
                                                        cube_min(begin + step, extent));
        TRY(cube_library_batches(client, &part, launch, context));
    }
    return CUBE_OK;
}
