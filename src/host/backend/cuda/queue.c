/* Events, graphs and pinned memory on the GPU. */
#include "../../queue/queue.h"

#include "device.h"

static void ignore(cudaError_t error) {
    if (error != cudaSuccess)
        (void)cudaGetLastError();
}

static cube_status record(cube_client *client, mark *moved) {
    if (!moved->placed)
        TRY(CUDA(cudaEventCreate, (cudaEvent_t *)&moved->handle));
    moved->placed = true;
    return CUDA(cudaEventRecord, moved->handle, client->stream);
}

static cube_status place(cube_client *client, mark *moved) {
    return ON_DEVICE(client, record(client, moved));
}

static cube_status reach(cube_client *client, mark placed, bool block) {
    (void)client;
    const cudaError_t error = (block ? cudaEventSynchronize : cudaEventQuery)(placed.handle);
    return error == cudaErrorNotReady ? CUBE_PENDING : cube__cuda_status(error, "the wait");
}

static cube_status between(cube_client *client, mark start, mark end, double *seconds) {
    float milliseconds;
    (void)client;
    TRY(CUDA(cudaEventElapsedTime, &milliseconds, start.handle, end.handle));
    *seconds = 1e-3 * (double)milliseconds;
    return CUBE_OK;
}

static cube_status follow(cube_client *client, mark placed) {
    return ON_DEVICE(client, CUDA(cudaStreamWaitEvent, client->stream, placed.handle, 0));
}

static void drop_mark(mark placed) {
    ignore(cudaEventDestroy(placed.handle));
}

static cube_status link_streams(cudaStream_t first, cudaStream_t second) {
    cudaEvent_t event;
    TRY(CUDA(cudaEventCreateWithFlags, &event, cudaEventDisableTiming));
    cube_status status = CUDA(cudaEventRecord, event, first);
    if (status == CUBE_OK)
        status = CUDA(cudaStreamWaitEvent, second, event, 0);
    ignore(cudaEventDestroy(event));
    return status;
}

static cube_status order(cube_client *client, void *first, void *second) {
    return first == second ? CUBE_OK : ON_DEVICE(client, link_streams(first, second));
}

static void drain(void *stream) {
    ignore(cudaStreamSynchronize(stream));
}

static cube_status pin(cube_client *client, size_t bytes, void **host) {
    return ON_DEVICE(client, CUDA(cudaHostAlloc, host, bytes, cudaHostAllocPortable));
}

static void unpin(void *host) {
    ignore(cudaFreeHost(host));
}

static cube_status copy(cube_client *client, const transfer *piece) {
    return ON_DEVICE(client, cube__cuda_queue_copy(client->stream, piece));
}

static bool is_captured(cube_client *client) {
    enum cudaStreamCaptureStatus status = cudaStreamCaptureStatusNone;
    ignore(cudaStreamIsCapturing(client->stream, &status));
    return status != cudaStreamCaptureStatusNone;
}

/* The relaxed mode lets kernels load, and memory be allocated, in the middle. */
static cube_status begin_capture(cube_client *client) {
    if (client->stream == cudaStreamLegacy)
        return FAIL(CUBE_ERROR_UNSUPPORTED, "CUDA cannot capture the default stream");
    if (is_captured(client))
        return FAIL(CUBE_ERROR_INVALID, "other code is capturing the client's stream");
    return ON_DEVICE(client,
                     CUDA(cudaStreamBeginCapture, client->stream, cudaStreamCaptureModeRelaxed));
}

static cube_status instantiate(cudaStream_t stream, cudaGraphExec_t *ready) {
    cudaGraph_t graph;
    TRY(CUDA(cudaStreamEndCapture, stream, &graph));
    const cube_status status = CUDA(cudaGraphInstantiate, ready, graph, 0);
    ignore(cudaGraphDestroy(graph));
    return status;
}

static cube_status end_capture(cube_client *client, void **graph) {
    return ON_DEVICE(client, instantiate(client->stream, (cudaGraphExec_t *)graph));
}

static cube_status replay(cube_client *client, void *graph) {
    return ON_DEVICE(client, CUDA(cudaGraphLaunch, graph, client->stream));
}

static void drop_graph(void *graph) {
    ignore(cudaGraphExecDestroy(graph));
}

const struct queue cube__cuda_queue = {
    .place = place,
    .reach = reach,
    .between = between,
    .follow = follow,
    .drop_mark = drop_mark,
    .order = order,
    .drain = drain,
    .pin = pin,
    .unpin = unpin,
    .copy = copy,
    .begin_capture = begin_capture,
    .end_capture = end_capture,
    .replay = replay,
    .drop_graph = drop_graph,
    .is_captured = is_captured,
};
