/* The steps of a launch: choose an instance, pack its arguments, settle the grid. */
#ifndef CUBE_HOST_LAUNCH_LAUNCH_H
#define CUBE_HOST_LAUNCH_LAUNCH_H

#include "../tensor/memory.h"
#include "plan.h"

/* A launch's arguments, with the trailing options set apart. */
typedef struct launch_call {
    const cube_argument *arguments;
    size_t count;
    const cube_shape *types;
    const cube_shape *config;
    const cube_shape *shared;
} launch_call;

/* With the lock held: all of a launch that follows the splitting of its options. */
typedef cube_status launcher(cube_client *client, const cube_kernel *kernel,
                             const launch_call *call, const cube_grid *grid);

/* A descriptor that libcube made itself has the flag CUBE__LOADED, and lies in one of these. */
typedef struct runtime_kernel {
    cube_kernel kernel;
    launcher *launch;
} runtime_kernel;

/* With the lock held, the steps before and after cube__settle_grid. The first chooses the instance
 * and packs its arguments. The second checks that the device can run the plan, and submits it. */
cube_status cube__bind_arguments(cube_client *client, const cube_kernel *kernel,
                                 const launch_call *call, launch_plan *plan);
cube_status cube__dispatch(cube_client *client, launch_plan *plan);

/* Fills `call`, which then points into `arguments`. */
cube_status cube__split_options(const cube_argument *arguments, size_t count, launch_call *call);

/* Whether a view parameter takes a tensor of this dtype. */
bool cube__takes_dtype(const cube__parameter *parameter, const cube_tensor *tensor);

/* The first instance, in the file's order, that fits the call. */
cube_status cube__choose_instance(const cube_kernel *kernel, const launch_call *call,
                                  const cube_kernel **chosen);

/* The same, by cube_types and cube_config alone. */
cube_status cube__find_instance(const cube_kernel *kernel, const launch_call *call,
                                const cube_kernel **chosen);

/* "a tensor", or a number's value. */
text cube__argument_text(const cube_argument *argument);

/* Checks that a number fits a dtype that has arithmetic, and writes it. */
cube_status cube__pack_scalar(const cube_argument *argument, cube_dtype dtype, void *field);

/* With the lock held: checks each argument and writes it into plan->arguments. */
cube_status cube__pack_arguments(cube_client *client, const launch_call *call, launch_plan *plan);

/* Checks the grid and sets plan->cubes and plan->units. An empty grid gives no cubes on x. */
cube_status cube__settle_grid(const cube_client *client, const launch_call *call,
                              const cube_grid *grid, launch_plan *plan);

/* bulk_checks.c. For a parameter with a box, whose tensor has the right rank. */
cube_status cube__check_for_bulk(const cube__parameter *parameter, const region *found);

/* partition.c. A partition's tensor lies where a plain argument's does. */
bool cube__is_partition(const cube_argument *argument);
static inline bool cube__holds_tensor(const cube_argument *argument) {
    return argument->kind == CUBE__ARGUMENT_TENSOR || argument->kind >= CUBE__ARGUMENT_PARTITION;
}
/* False only for a partition and a cube_part of different shapes. */
bool cube__slab_fits(const cube__parameter *parameter, const cube_argument *argument);
cube_status cube__check_partition(const cube__parameter *parameter, const cube_argument *argument);
/* Sets the cubes of an inferred grid, and checks those of a persistent kernel. */
cube_status cube__count_cubes(const cube_client *client, const cube_kernel *kernel,
                              const launch_call *call, bool inferred, size_t *cubes);
cube_status cube__check_coverage(const cube_kernel *kernel, const launch_call *call,
                                 const size_t *cubes);

/* Puts the argument's number and name before the sentence, unless the status is CUBE_OK. */
cube_status cube__in_argument(const cube_kernel *kernel, size_t index, cube_status status);

/* launch.c. "SM90" for the lowest bit; and whether the device has all these cube_feature bits. */
const char *cube__feature_name(uint32_t bit);
cube_status cube__check_features(const cube_client *client, uint32_t needs);

#endif
