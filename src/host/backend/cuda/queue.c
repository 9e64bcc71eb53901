/* Events, graphs and pinned memory on the GPU. */
#include "../../queue/queue.h"

#include "device.h"

static cube_status record(cube_client *client, mark *moved) {
    if (!moved->placed)
        TRY(CUDA(cudaEventCreate, (cudaEvent_t *)&moved->handle));
    moved->placed = true;
    return CUDA(cudaEventRecord, moved->handle, cube__cuda_stream(client));
}

static cube_status place(cube_client *client, mark *moved) {
    return ON_DEVICE(client, record(client, moved));
}

static cube_status wait_for(cudaEvent_t event, bool block) {
    const cudaError_t error = (block ? cudaEventSynchronize : cudaEventQuery)(event);
    return error == cudaErrorNotReady ? CUBE_PENDING : cube__cuda_status(error, "the wait");
}

static cube_status reach(cube_client *client, mark placed, bool block) {
    return ON_DEVICE(client, wait_for(placed.handle, block));
}

static cube_status between(cube_client *client, mark start, mark end, double *seconds) {
    float milliseconds = 0;
    TRY(ON_DEVICE(client, CUDA(cudaEventElapsedTime, &milliseconds, start.handle, end.handle)));
    *seconds = 1e-3 * (double)milliseconds;
    return CUBE_OK;
}

static cube_status follow(cube_client *client, mark placed) {
    return ON_DEVICE(client,
                     CUDA(cudaStreamWaitEvent, cube__cuda_stream(client), placed.handle, 0));
}

static void drop_mark(cube_client *client, mark placed) {
    QUIETLY_ON_DEVICE(client, cudaEventDestroy(placed.handle));
}

static cube_status link_streams(cudaStream_t first, cudaStream_t second) {
    cudaEvent_t event;
    TRY(CUDA(cudaEventCreateWithFlags, &event, cudaEventDisableTiming));
    cube_status status = CUDA(cudaEventRecord, event, first);
    if (status == CUBE_OK)
        status = CUDA(cudaStreamWaitEvent, second, event, 0);
    (void)cube__cuda_ignore(cudaEventDestroy(event));
    return status;
}

/* The legacy stream may be standing in for two different ones. */
static cube_status order(cube_client *client, void *first, void *second) {
    if (first == second && (first != cudaStreamLegacy || client->stream == cudaStreamLegacy))
        return CUBE_OK;
    return ON_DEVICE(client, link_streams(first, second));
}

static void drain(cube_client *client, void *stream) {
    QUIETLY_ON_DEVICE(client, cube__cuda_synchronize(stream));
}

static void *own_stream(cube_client *client) {
    void *stream = client->stream;
    if (stream == cudaStreamPerThread)
        (void)ON_DEVICE(client, (stream = cube__cuda_stream(client), CUBE_OK));
    return stream;
}

static void *foreign_stream(void *stream) {
    return stream == cudaStreamPerThread ? cudaStreamLegacy : stream;
}

static cube_status pin(cube_client *client, size_t bytes, void **host) {
    return ON_DEVICE(client, CUDA(cudaHostAlloc, host, bytes, cudaHostAllocPortable));
}

static void unpin(cube_client *client, void *host) {
    QUIETLY_ON_DEVICE(client, cudaFreeHost(host));
}

static bool is_captured(cube_client *client) {
    bool captured = false;
    (void)ON_DEVICE(client, (captured = cube__cuda_is_captured(client->stream), CUBE_OK));
    return captured;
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
    (void)cube__cuda_ignore(cudaGraphDestroy(graph));
    return status;
}

static cube_status end_capture(cube_client *client, void **graph) {
    return ON_DEVICE(client, instantiate(client->stream, (cudaGraphExec_t *)graph));
}

static cube_status replay(cube_client *client, void *graph) {
    return ON_DEVICE(client, CUDA(cudaGraphLaunch, graph, cube__cuda_stream(client)));
}

static void drop_graph(cube_client *client, void *graph) {
    QUIETLY_ON_DEVICE(client, cudaGraphExecDestroy(graph));
}

const struct queue cube__cuda_queue = {
    .place = place,
    .reach = reach,
    .between = between,
    .follow = follow,
    .drop_mark = drop_mark,
    .order = order,
    .drain = drain,
    .own_stream = own_stream,
    .foreign_stream = foreign_stream,
    .pin = pin,
    .unpin = unpin,
    .copy = cube__cuda_queue_copy,
    .begin_capture = begin_capture,
    .end_capture = end_capture,
    .replay = replay,
    .drop_graph = drop_graph,
    .is_captured = is_captured,
};
