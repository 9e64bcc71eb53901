/* Buffers, their made-up addresses, and copies. */
#include <string.h>

#include "device.h"

/* The process's buffers, so that one client can wrap another's. Addresses have bit 62 set, so no
 * host memory has one. A page of the table never moves, and a launch reads it with no lock. */
enum { PAGE_BITS = 10, NUMBER_BITS = 62 - OFFSET_BITS };
typedef struct buffer {
    void *handle, *context;
    size_t bytes;
    uint32_t next_free;
} buffer;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static buffer *pages[1 << (NUMBER_BITS - PAGE_BITS)];
static uint32_t numbers_used = 1, first_free;

static buffer *numbered(uint32_t number) {
    return &pages[number >> PAGE_BITS][number % (1 << PAGE_BITS)];
}

static uint32_t number_of(const void *address) {
    return (uint32_t)((uintptr_t)address >> OFFSET_BITS) % (1 << NUMBER_BITS);
}

void *cube__opencl_buffer(const void *address) {
    return numbered(number_of(address))->handle;
}

/* Null if there is no room. */
static void *give_address(buffer made) {
    pthread_mutex_lock(&lock);
    const uint32_t number = first_free ? first_free : numbers_used % (1 << NUMBER_BITS);
    buffer **page = &pages[number >> PAGE_BITS];
    const bool has_room = number && (*page || (*page = calloc(1 << PAGE_BITS, sizeof **page)));
    if (has_room) {
        numbers_used += !first_free;
        first_free = numbered(number)->next_free;
        *numbered(number) = made;
    }
    pthread_mutex_unlock(&lock);
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it is never read.
    return has_room ? (void *)((uintptr_t)(1 << NUMBER_BITS | number) << OFFSET_BITS) : NULL;
}

/* OpenCL keeps a buffer until the work that uses it is done. */
static void destroy(void *memory) {
    (void)cube__cl.clReleaseMemObject(cube__opencl_buffer(memory));
    pthread_mutex_lock(&lock);
    *numbered(number_of(memory)) = (buffer){.next_free = first_free};
    first_free = number_of(memory);
    pthread_mutex_unlock(&lock);
}

static void *take_spare(opencl_device *device, size_t index) {
    void *memory = device->spares[index].memory;
    memmove(&device->spares[index], &device->spares[index + 1],
            (--device->spare_count - index) * sizeof *device->spares);
    return memory;
}

size_t cube__opencl_pooled(cube_client *client, bool trim) {
    opencl_device *device = client->device;
    size_t bytes = 0;
    while (trim && device->spare_count)
        destroy(take_spare(device, 0));
    for (size_t i = 0; i < device->spare_count; i++)
        bytes += device->spares[i].bytes;
    return bytes;
}

void cube__opencl_release(cube_client *client, void *memory, size_t bytes) {
    opencl_device *device = client->device;
    if (device->spare_count == MOST_SPARE_BUFFERS)
        destroy(take_spare(device, 0));
    device->spares[device->spare_count].memory = memory;
    device->spares[device->spare_count++].bytes = bytes;
}

/* A driver may find room only at the first use. An atomic on a small element takes a whole word. */
static cube_status create(const opencl_device *device, size_t bytes, void **memory) {
    buffer made = {.context = device->context, .bytes = bytes};
    TRY(CL_MAKE(made.handle, clCreateBuffer, device->context, CL_MEM_READ_WRITE,
                (bytes + 3) / 4 * 4, NULL));
    const cube_status status = CL(clEnqueueMigrateMemObjects, device->queue, 1, &made.handle,
                                  CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED, 0, NULL, NULL);
    if (status == CUBE_OK && (*memory = give_address(made)))
        return CUBE_OK;
    (void)cube__cl.clReleaseMemObject(made.handle);
    return status == CUBE_OK ? CUBE_ERROR_MEMORY : status;
}

cube_status cube__opencl_allocate(cube_client *client, size_t bytes, bool zeroed, void **memory) {
    opencl_device *device = client->device;
    *memory = NULL;
    TRY(cube__opencl_count_work(device));
    if (bytes > client->info.memory_bytes || bytes >> OFFSET_BITS)
        return CUBE_ERROR_MEMORY;
    if (bytes > device->largest_buffer)
        return FAIL(CUBE_ERROR_LIMIT,
                    "%zu bytes are asked for, and a buffer of %s holds at most %llu", bytes,
                    client->info.device, (unsigned long long)device->largest_buffer);
    for (size_t i = device->spare_count; !*memory && i-- > 0;)
        if (device->spares[i].bytes == bytes)
            *memory = take_spare(device, i);
    if (!*memory && create(device, bytes, memory) != CUBE_OK) {
        (void)cube__opencl_pooled(client, true);
        TRY(CL(clFinish, device->queue));
        TRY(create(device, bytes, memory));
    }
    const cube_status status =
        zeroed ? CL(clEnqueueFillBuffer, device->queue, cube__opencl_buffer(*memory),
                    &(uint32_t){0}, 4, 0, (bytes + 3) / 4 * 4, 0, NULL, NULL)
               : CUBE_OK;
    if (status != CUBE_OK)
        destroy(*memory);
    return status;
}

cube_status cube__opencl_borrow(cube_client *client, void *memory, size_t bytes) {
    pthread_mutex_lock(&lock);
    const bool is_listed =
        (uintptr_t)memory >> 62 == 1 && number_of(memory) && number_of(memory) < numbers_used;
    const buffer found = is_listed ? *numbered(number_of(memory)) : (buffer){0};
    pthread_mutex_unlock(&lock);
    if (found.context == ((opencl_device *)client->device)->context &&
        cube__opencl_offset(memory) + bytes <= found.bytes)
        return CUBE_OK;
    return FAIL(CUBE_ERROR_INVALID,
                "the %zu bytes at %p are not all in a tensor of %s; for host data use cube_upload",
                bytes, memory, client->info.device);
}

/* A driver may want the last row's whole pitch inside the buffer, so that row goes by itself. A
 * write that blocks need not wait for the ones before it. */
static cube_status copy(cube_client *client, const transfer *piece, bool block) {
    opencl_device *device = client->device;
    void *handle = cube__opencl_buffer(piece->device);
    const size_t first = cube__opencl_offset(piece->device), before = piece->rows - 1;
    const size_t origin[3] = {first % (piece->pitch ? piece->pitch : 1),
                              first / (piece->pitch ? piece->pitch : 1)};
    const size_t zeros[3] = {0}, extents[3] = {piece->width, before, 1};
    const size_t last = first + before * piece->pitch;
    char *host = piece->host + before * piece->width;
    TRY(cube__opencl_count_work(device));
    if (before && piece->to_host)
        TRY(CL(clEnqueueReadBufferRect, device->queue, handle, block, origin, zeros, extents,
               piece->pitch, 0, piece->width, 0, piece->host, 0, NULL, NULL));
    else if (before)
        TRY(CL(clEnqueueWriteBufferRect, device->queue, handle, block, origin, zeros, extents,
               piece->pitch, 0, piece->width, 0, piece->host, 0, NULL, NULL));
    if (piece->to_host)
        return CL(clEnqueueReadBuffer, device->queue, handle, block, last, piece->width, host, 0,
                  NULL, NULL);
    return CL(clEnqueueWriteBuffer, device->queue, handle, block, last, piece->width, host, 0, NULL,
              NULL);
}

cube_status cube__opencl_copy(cube_client *client, const transfer *piece) {
    return copy(client, piece, true);
}

cube_status cube__opencl_queue_copy(cube_client *client, const transfer *piece) {
    return copy(client, piece, false);
}
