/* Copies between the host and the GPU. CUDA does not promise to be done with any host memory,
 * pageable or not, when an asynchronous copy returns. So a copy waits, or goes through pinned
 * memory of the client's own. */
#include <string.h>

#include "device.h"

enum { LARGEST_STAGED = STAGING_BYTES / 4, STAGING_ALIGNMENT = 64 };

static cube_status queue_copy(cudaStream_t stream, const transfer *piece) {
    char *to = piece->to_host ? piece->host : piece->device;
    const char *from = piece->to_host ? piece->device : piece->host;
    const size_t to_pitch = piece->to_host ? piece->width : piece->pitch;
    const size_t from_pitch = piece->to_host ? piece->pitch : piece->width;
    if (piece->rows > 1 && piece->pitch <= INT32_MAX)
        return CUDA(cudaMemcpy2DAsync, to, to_pitch, from, from_pitch, piece->width, piece->rows,
                    cudaMemcpyDefault, stream);
    for (size_t row = 0; row < piece->rows; row++)
        TRY(CUDA(cudaMemcpyAsync, to + row * to_pitch, from + row * from_pitch, piece->width,
                 cudaMemcpyDefault, stream));
    return CUBE_OK;
}

cube_status cube__cuda_queue_copy(cube_client *client, const transfer *piece) {
    return ON_DEVICE(client, queue_copy(cube__cuda_stream(client), piece));
}

static cube_status drain(cuda_device *device, cudaStream_t stream) {
    TRY(cube__cuda_status(cube__cuda_synchronize(stream), "cudaStreamSynchronize"));
    device->staged_bytes = 0;
    return CUBE_OK;
}

static cube_status stage(cuda_device *device, cudaStream_t stream, transfer piece) {
    const size_t bytes = piece.width * piece.rows;
    if (bytes > STAGING_BYTES - device->staged_bytes)
        TRY(drain(device, stream));
    piece.host = memcpy(device->mapped->staging + device->staged_bytes, piece.host, bytes);
    device->staged_bytes += (bytes + STAGING_ALIGNMENT - 1) / STAGING_ALIGNMENT * STAGING_ALIGNMENT;
    return queue_copy(stream, &piece);
}

/* Queued work may yet write memory that CUDA knows of, so only the rest can be read at once. */
static cube_status copy(cube_client *client, const transfer *piece) {
    cudaStream_t stream = cube__cuda_stream(client);
    struct cudaPointerAttributes host;
    if (cube__cuda_is_captured(stream))
        return FAIL(CUBE_ERROR_INVALID, "other code is capturing the client's stream, and only "
                                        "cube_read_async and cube_write_async can be captured");
    if (!piece->to_host && piece->width * piece->rows <= LARGEST_STAGED) {
        TRY(CUDA(cudaPointerGetAttributes, &host, piece->host));
        if (host.type == cudaMemoryTypeUnregistered)
            return stage(client->device, stream, *piece);
    }
    TRY(queue_copy(stream, piece));
    return drain(client->device, stream);
}

cube_status cube__cuda_copy(cube_client *client, const transfer *piece) {
    return ON_DEVICE(client, copy(client, piece));
}
