/* A call of cube_tune, and the rows that it chooses among. */
#ifndef CUBE_HOST_TUNE_TUNE_H
#define CUBE_HOST_TUNE_TUNE_H

#include <cube/tune.h>

#include "../launch/launch.h"
#include "../launch/origin.h"

/* One config of a cube_config_space. */
typedef struct space_row {
    cube_kernel stand_in; /* has only its constants */
    cube_tune_row row;
    cube_module *module;
    const cube_kernel *kernel; /* null if it was skipped, or did not compile */
    cube_status status;
    text reason;
} space_row;

typedef struct tune_call {
    cube_client *client;
    const cube_tune_options *options;
    const cube_kernel *kernel;
    const cube_grid *grid;
    launch_call launch;
    const space_row *rows; /* that are searched in place of the kernel's own, or null */
    size_t row_count;
} tune_call;

/* The row that won, and its time. */
typedef struct answer {
    const cube_kernel *instance;
    double seconds;
} answer;

/* tune.c. Checks the options and the arguments, and finds their class. */
cube_status cube__begin_tuning(tune_call *call, const cube_argument *arguments, size_t count,
                               uint64_t *shape_class);

/* A cached row that suits the call, if there is one. The class may move on to another. */
cube_tune_source cube__recall_usable(const tune_call *call, uint64_t *shape_class, answer *winner,
                                     cube_tune_row *row);
cube_tune_result cube__result_of(answer winner, const cube_tune_row *row, cube_tune_source source);

/* config.c. The build that a kernel is from, which for a module's is that module. */
code_origin cube__build_of(const cube_kernel *kernel);

/* The instance's row, after the caller's `prepare`. */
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
cube_status cube__search_configs(const tune_call *call, answer *winner, cube_tune_row *row);

#endif
