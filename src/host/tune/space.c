/* cube_tune_space: compile each config by itself, several at once, and search those. */
#include <inttypes.h>
#include <sched.h>
#include <stdatomic.h>

#include "../compile/compile.h"
#include "../module/module.h"
#include "cache.h"

enum { MOST_CONFIGS = 1024, MOST_COMPILERS = 16 };

typedef struct space_search {
    tune_call call;
    const cube_config_space *space;
    space_row *rows;
    atomic_size_t next; /* that no thread has taken */
} space_search;

static cube_status check_space(const cube_config_space *space) {
    static const cube_config_space defaults;
    if (!space || !space->kernel || !space->constants || !space->source == !space->path)
        return FAIL(
            CUBE_ERROR_INVALID,
            "a space needs its kernel's name, its constants, and either a source or a path");
    if (memcmp(space->reserved, defaults.reserved, sizeof defaults.reserved) != 0)
        return FAIL(CUBE_ERROR_INVALID,
                    "the reserved fields of cube_config_space must be zero; start it with = {0}");
    if (space->options && space->options->configs)
        return FAIL(CUBE_ERROR_INVALID,
                    "the space gives the configs, so leave them out of its options");
    if (space->count - 1 >= MOST_CONFIGS || space->length - 1 >= CUBE__MAX_CONSTANTS)
        return FAIL(CUBE_ERROR_LIMIT,
                    "the space has %zu configs of %zu constants, and may have 1 to %d of 1 to %d",
                    space->count, space->length, MOST_CONFIGS, CUBE__MAX_CONSTANTS);
    return CUBE_OK;
}

static cube_status mix_space(uint64_t *hash, const space_search *self) {
    const cube_config_space *space = self->space;
    compile_request request;
    const cube_status status = cube__make_request(&request, space->source, space->path,
                                                  space->options, &self->call.client->info);
    free(request.read);
    TRY(status);
    cube__digest_text(&request.key, space->kernel);
    cube__digest_word(&request.key, space->length);
    cube__digest_bytes(&request.key, space->constants,
                       space->count * space->length * sizeof *space->constants);
    *hash = cube__mix(*hash, request.key.words[0]);
    return CUBE_OK;
}

static void set_constants(space_row *row, const cube_config_space *space, size_t index) {
    *row = (space_row){.stand_in.constant_count = (uint32_t)space->length};
    memcpy(row->stand_in.constants, space->constants + index * space->length,
           space->length * sizeof *space->constants);
}

static void compile_row(const space_search *self, space_row *row) {
    const cube_config_space *space = self->space;
    cube_client *client = self->call.client;
    cube_compile_options options = space->options ? *space->options : (cube_compile_options){0};
    text config = {""};
    for (size_t i = 0; i < space->length; i++)
        cube__append(&config, "%s%" PRId64 "%s", i ? ", " : "(", row->stand_in.constants[i],
                     i + 1 < space->length ? "" : ")");
    options.configs = config.chars;
    row->status = space->path ? cube_compile_file(client, &row->module, space->path, &options)
                              : cube_compile(client, &row->module, space->source, &options);
    if (row->status == CUBE_OK)
        row->status = cube_module_kernel(client, &row->kernel, row->module, space->kernel);
    if (row->status != CUBE_OK)
        cube__append(&row->reason, "%.*s", (int)strcspn(cube_last_error(), "\n"),
                     cube_last_error());
}

static void *compile_rows(void *context) {
    space_search *self = context;
    for (size_t i; (i = self->next++) < self->space->count;)
        if (!self->rows[i].row.skip)
            compile_row(self, &self->rows[i]);
    return NULL;
}

/* If no thread starts, this one does it all. */
static void compile_all(space_search *self) {
    pthread_t helpers[MOST_COMPILERS];
    cpu_set_t cores;
    const size_t most =
        sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
    size_t started = 0;
    while (started + 1 < most && started + 1 < MOST_COMPILERS && started + 1 < self->space->count &&
           pthread_create(&helpers[started], NULL, compile_rows, self) == 0)
        started++;
    (void)compile_rows(self);
    while (started > 0)
        pthread_join(helpers[--started], NULL);
}

/* Only the config that won before is compiled. */
static cube_tune_source recall(space_search *self, uint64_t space_class, const cube_kernel **kernel,
                               answer *winner, cube_tune_row *row) {
    size_t index;
    space_row won;
    if (self->call.options->retune || !cube__recall_row(&self->call, space_class, &index) ||
        index >= self->space->count)
        return 0;
    set_constants(&won, self->space, index);
    compile_row(self, &won);
    tune_call call = self->call;
    *kernel = call.kernel = won.kernel;
    const cube_tune_source source =
        won.kernel ? cube__recall_usable(&call, &space_class, winner, row) : 0;
    if (!source && won.module)
        cube__drop_module(call.client, won.module);
    return source;
}

static cube_status measure(space_search *self, uint64_t space_class, const cube_kernel **kernel,
                           answer *winner, cube_tune_row *row) {
    tune_call *call = &self->call;
    TRY(cube__refuse_capture(call->client, "timing its rows"));
    if (!(call->rows = self->rows =
              calloc(call->row_count = self->space->count, sizeof *self->rows)))
        return cube__out_of_memory();
    for (size_t i = 0; i < call->row_count; i++) {
        set_constants(&self->rows[i], self->space, i);
        self->rows[i].row = cube__prepare_row(call, &self->rows[i].stand_in);
    }
    compile_all(self);
    const cube_status status = cube__search_configs(call, winner, row);
    const cube_module *kept = status == CUBE_OK ? cube__entry_of(winner->instance)->module : NULL;
    for (size_t i = 0; i < call->row_count; i++) {
        if (kept && self->rows[i].module == kept) {
            *kernel = call->kernel = self->rows[i].kernel;
            cube__remember(call, space_class, kept->origin, *winner);
            cube__remember_row(call, space_class, i);
        } else if (self->rows[i].module) {
            cube__drop_module(call->client, self->rows[i].module);
        }
    }
    free(self->rows);
    return status;
}

static cube_status tune(space_search *self, cube_tune_result *best, const cube_kernel **kernel,
                        const cube_argument *arguments, size_t count) {
    uint64_t space_class;
    answer winner = {0};
    cube_tune_row row;
    TRY(cube__check_client(self->call.client));
    TRY(check_space(self->space));
    TRY(cube__begin_tuning(&self->call, arguments, count, &space_class));
    TRY(mix_space(&space_class, self));
    const cube_tune_source source = recall(self, space_class, kernel, &winner, &row);
    if (!source)
        TRY(cube__within(self->space->kernel, measure(self, space_class, kernel, &winner, &row)));
    *best = cube__result_of(winner, &row, source ? source : CUBE_TUNE_MEASURED);
    return CUBE_OK;
}

cube_status cube_tune_space_boxed(cube_client *client, cube_tune_result *best,
                                  const cube_kernel **kernel, const cube_tune_options *options,
                                  const cube_config_space *space, cube_grid grid,
                                  const cube_argument *arguments, size_t count) {
    space_search self = {{client, options, .grid = &grid}, .space = space};
    if (!best || !kernel)
        return FAIL(CUBE_ERROR_INVALID,
                    "cube_tune_space: the place for the result or the kernel is NULL");
    const cube_status status = tune(&self, best, kernel, arguments, count);
    if (status != CUBE_OK) {
        memset(best, 0, sizeof *best);
        *kernel = NULL;
    }
    return cube__within("cube_tune_space", status);
}
