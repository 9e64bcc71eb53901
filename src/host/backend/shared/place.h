/* Where a unit lies in its grid, for the unit itself and for its faults. */
#ifndef CUBE_HOST_BACKEND_SHARED_PLACE_H
#define CUBE_HOST_BACKEND_SHARED_PLACE_H

#include "../../launch/plan.h"

/* The place of a cube's unit, set to run that unit alone. */
cube__place cube__place_of(const launch_plan *plan, void *runtime, uint64_t cube, uint32_t unit);

/* Makes the place of a cube's first unit into that of another. */
void cube__move_to_unit(cube__place *first, uint32_t unit);

/* Fills in a fault's names, and one of its places. */
void cube__name_fault(cube_fault *fault, const launch_plan *plan, const char *view);
void cube__locate_fault(cube_fault_place *place, const launch_plan *plan, cube__site site,
                        uint64_t cube, uint32_t unit);

#endif
