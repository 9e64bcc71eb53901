/* cube_tune: ask the caches, and else search the configs. */
#include <string.h>

#include "../module/module.h"
#include "cache.h"

static const cube_tune_options defaults;

static cube_status check_options(const cube_tune_options *options) {
    if (memcmp(options->reserved, defaults.reserved, sizeof options->reserved) != 0)
        return FAIL(CUBE_ERROR_INVALID,
                    "the reserved fields of cube_tune_options must be zero; start it with = {0}");
    if (!(options->tolerance >= 0 && options->seconds >= 0))
        return FAIL(CUBE_ERROR_INVALID,
                    "the tolerance, %g, and the seconds, %g, must each be 0 or more",
                    options->tolerance, options->seconds);
    return CUBE_OK;
}

static cube_status check_arguments(const tune_call *call) {
    const size_t count = call->launch.count;
    if (call->launch.config)
        return FAIL(CUBE_ERROR_INVALID, "tuning picks the config, so leave cube_config out");
    if (count > CUBE__MAX_PARAMETERS)
        return FAIL(CUBE_ERROR_INVALID, "%zu arguments are given, and the limit is %d", count,
                    CUBE__MAX_PARAMETERS);
    if (call->options->workspaces >> count)
        return FAIL(CUBE_ERROR_INVALID,
                    "workspaces is 0x%x, but the %zu arguments have only the lowest %zu bits",
                    call->options->workspaces, count, count);
    return CUBE_OK;
}

/* A cached row may not suit every call of its class. Such calls form a class of their own, so that
 * neither answer pushes out the other. */
cube_tune_source cube__recall_usable(const tune_call *call, uint64_t *shape_class, answer *winner,
                                     cube_tune_row *row) {
    cube_tune_source source;
    while ((source = cube__recall(call, *shape_class, winner))) {
        *row = cube__prepare_row(call, winner->instance);
        if (!row->skip && cube__grid_fits(call, winner->instance, row))
            break;
        for (size_t i = 0; i < CUBE__MAX_CONSTANTS; i++)
            *shape_class = cube__mix(*shape_class, (uint64_t)winner->instance->constants[i]);
    }
    return source;
}

/* An answer belongs to a build, and only a program, a library or a module names its build. */
static cube_status measure(const tune_call *call, uint64_t shape_class, answer *winner,
                           cube_tune_row *row) {
    const code_origin origin = cube__build_of(call->kernel);
    if (!origin.build)
        return FAIL(CUBE_ERROR_UNSUPPORTED,
                    "its descriptor was made at run time; only a kernel of the program, a shared "
                    "library or a module can be tuned");
    TRY(cube__refuse_capture(call->client, "timing its rows"));
    TRY(cube__search_configs(call, winner, row));
    cube__remember(call, shape_class, origin, *winner);
    return CUBE_OK;
}

cube_status cube__begin_tuning(tune_call *call, const cube_argument *arguments, size_t count,
                               uint64_t *shape_class) {
    static const cube_argument none; /* memcpy takes no null pointer, even for no bytes */
    call->options = call->options ? call->options : &defaults;
    if (count > 0 && !arguments)
        return FAIL(CUBE_ERROR_INVALID, "the list of arguments is NULL");
    TRY(cube__split_options(count ? arguments : &none, count, &call->launch));
    TRY(check_options(call->options));
    TRY(check_arguments(call));
    return cube__classify(call, shape_class);
}

cube_tune_result cube__result_of(answer winner, const cube_tune_row *row, cube_tune_source source) {
    cube_tune_result best = {.config.kind = CUBE__ARGUMENT_CONFIG,
                             .config.as.list = cube__config_of(winner.instance),
                             .grid = row->grid,
                             .shared_bytes = row->shared_bytes,
                             .constant_count = winner.instance->constant_count,
                             .seconds = winner.seconds,
                             .source = source};
    memcpy(best.constants, winner.instance->constants, sizeof best.constants);
    return best;
}

static cube_status tune(tune_call *call, cube_tune_result *best, const cube_argument *arguments,
                        size_t count) {
    uint64_t shape_class;
    answer winner;
    cube_tune_row row;
    if (cube__is_cutile(call->kernel))
        return FAIL(CUBE_ERROR_UNSUPPORTED, "cuTile made it, so it has no configs to tune");
    if (call->kernel->flags & CUBE__LOADED &&
        cube__entry_of(call->kernel)->module->client != call->client)
        return FAIL(CUBE_ERROR_INVALID, "its module belongs to another client");
    TRY(cube__begin_tuning(call, arguments, count, &shape_class));
    cube_tune_source source = cube__recall_usable(call, &shape_class, &winner, &row);
    if (!source || call->options->retune) {
        TRY(measure(call, shape_class, &winner, &row));
        source = CUBE_TUNE_MEASURED;
    }
    *best = cube__result_of(winner, &row, source);
    return CUBE_OK;
}

static cube_status start(tune_call *call, cube_tune_result *best, const cube_argument *arguments,
                         size_t count) {
    TRY(cube__check_client(call->client));
    if (!call->kernel)
        return FAIL(CUBE_ERROR_INVALID, "the kernel is NULL");
    TRY(cube__check_version(call->kernel));
    const cube_status status = tune(call, best, arguments, count);
    if (status != CUBE_OK)
        cube__say("kernel %s: %s", call->kernel->name, cube_last_error());
    return status;
}

cube_status cube_tune_boxed(cube_client *client, cube_tune_result *best,
                            const cube_tune_options *options, const cube_kernel *kernel,
                            cube_grid grid, const cube_argument *arguments, size_t count) {
    tune_call call = {client, options, kernel, .grid = &grid};
    if (!best)
        return FAIL(CUBE_ERROR_INVALID, "cube_tune: the place for the result is NULL");
    const cube_status status = start(&call, best, arguments, count);
    if (status != CUBE_OK)
        memset(best, 0, sizeof *best);
    return cube__within("cube_tune", status);
}
