/* Shape classes: calls that are alike enough to share an answer. */
#include <string.h>

#include "cache.h"

/* Addresses and strides matter to vector accesses. Extents matter to tiles: a row that forgets the
 * last, partial tile is right only on the extents that its tile divides. */
enum { WIDEST_VECTOR = 16, WIDEST_TILE = 1024 };

/* How often 2 divides the value, up to a power of two. */
static uint64_t evenness(uint64_t value, uint64_t most) {
    return (uint64_t)__builtin_ctzll(value | most);
}

/* One class each for 0, 1, 2, 3 to 4, 5 to 8, and so on. */
static uint64_t magnitude(uint64_t value) {
    return value < 2 ? value : (uint64_t)(65 - __builtin_clzll(value - 1));
}

static uint64_t mix_tensor(uint64_t hash, const region *found) {
    const cube_tensor *tensor = found->tensor;
    hash = cube__mix(hash, (uint64_t)tensor->dtype << 32 | tensor->cube__private.flags);
    hash = cube__mix(hash, (uint64_t)tensor->rank << 16 |
                               evenness((uintptr_t)found->begin, WIDEST_VECTOR) << 8 |
                               cube__is_contiguous(tensor));
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        const size_t extent = tensor->shape[axis];
        const size_t stride = tensor->strides[axis];
        const uint64_t step = stride < 2 ? stride : 2 + evenness(stride, WIDEST_VECTOR);
        hash = cube__mix(hash, magnitude(extent) << 16 | evenness(extent, WIDEST_TILE) << 8 | step);
    }
    return hash;
}

static uint64_t mix_argument(uint64_t hash, const cube_argument *argument, const region *found) {
    const bool is_integer =
        argument->kind == CUBE__ARGUMENT_SIGNED || argument->kind == CUBE__ARGUMENT_UNSIGNED;
    if (is_integer)
        return cube__mix(hash, magnitude(argument->as.integer) << 8 | CUBE__ARGUMENT_SIGNED);
    hash = cube__mix(hash, argument->kind);
    return found->tensor ? mix_tensor(hash, found) : hash;
}

static uint64_t mix_settings(uint64_t hash, const tune_call *call) {
    const cube_grid *grid = call->grid;
    const launch_call *launch = &call->launch;
    uint64_t tolerance;
    memcpy(&tolerance, &call->options->tolerance, sizeof tolerance);
    hash = cube__mix(hash, call->options->tag);
    hash = cube__mix(hash, tolerance);
    hash = cube__mix(hash, call->options->workspaces);
    hash = cube__mix(hash, grid->cube__kind << 24 | magnitude(grid->cubes.x) << 16 |
                               magnitude(grid->cubes.y) << 8 | magnitude(grid->cubes.z));
    hash = cube__mix(hash, grid->units.x << 32 | grid->units.y << 16 | grid->units.z);
    hash = cube__mix(hash, magnitude(launch->shared ? launch->shared->extents[0] : 0));
    for (size_t i = 0; launch->types && i < launch->types->rank; i++)
        hash = cube__mix(hash, launch->types->extents[i]);
    return hash;
}

cube_status cube__classify(const tune_call *call, uint64_t *shape_class) {
    region regions[CUBE__MAX_PARAMETERS];
    pthread_mutex_lock(&call->client->lock);
    const cube_status status = cube__resolve_arguments(call, regions);
    pthread_mutex_unlock(&call->client->lock);
    TRY(status);
    uint64_t hash = cube__mix(0, call->launch.count);
    for (size_t i = 0; i < call->launch.count; i++) {
        hash = mix_argument(hash, &call->launch.arguments[i], &regions[i]);
        for (size_t earlier = 0; earlier < i && regions[i].begin; earlier++)
            if (regions[earlier].begin && cube__overlap(&regions[earlier], &regions[i]))
                hash = cube__mix(hash, earlier);
    }
    *shape_class = mix_settings(hash, call);
    return CUBE_OK;
}
