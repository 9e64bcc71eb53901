/* Operations across all units of a cube, in the order of UNIT_POS. They mirror those of plane.h.
 * Every unit must make the same call. Each is also a cube_sync, and calls may follow one another.
 */
#ifndef CUBE_OPS_BLOCK_H
#define CUBE_OPS_BLOCK_H

#include "../detail/sync/collective.h"

#define cube_block_sum(value) CUBE__COLLECT(true, CUBE__REDUCE, CUBE__ADD, value)
#define cube_block_prod(value) CUBE__COLLECT(true, CUBE__REDUCE, CUBE__MULTIPLY, value)
#define cube_block_min(value) CUBE__COLLECT(true, CUBE__REDUCE, CUBE__MIN, value)
#define cube_block_max(value) CUBE__COLLECT(true, CUBE__REDUCE, CUBE__MAX, value)

#define cube_block_inclusive_sum(value) CUBE__COLLECT(true, CUBE__INCLUSIVE, CUBE__ADD, value)
#define cube_block_inclusive_prod(value) CUBE__COLLECT(true, CUBE__INCLUSIVE, CUBE__MULTIPLY, value)
#define cube_block_inclusive_min(value) CUBE__COLLECT(true, CUBE__INCLUSIVE, CUBE__MIN, value)
#define cube_block_inclusive_max(value) CUBE__COLLECT(true, CUBE__INCLUSIVE, CUBE__MAX, value)

#define cube_block_exclusive_sum(value) CUBE__COLLECT(true, CUBE__EXCLUSIVE, CUBE__ADD, value)
#define cube_block_exclusive_prod(value) CUBE__COLLECT(true, CUBE__EXCLUSIVE, CUBE__MULTIPLY, value)
#define cube_block_exclusive_min(value) CUBE__COLLECT(true, CUBE__EXCLUSIVE, CUBE__MIN, value)
#define cube_block_exclusive_max(value) CUBE__COLLECT(true, CUBE__EXCLUSIVE, CUBE__MAX, value)

#define cube_block_any(condition) ((bool)cube_block_max((condition) ? 1 : 0))
#define cube_block_all(condition) ((bool)cube_block_min((condition) ? 1 : 0))

#endif
