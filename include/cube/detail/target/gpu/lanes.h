/* A GPU takes a vector lane by lane: see view/vector_lanes.h. */
#ifndef CUBE_DETAIL_TARGET_GPU_LANES_H
#define CUBE_DETAIL_TARGET_GPU_LANES_H

#define CUBE__CONVERTS_QUICKLY(to, from, count) false
#define cube__convert_run(...) (void)0
#define cube__copy_run(...) false
#define cube__dot_run(...) false
#define cube__look_up_run(...) false
#define cube__widen_lone_f16 cube__widen_f16

#define CUBE__SHUFFLE_LANES(result, a, b, ...) \
    CUBE__EACH(CUBE__PICK_LANE, (result, a, b), __VA_ARGS__)
#define CUBE__PICK_LANE(c, lane, index) \
    CUBE__FIRST c[lane] = ((index) < CUBE__LANES(CUBE__SECOND c) \
                               ? CUBE__SECOND c \
                               : CUBE__THIRD c)[(index) % CUBE__LANES(CUBE__SECOND c)];

#endif
