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
    cube_tensor needed = {.rank = (uint32_t)shape.rank};
    memcpy(needed.shape, shape.extents, shape.rank * sizeof *shape.extents);
    return INVALID("'%s' has shape %s, which does not broadcast to %s", name,
                   cube_library_shape(*option).chars, cube_library_shape(needed).chars);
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
