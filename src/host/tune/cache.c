/* The client's table of answers, with the file behind it. */
#include "cache.h"

typedef struct table_entry {
    const cube_kernel *kernel; /* null in an empty entry */
    uint64_t shape_class;
    code_origin origin;
    uint64_t unloads; /* when `origin` was last known to lie at `kernel` */
    answer winner;
    size_t row; /* of a space, in an entry whose kernel is `any_space` */
} table_entry;

/* A hash table, at most half full. */
typedef struct answer_table {
    size_t count;
    size_t capacity;
    table_entry entries[];
} answer_table;

/* The entry, or the empty one where it would go. */
static table_entry *entry_for(answer_table *table, const cube_kernel *kernel,
                              uint64_t shape_class) {
    for (size_t at = cube__mix(shape_class, (uintptr_t)kernel);; at++) {
        table_entry *entry = &table->entries[at & (table->capacity - 1)];
        if (!entry->kernel || (entry->kernel == kernel && entry->shape_class == shape_class))
            return entry;
    }
}

static void free_table(cube_client *client) {
    free(client->answers);
}

static bool make_room(cube_client *client) {
    answer_table *old = client->answers;
    if (old && 2 * old->count < old->capacity)
        return true;
    if (cube__at_close(client, CLOSE_AFTER_LOANS, free_table) != CUBE_OK)
        return false;
    const size_t capacity = old ? 2 * old->capacity : 16;
    answer_table *table = calloc(1, sizeof *table + capacity * sizeof *table->entries);
    if (!table)
        return false;
    table->capacity = capacity;
    table->count = old ? old->count : 0;
    for (size_t i = 0; old && i < old->capacity; i++)
        if (old->entries[i].kernel)
            *entry_for(table, old->entries[i].kernel, old->entries[i].shape_class) =
                old->entries[i];
    free(old);
    client->answers = table;
    return true;
}

static void put(cube_client *client, table_entry fresh) {
    pthread_mutex_lock(&client->lock);
    if (make_room(client)) {
        table_entry *entry = entry_for(client->answers, fresh.kernel, fresh.shape_class);
        client->answers->count += !entry->kernel;
        *entry = fresh;
    }
    pthread_mutex_unlock(&client->lock);
}

static table_entry get(const tune_call *call, uint64_t shape_class) {
    table_entry entry = {0};
    pthread_mutex_lock(&call->client->lock);
    if (call->client->answers)
        entry = *entry_for(call->client->answers, call->kernel, shape_class);
    pthread_mutex_unlock(&call->client->lock);
    return entry;
}

static uint64_t mix_text(uint64_t hash, const char *characters) {
    for (; *characters; characters++)
        hash = cube__mix(hash, (unsigned char)*characters);
    return cube__mix(hash, 0);
}

/* A device goes by its model, so that two cards of one kind share their answers. */
static uint64_t file_key(const tune_call *call, uint64_t shape_class, uint64_t build) {
    const cube_device_info *info = &call->client->info;
    uint64_t hash = cube__mix(shape_class, build);
    hash = mix_text(hash, call->kernel->name);
    hash = mix_text(hash, info->name);
    hash = mix_text(hash, info->isa);
    return cube__mix(hash, (uint64_t)info->backend << 32 | info->processors);
}

static bool find_in_file(const tune_call *call, uint64_t key, answer *found) {
    file_entry entry;
    if (call->options->memory_only || !cube__read_entry(key, &entry))
        return false;
    found->seconds = 1e-9 * (double)entry.nanoseconds;
    return cube__instance_for(call, &entry.config, &found->instance) == CUBE_OK;
}

cube_tune_source cube__recall(const tune_call *call, uint64_t shape_class, answer *found) {
    const uint64_t unloads = cube__count_unloads();
    const table_entry entry = get(call, shape_class);
    *found = entry.winner;
    if (entry.kernel && entry.unloads == unloads && !(call->kernel->flags & CUBE__LOADED))
        return CUBE_TUNE_FROM_MEMORY;
    const code_origin origin = cube__build_of(call->kernel);
    const uint64_t build = origin.build;
    const bool still_good = entry.kernel && cube__same_origin(entry.origin, origin);
    if (!build || !(still_good || find_in_file(call, file_key(call, shape_class, build), found)))
        return 0;
    put(call->client, (table_entry){call->kernel, shape_class, origin, unloads, *found, 0});
    return still_good ? CUBE_TUNE_FROM_MEMORY : CUBE_TUNE_FROM_FILE;
}

void cube__remember(const tune_call *call, uint64_t shape_class, code_origin origin,
                    answer winner) {
    const uint64_t unloads = cube__count_unloads();
    put(call->client, (table_entry){call->kernel, shape_class, origin, unloads, winner, 0});
    const file_entry entry = {.key = file_key(call, shape_class, origin.build),
                              .nanoseconds = (uint64_t)(1e9 * winner.seconds + 1),
                              .config = cube__config_of(winner.instance)};
    if (!call->options->memory_only)
        cube__write_entry(&entry, call->kernel->name);
}

static const cube_kernel any_space = {.name = "(space)"};

bool cube__recall_row(const tune_call *given, uint64_t space_class, size_t *row) {
    tune_call call = *given;
    call.kernel = &any_space;
    const table_entry known = get(&call, space_class);
    file_entry entry;
    *row = known.row;
    if (known.kernel || call.options->memory_only ||
        !cube__read_entry(file_key(&call, space_class, 0), &entry))
        return known.kernel != NULL;
    *row = entry.config.extents[0];
    put(call.client, (table_entry){&any_space, space_class, .row = *row});
    return true;
}

void cube__remember_row(const tune_call *given, uint64_t space_class, size_t row) {
    tune_call call = *given;
    call.kernel = &any_space;
    put(call.client, (table_entry){&any_space, space_class, .row = row});
    const file_entry entry = {
        .key = file_key(&call, space_class, 0), .nanoseconds = 1, .config = {1, {row}}};
    if (!call.options->memory_only)
        cube__write_entry(&entry, any_space.name);
}
