/* The thread's current context. It is the context that is saved and put back, and not the device:
 * cudaSetDevice would make one on a GPU that the program never meant to use. */
#include "device.h"

cube_status cube__cuda_enter(cube_client *client, void **before) {
    const cuda_device *device = client->device;
    CUcontext current = NULL;
    const cube_status status = DRIVER(cuCtxGetCurrent, &current);
    *before = current;
    if (status != CUBE_OK || current == device->context)
        return status;
    return DRIVER(cuCtxSetCurrent, device->context);
}

/* A thread that had none keeps GPU 0's, as after any call of the runtime. */
void cube__cuda_leave(cube_client *client, void *before) {
    const cuda_device *device = client->device;
    if (before != device->context && (before || device->ordinal != 0))
        (void)cube__driver.cuCtxSetCurrent(before);
}

/* The primary context, or that of the caller's stream. */
static cube_status find_context(cube_client *client, CUcontext *found) {
    const int ordinal = ((cuda_device *)client->device)->ordinal;
    int streams_device;
    TRY(CUDA(cudaSetDevice, ordinal));
    if (!client->stream)
        return DRIVER(cuCtxGetCurrent, found);
    TRY(DRIVER(cuStreamGetCtx, client->stream, found));
    TRY(DRIVER(cuCtxSetCurrent, *found));
    TRY(CUDA(cudaGetDevice, &streams_device));
    if (streams_device != ordinal)
        return FAIL(CUBE_ERROR_INVALID, "the stream is on cuda:%d, but the device is cuda:%d",
                    streams_device, ordinal);
    return CUBE_OK;
}

cube_status cube__cuda_bind(cube_client *client, void **before) {
    CUcontext current, found = NULL;
    TRY(DRIVER(cuCtxGetCurrent, &current));
    *before = current;
    const cube_status status = find_context(client, &found);
    if (status == CUBE_OK)
        ((cuda_device *)client->device)->context = found;
    else
        (void)cube__driver.cuCtxSetCurrent(current);
    return status;
}
