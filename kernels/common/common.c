#include "common.h"

#include <float.h>
#include <string.h>

cube_status cube_library_within(const char *call, cube_status status) {
    return status == CUBE_OK ? status : cube_fail(status, "%s: %s", call, cube_last_error());
}

shape_text cube_library_shape(cube_tensor tensor) {
    shape_text text = {"["};
    for (uint32_t axis = 0; axis < tensor.rank; axis++)
        (void)snprintf(strchr(text.chars, '\0'), 24, "%s%zu", axis ? ", " : "", tensor.shape[axis]);
    *strchr(text.chars, '\0') = ']';
    return text;
}

cube_status cube_library_input(cube_client *client, const char *name, cube_tensor tensor) {
    if (!client)
        return INVALID("the client is NULL");
    const cube_status status = cube_validate(client, tensor);
    if (status != CUBE_OK)
        return cube_fail(status, "'%s': %s", name, cube_last_error());
    return cube_is_none(tensor) ? INVALID("'%s' is CUBE_NONE, but is needed", name) : CUBE_OK;
}

cube_status cube_library_written(cube_client *client, cube_tensor out) {
    TRY(cube_library_input(client, "out", out));
    if (cube_is_read_only(out))
        return INVALID("'out' is read-only");
    for (uint32_t axis = 0; axis < out.rank && cube_elements(out); axis++)
        if (out.shape[axis] > 1 && out.strides[axis] == 0)
            return INVALID("'out' is broadcast on axis %u", axis);
    return CUBE_OK;
}

cube_status cube_library_apart(cube_client *client, const char *name, cube_tensor tensor,
                               cube_tensor out) {
    TRY(cube_library_input(client, name, tensor));
    return cube_overlaps(client, tensor, out) ? INVALID("'out' overlaps '%s'", name) : CUBE_OK;
}

cube_status cube_library_output(cube_client *client, cube_tensor out, cube_tensor x,
                                bool in_place) {
    TRY(cube_library_input(client, "x", x));
    TRY(cube_library_written(client, out));
    if (cube_overlaps(client, out, x) && !(in_place && cube_same_view(client, out, x)))
        return INVALID("'out' overlaps 'x'%s", in_place ? ", and is not the same view" : "");
    return CUBE_OK;
}

cube_status cube_library_same_shape(cube_tensor out, cube_tensor x) {
    if (out.rank != x.rank || memcmp(out.shape, x.shape, x.rank * sizeof *x.shape) != 0)
        return INVALID("'out' has shape %s, where %s is needed", cube_library_shape(out).chars,
                       cube_library_shape(x).chars);
    return CUBE_OK;
}

cube_status cube_library_dtype(const char *name, cube_tensor tensor, cube_dtype dtype) {
    if (tensor.dtype != dtype)
        return INVALID("'%s' is %s, where %s is needed", name, cube_dtype_name(tensor.dtype),
                       cube_dtype_name(dtype));
    return CUBE_OK;
}

cube_status cube_library_by_column(cube_client *client, const char *name, cube_tensor tensor,
                                   cube_tensor out) {
    if (cube_is_none(tensor))
        return CUBE_OK;
    TRY(cube_library_input(client, name, tensor));
    TRY(cube_library_dtype(name, tensor, out.dtype));
    if (tensor.rank != 1 || tensor.shape[0] != out.shape[out.rank - 1])
        return INVALID("'%s' has shape %s, where [%zu] is needed", name,
                       cube_library_shape(tensor).chars, out.shape[out.rank - 1]);
    return cube_library_apart(client, name, tensor, out);
}

cube_tensor cube_library_optional(cube_tensor tensor) {
    static const cube_tensor unset;
    return memcmp(&tensor, &unset, sizeof unset) == 0 ? CUBE_NONE : tensor;
}

cube_status cube_library_reserved(const char *name, const void *fields, size_t bytes) {
    for (size_t i = 0; i < bytes; i++)
        if (((const uint8_t *)fields)[i] != 0)
            return INVALID("the reserved fields of %s must be zero; start it with = {0}", name);
    return CUBE_OK;
}

cube_status cube_library_scale(double scale, cube_dtype dtype) {
    const bool wide = dtype == CUBE_F64;
    if (!(fabs(scale) <= (wide ? DBL_MAX : FLT_MAX)))
        return INVALID("scale is %g, but must be finite as an %s", scale, wide ? "f64" : "f32");
    return CUBE_OK;
}

cube_status cube_library_axis(cube_tensor x, int *axis) {
    if (*axis < -(int)x.rank || *axis >= (int)x.rank)
        return INVALID("there is no axis %d in shape %s", *axis, cube_library_shape(x).chars);
    *axis += *axis < 0 ? (int)x.rank : 0;
    return CUBE_OK;
}

bool cube_library_on_gpu(cube_client *client, uint32_t *processors) {
    cube_device_info info;
    (void)cube_info(client, &info);
    *processors = info.processors;
    return info.backend != CUBE_BACKEND_CPU;
}

bool cube_library_in_vectors(cube_client *client, cube_tensor tensor, uint32_t axis) {
    const size_t width = 16 / cube_dtype_size(tensor.dtype);
    for (uint32_t other = 0; other < tensor.rank; other++)
        if (other != axis && tensor.shape[other] > 1 && tensor.strides[other] % width != 0)
            return false;
    return tensor.strides[axis] == 1 && tensor.shape[axis] % width == 0 &&
           cube_misalignment_of(client, tensor) == 0;
}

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
