/* Copies of a call's tensors, with the same strides, alignment and overlaps. They cross through the
 * host, which every backend can do. */
#include <string.h>

#include "../queue/profile.h"
#include "search.h"

/* A copy's address equals the original's, modulo the first. */
enum { KEPT_ALIGNMENT = 1024, STAGING_BYTES = 1 << 22 };

/* A stretch of the caller's memory that holds one tensor, or several that interleave. */
typedef struct block {
    char *begin;
    char *end;
    char *copy;
    bool all_zero;
} block;

static block block_around(const region *regions, size_t count, size_t index) {
    block whole = {.begin = regions[index].begin, .end = regions[index].end};
    for (size_t pass = 0; pass < count; pass++)
        for (const region *other = regions; other < regions + count; other++)
            if (other->begin < whole.end && whole.begin < other->end) {
                whole.begin = other->begin < whole.begin ? other->begin : whole.begin;
                whole.end = other->end > whole.end ? other->end : whole.end;
            }
    return whole;
}

/* cube_read would take the caller's pending fault, so this asks the backend itself. */
static cube_status copy_block(search *self, block *whole, char *staging) {
    cube_client *from = self->call->client;
    cube_client *to = self->copies.client;
    const size_t bytes = (size_t)(whole->end - whole->begin);
    cube_tensor room;
    void *address;
    TRY(cube_empty(to, &room, CUBE_U8, cube_shape(bytes + KEPT_ALIGNMENT)));
    TRY(cube_data(to, room, &address));
    const size_t skew = ((uintptr_t)whole->begin - (uintptr_t)address) % KEPT_ALIGNMENT;
    whole->copy = (char *)address + skew;
    whole->all_zero = true;
    for (size_t at = 0; at < bytes; at += STAGING_BYTES) {
        const size_t width = bytes - at < STAGING_BYTES ? bytes - at : STAGING_BYTES;
        const transfer piece = {true, staging, whole->begin + at, width, 1, width};
        TRY(from->backend->copy(from, &piece));
        TRY(cube_write(to, cube_slice(room, 0, skew + at, skew + at + width), staging, width));
        whole->all_zero =
            whole->all_zero && !staging[0] && memcmp(staging, staging + 1, width - 1) == 0;
    }
    return CUBE_OK;
}

/* Outputs are tracked. So are inputs that are all zero, on which wrong rows would look right. */
static void track(search *self, size_t index, bool all_zero) {
    scratch *copies = &self->copies;
    const cube_tensor *tensor = &copies->arguments[index].as.tensor;
    const bool is_workspace = self->call->options->workspaces >> index & 1;
    const char *name = NULL;
    bool is_output = false;
    for (const candidate *each = self->candidates; each < self->candidates + self->count; each++)
        if (!each->verdict) {
            name = each->instance->parameters[index].name;
            is_output = is_output || each->instance->parameters[index].kind > CUBE__INPUT;
        }
    if (cube__repeats(tensor) || !(is_output || (all_zero && !is_workspace)))
        return;
    tracked *added = &copies->tensors[copies->tensor_count++];
    *added = (tracked){.tensor = *tensor,
                       .name = name,
                       .offset = copies->image_bytes,
                       .count = cube__elements(tensor),
                       .element_bytes = cube_dtype_size(tensor->dtype),
                       .varied = !is_workspace,
                       .compared = is_output && !is_workspace};
    added->tensor.cube__private.flags &= ~(uint32_t)TENSOR_READ_ONLY; /* the copy is ours */
    copies->image_bytes += added->count * added->element_bytes;
}

static cube_status point_at(cube_client *client, cube_tensor *tensor, char *address) {
    const cube_tensor original = *tensor;
    if (cube_is_none(original))
        return CUBE_OK;
    TRY(cube_wrap(client, tensor, original.dtype, cube_shape_of(original), original.strides,
                  address));
    tensor->cube__private.flags = original.cube__private.flags;
    return CUBE_OK;
}

/* With the caller's lock held, so that no tensor is freed or written meanwhile. */
static cube_status copy_arguments(search *self, char *staging) {
    const cube_client *owner = self->call->client;
    const size_t count = self->call->launch.count;
    scratch *copies = &self->copies;
    region regions[CUBE__MAX_PARAMETERS];
    block blocks[CUBE__MAX_PARAMETERS] = {0};
    TRY(cube__resolve_arguments(self->call, regions));
    copies->client->memory_cap = owner->memory_cap;
    copies->client->usage.bytes = owner->usage.bytes;
    memcpy(copies->arguments, self->call->launch.arguments, count * sizeof *copies->arguments);
    for (size_t i = 0; i < count; i++) {
        cube_tensor *tensor = &copies->arguments[i].as.tensor;
        if (!regions[i].begin) {
            TRY(regions[i].tensor ? point_at(copies->client, tensor, NULL) : CUBE_OK);
            continue;
        }
        blocks[i] = block_around(regions, count, i);
        const block *first = blocks;
        while (first->begin != blocks[i].begin)
            first++;
        if (first == &blocks[i])
            TRY(copy_block(self, &blocks[i], staging));
        TRY(point_at(copies->client, tensor, first->copy + (regions[i].begin - first->begin)));
        track(self, i, first->all_zero);
    }
    return CUBE_OK;
}

static cube_status read_image(scratch *copies, char **image, bool compared_only) {
    *image = malloc(copies->image_bytes + 1);
    if (!*image)
        return FAIL(CUBE_ERROR_MEMORY, "the host has no room for %zu bytes of outputs",
                    copies->image_bytes);
    for (const tracked *each = copies->tensors; each < copies->tensors + copies->tensor_count;
         each++)
        if (each->compared || !compared_only)
            TRY(cube_read(copies->client, each->tensor, *image + each->offset,
                          each->count * each->element_bytes));
    return CUBE_OK;
}

cube_status cube__take_image(scratch *copies, char **image) {
    return read_image(copies, image, true);
}

cube_status cube__restore(scratch *copies, start_kind start) {
    for (const tracked *each = copies->tensors; each < copies->tensors + copies->tensor_count;
         each++)
        TRY(cube_write(copies->client, each->tensor, copies->starts[start] + each->offset,
                       each->count * each->element_bytes));
    return cube_wait(copies->client);
}

/* Where tensors overlap, the last one written prevails, so the variation is read back. */
static cube_status make_starts(scratch *copies) {
    TRY(read_image(copies, &copies->starts[GIVEN], false));
    TRY(read_image(copies, &copies->starts[VARIED], false));
    for (size_t i = 0; i < copies->tensor_count; i++)
        if (copies->tensors[i].varied)
            cube__vary(&copies->tensors[i], copies->starts[VARIED]);
    TRY(cube__restore(copies, VARIED));
    free(copies->starts[VARIED]);
    return read_image(copies, &copies->starts[VARIED], false);
}

cube_status cube__open_scratch(search *self) {
    cube_client *owner = self->call->client;
    const bool on_cpu = owner->info.backend == CUBE_BACKEND_CPU;
    const cube_client_desc alike = {.device = owner->info.device,
                                    .threads = on_cpu ? owner->info.processors : 0,
                                    .seed = owner->seed};
    TRY(cube_open_with(&self->copies.client, &alike));
    cube__end_profile(self->copies.client);
    self->copies.client->sync = false;
    self->copies.client->tunes_for = owner;
    char *staging = malloc(STAGING_BYTES);
    if (!staging)
        return cube__out_of_memory();
    pthread_mutex_lock(&owner->lock);
    const cube_status status = copy_arguments(self, staging);
    pthread_mutex_unlock(&owner->lock);
    free(staging);
    TRY(status);
    return make_starts(&self->copies);
}

void cube__close_scratch(scratch *copies) {
    (void)cube_close(copies->client);
    free(copies->starts[GIVEN]);
    free(copies->starts[VARIED]);
}
