/* The calls that make and free tensors. */
#include "memory.h"

#include <cube/interop.h>

#include "../queue/graph.h"
#include "adoption.h"
#include "blocks.h"
#include "slots.h"

/* A block begins with or holds an f16. */
static bool is_aligned(const void *address, cube_dtype dtype) {
    const size_t bytes = cube__is_quantised(dtype) ? 2 : cube_dtype_size(dtype);
    return cube__is_struct(dtype) || ((uintptr_t)address & (bytes - 1)) == 0;
}

static cube_status locate(cube_client *client, const cube_tensor *tensor, region *found) {
    if (tensor->cube__private.flags & TENSOR_NONE && cube__elements(tensor) == 0)
        return CUBE_OK;
    slot *held;
    TRY(cube__find_slot(client, tensor, &held));

    /* The public fields may have been edited, so they are checked against the allocation. */
    size_t span;
    size_t end;
    const bool fits = cube__span(tensor, &span);
    if (found->element_bytes == 0)
        return FAIL(CUBE_ERROR_INVALID, "the tensor's dtype, %d, is unknown", (int)tensor->dtype);
    if (fits && span == 0)
        return CUBE_OK;
    if (!fits || __builtin_add_overflow(span, tensor->cube__private.offset, &end) ||
        __builtin_mul_overflow(end, found->element_bytes, &end) ||
        __builtin_add_overflow(end, tensor->cube__private.shift, &end) || end > held->bytes)
        return FAIL(CUBE_ERROR_INVALID, "shape %s with strides %s does not fit its %zu bytes",
                    cube__sizes_text(tensor->shape, tensor->rank).chars,
                    cube__sizes_text(tensor->strides, tensor->rank).chars, held->bytes);
    found->end = held->memory + end;
    found->begin = found->end - span * found->element_bytes;
    return CUBE_OK;
}

cube_status cube__resolve(cube_client *client, const cube_tensor *tensor, region *found) {
    *found = (region){.tensor = tensor, .element_bytes = cube_dtype_size(tensor->dtype)};
    TRY(cube__check_view(tensor));
    cube_tensor blocks;
    const bool quantised = cube__is_quantised(tensor->dtype);
    if (quantised)
        TRY(cube__as_stored(tensor, &blocks));
    TRY(locate(client, quantised ? &blocks : tensor, found));
    if (!is_aligned(found->begin, tensor->dtype))
        return FAIL(CUBE_ERROR_INVALID, "the view's first element is not aligned for %s",
                    cube_dtype_name(tensor->dtype));
    return CUBE_OK;
}

/* A request for a tensor. Without `borrowed`, the memory is new. */
typedef struct request {
    cube_dtype dtype;
    const cube_shape *shape;
    bool zeroed;
    bool borrowed;
    const size_t *strides;
    void *memory;
    struct adoption *adoption;
} request;

static cube_status describe(const request *wanted, cube_tensor *tensor, size_t *bytes) {
    const size_t element_bytes = cube_dtype_size(wanted->dtype);
    size_t elements;
    if (element_bytes == 0)
        return FAIL(CUBE_ERROR_INVALID, "%d is no dtype", (int)wanted->dtype);
    TRY(cube__count_shape(wanted->shape, &elements));
    *tensor = (cube_tensor){.dtype = wanted->dtype};
    cube__pack(tensor, wanted->shape);
    for (uint32_t axis = 0; wanted->strides && axis < tensor->rank; axis++) {
        /* A stride that no two elements are apart by means nothing, and the packed one stays. */
        if (wanted->strides[axis] <= INT64_MAX)
            tensor->strides[axis] = wanted->strides[axis];
        else if (tensor->shape[axis] > 1 && elements > 0)
            return FAIL(CUBE_ERROR_INVALID, "the strides %s must not be negative",
                        cube__sizes_text(wanted->strides, tensor->rank).chars);
    }
    cube_tensor stored;
    TRY(cube__as_stored(tensor, &stored));
    if (!cube__span(&stored, &elements) || __builtin_mul_overflow(elements, element_bytes, bytes) ||
        *bytes > INT64_MAX)
        return FAIL(CUBE_ERROR_INVALID, "the size of shape %s in elements of %zu bytes overflows",
                    cube__sizes_text(tensor->shape, tensor->rank).chars, element_bytes);
    return CUBE_OK;
}

static cube_status borrow(cube_client *client, const request *wanted, size_t bytes) {
    if (!wanted->memory)
        return FAIL(CUBE_ERROR_INVALID, "the pointer is NULL");
    if (!is_aligned(wanted->memory, wanted->dtype))
        return FAIL(CUBE_ERROR_INVALID, "the pointer %p is not aligned for %s", wanted->memory,
                    cube_dtype_name(wanted->dtype));
    return client->backend->borrow(client, wanted->memory, bytes);
}

static cube_status allocate(cube_client *client, request *wanted, size_t bytes) {
    if (client->memory_cap && bytes > client->memory_cap - client->usage.bytes)
        return FAIL(CUBE_ERROR_MEMORY,
                    "%zu bytes are asked for and %zu are held, and the cap is %zu", bytes,
                    client->usage.bytes, client->memory_cap);
    const cube_status status =
        client->backend->allocate(client, bytes, wanted->zeroed, &wanted->memory);
    if (status == CUBE_ERROR_MEMORY)
        cube__say("%s has no room for %zu bytes: it has %zu in all, and this client holds %zu",
                  client->info.device, bytes, client->info.memory_bytes, client->usage.bytes);
    return status;
}

static cube_status no_place(const char *call) {
    return FAIL(CUBE_ERROR_INVALID, "%s: the place for the tensor is NULL", call);
}

static cube_status make_locked(cube_client *client, cube_tensor *made, request *wanted) {
    cube_tensor tensor;
    size_t bytes;
    TRY(describe(wanted, &tensor, &bytes));
    TRY(cube__reserve_slot(client));
    if (bytes > 0)
        TRY(wanted->borrowed ? borrow(client, wanted, bytes) : allocate(client, wanted, bytes));
    if (wanted->zeroed)
        cube__note_zeros(client, wanted->memory, bytes);
    cube__fill_slot(client, &tensor,
                    (slot){.memory = wanted->memory,
                           .bytes = bytes,
                           .borrowed = wanted->borrowed,
                           .adoption = wanted->adoption});
    *made = tensor;
    return CUBE_OK;
}

static cube_status make(cube_client *client, const char *call, cube_tensor *made, request wanted) {
    if (!made)
        return no_place(call);
    *made = cube__failed_tensor();
    TRY(cube__lock(client, call));
    return cube__unlock(client, call, make_locked(client, made, &wanted));
}

cube_status cube_empty(cube_client *client, cube_tensor *tensor, cube_dtype dtype,
                       cube_shape shape) {
    return make(client, __func__, tensor, (request){.dtype = dtype, .shape = &shape});
}

cube_status cube_zeros(cube_client *client, cube_tensor *tensor, cube_dtype dtype,
                       cube_shape shape) {
    return make(client, __func__, tensor,
                (request){.dtype = dtype, .shape = &shape, .zeroed = true});
}

cube_status cube_wrap(cube_client *client, cube_tensor *tensor, cube_dtype dtype, cube_shape shape,
                      const size_t *strides, void *pointer) {
    const request wanted = {
        .dtype = dtype, .shape = &shape, .borrowed = true, .strides = strides, .memory = pointer};
    return make(client, __func__, tensor, wanted);
}

cube_status cube_adopt(cube_client *client, cube_tensor *tensor, cube_dtype dtype, cube_shape shape,
                       const size_t *strides, void *pointer, void (*release)(void *context),
                       void *context) {
    request wanted = {
        .dtype = dtype, .shape = &shape, .borrowed = true, .strides = strides, .memory = pointer};
    if (tensor)
        *tensor = cube__failed_tensor();
    if (release && !(wanted.adoption = cube__new_adoption(release, context)))
        return cube__within(__func__, cube__out_of_memory());
    const cube_status status = make(client, __func__, tensor, wanted);
    if (status != CUBE_OK)
        free(wanted.adoption);
    return status;
}

cube_status cube_upload(cube_client *client, cube_tensor *tensor, cube_dtype dtype,
                        cube_shape shape, const void *host) {
    if (!tensor)
        return no_place(__func__);
    *tensor = cube__failed_tensor();
    TRY(cube__refuse_capture(client, __func__));
    TRY(make(client, __func__, tensor, (request){.dtype = dtype, .shape = &shape}));
    const size_t blocks = cube__elements(tensor) / cube_traits_of(dtype).block;
    const cube_status status = cube_write(client, *tensor, host, blocks * cube_dtype_size(dtype));
    if (status != CUBE_OK) {
        (void)cube_free(client, *tensor);
        *tensor = cube__failed_tensor();
    }
    return cube__within(__func__, status);
}

static cube_status free_locked(cube_client *client, const cube_tensor *tensor) {
    region found;
    slot *held;
    TRY(cube__resolve(client, tensor, &found));
    if (tensor->cube__private.flags & TENSOR_NONE)
        return CUBE_OK;
    TRY(cube__find_slot(client, tensor, &held));
    if ((size_t)(found.end - found.begin) != held->bytes)
        return FAIL(CUBE_ERROR_INVALID,
                    "this is a view of part of a tensor; views need no freeing, "
                    "so free the tensor itself");
    if (client->capture && held->made_in != client->captures)
        return FAIL(CUBE_ERROR_INVALID, "during a capture, only a tensor made in it can be freed");
    cube__break_graphs_using(client, held, tensor);
    cube__empty_slot(client, held);
    return CUBE_OK;
}

cube_status cube_free(cube_client *client, cube_tensor tensor) {
    TRY(cube__lock(client, __func__));
    TRY(cube__unlock(client, __func__, free_locked(client, &tensor)));
    cube__run_releases(client, false);
    return CUBE_OK;
}

static cube_status count_pool(cube_client *client, const char *call, bool trim,
                              cube_memory_stats *stats) {
    TRY(cube__lock(client, call));
    *stats = client->usage;
    stats->pooled_bytes = client->backend->pooled ? client->backend->pooled(client, trim) : 0;
    return cube__unlock(client, call, CUBE_OK);
}

cube_status cube_memory_usage(cube_client *client, cube_memory_stats *stats) {
    if (!stats)
        return FAIL(CUBE_ERROR_INVALID, "cube_memory_usage: the place for the figures is NULL");
    return count_pool(client, __func__, false, stats);
}

cube_status cube_memory_trim(cube_client *client) {
    TRY(cube__refuse_capture(client, __func__));
    const cube_status waited = cube_wait(client);
    TRY(count_pool(client, __func__, true, &(cube_memory_stats){0}));
    return waited;
}

cube_status cube_data(cube_client *client, cube_tensor tensor, void **pointer) {
    region found;
    if (!pointer)
        return FAIL(CUBE_ERROR_INVALID, "cube_data: the place for the pointer is NULL");
    *pointer = NULL;
    TRY(cube__lock(client, __func__));
    const cube_status status = cube__resolve(client, &tensor, &found);
    if (status == CUBE_OK && client->backend->lend)
        client->backend->lend(client, found.begin, (size_t)(found.end - found.begin));
    TRY(cube__unlock(client, __func__, status));
    *pointer = found.begin;
    return CUBE_OK;
}
