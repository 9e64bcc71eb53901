/* A call of cube_tune, and the rows that it chooses among. */
#ifndef CUBE_HOST_TUNE_TUNE_H
#define CUBE_HOST_TUNE_TUNE_H

#include <cube/tune.h>

#include "../launch/launch.h"

typedef struct tune_call {
    cube_client *client;
    const cube_tune_options *options;
    const cube_kernel *kernel;
    const cube_grid *grid;
    launch_call launch;
} tune_call;

/* The row that won, and its time. */
typedef struct answer {
    const cube_kernel *instance;
    double seconds;
} answer;

/* config.c. The instance's row, after the caller's `prepare`. */
cube_tune_row cube__prepare_row(const tune_call *call, const cube_kernel *instance);

/* The instance that the call would launch with this cube_config. */
cube_status cube__instance_for(const tune_call *call, const cube_shape *config,
                               const cube_kernel **instance);

/* Makes each tensor that goes to a cube_part a partition of the part's shape. */
void cube__cut_parts(const cube_kernel *instance, cube_argument *arguments, size_t count);

/* Whether a launch would take the row's grid. */
bool cube__grid_fits(const tune_call *call, const cube_kernel *instance, const cube_tune_row *row);

/* The instance's constants, as cube_config holds them. */
cube_shape cube__config_of(const cube_kernel *instance);

/* With the lock held: finds where each argument lies. One with no elements has null ends. */
cube_status cube__resolve_arguments(const tune_call *call, region *regions);

/* search.c. Checks and times every row. */
cube_status cube__hold_contest(const tune_call *call, answer *winner, cube_tune_row *row);

#endif
