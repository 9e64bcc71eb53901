/* Shared memory and atomics on the CPU. */
#ifndef CUBE_DETAIL_TARGET_CPU_MEMORY_H
#define CUBE_DETAIL_TARGET_CPU_MEMORY_H

CUBE__INLINE void cube__trace(cube__site site, cube__origin origin, int kind, const void *address,
                              size_t size, size_t count) {
    const bool in_shared = origin.flags & CUBE__IN_SHARED;
    const cube__access access = {site,           origin.name,     (char *)address,
                                 (uint32_t)size, (uint32_t)count, (uint8_t)kind,
                                 in_shared};
    if (CUBE__SIMULATING) {
        cube__place *const mine = (cube__place *)cube__here.runtime;
        if (cube__sim_access(mine, &access))
            cube__here = *mine;
    } else if (origin.flags & CUBE__DYNAMIC) {
        /* Views of other types share these bytes, which C's rules on aliasing would deny. */
        __asm__ volatile("" ::: "memory");
    }
}

/* The processor follows a longer run by itself. */
CUBE__INLINE void cube__prefetch(const void *first, size_t bytes) {
    for (size_t at = 0; !CUBE__SIMULATING && cube__unit() == 0 && at < bytes && at < 1024; at += 64)
        __builtin_prefetch((const char *)first + at, 0, 2);
}

CUBE__INLINE void *cube__find_shared(cube__site site, const char *name, const void *key,
                                     size_t *bytes) {
    CUBE__KEEPING_SET(void *const memory = CUBE__RUNTIME(shared)(
                          cube__here.runtime, cube__here.unit, site, name, key, bytes));
    return memory;
}

CUBE__INLINE void *cube__static_shared(cube__site site, const char *name, const void *key,
                                       size_t bytes) {
    return cube__find_shared(site, name, key, &bytes);
}

/* The address of a static variable names the declaration, for all units alike. */
#define CUBE__SHARED_MEMORY(pointer, name, bytes) \
    static char CUBE__CAT(pointer, _key); \
    void *const pointer = cube__static_shared(CUBE__HERE, name, &CUBE__CAT(pointer, _key), bytes)

CUBE__INLINE void *cube__dynamic_shared(cube__site site, const char *name, size_t *bytes) {
    return cube__find_shared(site, name, NULL, bytes);
}

#define cube__aligned_dynamic_shared cube__dynamic_shared

CUBE__INLINE uint32_t cube__shared_offset(const void *address) {
    return (uint32_t)(uintptr_t)address;
}

/* Where an element really lies. */
CUBE__INLINE void *cube__swizzled(cube__origin origin, const void *address) {
    if (!(origin.flags & CUBE__SWIZZLED))
        return (void *)address;
    const uint32_t offset = cube__shared_offset(address);
    return (char *)address + ((int64_t)CUBE__SWIZZLE(offset) - offset);
}

/* A cube's units share one thread, so shared memory needs no fence and no locked instruction. */
CUBE__INLINE void cube__fence(cube__site site, cube_order order, bool in_shared) {
    (void)site;
    if (CUBE__SIMULATING)
        cube__sim_fence(cube__here.runtime, order, in_shared);
    else if (!in_shared)
        __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

CUBE__INLINE void cube__full_fence(cube__site site) {
    if (CUBE__SIMULATING)
        cube__fence(site, CUBE_ACQ_REL, false);
    else
        __atomic_thread_fence(__ATOMIC_SEQ_CST);
}

/* Runs `action` with `Bits` naming the unsigned type of that size. */
#define CUBE__BY_WIDTH(bytes, action) \
    do { \
        if ((bytes) == 8) { \
            action(uint64_t); \
        } else if ((bytes) == 4) { \
            action(uint32_t); \
        } else if ((bytes) == 2) { \
            action(uint16_t); \
        } else { \
            action(uint8_t); \
        } \
    } while (0)

CUBE__INLINE uint64_t cube__atomic_read(const void *cell, size_t bytes) {
#define CUBE__READ_AS(Bits) return __atomic_load_n((const Bits *)cell, __ATOMIC_RELAXED)
    CUBE__BY_WIDTH(bytes, CUBE__READ_AS);
}

CUBE__INLINE uint64_t cube__atomic_load(cube__site site, cube__origin origin, const void *cell,
                                        size_t bytes) {
    if (!CUBE__SIMULATING)
        return cube__atomic_read(cell, bytes);
    const bool in_shared = origin.flags & CUBE__IN_SHARED;
    const cube__access access = {site, origin.name,       (char *)cell, (uint32_t)bytes,
                                 1,    CUBE__ATOMIC_READ, in_shared};
#define CUBE__LOAD_AS(Bits) \
    Bits value; \
    cube__sim_atomic_load(cube__here.runtime, &access, &value); \
    return value
    CUBE__BY_WIDTH(bytes, CUBE__LOAD_AS);
}

CUBE__INLINE void cube__atomic_write(void *cell, size_t bytes, uint64_t word) {
#define CUBE__WRITE_AS(Bits) __atomic_store_n((Bits *)cell, (Bits)word, __ATOMIC_RELAXED)
    CUBE__BY_WIDTH(bytes, CUBE__WRITE_AS);
}

CUBE__INLINE uint64_t cube__atomic_swap_if(cube__origin origin, void *cell, size_t bytes,
                                           uint64_t expected, uint64_t desired) {
    if (origin.flags & CUBE__IN_SHARED) {
        const uint64_t old = cube__atomic_read(cell, bytes);
        if (old == expected)
            cube__atomic_write(cell, bytes, desired);
        return old;
    }
#define CUBE__SWAP_AS(Bits) \
    return __sync_val_compare_and_swap((Bits *)cell, (Bits)expected, (Bits)desired)
    CUBE__BY_WIDTH(bytes, CUBE__SWAP_AS);
}

CUBE__INLINE bool cube__atomic_native(cube__origin origin, int operation, int dtype, size_t bytes,
                                      void *cell, uint64_t *word) {
    if (origin.flags & CUBE__IN_SHARED || operation != CUBE__ADD ||
        !CUBE__IN_SET(dtype, CUBE__INTEGER_SET))
        return false;
#define CUBE__ADD_AS(Bits) *word = __atomic_fetch_add((Bits *)cell, (Bits)*word, __ATOMIC_RELAXED)
    CUBE__BY_WIDTH(bytes, CUBE__ADD_AS);
    return true;
}

CUBE__INLINE void *cube__scratch_of(cube__site site, size_t grains) {
    static char keys[CUBE__SMALL_SCRATCH / CUBE__SCRATCH_GRAIN + 1];
    return CUBE__SPREAD && grains
               ? cube__static_shared(site, "tile", &keys[grains], grains * CUBE__SCRATCH_GRAIN)
               : NULL;
}
#define CUBE__SCRATCH_OF(grains) cube__scratch_of(CUBE__HERE, grains)

#endif
