/* cube_copy. */
#include "copy.h"

#include "../common/call.h"
#include "../common/check.h"
#include "../common/dtype.h"
#include "../common/path.h"
#include "dequantise.h"
#include "skewed.h"

cube_extern(cube_library_copy_tiles);
cube_extern(cube_library_convert);

enum { NARROW_COLUMNS = 8, LONG_COLUMNS = 1024 };

/* The same bytes as unsigned integers, if the elements have this size. */
static cube_tensor raw(cube_tensor tensor, size_t bytes) {
    if (cube_dtype_size(tensor.dtype) != bytes)
        return CUBE_NONE;
    tensor.dtype = unsigned_of(bytes);
    return cube_alias(tensor);
}

static bool is_half(cube_dtype dtype) {
    return is_float_of(dtype, 16, 16);
}

static bool needs_convert(const device *on, const void *call) {
    (void)on;
    const cube_tensor *tensors = call;
    const cube_dtype to = tensors[COPY_OUT].dtype, from = tensors[COPY_X].dtype;
    return to != from && !(is_half(to) && from == CUBE_F32) && !(is_half(from) && to == CUBE_F32);
}

static cube_status launch_convert(const device *on, const void *call) {
    const cube_tensor *tensors = call;
    const cube_tensor out = tensors[COPY_OUT], x = tensors[COPY_X];
    const size_t across = cube_div_ceil(out.shape[3], CONVERT_ROW);
    return cube_launch(on->client, cube_library_convert, batch_grid(out, across * out.shape[2]),
                       raw(out, 1), raw(out, 2), raw(out, 4), raw(out, 8), raw(x, 1), raw(x, 2),
                       raw(x, 4), raw(x, 8), out.dtype, x.dtype, out.shape[3], across);
}

static cube_status launch_tiles(cube_client *client, const cube_tensor *tensors, bool square,
                                bool transposed) {
    cube_tensor out = tensors[COPY_OUT];
    cube_tensor x = tensors[COPY_X];
    const size_t bytes = cube_max(cube_dtype_size(out.dtype), cube_dtype_size(x.dtype));
    if (out.dtype == x.dtype) {
        out = raw(out, bytes);
        x = raw(x, bytes);
    }
    const size_t across =
        cube_div_ceil(out.shape[3], square ? COPY_SQUARE : COPY_ROW_BYTES / bytes);
    const size_t down = cube_div_ceil(out.shape[2], (size_t)(square ? COPY_SQUARE : 1));
    return cube_launch(client, cube_library_copy_tiles, batch_grid(out, across * down), out,
                       transposed ? cube_transpose(x, 2, 3) : x, across, transposed,
                       cube_config(square));
}

static bool is_transpose(const device *on, const void *call) {
    (void)on;
    const cube_tensor *x = (const cube_tensor *)call + COPY_X;
    return x->shape[2] >= NARROW_COLUMNS && x->strides[2] == 1 && x->strides[3] > 1;
}

static cube_status launch_transpose(const device *on, const void *call) {
    return launch_tiles(on->client, call, true, true);
}

static bool has_short_rows(const device *on, const void *call) {
    (void)on;
    const cube_tensor *out = (const cube_tensor *)call + COPY_OUT;
    return out->shape[2] >= NARROW_COLUMNS && out->shape[3] < LONG_COLUMNS;
}

static cube_status launch_short_rows(const device *on, const void *call) {
    return launch_tiles(on->client, call, true, false);
}

static cube_status launch_long_rows(const device *on, const void *call) {
    return launch_tiles(on->client, call, false, false);
}

static const path paths[] = {
    {"copy/convert", needs_convert, launch_convert},
    {"copy/skewed", cube_library_supports_skewed, cube_library_launch_skewed},
    {"copy/transpose", is_transpose, launch_transpose},
    {"copy/short_rows", has_short_rows, launch_short_rows},
    {"copy/long_rows", NULL, launch_long_rows},
};

static cube_status copy_slice(cube_client *client, const cube_tensor *tensors,
                              const void *context) {
    (void)context;
    return cube_library_dispatch(paths, client, tensors);
}

/* out is packed along the last axis, if along any. The axis that x is packed along becomes the
 * rows. */
static void arrange(operands *all) {
    const cube_tensor *x = &all->tensors[COPY_X];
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
    if (is_struct(out.dtype) || is_struct(x.dtype))
        return INVALID("it copies numbers, not structs; copy those as a tensor of u8");
    if (is_quantised(out.dtype) || is_quantised(x.dtype))
        return cube_library_copy_blocks(client, out, spread);
    if (cube_elements(out) == 0)
        return CUBE_OK;
    operands all = {{cube_alias(out), spread}, 2};
    arrange(&all);
    return cube_library_batches(client, &all, copy_slice, NULL);
}

cube_status cube_copy(cube_client *client, cube_tensor out, cube_tensor x) {
    const library_call call = cube_library_begin(__func__);
    return cube_library_end(call, copy(client, out, x));
}
