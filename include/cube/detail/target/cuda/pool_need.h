/* How a launch learns what a tile kernel takes from its pool. In nvcc's host pass each operation
 * names a template, whose initialiser adds to the need of the kernel that the line is in. A line in
 * a helper adds to that of its generic instance, or of its file. */
#ifndef CUBE_DETAIL_TARGET_CUDA_POOL_NEED_H
#define CUBE_DETAIL_TARGET_CUDA_POOL_NEED_H

#include "../gpu/pool_owner.h"

namespace {
template <class Owner> cube__pool_need cube__need_of;

/* A level past the last is for bytes that are kept. `Site` makes each such line count. */
template <class Owner, class Site, uint32_t level, uint32_t bytes, uint32_t spare, bool hopper>
const bool cube__need_noted = [] {
    cube__pool_need &need = cube__need_of<Owner>;
    if (level == CUBE__POOL_LEVELS)
        need.kept += bytes;
    else if (need.levels[level % CUBE__POOL_LEVELS] < bytes)
        need.levels[level % CUBE__POOL_LEVELS] = bytes;
    need.spare = need.spare < spare ? spare : need.spare;
    need.hopper |= hopper;
    return true;
}();

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
template <int> __global__ void __launch_bounds__(CUBE__HOPPER_MARK) cube__probe() {}
#else
template <int> __global__ void __launch_bounds__(CUBE__PLANE) cube__probe() {}
#endif
} // namespace

#ifdef __CUDA_ARCH__
#define CUBE__NOTE_NEED(...) (void)0
#else
#define CUBE__NOTE_NEED(...) CUBE__NOTE_IN(cube__need_noted, __VA_ARGS__)
#endif

#define CUBE__POOL_PROBE(id) \
    static int id##_find_probe(void **handle) { \
        return cube__find_gpu_code(handle, (const void *)cube__probe<0>); \
    }
#define CUBE__POOL_FIELDS(id) \
    {&cube__need_of<id##_arguments *>, &cube__need_of<CUBE__INSTANCE_OWNER>, \
     &cube__need_of<void *>}, \
        CUBE__PROBE_FINDER(id)
#define CUBE__PROBE_FINDER(id) id##_find_probe

#endif
