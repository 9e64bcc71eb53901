/* Where a unit is. A unit is a thread, a plane a warp, and a cube a block. */
#ifndef CUBE_POSITION_H
#define CUBE_POSITION_H

#include "detail/kernel/unit.h"

/* The unit in its cube, and the cube's size in units: u32. Flat forms count x fastest. */
#define CUBE_UNIT_POS cube__unit()
#define CUBE_UNIT_POS_X cube__unit_at(0)
#define CUBE_UNIT_POS_Y cube__unit_at(1)
#define CUBE_UNIT_POS_Z cube__unit_at(2)
#define CUBE_DIM cube__units()
#define CUBE_DIM_X cube__units_on(0)
#define CUBE_DIM_Y cube__units_on(1)
#define CUBE_DIM_Z cube__units_on(2)

/* The cube in the grid, and the grid's size in cubes: usize. */
#define CUBE_POS cube__cube()
#define CUBE_POS_X cube__cube_at(0)
#define CUBE_POS_Y cube__cube_at(1)
#define CUBE_POS_Z cube__cube_at(2)
#define CUBE_COUNT (CUBE_COUNT_X * CUBE_COUNT_Y * CUBE_COUNT_Z)
#define CUBE_COUNT_X cube__cubes_on(0)
#define CUBE_COUNT_Y cube__cubes_on(1)
#define CUBE_COUNT_Z cube__cubes_on(2)

/* The unit in the grid: usize. The flat form is CUBE_POS * CUBE_DIM + UNIT_POS. */
#define CUBE_ABSOLUTE_POS cube__absolute()
#define CUBE_ABSOLUTE_POS_X (CUBE_POS_X * CUBE_DIM_X + CUBE_UNIT_POS_X)
#define CUBE_ABSOLUTE_POS_Y (CUBE_POS_Y * CUBE_DIM_Y + CUBE_UNIT_POS_Y)
#define CUBE_ABSOLUTE_POS_Z (CUBE_POS_Z * CUBE_DIM_Z + CUBE_UNIT_POS_Z)

/* Planes: u32. PLANE_DIM is the constant 32. */
#define CUBE_PLANE_DIM CUBE__PLANE
#define CUBE_PLANE_POS (CUBE_UNIT_POS / CUBE__PLANE)
#define CUBE_UNIT_POS_PLANE (CUBE_UNIT_POS % CUBE__PLANE)

#ifndef CUBE_NO_SHORT_NAMES
#define UNIT_POS CUBE_UNIT_POS
#define UNIT_POS_X CUBE_UNIT_POS_X
#define UNIT_POS_Y CUBE_UNIT_POS_Y
#define UNIT_POS_Z CUBE_UNIT_POS_Z
#define ABSOLUTE_POS CUBE_ABSOLUTE_POS
#define ABSOLUTE_POS_X CUBE_ABSOLUTE_POS_X
#define ABSOLUTE_POS_Y CUBE_ABSOLUTE_POS_Y
#define ABSOLUTE_POS_Z CUBE_ABSOLUTE_POS_Z
#define PLANE_DIM CUBE_PLANE_DIM
#define PLANE_POS CUBE_PLANE_POS
#define UNIT_POS_PLANE CUBE_UNIT_POS_PLANE
#endif

#endif
