/* cube info. */
#include "info.h"

#include <string.h>

#include "../host/launch/launch.h"

static cube_status describe(const char *device) {
    cube_client *client;
    cube_device_info info;
    const cube_status status = cube_open(&client, device);
    if (status != CUBE_OK)
        return status;
    CUBE_CHECK(cube_info(client, &info));
    printf("%s: %s\n", info.device, info.name);
    printf("  instructions   %s\n", info.isa);
    printf("  %-15s%u\n", info.backend == CUBE_BACKEND_CPU ? "threads" : "processors",
           info.processors);
    printf("  memory         %.1f GiB\n", (double)info.memory_bytes / (1 << 30));
    printf("  shared memory  %zu bytes a cube\n", info.max_shared_bytes);
    printf("  units          %u a cube, %u a plane\n", info.max_units, info.plane_dim);
    printf("  cubes          %u x %u x %u\n", info.max_cubes[0], info.max_cubes[1],
           info.max_cubes[2]);
    for (uint32_t left = CUBE__USUAL_FEATURES & ~info.features; left; left &= left - 1)
        printf("  lacks          CUBE_FEATURE_%s\n", cube__feature_name(left));
    return cube_close(client);
}

/* A backend with no device says why, and that is no failure. */
static void describe_numbered(const char *backend_name) {
    cube_status status = CUBE_OK;
    for (int ordinal = 0; status == CUBE_OK || status == CUBE_ERROR_UNSUPPORTED; ordinal++) {
        char device[32];
        (void)snprintf(device, sizeof device, "%s:%d", backend_name, ordinal);
        status = describe(device);
        if (status != CUBE_OK && (ordinal == 0 || status != CUBE_ERROR_NO_DEVICE))
            printf("%s\n", strchr(cube_last_error(), ' ') + 1);
    }
}

/* GPUs come first. */
static cube_status describe_all(void) {
    for (const backend_row *row = cube__backends; row->name; row++)
        if (!row->hidden && row->numbered)
            describe_numbered(row->name);
    for (const backend_row *row = cube__backends; row->name; row++)
        if (!row->hidden && !row->numbered)
            TRY(describe(row->name));
    return CUBE_OK;
}

int info_command(int count, char **arguments) {
    if (count > 1) {
        (void)fprintf(stderr, "cube: info takes at most one device\n");
        return 2;
    }
    if ((count == 1 ? describe(arguments[0]) : describe_all()) == CUBE_OK)
        return EXIT_SUCCESS;
    (void)fprintf(stderr, "cube: %s\n", cube_last_error());
    return EXIT_FAILURE;
}
