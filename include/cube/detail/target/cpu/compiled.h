/* How cube_compile builds a file for the CPU or the simulator: as a shared object that lists its
 * kernels. src/host/module/host_code.h has the rest. */
#ifndef CUBE_DETAIL_TARGET_CPU_COMPILED_H
#define CUBE_DETAIL_TARGET_CPU_COMPILED_H

/* It ends with a null pointer. */
CUBE__API const struct cube_kernel *cube__exported[CUBE__MAX_EXPORTED + 1];

#undef CUBE__ANNOUNCE
#define CUBE__ANNOUNCE(id) \
    __attribute__((constructor)) static void id##_announce(void) { \
        int at = 0; \
        while (at + 1 < CUBE__MAX_EXPORTED && cube__exported[at]) \
            at++; \
        cube__exported[at] = &id##_instance; \
    }

#endif
