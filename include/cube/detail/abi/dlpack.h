/* Between a DLTensor and a cube_tensor. It is all inline, so libcube needs no dlpack.h. */
#ifndef CUBE_DETAIL_ABI_DLPACK_H
#define CUBE_DETAIL_ABI_DLPACK_H

#include <string.h>

#include "../../interop.h"

/* Numbers of the standard that its older headers do not name. */
enum { CUBE__DL_BOOL = 6, CUBE__DL_E4M3 = 10, CUBE__DL_E5M2 = 12, CUBE__DL_MANAGED = 13 };

/* Starts the message of a failure with the name of the call. */
static inline cube_status cube__dl_within(const char *call, cube_status status) {
    return status == CUBE_OK ? status : cube_fail(status, "%s: %s", call, cube_last_error());
}

static inline uint8_t cube__dl_code(cube_dtype dtype) {
    const cube_dtype_class kind = cube_traits_of(dtype).kind;
    return (uint8_t)(kind == CUBE_CLASS_SIGNED     ? (int)kDLInt
                     : kind == CUBE_CLASS_UNSIGNED ? (int)kDLUInt
                     : dtype == CUBE_BF16          ? (int)kDLBfloat
                     : dtype == CUBE_BOOL          ? (int)CUBE__DL_BOOL
                     : dtype == CUBE_E4M3          ? (int)CUBE__DL_E4M3
                     : dtype == CUBE_E5M2          ? (int)CUBE__DL_E5M2
                                                   : (int)kDLFloat);
}

static inline cube_status cube__dl_device(cube_client *client, DLDevice *device) {
    cube_device_info info;
    const cube_status status = cube_info(client, &info);
    const bool on_gpu = status == CUBE_OK && info.backend == CUBE_BACKEND_CUDA;
    device->device_type = on_gpu ? kDLCUDA : kDLCPU;
    device->device_id = on_gpu ? (int)strtol(info.device + strlen("cuda:"), NULL, 10) : 0;
    if (status == CUBE_OK && info.backend == CUBE_BACKEND_OPENCL)
        return cube_fail(CUBE_ERROR_UNSUPPORTED, "the tensors of %s do not cross DLPack",
                         info.device);
    return status;
}

/* Pinned and managed memory suit any client. */
static inline cube_status cube__check_dl_device(cube_client *client, DLDevice given) {
    DLDevice ours;
    const cube_status status = cube__dl_device(client, &ours);
    if (status != CUBE_OK || given.device_type == kDLCUDAHost ||
        (int)given.device_type == CUBE__DL_MANAGED ||
        (given.device_type == ours.device_type &&
         (given.device_type == kDLCPU || given.device_id == ours.device_id)))
        return status;
    return cube_fail(CUBE_ERROR_INVALID,
                     "the tensor is on %s (device type %d, id %d), but the client is on %s "
                     "(id %d)",
                     given.device_type == kDLCPU    ? "the CPU"
                     : given.device_type == kDLCUDA ? "a GPU"
                                                    : "another kind of device",
                     (int)given.device_type, given.device_id,
                     ours.device_type == kDLCPU ? "the CPU" : "a GPU", ours.device_id);
}

static inline cube_status cube__read_dl(const DLTensor *given, cube_dtype *dtype, cube_shape *shape,
                                        size_t *strides) {
    if (!given || (given->ndim > 0 && !given->shape))
        return cube_fail(CUBE_ERROR_INVALID, "the tensor or its shape is NULL");
    if (given->ndim < 0 || given->ndim > CUBE_MAX_RANK)
        return cube_fail(CUBE_ERROR_LIMIT, "the tensor has rank %d, and the limit is %d",
                         given->ndim, CUBE_MAX_RANK);
    shape->rank = (size_t)given->ndim;
    for (int axis = 0; axis < given->ndim; axis++) {
        shape->extents[axis] = (size_t)given->shape[axis];
        strides[axis] = given->strides ? (size_t)given->strides[axis] : 0;
    }
#define CUBE__DL_ROW(name, tag, number, c) CUBE_##tag,
    const cube_dtype carried[] = {CUBE__ALL_TYPES(CUBE__DL_ROW, ~)};
    for (size_t i = 0; i < sizeof carried / sizeof *carried; i++) {
        *dtype = carried[i];
        if (given->dtype.code == cube__dl_code(*dtype) && given->dtype.lanes == 1 &&
            given->dtype.bits == cube_traits_of(*dtype).bits)
            return CUBE_OK;
    }
    return cube_fail(CUBE_ERROR_UNSUPPORTED, "no dtype has code %d, %d bits and %d lanes",
                     given->dtype.code, given->dtype.bits, given->dtype.lanes);
}

static inline cube_status cube__import(cube_client *client, cube_tensor *tensor,
                                       const DLTensor *given, void *stream, void (*release)(void *),
                                       void *context) {
    cube_dtype dtype = CUBE_NO_DTYPE;
    cube_shape shape = cube_shape();
    size_t strides[CUBE_MAX_RANK];
    if (tensor)
        memset(tensor, 0, sizeof *tensor);
    cube_status status = cube__read_dl(given, &dtype, &shape, strides);
    if (status != CUBE_OK || !given)
        return status;
    status = cube__check_dl_device(client, given->device);
    if (status == CUBE_OK)
        status = cube_after_stream(client, stream);
    if (status != CUBE_OK)
        return status;
    return cube_adopt(client, tensor, dtype, shape, given->strides ? strides : NULL,
                      given->data ? (char *)given->data + given->byte_offset : NULL, release,
                      context);
}

/* An exported tensor is one allocation: its managed struct, and then this. */
typedef struct cube__dl_tail {
    cube_loan *loan;
    int64_t shape[CUBE_MAX_RANK];
    int64_t strides[CUBE_MAX_RANK];
} cube__dl_tail;

static inline cube_status cube__write_dl(cube_client *client, DLTensor *made, cube__dl_tail *tail,
                                         cube_tensor tensor, void *stream) {
    const cube_status status = cube_data(client, tensor, &made->data);
    if (status != CUBE_OK)
        return status;
    const cube_dtype_traits traits = cube_traits_of(tensor.dtype);
    if (traits.block != 1 || traits.kind == CUBE_CLASS_STRUCT)
        return cube_fail(CUBE_ERROR_UNSUPPORTED, "DLPack carries only tensors of numbers");
    (void)cube__dl_device(client, &made->device);
    made->ndim = (int)tensor.rank;
    made->dtype.code = cube__dl_code(tensor.dtype);
    made->dtype.bits = (uint8_t)(8 * cube_dtype_size(tensor.dtype));
    made->dtype.lanes = 1;
    made->shape = tail->shape;
    made->strides = tail->strides;
    for (uint32_t axis = 0; axis < tensor.rank; axis++) {
        tail->shape[axis] = (int64_t)tensor.shape[axis];
        tail->strides[axis] = (int64_t)tensor.strides[axis];
    }
    return cube_lend(client, &tail->loan, tensor, stream);
}

/* The body of an export, on its parameters. It returns on failure. */
#define CUBE__EXPORT_AS(Managed, end) \
    if (!made) \
        return cube_fail(CUBE_ERROR_INVALID, "%s: the place for the tensor is NULL", __func__); \
    Managed *managed = (Managed *)calloc(1, sizeof(Managed) + sizeof(cube__dl_tail)); \
    *made = NULL; \
    if (!managed) \
        return cube_fail(CUBE_ERROR_MEMORY, "%s: the host is out of memory", __func__); \
    cube__dl_tail *tail = (cube__dl_tail *)(void *)(managed + 1); \
    const cube_status status = cube__write_dl(client, &managed->dl_tensor, tail, tensor, stream); \
    if (status != CUBE_OK) { \
        free(managed); \
        return cube__dl_within(__func__, status); \
    } \
    managed->manager_ctx = tail->loan; \
    managed->deleter = end; \
    *made = managed

/* cube__delete_ calls a producer's deleter, and cube__end_ is ours. */
#define CUBE__DEFINE_DELETERS(name, Managed) \
    static inline void cube__delete_##name(void *given) { \
        if (((Managed *)given)->deleter) \
            ((Managed *)given)->deleter((Managed *)given); \
    } \
    static inline void cube__end_##name(Managed *lent) { \
        cube_loan_end(lent ? (cube_loan *)lent->manager_ctx : NULL); \
        free(lent); \
    }
CUBE__DEFINE_DELETERS(managed, DLManagedTensor)
/* DLPack 1.0 and 1.1 give this struct no typedef. */
#ifdef DLPACK_MAJOR_VERSION
CUBE__DEFINE_DELETERS(versioned, struct DLManagedTensorVersioned)
#endif

#endif
