/* Views of tensors. They touch no client and no memory. */
#include "view.h"

#include "blocks.h"

/* A bad view keeps its parent's shape, and the figures that its sentence needs. */
typedef enum view_error {
    VIEW_FINE,
    VIEW_NOT_MADE,
    VIEW_AXIS,          /* axis */
    VIEW_SLICE,         /* axis, begin, end */
    VIEW_INDEX,         /* axis, index */
    VIEW_RANK,          /* rank */
    VIEW_RESHAPE_COUNT, /* elements */
    VIEW_RESHAPE_COPY,
    VIEW_BROADCAST_RANK, /* rank */
    VIEW_BROADCAST,      /* axis, extent */
    VIEW_DTYPE,          /* dtype */
    VIEW_UNPACKED,
    VIEW_PART_OF_BLOCK,
    VIEW_ROW_BYTES,   /* bytes, bytes of an element */
    VIEW_STRIDE_BYTES /* bytes, bytes of an element, axis */
} view_error;

static cube_tensor spoil(cube_tensor tensor, view_error error, size_t a, size_t b, size_t c) {
    tensor.cube__private.error = error;
    tensor.cube__private.figures[0] = a;
    tensor.cube__private.figures[1] = b;
    tensor.cube__private.figures[2] = c;
    return tensor;
}

static bool is_bad(const cube_tensor *tensor) {
    return tensor->cube__private.error != VIEW_FINE || tensor->rank > CUBE_MAX_RANK;
}

cube_tensor cube__failed_tensor(void) {
    return spoil((cube_tensor){0}, VIEW_NOT_MADE, 0, 0, 0);
}

static text error_text(const cube_tensor *tensor) {
    const long long a = (long long)tensor->cube__private.figures[0];
    const long long b = (long long)tensor->cube__private.figures[1];
    const long long c = (long long)tensor->cube__private.figures[2];
    text why = {""};
    switch ((view_error)tensor->cube__private.error) {
    case VIEW_AXIS:
        cube__append(&why, "there is no axis %lld in", a);
        break;
    case VIEW_SLICE:
        cube__append(&why, "cube_slice [%lld, %lld) does not fit axis %lld of", b, c, a);
        break;
    case VIEW_INDEX:
        cube__append(&why, "cube_index %lld is outside axis %lld of", b, a);
        break;
    case VIEW_RANK:
        cube__append(&why, "rank %lld is above the limit of 8, for a view of", a);
        break;
    case VIEW_RESHAPE_COUNT:
        if (a < 0) {
            cube__append(&why,
                         "cube_reshape infers no extent, and a negative or huge one is given for");
            break;
        }
        cube__append(&why, "cube_reshape to %lld elements does not match the %zu of", a,
                     cube__elements(tensor));
        break;
    case VIEW_RESHAPE_COPY:
        cube__append(&why, "cube_reshape would have to copy, given the strides %s of",
                     cube__sizes_text(tensor->strides, tensor->rank).chars);
        break;
    case VIEW_BROADCAST_RANK:
        cube__append(&why, "cube_broadcast to rank %lld would drop axes of", a);
        break;
    case VIEW_BROADCAST:
        cube__append(&why, "cube_broadcast to extent %lld needs that extent or 1 on axis %lld of",
                     b, a);
        break;
    case VIEW_DTYPE:
        cube__append(&why, "cube_reinterpret is given %lld, which is no dtype, for", a);
        break;
    case VIEW_UNPACKED:
        cube__append(&why,
                     "cube_reinterpret to another size needs a last axis of stride 1, but "
                     "the strides are %s in",
                     cube__sizes_text(tensor->strides, tensor->rank).chars);
        break;
    case VIEW_PART_OF_BLOCK:
        cube__append(&why, "cube_reinterpret needs whole blocks of %s along the last axis of",
                     cube_dtype_name(tensor->dtype));
        break;
    case VIEW_ROW_BYTES:
        cube__append(&why,
                     "cube_reinterpret cannot cut a row of %lld bytes into elements of %lld, in", a,
                     b);
        break;
    case VIEW_STRIDE_BYTES:
        cube__append(&why,
                     "cube_reinterpret cannot count a stride of %lld bytes in elements of %lld, on "
                     "axis %lld of",
                     a, b, c);
        break;
    default:
        cube__append(&why, "it holds no tensor, and claims");
        break;
    }
    return why;
}

cube_status cube__check_view(const cube_tensor *tensor) {
    if (!is_bad(tensor))
        return CUBE_OK;
    if (tensor->cube__private.error == VIEW_NOT_MADE)
        return FAIL(CUBE_ERROR_INVALID, "the call that should have made this tensor failed");
    if (tensor->rank > CUBE_MAX_RANK)
        return FAIL(CUBE_ERROR_INVALID, "the tensor's rank is %u, and the limit is %d",
                    tensor->rank, CUBE_MAX_RANK);
    return FAIL(CUBE_ERROR_INVALID, "bad view: %s shape %s", error_text(tensor).chars,
                cube__sizes_text(tensor->shape, tensor->rank).chars);
}

cube_status cube__count_shape(const cube_shape *shape, size_t *elements) {
    if (shape->rank > CUBE_MAX_RANK)
        return FAIL(CUBE_ERROR_INVALID, "the shape has rank %zu, and the limit is %d", shape->rank,
                    CUBE_MAX_RANK);
    bool empty = false;
    *elements = 1;
    for (size_t axis = 0; axis < shape->rank; axis++) {
        const size_t extent = shape->extents[axis];
        empty = empty || extent == 0;
        if (extent > INT64_MAX)
            return FAIL(CUBE_ERROR_INVALID, "the shape %s has a negative extent",
                        cube__sizes_text(shape->extents, shape->rank).chars);
        if (extent > 0 && __builtin_mul_overflow(*elements, extent, elements))
            return FAIL(CUBE_ERROR_INVALID, "the size of shape %s overflows 64 bits",
                        cube__sizes_text(shape->extents, shape->rank).chars);
    }
    if (empty)
        *elements = 0;
    return CUBE_OK;
}

static void set_shape(cube_tensor *tensor, const cube_shape *shape) {
    tensor->rank = (uint32_t)shape->rank;
    for (size_t axis = 0; axis < CUBE_MAX_RANK; axis++) {
        tensor->shape[axis] = axis < shape->rank ? shape->extents[axis] : 0;
        tensor->strides[axis] = 0;
    }
}

void cube__pack(cube_tensor *tensor, const cube_shape *shape) {
    size_t stride = 1;
    set_shape(tensor, shape);
    for (size_t axis = shape->rank; axis-- > 0;) {
        tensor->strides[axis] = stride;
        stride *= shape->extents[axis] ? shape->extents[axis] : 1;
    }
}

bool cube__span(const cube_tensor *tensor, size_t *elements) {
    bool fits = true;
    size_t count = 1;
    *elements = 1;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        size_t reach;
        if (tensor->shape[axis] == 0) {
            *elements = 0;
            return true;
        }
        fits = fits && !__builtin_mul_overflow(count, tensor->shape[axis], &count) &&
               !__builtin_mul_overflow(tensor->shape[axis] - 1, tensor->strides[axis], &reach) &&
               !__builtin_add_overflow(*elements, reach, elements);
    }
    return fits;
}

size_t cube__elements(const cube_tensor *tensor) {
    size_t elements = 1;
    for (uint32_t axis = 0; axis < tensor->rank && axis < CUBE_MAX_RANK; axis++)
        elements *= tensor->shape[axis];
    return elements;
}

bool cube__is_contiguous(const cube_tensor *tensor) {
    size_t stride = 1;
    for (uint32_t axis = tensor->rank; axis-- > 0;) {
        if (tensor->shape[axis] != 1 && tensor->strides[axis] != stride)
            return cube__elements(tensor) == 0;
        stride *= tensor->shape[axis];
    }
    return true;
}

size_t cube_elements(cube_tensor tensor) {
    return is_bad(&tensor) ? 0 : cube__elements(&tensor);
}

bool cube_is_contiguous(cube_tensor tensor) {
    return !is_bad(&tensor) && cube__is_contiguous(&tensor);
}

cube_shape cube_shape_of(cube_tensor tensor) {
    cube_shape shape = {.rank = tensor.rank};
    for (uint32_t axis = 0; axis < tensor.rank && axis < CUBE_MAX_RANK; axis++)
        shape.extents[axis] = tensor.shape[axis];
    return shape;
}

cube_tensor cube__none(void) {
    return (cube_tensor){.rank = 1, .strides = {1}, .cube__private.flags = TENSOR_NONE};
}

bool cube_is_none(cube_tensor tensor) {
    return tensor.cube__private.flags & TENSOR_NONE;
}

cube_tensor cube_read_only(cube_tensor tensor) {
    tensor.cube__private.flags |= TENSOR_READ_ONLY;
    return tensor;
}

bool cube_is_read_only(cube_tensor tensor) {
    return tensor.cube__private.flags & TENSOR_READ_ONLY;
}

cube_tensor cube_alias(cube_tensor tensor) {
    tensor.cube__private.flags |= TENSOR_ALIAS;
    return tensor;
}

/* A negative axis counts from the end. Spoils the tensor if there is no such axis. */
static bool find_axis(cube_tensor *tensor, int given, size_t *axis) {
    if (is_bad(tensor))
        return false;
    *axis = (size_t)given + (given < 0 ? tensor->rank : 0);
    if (*axis >= tensor->rank)
        *tensor = spoil(*tensor, VIEW_AXIS, (size_t)given, 0, 0);
    return !is_bad(tensor);
}

cube_tensor cube_slice(cube_tensor tensor, int axis, size_t begin, size_t end) {
    size_t at;
    if (!find_axis(&tensor, axis, &at))
        return tensor;
    if (begin > end || end > tensor.shape[at])
        return spoil(tensor, VIEW_SLICE, at, begin, end);
    tensor.cube__private.offset += begin * tensor.strides[at];
    tensor.shape[at] = end - begin;
    return tensor;
}

cube_tensor cube_index(cube_tensor tensor, int axis, size_t index) {
    size_t at;
    if (!find_axis(&tensor, axis, &at))
        return tensor;
    if (index >= tensor.shape[at])
        return spoil(tensor, VIEW_INDEX, at, index, 0);
    tensor.cube__private.offset += index * tensor.strides[at];
    for (tensor.rank--; at < tensor.rank; at++) {
        tensor.shape[at] = tensor.shape[at + 1];
        tensor.strides[at] = tensor.strides[at + 1];
    }
    tensor.shape[at] = 0;
    tensor.strides[at] = 0;
    return tensor;
}

cube_tensor cube_transpose(cube_tensor tensor, int axis_a, int axis_b) {
    size_t a;
    size_t b;
    if (!find_axis(&tensor, axis_a, &a) || !find_axis(&tensor, axis_b, &b))
        return tensor;
    cube_tensor swapped = tensor;
    swapped.shape[a] = tensor.shape[b];
    swapped.shape[b] = tensor.shape[a];
    swapped.strides[a] = tensor.strides[b];
    swapped.strides[b] = tensor.strides[a];
    return swapped;
}

/* Walks both shapes from the last axis. Old axes merge, where their strides allow, until the next
 * new axis divides what they hold. */
static bool restride(const cube_tensor *old, cube_tensor *view) {
    uint32_t from = old->rank;
    size_t left = 1;
    size_t stride = 1;
    for (uint32_t axis = view->rank; axis-- > 0;) {
        while (left % view->shape[axis] != 0) {
            from--;
            if (left == 1)
                stride = old->strides[from];
            else if (old->shape[from] != 1 && old->strides[from] != stride * left)
                return false;
            left *= old->shape[from];
        }
        view->strides[axis] = stride;
        stride *= view->shape[axis];
        left /= view->shape[axis];
    }
    return true;
}

cube_tensor cube_reshape(cube_tensor tensor, cube_shape shape) {
    if (is_bad(&tensor))
        return tensor;
    if (shape.rank > CUBE_MAX_RANK)
        return spoil(tensor, VIEW_RANK, shape.rank, 0, 0);
    cube_tensor view = tensor;
    size_t span;
    cube__pack(&view, &shape);
    const size_t elements = cube__span(&view, &span) ? cube__elements(&view) : SIZE_MAX;
    if (elements != cube__elements(&tensor))
        return spoil(tensor, VIEW_RESHAPE_COUNT, elements, 0, 0);
    if (!cube__is_contiguous(&tensor) && !restride(&tensor, &view))
        return spoil(tensor, VIEW_RESHAPE_COPY, 0, 0, 0);
    return view;
}

cube_tensor cube_broadcast(cube_tensor tensor, cube_shape shape) {
    if (is_bad(&tensor))
        return tensor;
    if (shape.rank > CUBE_MAX_RANK)
        return spoil(tensor, VIEW_RANK, shape.rank, 0, 0);
    if (shape.rank < tensor.rank)
        return spoil(tensor, VIEW_BROADCAST_RANK, shape.rank, 0, 0);
    const size_t added = shape.rank - tensor.rank;
    cube_tensor view = tensor;
    set_shape(&view, &shape);
    for (uint32_t axis = 0; axis < tensor.rank; axis++) {
        if (tensor.shape[axis] == view.shape[added + axis])
            view.strides[added + axis] = tensor.strides[axis];
        else if (tensor.shape[axis] != 1)
            return spoil(tensor, VIEW_BROADCAST, axis, view.shape[added + axis], 0);
    }
    return view;
}

/* A block of a quantised dtype counts as one element here. */
static cube_tensor resized(cube_tensor tensor, cube_dtype dtype) {
    const size_t old = cube_dtype_size(tensor.dtype), size = cube_dtype_size(dtype);
    cube_tensor view = tensor;
    view.dtype = dtype;
    if (size == old && !cube__is_quantised(dtype))
        return view;

    const uint32_t last = tensor.rank - 1;
    const bool empty = cube__elements(&tensor) == 0;
    if (tensor.rank == 0 || (tensor.strides[last] != 1 && tensor.shape[last] > 1 && !empty))
        return spoil(tensor, VIEW_UNPACKED, 0, 0, 0);
    size_t row_bytes;
    if (__builtin_mul_overflow(tensor.shape[last], old, &row_bytes) || row_bytes % size != 0)
        return spoil(tensor, VIEW_ROW_BYTES, row_bytes, size, 0);
    view.shape[last] = row_bytes / size;
    view.strides[last] = 1;
    for (uint32_t axis = 0; axis < last; axis++) {
        size_t bytes;
        const bool overflows = __builtin_mul_overflow(tensor.strides[axis], old, &bytes);
        if ((overflows || bytes % size != 0) && tensor.shape[axis] > 1 && !empty)
            return spoil(tensor, VIEW_STRIDE_BYTES, bytes, size, axis);
        view.strides[axis] = bytes / size;
    }
    const size_t first = tensor.cube__private.offset * old + tensor.cube__private.shift;
    view.cube__private.offset = first / size;
    view.cube__private.shift = first % size;
    return view;
}

cube_tensor cube_reinterpret(cube_tensor tensor, cube_dtype dtype) {
    if (is_bad(&tensor) || cube_is_none(tensor) || (dtype == tensor.dtype && dtype))
        return tensor;
    if (cube_dtype_size(dtype) == 0)
        return spoil(tensor, VIEW_DTYPE, (size_t)dtype, 0, 0);
    cube_tensor stored = tensor;
    uint32_t axis;
    if (cube__is_quantised(tensor.dtype) &&
        !(cube__as_blocks(&tensor, &stored, &axis) && axis + 1 == tensor.rank))
        return spoil(tensor, VIEW_PART_OF_BLOCK, 0, 0, 0);
    const cube_tensor view = resized(stored, dtype);
    return cube__is_quantised(dtype) && !is_bad(&view) ? cube__as_values(view, dtype) : view;
}
