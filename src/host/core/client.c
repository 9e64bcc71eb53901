/* Opening, waiting for and closing clients. */
#include "client.h"

#include <stdatomic.h>
#include <string.h>

#include "../module/module.h"
#include "../queue/graph.h"
#include "../queue/profile.h"
#include "../queue/queue.h"

static atomic_bool some_kernel_lacks_gpu_code;
static atomic_bool some_kernel_is_simulated;

void cube__note_host_kernel(bool simulated) {
    some_kernel_is_simulated = some_kernel_is_simulated || simulated;
    some_kernel_lacks_gpu_code = true;
}

cube_status cube__lock(cube_client *client, const char *call) {
    if (!client)
        return FAIL(CUBE_ERROR_INVALID, "%s: the client is NULL", call);
    pthread_mutex_lock(&client->lock);
    if (!client->capture || pthread_equal(client->capturer, pthread_self()))
        return CUBE_OK;
    pthread_mutex_unlock(&client->lock);
    return FAIL(CUBE_ERROR_INVALID, "%s: another thread is capturing a graph on the client", call);
}

cube_status cube__refuse_capture(const cube_client *client, const char *call) {
    if (!client)
        return FAIL(CUBE_ERROR_INVALID, "%s: the client is NULL", call);
    if (client->capture)
        return FAIL(CUBE_ERROR_INVALID,
                    "%s: it cannot be captured; call it before cube_graph_begin or after "
                    "cube_graph_end",
                    call);
    return CUBE_OK;
}

cube_status cube__lock_uncaptured(cube_client *client, const char *call) {
    TRY(cube__lock(client, call));
    const cube_status status = cube__refuse_capture(client, call);
    if (status != CUBE_OK)
        pthread_mutex_unlock(&client->lock);
    return status;
}

cube_status cube__unlock(cube_client *client, const char *call, cube_status status) {
    pthread_mutex_unlock(&client->lock);
    return status == CUBE_ERROR_FAULT ? status : cube__within(call, status);
}

cube_status cube__take_fault(cube_client *client) {
    if (client->backend->collect_fault)
        client->backend->collect_fault(client);
    if (client->fault.kind == CUBE_FAULT_NONE)
        return CUBE_OK;
    const cube_status status = cube__report(&client->fault);
    memset(&client->fault, 0, sizeof client->fault);
    return status;
}

static cube_status parse_device(const char *device, const backend **found, int *ordinal) {
    const size_t prefix = strlen("cuda:");
    *ordinal = 0;
    *found = strcmp(device, "cpu") == 0   ? &cube__cpu_backend
             : strcmp(device, "sim") == 0 ? &cube__sim_backend
                                          : &cube__cuda_backend;
    if (*found != &cube__cuda_backend || strcmp(device, "cuda") == 0)
        return CUBE_OK;
    if (strncmp(device, "cuda:", prefix) == 0) {
        const size_t digits = strspn(device + prefix, "0123456789");
        if (digits > 0 && digits < 10 && device[prefix + digits] == '\0') {
            *ordinal = (int)strtol(device + prefix, NULL, 10);
            return CUBE_OK;
        }
    }
    return FAIL(CUBE_ERROR_NO_DEVICE, "there is no device \"%.100s\"; use cpu, cuda, cuda:N or sim",
                device);
}

static cube_status open_named(cube_client **opened, const char *device,
                              const cube_client_desc *desc) {
    static atomic_uint_fast64_t clients_so_far;
    const backend *chosen;
    int ordinal;
    TRY(parse_device(device, &chosen, &ordinal));
    if (desc->stream && chosen != &cube__cuda_backend)
        return FAIL(CUBE_ERROR_INVALID, "a stream was given, but the device is %s", device);

    cube_client *client = calloc(1, sizeof *client);
    if (!client)
        return cube__out_of_memory();
    client->backend = chosen;
    client->serial = ++clients_so_far;
    client->memory_cap = desc->memory_cap;
    client->seed = desc->seed;
    client->info = (cube_device_info){.plane_dim = CUBE__PLANE,
                                      .max_units = MAX_UNITS,
                                      .max_cubes = {MAX_CUBES_X, MAX_CUBES_YZ, MAX_CUBES_YZ}};
    client->holders = 1;
    client->stream_is_callers = desc->stream != NULL;
    cube_status status = chosen->open(client, ordinal, desc);
    if (status == CUBE_OK)
        status = cube__watch(client);
    if (status != CUBE_OK) {
        if (client->device)
            chosen->close(client);
        free(client);
        return status;
    }
    pthread_mutex_init(&client->lock, NULL);
    *opened = client;
    return CUBE_OK;
}

static cube_status open_default(cube_client **opened, const cube_client_desc *desc) {
    const char *named = getenv("CUBE_DEVICE");
    if (named && *named)
        return cube__within("CUBE_DEVICE", open_named(opened, named, desc));
    if (some_kernel_is_simulated)
        return open_named(opened, "sim", desc);
    if (desc->stream || !some_kernel_lacks_gpu_code) {
        const cube_status status = open_named(opened, "cuda", desc);
        if (status != CUBE_ERROR_NO_DEVICE || desc->stream)
            return status;
    }
    return open_named(opened, "cpu", desc);
}

cube_status cube_open_with(cube_client **client, const cube_client_desc *desc) {
    static const cube_client_desc defaults;
    if (!client)
        return FAIL(CUBE_ERROR_INVALID, "cube_open: the place for the client is NULL");
    *client = NULL;
    if (!desc)
        desc = &defaults;
    if (desc->reserved32 || memcmp(desc->reserved, defaults.reserved, sizeof desc->reserved) != 0)
        return FAIL(CUBE_ERROR_INVALID,
                    "cube_open: the reserved fields of cube_client_desc must be "
                    "zero; start it with = {0}");
    return cube__within("cube_open", desc->device ? open_named(client, desc->device, desc)
                                                  : open_default(client, desc));
}

cube_status cube_open(cube_client **client, const char *device) {
    return cube_open_with(client, &(cube_client_desc){.device = device});
}

/* Other threads may go on queueing work while this one blocks. */
static cube_status finish(cube_client *client, const char *call, bool block) {
    TRY(cube__refuse_capture(client, call));
    const cube_status status = client->backend->finish(client, block);
    cube__run_releases(client, false);
    if (status != CUBE_OK && status != CUBE_PENDING)
        return cube__within(call, status);
    /* Another thread holds the lock through a launch or a copy, which a poll must not wait for. */
    if ((block ? pthread_mutex_lock : pthread_mutex_trylock)(&client->lock) != 0)
        return FAIL(CUBE_PENDING, "%s: work is still running", call);
    TRY(cube__unlock(client, call, cube__take_fault(client)));
    return status == CUBE_OK ? CUBE_OK : FAIL(status, "%s: work is still running", call);
}

cube_status cube_wait(cube_client *client) {
    return finish(client, __func__, true);
}

cube_status cube_poll(cube_client *client) {
    return finish(client, __func__, false);
}

void cube__let_go(cube_client *client) {
    if (--client->holders > 0)
        return;
    cube__run_releases(client, true);
    client->backend->close(client);
    pthread_mutex_destroy(&client->lock);
    free(client->slots);
    free(client->answers);
    free(client);
}

/* Loans may outlive the caller's stream, so what is left for them runs on the default one. */
cube_status cube_close(cube_client *client) {
    if (!client)
        return CUBE_OK;
    cube__abandon_capture(client);
    const cube_status status = finish(client, __func__, true);
    pthread_mutex_lock(&client->lock);
    cube__unwatch(client);
    cube__free_graphs(client);
    cube__free_events(client);
    cube__free_pinned(client);
    cube__free_modules(client);
    cube__release_all(client);
    if (client->stream_is_callers && client->holders > 1)
        client->stream = NULL;
    pthread_mutex_unlock(&client->lock);
    cube__run_releases(client, true);
    cube__let_go(client);
    return status;
}

cube_status cube_after(cube_client *client, cube_client *other) {
    if (!client || !other)
        return FAIL(CUBE_ERROR_INVALID, "cube_after: a client is NULL");
    TRY(cube__refuse_capture(client, __func__));
    TRY(cube__refuse_capture(other, __func__));
    if (client->backend == other->backend && client->backend->after)
        return cube__within(__func__, client->backend->after(client, other));
    return cube__within(__func__, other->backend->finish(other, true));
}

cube_status cube_info(cube_client *client, cube_device_info *info) {
    if (!client || !info)
        return FAIL(CUBE_ERROR_INVALID, "cube_info: the %s is NULL", client ? "info" : "client");
    *info = client->info;
    return CUBE_OK;
}

void *cube_stream(cube_client *client) {
    return client ? client->stream : NULL;
}
