/* The OpenCL backend's state, shared by its files. */
#ifndef CUBE_HOST_BACKEND_OPENCL_DEVICE_H
#define CUBE_HOST_BACKEND_OPENCL_DEVICE_H

#include <cube/detail/abi/portable.h>

#include "../../core/digest.h"
#include "../../launch/known.h"
#include "../../launch/plan.h"
#include "../../module/portable.h"
#include "../../queue/queue.h"
#include "driver.h"

enum { MOST_SPARE_BUFFERS = 16 };

typedef struct opencl_device {
    void *id, *context, *queue;
    bool takes_ptx, divides_exactly, runs_in_rounds;
    uint64_t largest_buffer;
    digest identity; /* of the device and its driver */

    void *state;                              /* a buffer with a cube__portable_state */
    _Atomic uint32_t news[2];                 /* the last copy of its first two words */
    _Atomic uint64_t launches, launches_read; /* that were queued, and before that copy */
    pthread_mutex_t poll_lock;
    void *polled; /* the event that cube_poll looks at, or null */
    _Atomic uint64_t work, polled_work, finished_work; /* counts of what has been queued */
    void *milestone; /* the event that cube__opencl_count_work waits for next, or null */

    struct {
        void *memory;
        size_t bytes;
    } spares[MOST_SPARE_BUFFERS]; /* freed, and oldest first */
    size_t spare_count;
} opencl_device;

/* memory.c. A buffer has no address, so cube makes one up: its number, and then 40 bits of offset.
 */
enum { OFFSET_BITS = 40 };
cube_status cube__opencl_allocate(cube_client *client, size_t bytes, bool zeroed, void **memory);
void cube__opencl_release(cube_client *client, void *memory, size_t bytes);
size_t cube__opencl_pooled(cube_client *client, bool trim);
cube_status cube__opencl_borrow(cube_client *client, void *memory, size_t bytes);
cube_status cube__opencl_copy(cube_client *client, const transfer *piece);
cube_status cube__opencl_queue_copy(cube_client *client, const transfer *piece);
void *cube__opencl_buffer(const void *address);

static inline size_t cube__opencl_offset(const void *address) {
    return (uintptr_t)address % ((uintptr_t)1 << OFFSET_BITS);
}

/* build.c */
cube_status cube__opencl_build(const opencl_device *device, const kernel_code *code, void **kernel);

/* launch.c */
cube_status cube__opencl_accept(cube_client *client, const cube_kernel *kernel);
void cube__opencl_forget(known_kernel *known);
cube_status cube__opencl_launch(cube_client *client, launch_plan *plan);

/* report.c. Asking queues the copy that collecting looks at. */
cube_status cube__opencl_clear_state(const opencl_device *device, size_t log_bytes);
cube_status cube__opencl_ask_for_news(opencl_device *device);
void cube__opencl_collect(cube_client *client);

/* queue.c */
extern const struct queue cube__opencl_queue;
cube_status cube__opencl_count_work(opencl_device *device);
cube_status cube__opencl_finish(cube_client *client, bool block);
cube_status cube__opencl_after(cube_client *client, cube_client *other);

#endif
