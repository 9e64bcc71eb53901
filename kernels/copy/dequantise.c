#include "dequantise.h"

#include "../common/batch.h"
#include "../common/blocks.h"
#include "../common/call.h"
#include "../common/check.h"
#include "../common/dtype.h"

cube_extern(cube_library_dequantise);

enum { UNITS = 256 };

static cube_tensor if_of(cube_dtype dtype, cube_tensor out) {
    return out.dtype == dtype ? out : CUBE_NONE;
}

static cube_status launch_slice(cube_client *client, const cube_tensor *tensors,
                                const void *context) {
    (void)context;
    const cube_tensor out = tensors[0];
    const size_t pieces = out.shape[2] * out.shape[3] / PIECE;
    cube_library_note_path("copy/dequantise");
    return cube_launch(
        client, cube_library_dequantise, batch_grid_of(out, cube_div_ceil(pieces, UNITS), UNITS),
        if_of(CUBE_F16, out), if_of(CUBE_BF16, out), if_of(CUBE_F32, out), as_structs(tensors[1]));
}

cube_status cube_library_copy_blocks(cube_client *client, cube_tensor out, cube_tensor x) {
    if (out.dtype != x.dtype && !(is_quantised(x.dtype) && is_float_of(out.dtype, 16, 32)))
        return INVALID("'x' is %s and 'out' is %s, but a quantised dtype goes only to itself, f16, "
                       "bf16 or f32, and comes from no other",
                       cube_dtype_name(x.dtype), cube_dtype_name(out.dtype));
    if (cube_elements(out) == 0)
        return CUBE_OK;
    const int axis = axis_of_blocks(x);
    if (out.dtype == x.dtype && axis_of_blocks(out) != axis)
        return INVALID("the blocks of 'x' run along axis %d, and those of 'out' along axis %d",
                       axis, axis_of_blocks(out));
    operands all = {{out, x}, 2};
    cube_library_swap(&all, axis, -1);
    if (out.dtype == x.dtype)
        return cube_copy(client, cube_reinterpret(all.tensors[0], CUBE_U16),
                         cube_reinterpret(all.tensors[1], CUBE_U16));
    cube_library_simplify(&all, false);
    return cube_library_batches(client, &all, launch_slice, NULL);
}
