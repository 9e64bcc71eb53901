/* Shared memory and atomics on the portable target. */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_MEMORY_H
#define CUBE_DETAIL_TARGET_PORTABLE_MEMORY_H

#include "../gpu/memory.h"

CUBE__INLINE void cube__prefetch(const void *, size_t) {}

CUBE__INLINE void *cube__dynamic_shared(cube__site, const char *, size_t *bytes) {
    *bytes = cube__now.given;
    return (char *)cube__now.memory;
}

/* No hardware reads shared memory here, so nothing is swizzled, and offsets may count from
 * anywhere. */
#define cube__aligned_dynamic_shared cube__dynamic_shared
#define cube__swizzled(origin, address) ((void *)(address))

CUBE__INLINE uint32_t cube__shared_offset(const void *) {
    return 0;
}

CUBE__INLINE void cube__fence(cube__site, cube_order, bool in_shared) {
    if (in_shared)
        CUBE__FENCE_CUBE();
    else
        CUBE__FENCE_DEVICE();
}

CUBE__INLINE void cube__full_fence(cube__site) {
    CUBE__FENCE_DEVICE();
}

/* Some drivers have no atomics for a generic address. */
#define CUBE__IN_ITS_SPACE(atomic, Word, ...) \
    (origin.flags & CUBE__IN_SHARED ? atomic((CUBE__LOCAL Word *)(Word *)cell, __VA_ARGS__) \
                                    : atomic((CUBE__GLOBAL Word *)(Word *)cell, __VA_ARGS__))

template <class Word>
CUBE__INLINE Word cube__swap_in(cube__origin origin, void *cell, Word expected, Word desired) {
    CUBE__IN_ITS_SPACE(__atomic_compare_exchange_n, Word, &expected, desired, false,
                       __ATOMIC_RELAXED, __ATOMIC_RELAXED);
    return expected;
}

/* Gives the old word. */
CUBE__INLINE uint64_t cube__atomic_swap_if(cube__origin origin, void *cell, size_t bytes,
                                           uint64_t expected, uint64_t desired) {
    if (bytes == 8)
        return cube__swap_in<uint64_t>(origin, cell, expected, desired);
    if (bytes == 4)
        return cube__swap_in<uint32_t>(origin, cell, expected, desired);
    return cube__swap_part(cell, bytes, expected, desired,
                           [&](uint32_t *holder, uint32_t old, uint32_t updated) {
                               return cube__swap_in(origin, holder, old, updated);
                           });
}

#define CUBE__IF_ATOMIC(wanted, atomic) \
    if (operation == wanted) \
        return *word = (std::make_unsigned_t<Word>)CUBE__IN_ITS_SPACE(atomic, Word, (Word)*word, \
                                                                      __ATOMIC_RELAXED), \
               true;

template <class Word>
CUBE__INLINE bool cube__atomic_integer(cube__origin origin, int operation, void *cell,
                                       uint64_t *word) {
    CUBE__IF_ATOMIC(CUBE__ADD, __atomic_fetch_add)
    CUBE__IF_ATOMIC(CUBE__SUBTRACT, __atomic_fetch_sub)
    CUBE__IF_ATOMIC(CUBE__EXCHANGE, __atomic_exchange_n)
    /* For 64 bits the rest are another extension of OpenCL's. */
    if constexpr (sizeof(Word) == 4) {
        CUBE__IF_ATOMIC(CUBE__MIN, __atomic_fetch_min)
        CUBE__IF_ATOMIC(CUBE__MAX, __atomic_fetch_max)
        CUBE__IF_ATOMIC(CUBE__AND, __atomic_fetch_and)
        CUBE__IF_ATOMIC(CUBE__OR, __atomic_fetch_or)
        CUBE__IF_ATOMIC(CUBE__XOR, __atomic_fetch_xor)
    }
    return false;
}

/* If one instruction does the operation, swaps the operand in *word for the old value. */
CUBE__INLINE bool cube__atomic_native(cube__origin origin, int operation, int dtype, size_t,
                                      void *cell, uint64_t *word) {
    if (dtype == CUBE_I32)
        return cube__atomic_integer<int32_t>(origin, operation, cell, word);
    if (dtype == CUBE_U32)
        return cube__atomic_integer<uint32_t>(origin, operation, cell, word);
    return (dtype == CUBE_I64 || dtype == CUBE_U64) &&
           cube__atomic_integer<uint64_t>(origin, operation, cell, word);
}

#endif
