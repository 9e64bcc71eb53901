/* What units get back from a plane or cube-wide operation, on the CPU and in the simulator. */
#ifndef CUBE_HOST_BACKEND_SHARED_COLLECTIVE_H
#define CUBE_HOST_BACKEND_SHARED_COLLECTIVE_H

#include "../../core/client.h"

/* Replaces the `bits` of each of `count` units with its result. `present` has one word for each
 * plane among them, with a bit for each unit that came. `how` is any of their meetings. */
void cube__settle_meeting(cube__meeting how, cube__meeting *units, const uint32_t *present,
                          uint32_t count);

#endif
