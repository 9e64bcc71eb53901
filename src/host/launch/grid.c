/* Turning a cube_grid into cubes and units, within the limits that every backend shares. */
#include <string.h>

#include "launch.h"

enum { DEFAULT_UNITS = 256 };

static size_t divide_up(size_t count, size_t step) {
    return count / step + (count % step != 0);
}

static cube_status check_limits(const char *what, const size_t *sizes, const size_t *limits) {
    for (int axis = 0; axis < 3; axis++)
        if (sizes[axis] > limits[axis])
            return FAIL(CUBE_ERROR_LIMIT, "the grid has %lld %s on axis %c, and the limit is %zu",
                        (long long)sizes[axis], what, "xyz"[axis], limits[axis]);
    return CUBE_OK;
}

static cube_status check_units(const size_t *units, const size_t *fixed) {
    TRY(check_limits("units", units, (const size_t[]){MAX_UNITS, MAX_UNITS, MAX_UNITS_Z}));
    const size_t total = units[0] * units[1] * units[2];
    if (total > MAX_UNITS)
        return FAIL(CUBE_ERROR_LIMIT, "a cube of %s has %zu units, and the limit is %d",
                    cube__sizes_text(units, 3).chars, total, MAX_UNITS);
    if (total && fixed[0] && (units[0] != fixed[0] || units[1] != fixed[1] || units[2] != fixed[2]))
        return FAIL(CUBE_ERROR_INVALID, "the grid gives each cube %s units, but cube_units is %s",
                    cube__sizes_text(units, 3).chars, cube__sizes_text(fixed, 3).chars);
    return CUBE_OK;
}

static cube_status check_clusters(const size_t *cubes, const uint32_t *cluster) {
    for (int axis = 0; axis < 3 && cluster[0]; axis++)
        if (cubes[axis] % cluster[axis] != 0)
            return FAIL(
                CUBE_ERROR_INVALID,
                "the grid has %zu cubes on axis %c, which is no multiple of cube_cluster's %u",
                cubes[axis], "xyz"[axis], cluster[axis]);
    return CUBE_OK;
}

cube_status cube__settle_grid(const cube_client *client, const launch_call *call,
                              const cube_grid *grid, launch_plan *plan) {
    const size_t fixed[3] = {plan->kernel->units[0], plan->kernel->units[1],
                             plan->kernel->units[2]};
    size_t cubes[3] = {grid->cubes.x, grid->cubes.y, grid->cubes.z};
    size_t units[3] = {grid->units.x, grid->units.y, grid->units.z};
    const bool tiled = plan->kernel->flags & CUBE__TILED;
    const bool inferred = grid->cube__kind == CUBE__GRID_INFERRED;
    if (inferred || grid->cube__kind == CUBE__GRID_BLOCKS) {
        if (!fixed[0])
            return FAIL(CUBE_ERROR_INVALID,
                        "cube_blocks and cube_infer need a kernel with cube_units; use cube_grid");
        memcpy(units, fixed, sizeof units);
    } else if (grid->cube__kind == CUBE__GRID_OVER) {
        if (tiled)
            return FAIL(CUBE_ERROR_INVALID,
                        "cube_over counts units; a tile kernel takes cube_infer or cube_blocks");
        const size_t count = cubes[0];
        if (count > INT64_MAX)
            return FAIL(CUBE_ERROR_INVALID, "cube_over(%lld) is negative", (long long)count);
        units[0] =
            count < DEFAULT_UNITS ? divide_up(count, CUBE__PLANE) * CUBE__PLANE : DEFAULT_UNITS;
        for (int axis = 0; axis < 3 && fixed[0]; axis++)
            units[axis] = fixed[axis];
        cubes[0] = count ? divide_up(count, units[0] * units[1] * units[2]) : 0;
    }
    if (tiled || inferred) {
        TRY(cube__count_cubes(client, plan->kernel, call, inferred, cubes));
        TRY(cube__check_coverage(plan->kernel, call, cubes));
    }
    TRY(check_limits("cubes", cubes, (const size_t[]){MAX_CUBES_X, MAX_CUBES_YZ, MAX_CUBES_YZ}));
    TRY(check_units(units, fixed));
    TRY(check_clusters(cubes, plan->kernel->cluster));
    bool empty = false;
    for (int axis = 0; axis < 3; axis++) {
        plan->cubes[axis] = (uint32_t)cubes[axis];
        plan->units[axis] = (uint32_t)units[axis];
        empty = empty || cubes[axis] == 0 || units[axis] == 0;
    }
    if (empty)
        plan->cubes[0] = 0;
    return CUBE_OK;
}
