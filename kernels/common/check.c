#include "check.h"

#include <float.h>
#include <string.h>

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

static cube_status check_written(cube_client *client, const char *name, cube_tensor out) {
    TRY(cube_library_input(client, name, out));
    if (cube_is_read_only(out))
        return INVALID("'%s' is read-only", name);
    for (uint32_t axis = 0; axis < out.rank && cube_elements(out); axis++)
        if (out.shape[axis] > 1 && out.strides[axis] == 0)
            return INVALID("'%s' is broadcast on axis %u", name, axis);
    return CUBE_OK;
}

cube_status cube_library_written(cube_client *client, cube_tensor out) {
    return check_written(client, "out", out);
}

cube_status cube_library_tensors(cube_client *client, const named_tensor *list, size_t count) {
    for (const named_tensor *each = list; each < list + count; each++) {
        if (cube_is_none(*each->tensor) &&
            (each->role == READ_IF_GIVEN || each->role == WRITTEN_IF_GIVEN))
            continue;
        TRY((each->role >= WRITTEN ? check_written : cube_library_input)(client, each->name,
                                                                         *each->tensor));
    }
    for (const named_tensor *out = list; out < list + count; out++) {
        if (out->role < WRITTEN || cube_is_none(*out->tensor))
            continue;
        for (const named_tensor *other = list; other < list + count; other++) {
            const bool may_be = out->may_be == other->tensor;
            if (other != out && !cube_is_none(*other->tensor) &&
                cube_overlaps(client, *out->tensor, *other->tensor) &&
                !(may_be && cube_same_view(client, *out->tensor, *other->tensor)))
                return INVALID("'%s' overlaps '%s'%s", out->name, other->name,
                               may_be ? ", and is not the same view" : "");
        }
    }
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

static shape_text spelled(cube_shape shape) {
    cube_tensor tensor = {.rank = (uint32_t)shape.rank};
    memcpy(tensor.shape, shape.extents, shape.rank * sizeof *shape.extents);
    return cube_library_shape(tensor);
}

cube_status cube_library_shaped(const char *name, cube_tensor tensor, cube_shape shape) {
    if (!cube_is_none(tensor) &&
        (tensor.rank != shape.rank ||
         memcmp(tensor.shape, shape.extents, shape.rank * sizeof *shape.extents) != 0))
        return INVALID("'%s' has shape %s, where %s is needed", name,
                       cube_library_shape(tensor).chars, spelled(shape).chars);
    return CUBE_OK;
}

cube_status cube_library_same_shape(cube_tensor out, cube_tensor x) {
    return cube_library_shaped("out", out, cube_shape_of(x));
}

cube_status cube_library_by_row(const char *name, cube_tensor *tensor, cube_tensor x) {
    const uint32_t last = x.rank - 1;
    if (cube_is_none(*tensor))
        return CUBE_OK;
    if ((tensor->rank != last && (tensor->rank != x.rank || tensor->shape[last] != 1)) ||
        memcmp(tensor->shape, x.shape, last * sizeof *x.shape) != 0)
        return INVALID("'%s' has shape %s, but needs one element for each row of %s", name,
                       cube_library_shape(*tensor).chars, cube_library_shape(x).chars);
    tensor->rank = x.rank;
    tensor->shape[last] = tensor->strides[last] = 1;
    return CUBE_OK;
}

cube_status cube_library_like(const char *name, cube_tensor tensor, cube_tensor model) {
    TRY(cube_library_shaped(name, tensor, cube_shape_of(model)));
    return cube_library_dtype(name, tensor, model.dtype);
}

cube_status cube_library_dtype(const char *name, cube_tensor tensor, cube_dtype dtype) {
    if (tensor.dtype != dtype && !cube_is_none(tensor))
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
    TRY(cube_library_shaped(name, tensor, cube_shape(out.shape[out.rank - 1])));
    return cube_library_apart(client, name, tensor, out);
}

cube_tensor cube_library_optional(cube_tensor tensor) {
    static const cube_tensor unset;
    return memcmp(&tensor, &unset, sizeof unset) == 0 ? CUBE_NONE : tensor;
}

cube_status cube_library_pointed_to(cube_client *client, cube_tensor *made, const char *name,
                                    const cube_tensor *option, cube_dtype dtype, cube_shape shape,
                                    cube_tensor out) {
    *made = CUBE_NONE;
    if (!option || cube_is_none(*option))
        return CUBE_OK;
    TRY(cube_library_apart(client, name, *option, out));
    TRY(cube_library_dtype(name, *option, dtype));
    *made = cube_broadcast(*option, shape);
    if (cube_validate(client, *made) == CUBE_OK)
        return CUBE_OK;
    return INVALID("'%s' has shape %s, which does not broadcast to %s", name,
                   cube_library_shape(*option).chars, spelled(shape).chars);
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
