/* Each instance's description, and each note of what the pool must hold, as a variable of the
 * device's code. */
#ifndef CUBE_DETAIL_TARGET_GPU_DESCRIPTION_H
#define CUBE_DETAIL_TARGET_GPU_DESCRIPTION_H

#include "../../abi/description.h"
#include "pool_owner.h"

/* A file's helpers have 0, an instance's have under 2^16, and a kernel's body has more. */
template <class Owner> constexpr uint32_t cube__owner_number = 0;
template <size_t instance, size_t section>
constexpr uint32_t cube__owner_number<char (*)[instance][section]> = 256 * section + instance;

template <class Owner, class Site, uint32_t level, uint32_t bytes, uint32_t spare, bool hopper>
__device__ __attribute__((used))
cube__noted_need cube__pool_note = {cube__owner_number<Owner>, level, bytes, spare, hopper};

#undef CUBE__NOTE_NEED
#define CUBE__NOTE_NEED(...) CUBE__NOTE_IN(cube__pool_note, __VA_ARGS__)

#define CUBE__DESCRIPTION(name, id, ...) \
    template <> constexpr uint32_t cube__owner_number<id##_arguments *> = (1 << 16) + __COUNTER__; \
    extern "C" { \
    __device__ __attribute__((used)) cube__description id##_description = { \
        CUBE__DESCRIPTION_VERSION, \
        {cube__owner_number<id##_arguments *>, cube__owner_number<CUBE__INSTANCE_OWNER>, 0}, \
        id##_flags, \
        {CUBE__T_NUMBER, CUBE__U_NUMBER}, \
        CUBE__CONSTANT_COUNT, \
        {CUBE__CONSTANTS}, \
        sizeof(id##_arguments), \
        id##_needs, \
        {id##_x, id##_y, id##_z}, \
        {id##_cluster_x, id##_cluster_y, id##_cluster_z}, \
        id##_resident, \
        id##_group, \
        #name, \
        {CUBE__EACH(CUBE__AS_TEXT, ~, CUBE__NAME_LIST) ""}, \
        {CUBE__PASS(_ROW, id, __VA_ARGS__) CUBE__ZERO}}; \
    }

#endif
