/* Stands in for cuda/entry.h where a C compiler builds the kernel. */
#ifndef CUBE_DETAIL_TARGET_CPU_NO_GPU_ENTRY_H
#define CUBE_DETAIL_TARGET_CPU_NO_GPU_ENTRY_H

#define CUBE__GPU_ENTRY(name, id)
#define CUBE__GPU_FINDER(id) NULL

/* Tells cube_open before main that the GPU is not the device to pick. */
#define CUBE__ANNOUNCE(id) \
    __attribute__((constructor)) static void id##_announce(void) { \
        cube__note_host_kernel(CUBE__SIMULATING); \
    }

#endif
