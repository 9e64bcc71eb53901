/* Makes a shared object list its kernels, for `cube export` and for a module of the host. */
#ifndef CUBE_DETAIL_ABI_LISTING_H
#define CUBE_DETAIL_ABI_LISTING_H

/* It ends with a null pointer. */
CUBE__BEGIN_C
CUBE__API const struct cube_kernel *cube__exported[CUBE__MAX_EXPORTED + 1];
CUBE__END_C

#undef CUBE__ANNOUNCE
#define CUBE__ANNOUNCE(id) \
    __attribute__((constructor)) static void id##_announce(void) { \
        int at = 0; \
        while (at + 1 < CUBE__MAX_EXPORTED && cube__exported[at]) \
            at++; \
        cube__exported[at] = &id##_instance; \
    }

#endif
