/* Launches are timed between two marks, which are read long after, so that work stays queued. */
#include "profile.h"

#include <cube/launch.h>
#include <string.h>

#include "../core/dtype.h"
#include "../launch/descriptor.h"
#include "queue.h"

enum { UNREAD_LAUNCHES = 256 };

typedef struct row {
    text name;
    uint64_t launches;
    double seconds;
    bool used_fibers;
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

static text name_of(const cube_kernel *kernel) {
    const char *own_name = kernel ? kernel->name : "(a graph)";
    text name = {""};
    cube__append(&name, "%s", launches_name ? launches_name : own_name);
    for (size_t i = 0; kernel && i < 2 && kernel->types[i]; i++)
        cube__append(&name, " %s", cube__dtype_text(kernel->types[i]).chars);
    if (kernel && kernel->constant_count)
        cube__append(&name, " %s", cube__constants_text(kernel, ",").chars);
    return name;
}

cube_status cube__start_timing(cube_client *client, const cube_kernel *kernel) {
    struct profile *profile = client->profile;
    if (!profile || cube__is_captured(client))
        return CUBE_OK;
    const row wanted = {.name = name_of(kernel)};
    size_t at = 0;
    while (at < profile->row_count && strcmp(profile->rows[at].name.chars, wanted.name.chars) != 0)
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

void cube__note_fibers(cube_client *client) {
    if (client->profile && client->profile->running)
        client->profile->rows[client->profile->running - 1].used_fibers = true;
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
            (void)fprintf(stderr, "%10.3f %5.1f%% %9llu %10.2f  %s%s\n", 1e3 * each->seconds,
                          total > 0 ? 100 * each->seconds / total : 0,
                          (unsigned long long)each->launches,
                          1e6 * each->seconds / (double)each->launches, each->name.chars,
                          each->used_fibers ? "  (on fibers)" : "");
}

void cube__end_profile(cube_client *client) {
    struct profile *profile = client->profile;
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

cube_status cube__begin_profile(cube_client *client) {
    TRY(cube__at_close(client, CLOSE_WORK, cube__end_profile));
    client->profile = calloc(1, sizeof *client->profile);
    return client->profile ? CUBE_OK : cube__out_of_memory();
}
