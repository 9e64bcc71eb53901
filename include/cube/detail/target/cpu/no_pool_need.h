/* Without GPU code a launch has no pool to size: see cuda/pool_need.h. */
#ifndef CUBE_DETAIL_TARGET_CPU_NO_POOL_NEED_H
#define CUBE_DETAIL_TARGET_CPU_NO_POOL_NEED_H

#define CUBE__NOTE_NEED(level, bytes, spare, hopper) (void)0
#define CUBE__POOL_PROBE(id)
#define CUBE__POOL_FIELDS CUBE__NO_POOL_FIELDS

#endif
