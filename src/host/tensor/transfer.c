/* cube_read and cube_write. A strided view crosses in the order that it lies in on the device, in
 * as few copies as its strides allow, and is rearranged on the host. */
#include <string.h>

#include "../queue/graph.h"
#include "../queue/queue.h"
#include "blocks.h"
#include "memory.h"

/* One axis, with its step in bytes on each side of a copy. */
typedef struct dimension {
    size_t extent;
    size_t host;
    size_t device;
} dimension;

/* A loop nest, innermost first. Entry 0 is a run of bytes that is packed on both sides. */
typedef struct nest {
    dimension axes[CUBE_MAX_RANK + 2];
    size_t count;
} nest;

static void add_outer(nest *loops, dimension axis) {
    dimension *inner = &loops->axes[loops->count - 1];
    if (axis.host == inner->host * inner->extent && axis.device == inner->device * inner->extent)
        inner->extent *= axis.extent;
    else if (axis.extent > 1)
        loops->axes[loops->count++] = axis;
}

/* Steps through the axes from `first` outwards, and says whether there is another place. */
static bool advance(const nest *loops, size_t first, size_t *index, char **host, char **device) {
    for (size_t at = first; at < loops->count; at++) {
        const dimension *axis = &loops->axes[at];
        if (++index[at] < axis->extent) {
            *host += axis->host;
            *device += axis->device;
            return true;
        }
        index[at] = 0;
        *host -= axis->host * (axis->extent - 1);
        *device -= axis->device * (axis->extent - 1);
    }
    return false;
}

/* Between the device and a packed host buffer. */
static cube_status cross(cube_client *client, const nest *loops, transfer piece, bool queued) {
    size_t index[CUBE_MAX_RANK + 2] = {0};
    piece.width = loops->axes[0].extent;
    const bool in_rows = loops->count > 1 && loops->axes[1].device >= piece.width;
    piece.rows = in_rows ? loops->axes[1].extent : 1;
    piece.pitch = in_rows ? loops->axes[1].device : piece.width;
    do
        TRY((queued ? cube__submit_copy : client->backend->copy)(client, &piece));
    while (advance(loops, in_rows ? 2 : 1, index, &piece.host, &piece.device));
    return CUBE_OK;
}

/* Between the caller's buffer and the staging buffer, which stands in for the device. */
static void rearrange(const nest *loops, bool to_host, char *host, char *staged) {
    size_t index[CUBE_MAX_RANK + 2] = {0};
    do
        memcpy(to_host ? host : staged, to_host ? staged : host, loops->axes[0].extent);
    while (advance(loops, 1, index, &host, &staged));
}

static cube_status move(cube_client *client, const region *bytes, bool to_host, bool queued,
                        char *host) {
    const cube_tensor *tensor = bytes->tensor;
    const dimension element = {bytes->element_bytes, 1, 1};

    /* Take the axes in rising order of stride. A broadcast axis does not cross at all. */
    nest crossing = {{element}, 1};
    size_t staged_strides[CUBE_MAX_RANK] = {0};
    size_t staged_bytes = bytes->element_bytes;
    for (;;) {
        int next = -1;
        for (int axis = 0; axis < (int)tensor->rank; axis++)
            if (tensor->strides[axis] && !staged_strides[axis] &&
                (next < 0 || tensor->strides[axis] <= tensor->strides[next]))
                next = axis;
        if (next < 0)
            break;
        staged_strides[next] = staged_bytes;
        add_outer(&crossing, (dimension){tensor->shape[next], staged_bytes,
                                         tensor->strides[next] * bytes->element_bytes});
        staged_bytes *= tensor->shape[next];
    }

    nest on_host = {{element}, 1};
    size_t host_stride = bytes->element_bytes;
    for (uint32_t axis = tensor->rank; axis-- > 0; host_stride *= tensor->shape[axis])
        add_outer(&on_host, (dimension){tensor->shape[axis], host_stride, staged_strides[axis]});

    transfer piece = {.to_host = to_host, .host = host, .device = bytes->begin};
    if (on_host.count == 1)
        return cross(client, &crossing, piece, queued);
    if (queued)
        return FAIL(CUBE_ERROR_INVALID,
                    "the strides %s are transposed or broadcast, which takes a copy that waits",
                    cube__sizes_text(tensor->strides, tensor->rank).chars);
    piece.host = malloc(staged_bytes);
    if (!piece.host)
        return FAIL(CUBE_ERROR_MEMORY,
                    "the host has no room for %zu bytes to rearrange the view in", staged_bytes);
    if (!to_host)
        rearrange(&on_host, false, host, piece.host);
    const cube_status status = cross(client, &crossing, piece, false);
    if (to_host && status == CUBE_OK)
        rearrange(&on_host, true, host, piece.host);
    free(piece.host);
    return status;
}

static cube_status move_checked(cube_client *client, const cube_tensor *tensor, bool to_host,
                                bool queued, void *host, size_t host_bytes) {
    region found;
    size_t needed;
    TRY(cube__resolve(client, tensor, &found));
    cube_tensor blocks;
    uint32_t axis;
    if (cube__is_quantised(tensor->dtype) && found.begin) {
        if (!cube__as_blocks(tensor, &blocks, &axis) || axis + 1 != tensor->rank)
            return FAIL(CUBE_ERROR_INVALID,
                        "the blocks of %s must run along the last axis; transpose the view back",
                        cube_dtype_name(tensor->dtype));
        found.tensor = &blocks;
    }
    if (__builtin_mul_overflow(cube__elements(found.tensor), found.element_bytes, &needed))
        needed = SIZE_MAX;
    if (to_host ? host_bytes < needed : host_bytes != needed)
        return FAIL(CUBE_ERROR_INVALID, "the host buffer has %zu bytes, but shape %s of %s has %zu",
                    host_bytes, cube__sizes_text(tensor->shape, tensor->rank).chars,
                    cube__dtype_text(tensor->dtype).chars, needed);
    if (needed == 0)
        return CUBE_OK;
    if (!host)
        return FAIL(CUBE_ERROR_INVALID, "the host buffer is NULL");
    if (!to_host && cube__repeats(tensor))
        return FAIL(CUBE_ERROR_INVALID,
                    "the view is broadcast: its strides %s reach one element twice",
                    cube__sizes_text(tensor->strides, tensor->rank).chars);
    if (!to_host && tensor->cube__private.flags & TENSOR_READ_ONLY)
        return FAIL(CUBE_ERROR_INVALID, "the tensor is read-only");
    if (queued)
        TRY(cube__use_pinned(client, host, needed));
    return move(client, &found, to_host, queued, host);
}

static cube_status transfer_in(cube_client *client, const char *call, const cube_tensor *tensor,
                               bool to_host, bool queued, const void *host, size_t bytes) {
    TRY((queued ? cube__lock : cube__lock_uncaptured)(client, call));
    return cube__unlock(client, call,
                        move_checked(client, tensor, to_host, queued, (void *)host, bytes));
}

cube_status cube_read(cube_client *client, cube_tensor tensor, void *host, size_t bytes) {
    TRY(transfer_in(client, __func__, &tensor, true, false, host, bytes));
    return cube_wait(client);
}

cube_status cube_write(cube_client *client, cube_tensor tensor, const void *host, size_t bytes) {
    return transfer_in(client, __func__, &tensor, false, false, host, bytes);
}

cube_status cube_read_async(cube_client *client, cube_tensor tensor, void *host, size_t bytes) {
    return transfer_in(client, __func__, &tensor, true, true, host, bytes);
}

cube_status cube_write_async(cube_client *client, cube_tensor tensor, const void *host,
                             size_t bytes) {
    return transfer_in(client, __func__, &tensor, false, true, host, bytes);
}
