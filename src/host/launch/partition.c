/* Partitions, and the grids that they allow. */
#include <string.h>

#include "launch.h"

/* A persistent kernel with no cube_resident gets this many cubes for each multiprocessor. */
enum { DEFAULT_RESIDENT = 4 };

bool cube__is_partition(const cube_argument *argument) {
    return argument->kind == CUBE__ARGUMENT_PARTITION || argument->kind == CUBE__ARGUMENT_PREFIX;
}

bool cube__slab_fits(const cube__parameter *parameter, const cube_argument *argument) {
    const cube_shape *slab = &argument->as.partition.slab;
    return parameter->kind != CUBE__PART || !cube__is_partition(argument) ||
           (slab->rank == parameter->rank &&
            memcmp(slab->extents, parameter->details, slab->rank * sizeof(size_t)) == 0);
}

static text slab_text(const void *extents, size_t rank) {
    text spelled = {"["};
    for (size_t axis = 0; axis < rank && axis < CUBE_MAX_RANK; axis++) {
        const uint64_t extent = ((const uint64_t *)extents)[axis];
        cube__append(&spelled, "%s", axis ? ", " : "");
        if (extent == UINT64_MAX)
            cube__append(&spelled, "CUBE_ALL");
        else
            cube__append(&spelled, "%lld", (long long)extent);
    }
    cube__append(&spelled, "]");
    return spelled;
}

cube_status cube__check_partition(const cube__parameter *parameter, const cube_argument *argument) {
    const cube_shape *slab = &argument->as.partition.slab;
    const bool is_part = parameter->kind == CUBE__PART;
    if (!is_part && cube__is_partition(argument))
        return FAIL(CUBE_ERROR_INVALID, "a partition is given, but the parameter is no cube_part");
    if (is_part && !cube__is_partition(argument) && !cube_is_none(argument->as.tensor))
        return FAIL(CUBE_ERROR_INVALID, "a cube_part takes a cube_partition, with the shape %s",
                    slab_text(parameter->details, parameter->rank).chars);
    if (!cube__slab_fits(parameter, argument))
        return FAIL(CUBE_ERROR_INVALID,
                    "the partition's shape %s does not match the cube_part's %s",
                    slab_text(slab->extents, slab->rank).chars,
                    slab_text(parameter->details, parameter->rank).chars);
    return CUBE_OK;
}

/* The block grid of an argument. False unless it is a partition of a tensor that is present. */
static bool block_grid(const cube_argument *argument, size_t *blocks) {
    const cube_tensor *tensor = &argument->as.partition.tensor;
    if (!cube__is_partition(argument) || cube_is_none(*tensor))
        return false;
    for (size_t axis = 0; axis < 3; axis++) {
        const size_t slab =
            axis < tensor->rank ? argument->as.partition.slab.extents[axis] : SIZE_MAX;
        blocks[axis] =
            slab == SIZE_MAX ? 1 : tensor->shape[axis] / slab + (tensor->shape[axis] % slab != 0);
    }
    return true;
}

/* The block grid that all the whole partitions share. */
static cube_status infer(const cube_kernel *kernel, const launch_call *call, size_t *cubes) {
    const char *from = NULL;
    const char *prefix = NULL;
    for (size_t i = 0; i < call->count; i++) {
        const char *name = kernel->parameters[i].name;
        size_t blocks[3];
        if (!block_grid(&call->arguments[i], blocks))
            continue;
        if (call->arguments[i].kind == CUBE__ARGUMENT_PREFIX) {
            prefix = name;
        } else if (!from) {
            from = name;
            memcpy(cubes, blocks, sizeof blocks);
        } else if (memcmp(cubes, blocks, sizeof blocks) != 0) {
            return FAIL(
                CUBE_ERROR_INVALID, "the block grid %s of '%s' does not match the %s of '%s'",
                cube__sizes_text(blocks, 3).chars, name, cube__sizes_text(cubes, 3).chars, from);
        }
    }
    if (prefix && (!from || kernel->group))
        return FAIL(
            CUBE_ERROR_INVALID,
            "'%s' is a partial-coverage binding, which bounds a grid and does not define one; %s",
            prefix, kernel->group ? "a persistent kernel takes cube_partition" : "use cube_blocks");
    return from ? CUBE_OK
                : FAIL(CUBE_ERROR_INVALID, "there is no cube_partition to infer a grid from");
}

cube_status cube__check_coverage(const cube_kernel *kernel, const launch_call *call,
                                 const size_t *cubes) {
    for (size_t i = 0; i < call->count && !kernel->group; i++) {
        const bool whole = call->arguments[i].kind == CUBE__ARGUMENT_PARTITION;
        size_t blocks[3];
        for (int axis = 0; axis < 3 && block_grid(&call->arguments[i], blocks); axis++)
            if (whole ? cubes[axis] != blocks[axis] : cubes[axis] > blocks[axis])
                return cube__in_argument(
                    kernel, i,
                    FAIL(CUBE_ERROR_INVALID, "the grid %s %s the block grid %s on axis %d",
                         cube__sizes_text(cubes, 3).chars, whole ? "does not match" : "exceeds",
                         cube__sizes_text(blocks, 3).chars, axis));
    }
    return CUBE_OK;
}

cube_status cube__count_cubes(const cube_client *client, const cube_kernel *kernel,
                              const launch_call *call, bool inferred, size_t *cubes) {
    size_t blocks[3];
    if (!kernel->group)
        return inferred ? infer(kernel, call, cubes) : CUBE_OK;
    TRY(infer(kernel, call, blocks));
    const size_t total = blocks[0] * blocks[1] * blocks[2];
    const size_t resident = kernel->resident ? kernel->resident : DEFAULT_RESIDENT;
    const size_t room =
        client->info.processors * (client->info.backend == CUBE_BACKEND_CPU ? 1 : resident);
    if (inferred) {
        cubes[0] = total < room ? total : room;
        cubes[1] = cubes[2] = 1;
    } else if (cubes[1] != 1 || cubes[2] != 1 || (cubes[0] == 0 && total > 0)) {
        return FAIL(CUBE_ERROR_INVALID,
                    "a persistent kernel takes at least one cube, on x alone, and the grid is %s",
                    cube__sizes_text(cubes, 3).chars);
    } else if (total == 0) {
        cubes[0] = 0;
    }
    return CUBE_OK;
}
