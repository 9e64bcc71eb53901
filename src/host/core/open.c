/* Opening a client, and choosing its device. */
#include <cube/detail/abi/abi.h>
#include <stdatomic.h>
#include <string.h>

#include "../queue/profile.h"
#include "client.h"
#include "device_limits.h"
#include "environment.h"
#include "fork.h"

static atomic_bool some_kernel_lacks_gpu_code;
static atomic_bool some_kernel_is_simulated;

void cube__note_host_kernel(bool simulated) {
    some_kernel_is_simulated = some_kernel_is_simulated || simulated;
    some_kernel_lacks_gpu_code = true;
}

static cube_status start(cube_client *client, int ordinal, const cube_client_desc *desc) {
    uint64_t sync = 0, profile = 0;
    TRY(client->backend->open(client, ordinal, desc));
    TRY(cube__read_setting("CUBE_SYNC", 0, 1, &sync));
    TRY(cube__read_setting("CUBE_PROFILE", 0, 1, &profile));
    client->sync = sync;
    TRY(profile ? cube__begin_profile(client) : CUBE_OK);
    cube__list_client(client);
    return CUBE_OK;
}

static cube_status open_named(cube_client **opened, const char *device,
                              const cube_client_desc *desc) {
    static atomic_uint_fast64_t clients_so_far;
    const backend_row *chosen;
    int ordinal;
    TRY(cube__parse_device(device, &chosen, &ordinal));
    if (desc->stream && !chosen->takes_stream)
        return FAIL(CUBE_ERROR_INVALID, "a stream was given, but the device is %s", device);

    cube_client *client = calloc(1, sizeof *client);
    if (!client)
        return cube__out_of_memory();
    pthread_mutex_init(&client->lock, NULL);
    client->backend = chosen->backend;
    client->serial = ++clients_so_far;
    client->memory_cap = desc->memory_cap;
    client->seed = desc->seed;
    client->info = (cube_device_info){.plane_dim = CUBE__PLANE,
                                      .max_units = MAX_UNITS,
                                      .max_cubes = {MAX_CUBES_X, MAX_CUBES_YZ, MAX_CUBES_YZ}};
    client->holders = 1;
    client->opener = cube__this_thread();
    client->stream_is_callers = desc->stream != NULL;
    const cube_status status = start(client, ordinal, desc);
    if (status == CUBE_OK)
        *opened = client;
    else
        cube__let_go(client);
    return status;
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
