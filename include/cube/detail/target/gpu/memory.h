/* Static shared memory, and atomic loads and stores, on any GPU. */
#ifndef CUBE_DETAIL_TARGET_GPU_MEMORY_H
#define CUBE_DETAIL_TARGET_GPU_MEMORY_H

CUBE__INLINE void cube__trace(cube__site, cube__origin, int, const void *, size_t, size_t) {}

#define CUBE__SHARED_MEMORY(pointer, name, bytes) \
    __shared__ __align__(128) unsigned char CUBE__CAT(pointer, _memory)[bytes]; \
    void *const pointer = CUBE__CAT(pointer, _memory)

template <size_t grains> CUBE__INLINE void *cube__scratch_of(void) {
    if constexpr (grains > 0) {
        __shared__ __align__(16) unsigned char memory[grains * CUBE__SCRATCH_GRAIN];
        return memory;
    } else {
        return NULL;
    }
}
#define CUBE__SCRATCH_OF(grains) cube__scratch_of<(grains)>()

/* Volatile accesses are PTX's relaxed ones. */
CUBE__INLINE uint64_t cube__atomic_read(const void *cell, size_t bytes) {
    return bytes == 8   ? *(const volatile uint64_t *)cell
           : bytes == 4 ? *(const volatile uint32_t *)cell
           : bytes == 2 ? *(const volatile uint16_t *)cell
                        : *(const volatile uint8_t *)cell;
}

CUBE__INLINE uint64_t cube__atomic_load(cube__site, cube__origin, const void *cell, size_t bytes) {
    return cube__atomic_read(cell, bytes);
}

CUBE__INLINE void cube__atomic_write(void *cell, size_t bytes, uint64_t word) {
    if (bytes == 8)
        *(volatile uint64_t *)cell = word;
    else if (bytes == 4)
        *(volatile uint32_t *)cell = (uint32_t)word;
    else if (bytes == 2)
        *(volatile uint16_t *)cell = (uint16_t)word;
    else
        *(volatile uint8_t *)cell = (uint8_t)word;
}

/* Swaps a cell of under 4 bytes inside the word that holds it, and gives what it held. */
template <class Swap>
CUBE__INLINE uint64_t cube__swap_part(void *cell, size_t bytes, uint64_t expected, uint64_t desired,
                                      Swap swap) {
    const uint32_t offset = (uint32_t)(uintptr_t)cell % 4;
    const uint32_t mask = ((1U << 8 * bytes) - 1) << 8 * offset;
    uint32_t *holder = (uint32_t *)((char *)cell - offset);
    uint32_t seen = *(volatile uint32_t *)holder;
    while ((seen & mask) >> 8 * offset == expected) {
        const uint32_t assumed = seen;
        seen = swap(holder, assumed, (assumed & ~mask) | (uint32_t)desired << 8 * offset);
        if (seen == assumed)
            break;
    }
    return (seen & mask) >> 8 * offset;
}

#endif
