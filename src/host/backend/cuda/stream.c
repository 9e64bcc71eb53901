/* cudaStreamPerThread is another stream in each thread. From elsewhere, the legacy stream stands in
 * for it: what is queued there waits for every thread's stream, and they all wait for it. */
#include "device.h"

bool cube__cuda_is_captured(cudaStream_t stream) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    (void)cube__cuda_ignore(cudaStreamIsCapturing(stream, &status));
    return status != cudaStreamCaptureStatusNone;
}

/* Captured work does not run, so it needs no order, and any thread records it on its own stream. */
cudaStream_t cube__cuda_stream(const cube_client *client) {
    if (client->stream != cudaStreamPerThread || client->opener == cube__this_thread() ||
        cube__cuda_is_captured(cudaStreamPerThread))
        return client->stream;
    return cudaStreamLegacy;
}

/* Only what is queued on the legacy stream is said to wait for the others, so an event goes first.
 */
cudaError_t cube__cuda_synchronize(cudaStream_t stream) {
    cudaEvent_t event;
    if (stream != cudaStreamLegacy)
        return cudaStreamSynchronize(stream);
    cudaError_t error = cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
    if (error != cudaSuccess)
        return error;
    error = cudaEventRecord(event, stream);
    if (error == cudaSuccess)
        error = cudaEventSynchronize(event);
    (void)cudaEventDestroy(event);
    return error;
}
