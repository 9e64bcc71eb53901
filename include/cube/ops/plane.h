/* Operations across the 32 units of a plane. Every unit of the plane must make the same call, and
 * each gets a result. A partial last plane works with the units it has. None of these orders
 * memory: cube_plane_sync does. */
#ifndef CUBE_OPS_PLANE_H
#define CUBE_OPS_PLANE_H

#include "../detail/sync/collective.h"

/* These take a number, or a vector, whose lanes stay apart. Integers wrap, and NaN propagates. */
#define cube_plane_sum(value) CUBE__COLLECT(false, CUBE__REDUCE, CUBE__ADD, value)
#define cube_plane_prod(value) CUBE__COLLECT(false, CUBE__REDUCE, CUBE__MULTIPLY, value)
#define cube_plane_min(value) CUBE__COLLECT(false, CUBE__REDUCE, CUBE__MIN, value)
#define cube_plane_max(value) CUBE__COLLECT(false, CUBE__REDUCE, CUBE__MAX, value)

/* Over the units up to and including this one. */
#define cube_plane_inclusive_sum(value) CUBE__COLLECT(false, CUBE__INCLUSIVE, CUBE__ADD, value)
#define cube_plane_inclusive_prod(value) \
    CUBE__COLLECT(false, CUBE__INCLUSIVE, CUBE__MULTIPLY, value)
#define cube_plane_inclusive_min(value) CUBE__COLLECT(false, CUBE__INCLUSIVE, CUBE__MIN, value)
#define cube_plane_inclusive_max(value) CUBE__COLLECT(false, CUBE__INCLUSIVE, CUBE__MAX, value)

/* Over the units before this one. The first gets 0, 1, or the type's highest or lowest value. */
#define cube_plane_exclusive_sum(value) CUBE__COLLECT(false, CUBE__EXCLUSIVE, CUBE__ADD, value)
#define cube_plane_exclusive_prod(value) \
    CUBE__COLLECT(false, CUBE__EXCLUSIVE, CUBE__MULTIPLY, value)
#define cube_plane_exclusive_min(value) CUBE__COLLECT(false, CUBE__EXCLUSIVE, CUBE__MIN, value)
#define cube_plane_exclusive_max(value) CUBE__COLLECT(false, CUBE__EXCLUSIVE, CUBE__MAX, value)

/* A u32 whose bit i is set if the condition holds in lane i; and whether it holds in any, or all.
 */
#define cube_plane_ballot(condition) cube__ballot(CUBE__HERE, (condition))
#define cube_plane_any(condition) ((bool)(cube_plane_ballot(condition) != 0))
#define cube_plane_all(condition) ((bool)(cube_plane_ballot(!(condition)) == 0))

/* True in one unit of the plane: its first. */
#define cube_plane_elect() ((bool)(cube_plane_ballot(true) && cube__lane_of_unit() == 0))

/* Another lane's value, of any type. Where that lane does not exist, a unit keeps its own. */
#define cube_plane_shuffle(value, lane) CUBE__SHUFFLE_FROM(value, lane, cube__amount)
#define cube_plane_broadcast(value, lane) cube_plane_shuffle(value, lane)
#define cube_plane_shuffle_xor(value, mask) \
    CUBE__SHUFFLE_FROM(value, mask, cube__lane_of_unit() ^ cube__amount)
#define cube_plane_shuffle_up(value, distance) \
    CUBE__SHUFFLE_FROM(value, distance, cube__lane_of_unit() - cube__amount)
#define cube_plane_shuffle_down(value, distance) \
    CUBE__SHUFFLE_FROM(value, distance, cube__lane_of_unit() + cube__amount)

#endif
