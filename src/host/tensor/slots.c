/* The table of a client's allocations. A slot's memory outlives its tensor while a loan or a graph
 * holds it. */
#include "../queue/graph.h"
#include "memory.h"

static uint32_t index_of(const cube_client *client, const slot *held) {
    return (uint32_t)(held - client->slots);
}

static uintptr_t key_of(const cube_client *client, const slot *held) {
    return 2 * (uintptr_t)index_of(client, held) + 1;
}

cube_status cube__find_slot(cube_client *client, const cube_tensor *tensor, slot **found) {
    const uint32_t index = tensor->cube__private.slot;
    if (tensor->cube__private.owner == 0)
        return FAIL(CUBE_ERROR_INVALID,
                    "the tensor was never made; use CUBE_NONE for an absent one");
    if (tensor->cube__private.owner != client->serial || index >= client->slot_count)
        return FAIL(CUBE_ERROR_INVALID, "the tensor belongs to another client");
    slot *held = *found = &client->slots[index];
    if (held->generation != tensor->cube__private.generation)
        return FAIL(CUBE_ERROR_INVALID, "the tensor is stale: it has been freed");
    if (client->capture && held->used_in != client->captures &&
        pthread_equal(client->capturer, pthread_self())) {
        held->used_in = client->captures;
        cube__note_use(client, key_of(client, held));
    }
    return CUBE_OK;
}

cube_status cube__reserve_slot(cube_client *client) {
    if (client->first_free)
        return CUBE_OK;
    if (client->slot_count == client->slot_capacity) {
        const size_t capacity = 2 * (size_t)client->slot_capacity + 16;
        slot *grown =
            capacity < UINT32_MAX ? realloc(client->slots, capacity * sizeof *grown) : NULL;
        if (!grown)
            return cube__out_of_memory();
        client->slots = grown;
        client->slot_capacity = (uint32_t)capacity;
    }
    client->slots[client->slot_count] = (slot){0};
    client->first_free = ++client->slot_count;
    return CUBE_OK;
}

void cube__fill_slot(cube_client *client, cube_tensor *tensor, slot contents) {
    const uint32_t index = client->first_free - 1;
    cube_memory_stats *usage = &client->usage;
    client->first_free = client->slots[index].next_free;
    contents.generation = client->slots[index].generation + 1;
    contents.made_in = client->capture ? client->captures : 0;
    client->slots[index] = contents;
    usage->tensors++;
    usage->allocations += !contents.borrowed;
    usage->bytes += contents.borrowed ? 0 : contents.bytes;
    usage->peak_bytes = usage->bytes > usage->peak_bytes ? usage->bytes : usage->peak_bytes;
    tensor->cube__private.owner = client->serial;
    tensor->cube__private.slot = index;
    tensor->cube__private.generation = contents.generation;
    (void)cube__find_slot(client, tensor, &(slot *){NULL});
}

/* Nothing may be released into a stream that is being captured, so the graph keeps it. */
void cube__release_if_unused(cube_client *client, slot *held) {
    if (held->generation % 2 || held->loans || held->keeper)
        return;
    if (client->capture) {
        held->keeper = client->capture;
        return;
    }
    if (!held->borrowed && held->memory) {
        client->backend->release(client, held->memory, held->bytes);
        client->usage.bytes -= held->bytes;
    }
    if (held->adoption)
        cube__give_up(client, held->adoption);
    /* A slot whose generations have run out is retired, so that no old handle can match again. */
    if (held->generation != 0) {
        held->next_free = client->first_free;
        client->first_free = index_of(client, held) + 1;
    }
}

void cube__break_graphs_using(cube_client *client, const slot *held, const cube_tensor *tensor) {
    if (!held->used_in || client->capture)
        return;
    text words = {""};
    cube__append(&words, "a tensor of %s%s", cube_dtype_name(tensor->dtype),
                 cube__sizes_text(tensor->shape, tensor->rank).chars);
    cube__break_graphs(client, key_of(client, held), words.chars);
}

void cube__empty_slot(cube_client *client, slot *held) {
    held->generation++;
    held->keeper = client->capture;
    client->usage.tensors--;
    cube__release_if_unused(client, held);
}

void cube__release_held_by(cube_client *client, const cube_graph *graph) {
    for (uint32_t index = 0; index < client->slot_count; index++) {
        if (client->slots[index].keeper != graph)
            continue;
        client->slots[index].keeper = NULL;
        cube__release_if_unused(client, &client->slots[index]);
    }
}

void cube__release_all(cube_client *client) {
    for (uint32_t index = 0; index < client->slot_count; index++)
        if (client->slots[index].generation % 2)
            cube__empty_slot(client, &client->slots[index]);
}
