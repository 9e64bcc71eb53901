/* The simulator as a backend. A launch is done when it returns, but see stream.h. */
#include "../../core/environment.h"
#include "../shared/division.h"
#include "../shared/host_device.h"
#include "sim.h"

/* Few, so that a kernel sized by it loops over its work even on a small input. */
enum { DEFAULT_PROCESSORS = 4 };

static cube_status sim_open(cube_client *client, int ordinal, const cube_client_desc *desc) {
    (void)ordinal;
    cube_device_info *info = &client->info;
    simulator *sim = client->device = calloc(1, sizeof *sim);
    if (!sim)
        return cube__out_of_memory();
    cube__streams_lock();
    cube__stream_open(&sim->stream);
    cube__streams_unlock();
    sim->seed = desc->seed;
    if (!sim->seed)
        TRY(cube__read_setting("CUBE_SEED", 0, UINT64_MAX, &sim->seed));
    sim->random = sim->seed;
    cube__host_describe(info);
    cube__watch_divisions();
    info->backend = CUBE_BACKEND_SIM;
    TRY(cube__read_setting("CUBE_PORTABLE", 0, 1, &sim->portable));
    info->features = CUBE_FEATURE_GPU | CUBE__USUAL_FEATURES;
    if (sim->portable)
        info->features &= ~(uint32_t)(CUBE_FEATURE_EARLY_RETURN | CUBE_FEATURE_LONE_PLANES);
    else
        info->features |=
            CUBE_FEATURE_SM80 | CUBE_FEATURE_SM90 | CUBE_FEATURE_SM90A | CUBE_FEATURE_CPU;
    sim->processors = desc->threads < DEFAULT_PROCESSORS ? DEFAULT_PROCESSORS
                      : desc->threads < MOST_RESIDENT    ? (uint32_t)desc->threads
                                                         : MOST_RESIDENT;
    info->processors = sim->processors;
    (void)snprintf(info->device, sizeof info->device, "sim");
    (void)snprintf(info->isa, sizeof info->isa, "portable");
    (void)snprintf(info->name, sizeof info->name, "simulator, seed %llu",
                   (unsigned long long)sim->seed);
    return CUBE_OK;
}

static sim_stream *stream_of(cube_client *client) {
    return &((simulator *)client->device)->stream;
}

static void sim_close(cube_client *client) {
    cube__streams_lock();
    cube__stream_close(stream_of(client));
    cube__streams_unlock();
    cube__sim_destroy(client->device);
}

static block_table *blocks_of(cube_client *client) {
    return &((simulator *)client->device)->blocks;
}

static void sim_release(cube_client *client, void *memory, size_t bytes) {
    cube__streams_lock();
    cube__footprint_free(stream_of(client), memory, bytes);
    cube__streams_unlock();
    cube__block_release(blocks_of(client), memory);
}

static cube_status sim_allocate(cube_client *client, size_t bytes, bool zeroed, void **memory) {
    *memory = bytes <= client->info.memory_bytes
                  ? cube__block_allocate(blocks_of(client), bytes, zeroed)
                  : NULL;
    if (*memory && zeroed && !cube__sim_note_zeros(stream_of(client), *memory, bytes)) {
        sim_release(client, *memory, bytes);
        *memory = NULL;
    }
    return *memory ? CUBE_OK : CUBE_ERROR_MEMORY;
}

/* What the host does through a pointer is unseen, so that memory counts as written. */
static void sim_lend(cube_client *client, void *memory, size_t bytes) {
    cube__block_mark(blocks_of(client), memory, bytes);
}

static cube_status sim_borrow(cube_client *client, void *memory, size_t bytes) {
    sim_lend(client, memory, bytes);
    return CUBE_OK;
}

static cube_status sim_finish(cube_client *client, bool block) {
    TRY(cube__host_finish(client, block));
    cube__streams_lock();
    cube__stream_finish(stream_of(client));
    cube__streams_unlock();
    return CUBE_OK;
}

static void sim_collect_fault(cube_client *client) {
    cube_fault *found = &stream_of(client)->fault;
    cube__streams_lock();
    if (client->fault.kind == CUBE_FAULT_NONE && found->kind != CUBE_FAULT_NONE)
        client->fault = *found;
    found->kind = CUBE_FAULT_NONE;
    cube__streams_unlock();
}

/* As on a GPU, the host has not waited for either client after this. */
static cube_status sim_after(cube_client *client, cube_client *other) {
    sim_stream *first = stream_of(other);
    TRY(cube__host_finish(other, true));
    cube__streams_lock();
    const bool passed = cube__frontier_pass(&stream_of(client)->after, first, first->issued);
    first->earlier = 0;
    cube__streams_unlock();
    return passed ? CUBE_OK : cube__out_of_memory();
}

static void sim_expose(cube_client *client) {
    cube__streams_lock();
    cube__stream_expose(stream_of(client));
    cube__streams_unlock();
}

static cube_status sim_accept(cube_client *client, const cube_kernel *kernel) {
    (void)client;
    if (!(kernel->flags & CUBE__SIMULATED))
        return FAIL(CUBE_ERROR_UNSUPPORTED,
                    "it was not built for the simulator; compile and link with the flags of "
                    "`pkg-config --cflags --libs cube-sim`");
    return CUBE_OK;
}

static void fail_division(void *sim) {
    sim_unit *unit = ((simulator *)sim)->running;
    cube__sim_fail(unit, 0, CUBE_FAULT_DIVISION, UNKNOWN_SITE, PLAIN_DIVISION, 0, 0, 0);
}

static cube_status sim_launch(cube_client *client, launch_plan *plan) {
    simulator *sim = client->device;
    sim->plan = plan;
    sim->unit_count = plan->units[0] * plan->units[1] * plan->units[2];
    sim->plane_count = (sim->unit_count + 31) / 32;
    if (cube__cube_count(plan) > MOST_PLANES_IN_GRID / sim->plane_count)
        return FAIL(CUBE_ERROR_LIMIT, "the grid has %llu cubes, and the simulator's limit is %u",
                    (unsigned long long)cube__cube_count(plan),
                    MOST_PLANES_IN_GRID / sim->plane_count);
    sim->cluster_size = cube__cluster_size(plan->kernel);
    cube__sim_prepare_streams(sim, plan);
    cube__on_division(fail_division, sim);
    cube__sim_run(sim);
    if (sim->exhausted)
        return FAIL(CUBE_ERROR_MEMORY,
                    "the simulator has no room to track this launch; try a smaller input");
    if (client->fault.kind == CUBE_FAULT_NONE)
        client->fault = sim->fault;
    return CUBE_OK;
}

uint64_t cube__sim_steps(cube_client *client) {
    const simulator *sim = client->device;
    return sim->steps + sim->blocks.steps;
}

const backend cube__sim_backend = {
    .open = sim_open,
    .close = sim_close,
    .allocate = sim_allocate,
    .release = sim_release,
    .borrow = sim_borrow,
    .lend = sim_lend,
    .copy = cube__sim_transfer,
    .accept = sim_accept,
    .launch = sim_launch,
    .finish = sim_finish,
    .collect_fault = sim_collect_fault,
    .after = sim_after,
    .expose = sim_expose,
    .queue = &cube__sim_queue,
};
