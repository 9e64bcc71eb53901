/* cube_copy. */
#include "copy.h"

cube_extern(cube_library_copy);
cube_extern(cube_library_convert);

enum { OUT, X, NARROW_COLUMNS = 8, LONG_COLUMNS = 1024 };

/* The same bytes as unsigned integers, if the elements have this size. */
static cube_tensor raw(cube_tensor tensor, size_t bytes) {
    if (cube_dtype_size(tensor.dtype) != bytes)
        return CUBE_NONE;
    tensor.dtype = bytes == 1 ? CUBE_U8 : bytes == 2 ? CUBE_U16 : bytes == 4 ? CUBE_U32 : CUBE_U64;
    return cube_alias(tensor);
}

static bool is_half(cube_dtype dtype) {
    return dtype == CUBE_F16 || dtype == CUBE_BF16;
}

static cube_status launch_convert(cube_client *client, cube_tensor out, cube_tensor x) {
    const size_t across = cube_div_ceil(out.shape[3], CONVERT_ROW);
    return cube_launch(client, cube_library_convert, batch_grid(out, across * out.shape[2]),
                       raw(out, 1), raw(out, 2), raw(out, 4), raw(out, 8), raw(x, 1), raw(x, 2),
                       raw(x, 4), raw(x, 8), out.dtype, x.dtype, out.shape[3], across);
}

static cube_status launch_copy(cube_client *client, const cube_tensor *tensors,
                               const void *context) {
    (void)context;
    cube_tensor out = tensors[OUT];
    cube_tensor x = tensors[X];
    const size_t bytes = cube_max(cube_dtype_size(out.dtype), cube_dtype_size(x.dtype));
    if (out.dtype == x.dtype) {
        out = raw(out, bytes);
        x = raw(x, bytes);
    } else if (!(is_half(out.dtype) && x.dtype == CUBE_F32) &&
               !(is_half(x.dtype) && out.dtype == CUBE_F32)) {
        return launch_convert(client, out, x);
    }
    const bool has_rows = out.shape[2] >= NARROW_COLUMNS;
    const bool transposed = has_rows && x.strides[2] == 1 && x.strides[3] > 1;
    const bool square = transposed || (has_rows && out.shape[3] < LONG_COLUMNS);
    const size_t across =
        cube_div_ceil(out.shape[3], square ? COPY_SQUARE : COPY_ROW_BYTES / bytes);
    const size_t down = cube_div_ceil(out.shape[2], (size_t)(square ? COPY_SQUARE : 1));
    return cube_launch(client, cube_library_copy, batch_grid(out, across * down), out,
                       transposed ? cube_transpose(x, 2, 3) : x, across, transposed,
                       cube_config(square));
}

/* out is packed along the last axis, if along any. The axis that x is packed along becomes the
 * rows. */
static void arrange(operands *all) {
    const cube_tensor *x = &all->tensors[X];
    cube_library_simplify(all, true);
    for (int axis = 0; axis + 2 < (int)x->rank; axis++)
        if (x->strides[axis] == 1 && x->shape[axis] > 1)
            cube_library_swap(all, axis, -2);
    if (x->shape[x->rank - 1] < NARROW_COLUMNS && x->shape[x->rank - 2] > x->shape[x->rank - 1])
        cube_library_swap(all, -2, -1);
}

static cube_status copy(cube_client *client, cube_tensor out, cube_tensor x) {
    TRY(cube_library_output(client, out, x, true));
    const cube_tensor spread = cube_broadcast(x, cube_shape_of(out));
    if (cube_validate(client, spread) != CUBE_OK)
        return INVALID("'x' has shape %s, which does not broadcast to the %s of 'out'",
                       cube_library_shape(x).chars, cube_library_shape(out).chars);
    if (out.dtype > CUBE_E5M2 || x.dtype > CUBE_E5M2)
        return INVALID("it copies numbers, not structs; copy those as a tensor of u8");
    if (cube_elements(out) == 0)
        return CUBE_OK;
    operands all = {{cube_alias(out), spread}, 2};
    arrange(&all);
    return cube_library_batches(client, &all, launch_copy, NULL);
}

cube_status cube_copy(cube_client *client, cube_tensor out, cube_tensor x) {
    return cube_library_within(__func__, copy(client, out, x));
}
