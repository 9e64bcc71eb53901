/* The descriptions that the GPU's bulk copies read. */
#include "device.h"

/* The driver counts axes from the innermost, and wants a sound stride even for an extent of 1. */
static cube_status encode(const cube__parameter *parameter, unsigned char *arguments, size_t nth,
                          size_t columns, size_t rows, size_t swizzled_bytes) {
    const packed_view *view = (const packed_view *)(void *)(arguments + parameter->offset);
    const size_t size = cube_dtype_size((cube_dtype)parameter->dtype);
    const uint32_t rank = parameter->rank;
    const bool rounds =
        cube__has_box(parameter) && parameter->details[CUBE__BOX_FORM] == CUBE__TF32_BOX;
    const cuuint32_t box[] = {(cuuint32_t)columns, (cuuint32_t)rows, 1, 1, 1};
    const cuuint32_t steps[] = {1, 1, 1, 1, 1};
    cuuint64_t extents[CUBE__MAX_BULK_RANK], pitches[CUBE__MAX_BULK_RANK];
    if (!view->data)
        return CUBE_OK;
    for (uint32_t inner = 0; inner < rank; inner++) {
        extents[inner] = view->sizes[rank - 1 - inner];
        pitches[inner] = extents[inner] > 1 ? view->sizes[2 * rank - 1 - inner] * size : 16;
    }
    const CUresult result = cube__driver.cuTensorMapEncodeTiled(
        (CUtensorMap *)(void *)(arguments + parameter->details[CUBE__BOX_MAP]) + nth,
        rounds      ? CU_TENSOR_MAP_DATA_TYPE_TFLOAT32
        : size == 1 ? CU_TENSOR_MAP_DATA_TYPE_UINT8
        : size == 2 ? CU_TENSOR_MAP_DATA_TYPE_UINT16
        : size == 4 ? CU_TENSOR_MAP_DATA_TYPE_UINT32
                    : CU_TENSOR_MAP_DATA_TYPE_UINT64,
        rank, view->data, extents, pitches + 1, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
        swizzled_bytes == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
        : swizzled_bytes == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                               : CU_TENSOR_MAP_SWIZZLE_NONE,
        CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
    if (result != CUDA_SUCCESS)
        return FAIL(CUBE_ERROR_DEVICE, "the driver refuses '%s' for bulk copies, with error %d",
                    parameter->name, (int)result);
    return CUBE_OK;
}

static cube_status encode_streamed(const cube__parameter *parameter, unsigned char *arguments) {
    const size_t size = cube_dtype_size((cube_dtype)parameter->dtype);
#define ENCODE_BOX(name, bytes, rows) \
    TRY(encode(parameter, arguments, CUBE__##name##_BOX, (bytes) / size, rows, bytes));
    CUBE__STREAM_BOXES(ENCODE_BOX)
    return CUBE_OK;
}

cube_status cube__cuda_encode_maps(launch_plan *plan, bool has_tma) {
    for (const cube__parameter *each = plan->kernel->parameters; each->name; each++) {
        const uint64_t *box = each->details;
        if (cube__has_box(each))
            TRY(encode(each, plan->arguments, 0, box[CUBE__BOX_WIDTH], box[CUBE__BOX_ROWS],
                       box[CUBE__BOX_FORM] != CUBE__PLAIN_BOX ? CUBE__SWIZZLED_ROW : 0));
        else if (has_tma && cube__is_streamed(each) && cube__take_streamed(each, plan))
            TRY(encode_streamed(each, plan->arguments));
    }
    return CUBE_OK;
}
