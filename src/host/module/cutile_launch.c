/* Launching one of cuTile's kernels. Each of its parameters gets a slot of 8 bytes. */
#include <string.h>

#include "../queue/graph.h"
#include "cutile.h"

/* Past this, cuTile's block ids come out wrong. */
enum { MOST_BLOCKS = (1 << 24) - 1 };

static cube_status settle_blocks(const cube_grid *grid, launch_plan *plan) {
    const size_t blocks[3] = {grid->cubes.x, grid->cubes.y, grid->cubes.z};
    if (grid->cube__kind != CUBE__GRID_BLOCKS)
        return FAIL(CUBE_ERROR_INVALID, "the grid of a kernel from cuTile is a cube_blocks");
    for (int axis = 0; axis < 3; axis++) {
        const int most = axis == 0 ? MOST_BLOCKS : MAX_CUBES_YZ;
        if (blocks[axis] > (size_t)most)
            return FAIL(CUBE_ERROR_LIMIT,
                        "the grid has %lld blocks on axis %c, and the limit is %d",
                        (long long)blocks[axis], "xyz"[axis], most);
        plan->cubes[axis] = (uint32_t)blocks[axis];
        plan->units[axis] = 1;
    }
    return CUBE_OK;
}

static size_t words_of(const cube_parameter *leaf) {
    return leaf->kind == CUBE_PARAMETER_ARRAY  ? 1 + 2 * (size_t)leaf->rank
           : leaf->kind == CUBE_PARAMETER_LIST ? 2
                                               : leaf->kind == CUBE_PARAMETER_SCALAR;
}

/* The address, the extents and the strides, of a tensor that has passed its checks. */
static void write_array(cube_client *client, const cube_tensor *tensor, uint64_t *words) {
    region found;
    (void)cube__resolve(client, tensor, &found);
    words[0] = (uintptr_t)found.begin;
    memcpy(words + 1, tensor->shape, tensor->rank * sizeof *words);
    memcpy(words + 1 + tensor->rank, tensor->strides, tensor->rank * sizeof *words);
}

/* The tables of all the lists lie end to end, in `table` on the host and then on the device. */
static cube_status fill_slots(const cutile_call *given, const leaves *wanted, uint64_t *slots,
                              const transfer *table) {
    size_t used = 0;
    for (size_t i = 0; i < wanted->count; slots += words_of(wanted->at[i++])) {
        const cube_argument *argument = &given->call->arguments[i];
        const cube_parameter *leaf = wanted->at[i];
        if (leaf->kind == CUBE_PARAMETER_SCALAR)
            TRY(cube__pack_cutile_scalar(argument, leaf->dtype, slots));
        if (leaf->kind == CUBE_PARAMETER_ARRAY)
            write_array(given->client, &argument->as.tensor, slots);
        if (leaf->kind != CUBE_PARAMETER_LIST)
            continue;
        const cube_tensor *tensors = argument->as.pointer;
        slots[0] = (uintptr_t)table->device + used;
        slots[1] = argument->bytes;
        for (size_t at = 0; at < argument->bytes; at++) {
            write_array(given->client, &tensors[at], (uint64_t *)(void *)(table->host + used));
            used += words_of(leaf->element) * sizeof *slots;
        }
    }
    return table->width ? given->client->backend->copy(given->client, table) : CUBE_OK;
}

static cube_status start(const cutile_call *given, const leaves *wanted, launch_plan *plan,
                         transfer *table) {
    cube_client *client = given->client;
    void *memory = NULL;
    if (table->width > 0)
        TRY(client->backend->allocate(client, table->width, false, &memory));
    table->device = memory;
    memset(plan->arguments, 0, plan->slot_count * sizeof(uint64_t));
    cube_status status = fill_slots(given, wanted, (uint64_t *)(void *)plan->arguments, table);
    if (status == CUBE_OK)
        status = cube__submit(client, plan);
    if (memory)
        client->backend->release(client, memory, table->width);
    return status;
}

cube_status cube__launch_cutile(cube_client *client, const cube_kernel *kernel,
                                const launch_call *call, const cube_grid *grid) {
    const cutile_call given = {client, call};
    transfer table = {.rows = 1};
    launch_plan plan;
    leaves wanted;
    if (call->types || call->config || call->shared)
        return FAIL(CUBE_ERROR_INVALID,
                    "a kernel from cuTile takes its constants as arguments, and "
                    "no cube_types, cube_config or cube_shared_bytes");
    TRY(cube__choose_entry(kernel, cube__fits_cutile, &given, &plan.kernel));
    TRY(settle_blocks(grid, &plan));
    TRY(cube__check_module_device(client, plan.kernel));

    const cube_signature *signature = cube__entry_of(plan.kernel)->signature;
    wanted.count = plan.slot_count = plan.shared_bytes = 0;
    cube__list_leaves(&wanted, signature->parameters, signature->parameter_count);
    for (size_t i = 0; i < wanted.count; i++) {
        plan.slot_count += words_of(wanted.at[i]);
        if (wanted.at[i]->kind == CUBE_PARAMETER_LIST)
            table.width +=
                call->arguments[i].bytes * words_of(wanted.at[i]->element) * sizeof(uint64_t);
    }
    if (plan.slot_count > MOST_SLOTS)
        return FAIL(CUBE_ERROR_LIMIT, "its arguments make %zu words, and the limit is %d",
                    plan.slot_count, MOST_SLOTS);
    if (table.width > 0 && client->capture)
        return FAIL(CUBE_ERROR_INVALID, "a launch with a cube_list cannot be captured");
    if (cube__cube_count(&plan) == 0)
        return CUBE_OK;
    table.host = malloc(table.width + 1);
    if (!table.host)
        return cube__out_of_memory();
    const cube_status status = start(&given, &wanted, &plan, &table);
    free(table.host);
    return status;
}
