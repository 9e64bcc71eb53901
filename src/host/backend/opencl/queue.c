/* Waits, events and pinned memory on OpenCL. A graph is a list of steps. */
#include "device.h"

/* The flush lets another queue wait for it. */
static cube_status place_event(opencl_device *device, void **event) {
    void *before = *event;
    TRY(cube__opencl_ask_for_news(device));
    TRY(CL(clEnqueueMarkerWithWaitList, device->queue, 0, NULL, event));
    if (before)
        (void)cube__cl.clReleaseEvent(before);
    return CL(clFlush, device->queue);
}

static cube_status wait_for(void *event, bool block) {
    int stage;
    if (block)
        return CL(clWaitForEvents, 1, &event);
    TRY(CL(clGetEventInfo, event, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof stage, &stage, NULL));
    return stage > CL_COMPLETE ? CUBE_PENDING : cube__opencl_status(stage, "the work");
}

/* A driver's queue may have no limit, and each command holds memory. So the host waits when it is
 * far ahead, as it does with CUDA. */
cube_status cube__opencl_count_work(opencl_device *device) {
    enum { MILESTONES_APART = 512 };
    if (++device->work % MILESTONES_APART)
        return CUBE_OK;
    if (device->milestone)
        TRY(wait_for(device->milestone, true));
    return place_event(device, &device->milestone);
}

/* A new event is seldom reached at once, so a poll keeps the last one until more is queued. */
static cube_status poll_queue(opencl_device *device) {
    const uint64_t work = device->work;
    if (work == device->finished_work)
        return CUBE_OK;
    if (work != device->polled_work)
        TRY(place_event(device, &device->polled));
    device->polled_work = work;
    return wait_for(device->polled, false);
}

cube_status cube__opencl_finish(cube_client *client, bool block) {
    opencl_device *device = client->device;
    const uint64_t work = device->work;
    if (block) {
        TRY(cube__opencl_ask_for_news(device));
        TRY(CL(clFinish, device->queue));
        device->finished_work = work;
        return CUBE_OK;
    }
    pthread_mutex_lock(&device->poll_lock);
    const cube_status status = poll_queue(device);
    pthread_mutex_unlock(&device->poll_lock);
    return status;
}

static cube_status place(cube_client *client, mark *moved) {
    const cube_status status = place_event(client->device, &moved->handle);
    moved->placed = moved->handle != NULL;
    return status;
}

static cube_status reach(cube_client *client, mark placed, bool block) {
    (void)client;
    return wait_for(placed.handle, block);
}

static cube_status between(cube_client *client, mark start, mark end, double *seconds) {
    uint64_t from, to;
    (void)client;
    TRY(CL(clGetEventProfilingInfo, start.handle, CL_PROFILING_COMMAND_END, sizeof from, &from,
           NULL));
    TRY(CL(clGetEventProfilingInfo, end.handle, CL_PROFILING_COMMAND_END, sizeof to, &to, NULL));
    *seconds = 1e-9 * (double)(int64_t)(to - from);
    return CUBE_OK;
}

/* A queue cannot wait for another device's event, so then the host does. */
static cube_status follow(cube_client *client, mark placed) {
    opencl_device *device = client->device;
    const int error = cube__cl.clEnqueueBarrierWithWaitList(device->queue, 1, &placed.handle, NULL);
    device->work++;
    return error == CL_INVALID_CONTEXT ? wait_for(placed.handle, true)
                                       : cube__opencl_status(error, "clEnqueueBarrierWithWaitList");
}

static void drop_mark(cube_client *client, mark placed) {
    (void)client;
    (void)cube__cl.clReleaseEvent(placed.handle);
}

cube_status cube__opencl_after(cube_client *client, cube_client *other) {
    mark last = {0};
    const cube_status status = place(other, &last) ?: follow(client, last);
    cube__drop_mark(other, last);
    return status;
}

static cube_status pin(cube_client *client, size_t bytes, void **host) {
    return cube__host_queue.pin(client, bytes, host);
}

static void unpin(cube_client *client, void *host) {
    cube__host_queue.unpin(client, host);
}

const struct queue cube__opencl_queue = {
    .place = place,
    .reach = reach,
    .between = between,
    .follow = follow,
    .drop_mark = drop_mark,
    .pin = pin,
    .unpin = unpin,
    .copy = cube__opencl_queue_copy,
};
