/* A kernel's entry point in the simulator. */
#ifndef CUBE_DETAIL_TARGET_SIM_ENTRY_H
#define CUBE_DETAIL_TARGET_SIM_ENTRY_H

/* Any file with the simulator's flags makes it the default, so a kernel that was compiled without
 * them is refused, and does not pass unchecked on the CPU. */
__attribute__((constructor)) static void cube__announce_simulator(void) {
    cube__note_host_kernel(true);
}

/* Only kernels get the instruction, so the host code round them computes as it did. */
#if defined CUBE_SIM_FUSED && defined __x86_64__
#define CUBE__FUSING __attribute__((target("fma")))
#else
#define CUBE__FUSING
#endif

/* One call runs one unit. */
#define CUBE__HOST_ENTRIES(id, covers) \
    CUBE__FUSING static void id##_baseline(const void *cube__packed, \
                                           const cube__place *cube__first) { \
        cube__here = *cube__first; \
        if (id##_built) \
            id##_run((const id##_arguments *)cube__packed); \
    }
#define CUBE__HOST_TABLE(id) \
    { id##_baseline, NULL, NULL }

#endif
