/* A slot's memory outlives its tensor while a loan or a graph holds it. */
#include "slots.h"

#include "../queue/graph.h"
#include "adoption.h"

static uint32_t index_of(const cube_client *client, const slot *held) {
    return (uint32_t)(held - client->slots);
}

static void keep_for_capture(cube_client *client, slot *held) {
    held->kept = true;
    held->next = client->first_kept;
    client->first_kept = index_of(client, held) + 1;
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
    if (client->capture && pthread_equal(client->capturer, pthread_self()))
        cube__note_use(client, &held->need);
    return CUBE_OK;
}

static void empty_all(cube_client *client) {
    for (uint32_t index = 0; index < client->slot_count; index++)
        if (client->slots[index].generation % 2)
            cube__empty_slot(client, &client->slots[index]);
}

static void free_table(cube_client *client) {
    free(client->slots);
}

cube_status cube__reserve_slot(cube_client *client) {
    if (client->first_free)
        return CUBE_OK;
    if (client->slot_count == client->slot_capacity) {
        TRY(cube__at_close(client, CLOSE_MEMORY, empty_all));
        TRY(cube__at_close(client, CLOSE_AFTER_LOANS, free_table));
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
    client->first_free = client->slots[index].next;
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
    if (held->generation % 2 || held->loans || held->kept)
        return;
    if (client->capture) {
        keep_for_capture(client, held);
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
        held->next = client->first_free;
        client->first_free = index_of(client, held) + 1;
    }
}

void cube__break_graphs_using(cube_client *client, slot *held, const cube_tensor *tensor) {
    if (!held->need || client->capture)
        return;
    text words = {""};
    cube__append(&words, "a tensor of %s%s", cube_dtype_name(tensor->dtype),
                 cube__sizes_text(tensor->shape, tensor->rank).chars);
    cube__lose_need(client, &held->need, words.chars, "freed");
}

void cube__empty_slot(cube_client *client, slot *held) {
    held->generation++;
    cube__drop_need(&held->need);
    if (client->capture)
        keep_for_capture(client, held);
    client->usage.tensors--;
    cube__release_if_unused(client, held);
}

void cube__release_kept(cube_client *client, uint32_t first) {
    while (first) {
        slot *held = &client->slots[first - 1];
        first = held->next;
        held->kept = false;
        cube__release_if_unused(client, held);
    }
}
