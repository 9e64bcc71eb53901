/* Launches are timed between two marks, which are read long after, so that work stays queued. */
#include "profile.h"

#include <cube/launch.h>
#include <string.h>

#include "../backend/shared/host_device.h"
#include "queue.h"

enum { UNREAD_LAUNCHES = 256 };

typedef struct row {
    char name[96];
    uint64_t launches;
    double seconds;
} row;

typedef struct timing {
    mark start, end;
    size_t row; /* 1 + its index, or 0 once it has been added in */
} timing;

struct profile {
    row *rows;
    size_t row_count;
    timing timings[UNREAD_LAUNCHES];
    size_t launches;
    size_t running; /* as timing.row */
};

static _Thread_local const char *launches_name;

const char *cube_name_launches(const char *name) {
    const char *before = launches_name;
    launches_name = name;
    return before;
}

cube_status cube__watch(cube_client *client) {
    uint64_t sync = 0, profile = 0;
    TRY(cube__read_setting("CUBE_SYNC", 0, 1, &sync));
    TRY(cube__read_setting("CUBE_PROFILE", 0, 1, &profile));
    client->sync = sync;
    if (profile && !(client->profile = calloc(1, sizeof *client->profile)))
        return cube__out_of_memory();
    return CUBE_OK;
}

static bool is_captured(cube_client *client) {
    const struct queue *queue = client->backend->queue;
    return client->capture || (queue->is_captured && queue->is_captured(client));
}

cube_status cube__sync_if_asked(cube_client *client) {
    if (!client->sync || is_captured(client))
        return CUBE_OK;
    return cube_wait(client);
}

static void add_in(cube_client *client, timing *done) {
    const struct queue *queue = client->backend->queue;
    double seconds;
    if (done->row && queue->reach(client, done->end, true) == CUBE_OK &&
        queue->between(client, done->start, done->end, &seconds) == CUBE_OK) {
        client->profile->rows[done->row - 1].launches++;
        client->profile->rows[done->row - 1].seconds += seconds;
    }
    done->row = 0;
}

static row row_of(const cube_kernel *kernel) {
    text name = {""};
    row fresh = {.launches = 0};
    cube__append(&name, "%s", launches_name ? launches_name : kernel ? kernel->name : "(a graph)");
    for (size_t i = 0; kernel && i < 2 && kernel->types[i]; i++)
        cube__append(&name, " %s", cube_dtype_name((cube_dtype)kernel->types[i]));
    for (size_t i = 0; kernel && i < kernel->constant_count; i++)
        cube__append(&name, "%s%lld", i ? "," : " ", (long long)kernel->constants[i]);
    (void)snprintf(fresh.name, sizeof fresh.name, "%.95s", name.chars);
    return fresh;
}

cube_status cube__start_timing(cube_client *client, const cube_kernel *kernel) {
    struct profile *profile = client->profile;
    if (!profile || is_captured(client))
        return CUBE_OK;
    const row wanted = row_of(kernel);
    size_t at = 0;
    while (at < profile->row_count && strcmp(profile->rows[at].name, wanted.name) != 0)
        at++;
    if (at == profile->row_count) {
        row *rows = realloc(profile->rows, (at + 1) * sizeof *rows);
        if (!rows)
            return cube__out_of_memory();
        profile->rows = rows;
        rows[profile->row_count++] = wanted;
    }
    timing *next = &profile->timings[profile->launches % UNREAD_LAUNCHES];
    add_in(client, next);
    TRY(client->backend->queue->place(client, &next->start));
    profile->running = at + 1;
    return CUBE_OK;
}

cube_status cube__stop_timing(cube_client *client, cube_status status) {
    struct profile *profile = client->profile;
    if (!profile || !profile->running)
        return status;
    timing *now = &profile->timings[profile->launches++ % UNREAD_LAUNCHES];
    if (status == CUBE_OK && client->backend->queue->place(client, &now->end) == CUBE_OK)
        now->row = profile->running;
    profile->running = 0;
    return status;
}

static int slowest_first(const void *a, const void *b) {
    const double first = ((const row *)a)->seconds, second = ((const row *)b)->seconds;
    return (first < second) - (first > second);
}

static void print_table(const cube_client *client, row *rows, size_t count) {
    double total = 0;
    qsort(rows, count, sizeof *rows, slowest_first);
    for (size_t i = 0; i < count; i++)
        total += rows[i].seconds;
    (void)fprintf(stderr, "cube profile of %s (%s)\n%10s %6s %9s %10s  kernel\n",
                  client->info.device, client->info.name, "total ms", "share", "launches",
                  "mean us");
    for (const row *each = rows; each < rows + count; each++)
        if (each->launches)
            (void)fprintf(stderr, "%10.3f %5.1f%% %9llu %10.2f  %s\n", 1e3 * each->seconds,
                          total > 0 ? 100 * each->seconds / total : 0,
                          (unsigned long long)each->launches,
                          1e6 * each->seconds / (double)each->launches, each->name);
}

void cube__unwatch(cube_client *client) {
    struct profile *profile = client->profile;
    client->sync = false;
    if (!profile)
        return;
    for (timing *each = profile->timings; each < profile->timings + UNREAD_LAUNCHES; each++) {
        add_in(client, each);
        cube__drop_mark(client, each->start);
        cube__drop_mark(client, each->end);
    }
    if (profile->row_count)
        print_table(client, profile->rows, profile->row_count);
    free(profile->rows);
    free(profile);
    client->profile = NULL;
}
