/* From a row of CUBE_CONFIGS to a launch. */
#include <string.h>

#include "../module/module.h"
#include "tune.h"

code_origin cube__build_of(const cube_kernel *kernel) {
    return kernel->flags & CUBE__LOADED ? cube__entry_of(kernel)->module->origin
                                        : cube__origin_of(kernel);
}

cube_tune_row cube__prepare_row(const tune_call *call, const cube_kernel *instance) {
    const cube_shape *shared = call->launch.shared;
    cube_tune_row row = {.constant_count = instance->constant_count,
                         .grid = *call->grid,
                         .shared_bytes = shared ? shared->extents[0] : 0};
    memcpy(row.constants, instance->constants, sizeof row.constants);
    if (call->options->prepare)
        call->options->prepare(&row, call->options->context);
    return row;
}

cube_shape cube__config_of(const cube_kernel *instance) {
    cube_shape config = {.rank = instance->constant_count};
    memcpy(config.extents, instance->constants, config.rank * sizeof *config.extents);
    return config;
}

/* The row sets each partition's shape, so the shapes that were given must not sway the choice. */
cube_status cube__instance_for(const tune_call *call, const cube_shape *config,
                               const cube_kernel **instance) {
    cube_argument plain[CUBE__MAX_PARAMETERS];
    launch_call launch = call->launch;
    memcpy(plain, launch.arguments, launch.count * sizeof *plain);
    for (size_t i = 0; i < launch.count; i++)
        if (cube__is_partition(&plain[i]))
            plain[i].kind = CUBE__ARGUMENT_TENSOR;
    launch.arguments = plain;
    launch.config = config;
    return cube__choose_instance(call->kernel, &launch, instance);
}

void cube__cut_parts(const cube_kernel *instance, cube_argument *arguments, size_t count) {
    for (size_t i = 0; i < count; i++) {
        const cube__parameter *parameter = &instance->parameters[i];
        cube_shape *slab = &arguments[i].as.partition.slab;
        if (parameter->kind != CUBE__PART || !cube__holds_tensor(&arguments[i]))
            continue;
        if (arguments[i].kind == CUBE__ARGUMENT_TENSOR)
            arguments[i].kind = CUBE__ARGUMENT_PARTITION;
        *slab = (cube_shape){.rank = parameter->rank};
        memcpy(slab->extents, parameter->details, slab->rank * sizeof *slab->extents);
    }
}

bool cube__grid_fits(const tune_call *call, const cube_kernel *instance, const cube_tune_row *row) {
    cube_argument cut[CUBE__MAX_PARAMETERS];
    launch_call launch = call->launch;
    launch_plan plan;
    plan.kernel = instance;
    if (instance->flags & CUBE__TILED) {
        memcpy(cut, launch.arguments, launch.count * sizeof *cut);
        cube__cut_parts(instance, cut, launch.count);
        launch.arguments = cut;
    }
    return row->shared_bytes <= call->client->info.max_shared_bytes &&
           cube__settle_grid(call->client, &launch, &row->grid, &plan) == CUBE_OK;
}

cube_status cube__resolve_arguments(const tune_call *call, region *regions) {
    for (size_t i = 0; i < call->launch.count; i++) {
        const cube_argument *argument = &call->launch.arguments[i];
        regions[i] = (region){0};
        if (!cube__holds_tensor(argument))
            continue;
        const cube_status status = cube__resolve(call->client, &argument->as.tensor, &regions[i]);
        if (status != CUBE_OK)
            return FAIL(status, "argument %zu: %s", i + 1, cube_last_error());
    }
    return CUBE_OK;
}
