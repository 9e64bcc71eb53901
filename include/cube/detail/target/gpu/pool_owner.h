/* Whose need of the pool a line adds to: its kernel's, its generic instance's, or its file's. */
#ifndef CUBE_DETAIL_TARGET_GPU_POOL_OWNER_H
#define CUBE_DETAIL_TARGET_GPU_POOL_OWNER_H

#define CUBE__INSTANCE_OWNER char(*)[2 + CUBE__NUMBER(_NOW)][1 + CUBE__NUMBER(_SECTION)]
#define CUBE__HELPER_OWNER cube__pick<!CUBE__GENERIC_OPEN, void *, CUBE__INSTANCE_OWNER>

#define CUBE__NOTE_IN(variable, level, bytes, spare, hopper) \
    { \
        struct cube__Site; \
        (void)&variable< \
            cube__pick<CUBE__KERNEL_FLAGS == 0, CUBE__HELPER_OWNER, __typeof__(cube__owner)>, \
            cube__pick<(level) == CUBE__POOL_LEVELS, cube__Site, void>, (level), (bytes), (spare), \
            (hopper)>; \
    }

#endif
