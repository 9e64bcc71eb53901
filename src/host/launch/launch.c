/* cube_launch: every check comes before anything runs. */
#include "launch.h"

#include "../core/float_mode.h"
#include "../queue/graph.h"
#include "../queue/wait.h"

cube_status cube__in_argument(const cube_kernel *kernel, size_t index, cube_status status) {
    if (status != CUBE_OK)
        cube__say("argument %zu ('%s'): %s", index + 1, kernel->parameters[index].name,
                  cube_last_error());
    return status;
}

cube_status cube__split_options(const cube_argument *arguments, size_t count, launch_call *call) {
    static const char *const names[] = {"cube_types", "cube_config", "cube_shared_bytes"};
    const cube_shape **options[] = {&call->types, &call->config, &call->shared};
    *call = (launch_call){.arguments = arguments};
    for (size_t i = 0; i < count; i++) {
        const uint64_t option = arguments[i].kind - CUBE__ARGUMENT_TYPES;
        if (option >= sizeof names / sizeof *names) {
            if (call->count++ != i)
                return FAIL(CUBE_ERROR_INVALID,
                            "cube_types, cube_config and cube_shared_bytes go after the arguments");
        } else if (*options[option]) {
            return FAIL(CUBE_ERROR_INVALID, "%s is given twice", names[option]);
        } else if (arguments[i].as.list.rank > CUBE__MAX_CONSTANTS) {
            return FAIL(CUBE_ERROR_INVALID, "%s has too many values", names[option]);
        } else {
            *options[option] = &arguments[i].as.list;
        }
    }
    return CUBE_OK;
}

const char *cube__feature_name(uint32_t bit) {
    static const char *const names[] = {"GPU",          "SM80",       "SM90",       "CPU",
                                        "SM90A",        "F64",        "ATOMICS_64", "PLANES",
                                        "EARLY_RETURN", "LONE_PLANES"};
    const size_t place = (size_t)__builtin_ctz(bit);
    return place < sizeof names / sizeof *names ? names[place] : "(unknown)";
}

cube_status cube__check_features(const cube_client *client, uint32_t needs) {
    const uint32_t missing = needs & ~client->info.features;
    return missing ? FAIL(CUBE_ERROR_UNSUPPORTED, "it needs CUBE_FEATURE_%s, which %s (%s) lacks",
                          cube__feature_name(missing), client->info.device, client->info.name)
                   : CUBE_OK;
}

static cube_status check_device(cube_client *client, const launch_plan *plan) {
    TRY(cube__check_features(client, plan->kernel->needs));
    if (plan->shared_bytes > client->info.max_shared_bytes)
        return FAIL(CUBE_ERROR_LIMIT, "cube_shared_bytes asks for %zu, and the limit is %zu",
                    plan->shared_bytes, client->info.max_shared_bytes);
    return client->backend->accept(client, plan->kernel);
}

cube_status cube__bind_arguments(cube_client *client, const cube_kernel *kernel,
                                 const launch_call *call, launch_plan *plan) {
    TRY(cube__choose_instance(kernel, call, &plan->kernel));
    plan->shared_bytes = call->shared ? call->shared->extents[0] : 0;
    return cube__pack_arguments(client, call, plan);
}

cube_status cube__dispatch(cube_client *client, launch_plan *plan) {
    TRY(check_device(client, plan));
    return plan->cubes[0] == 0 ? CUBE_OK : cube__submit(client, plan);
}

static cube_status launch_locked(cube_client *client, const cube_kernel *kernel,
                                 const cube_grid *grid, const cube_argument *arguments,
                                 size_t count) {
    launch_call call;
    launch_plan plan;
    TRY(cube__split_options(arguments, count, &call));
    if (kernel->flags & CUBE__LOADED)
        return ((const runtime_kernel *)kernel)->launch(client, kernel, &call, grid);
    TRY(cube__bind_arguments(client, kernel, &call, &plan));
    TRY(cube__settle_grid(client, &call, grid, &plan));
    return cube__dispatch(client, &plan);
}

cube_status cube_launch_boxed(cube_client *client, const cube_kernel *kernel, cube_grid grid,
                              const cube_argument *arguments, size_t count) {
    if (!kernel || (count > 0 && !arguments))
        return FAIL(CUBE_ERROR_INVALID, "cube_launch: the %s is NULL",
                    kernel ? "list of arguments" : "kernel");
    TRY(cube__within("cube_launch", cube__check_version(kernel)));
    TRY(cube__lock(client, "cube_launch"));
    const cube_status status =
        IN_DEFAULT_FLOAT_MODE(launch_locked(client, kernel, &grid, arguments, count));
    pthread_mutex_unlock(&client->lock);
    if (status != CUBE_OK)
        return FAIL(status, "kernel %s: %s", kernel->name, cube_last_error());
    return cube__sync_if_asked(client);
}
