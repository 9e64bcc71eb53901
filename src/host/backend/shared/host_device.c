#include "host_device.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

cube_status cube__host_copy(cube_client *client, const transfer *piece) {
    (void)client;
    for (size_t row = 0; row < piece->rows; row++) {
        char *host = piece->host + row * piece->width;
        char *device = piece->device + row * piece->pitch;
        memmove(piece->to_host ? host : device, piece->to_host ? device : host, piece->width);
    }
    return CUBE_OK;
}

/* A launch holds the lock while it runs, so work is pending only on another thread. */
cube_status cube__host_finish(cube_client *client, bool block) {
    if ((block ? pthread_mutex_lock : pthread_mutex_trylock)(&client->lock) != 0)
        return CUBE_PENDING;
    pthread_mutex_unlock(&client->lock);
    return CUBE_OK;
}

void cube__host_describe(cube_device_info *info) {
    info->max_shared_bytes = HOST_SHARED_BYTES;
    info->memory_bytes = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
}

cube_status cube__read_setting(const char *variable, uint64_t low, uint64_t high, uint64_t *value) {
    const char *given = getenv(variable);
    if (!given || !*given)
        return CUBE_OK;
    errno = 0;
    *value = strtoull(given, NULL, 10);
    if (!given[strspn(given, "0123456789")] && !errno && *value >= low && *value <= high)
        return CUBE_OK;
    if (low == 0 && high == 1)
        return FAIL(CUBE_ERROR_INVALID, "%s is \"%.40s\", but must be 0 or 1", variable, given);
    return FAIL(CUBE_ERROR_INVALID, "%s is \"%.40s\", but must be a number from %llu to %llu",
                variable, given, (unsigned long long)low, (unsigned long long)high);
}

static void split(uint64_t flat, const uint32_t *sizes, uint32_t *xyz) {
    const bool in_first_row = flat < sizes[0];
    xyz[0] = (uint32_t)(in_first_row ? flat : flat % sizes[0]);
    xyz[1] = (uint32_t)(in_first_row ? 0 : flat / sizes[0] % sizes[1]);
    xyz[2] = (uint32_t)(in_first_row ? 0 : flat / sizes[0] / sizes[1]);
}

void cube__move_to_unit(cube__place *first, uint32_t unit) {
    first->unit = unit;
    first->unit_end = unit + 1;
    first->absolute += unit;
    split(unit, first->units, first->unit_xyz);
}

cube__place cube__place_of(const launch_plan *plan, void *runtime, uint64_t cube, uint32_t unit) {
    cube__place place = {.runtime = runtime, .cube = cube};
    place.absolute = cube * plan->units[0] * plan->units[1] * plan->units[2];
    memcpy(place.cubes, plan->cubes, sizeof place.cubes);
    memcpy(place.units, plan->units, sizeof place.units);
    split(cube, plan->cubes, place.cube_xyz);
    cube__move_to_unit(&place, unit);
    return place;
}

/* Keeps the end of a text that is too long, since that holds a file's name. */
static void copy_end(char *to, size_t size, const char *from) {
    const size_t length = strlen(from);
    const size_t kept = length < size ? length : size - 1;
    memcpy(to, from + length - kept, kept + 1);
}

void cube__name_fault(cube_fault *fault, const launch_plan *plan, const char *view) {
    copy_end(fault->kernel, sizeof fault->kernel, plan->kernel->name);
    copy_end(fault->view, sizeof fault->view, view);
}

void cube__locate_fault(cube_fault_place *place, const launch_plan *plan, cube__site site,
                        uint64_t cube, uint32_t unit) {
    copy_end(place->file, sizeof place->file, site.file);
    place->line = site.line;
    split(cube, plan->cubes, place->cube);
    split(unit, plan->units, place->unit);
}

void cube__reset_shared(shared_layout *layout, size_t dynamic_bytes) {
    layout->dynamic_bytes = dynamic_bytes;
    layout->static_bytes = 0;
    layout->count = 0;
}

size_t cube__place_shared(shared_layout *layout, const void *key, size_t *bytes,
                          cube_fault *fault) {
    if (!key) {
        *bytes = layout->dynamic_bytes;
        return 0;
    }
    size_t end = layout->dynamic_bytes;
    for (size_t i = 0; i < layout->count; i++) {
        if (layout->views[i].key == key)
            return layout->views[i].offset;
        end = layout->views[i].offset + layout->views[i].bytes;
    }
    const size_t left = HOST_SHARED_BYTES - layout->dynamic_bytes;
    const size_t limit = left < CUBE__STATIC_SHARED_BYTES ? left : CUBE__STATIC_SHARED_BYTES;
    if (layout->static_bytes + *bytes > limit || layout->count == MOST_SHARED_VIEWS) {
        fault->kind = CUBE_FAULT_SHARED;
        fault->index = layout->static_bytes + *bytes;
        fault->extent = layout->count == MOST_SHARED_VIEWS ? layout->static_bytes : limit;
        return SIZE_MAX;
    }
    const size_t offset = (end + SHARED_ALIGNMENT - 1) / SHARED_ALIGNMENT * SHARED_ALIGNMENT;
    layout->static_bytes += *bytes;
    layout->views[layout->count].key = key;
    layout->views[layout->count].offset = offset;
    layout->views[layout->count++].bytes = *bytes;
    return offset;
}
