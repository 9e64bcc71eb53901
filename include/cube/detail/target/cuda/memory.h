/* Shared memory and atomics on the GPU. */
#ifndef CUBE_DETAIL_TARGET_CUDA_MEMORY_H
#define CUBE_DETAIL_TARGET_CUDA_MEMORY_H

#include "../gpu/memory.h"

/* Asks for a run of bytes to be brought into the L2 cache, with a line for each unit at a time. */
CUBE__INLINE void cube__prefetch(const void *first, size_t bytes) {
    CUBE__KEEP_LOOP
    for (size_t at = 128 * cube__unit(); at < bytes; at += 128 * cube__units())
        asm volatile(
            "prefetch.global.L2 [%0];" ::"l"(__cvta_generic_to_global((const char *)first + at)));
}

CUBE__INLINE void *cube__dynamic_shared(cube__site, const char *, size_t *bytes) {
    extern __shared__ __align__(128) unsigned char cube__dynamic_memory[];
    uint32_t size;
    asm volatile("mov.b32 %0, cube_given_bytes;" : "=r"(size));
    *bytes = size;
    return cube__dynamic_memory;
}

/* The same memory, on a boundary that suits swizzling. Kernels that have no use for that keep the
 * room that it may cost. */
CUBE__INLINE void *cube__aligned_dynamic_shared(cube__site site, const char *name, size_t *bytes) {
    extern __shared__ __align__(CUBE__SWIZZLED_BLOCK) unsigned char cube__aligned_memory[];
    cube__dynamic_shared(site, name, bytes);
    return cube__aligned_memory;
}

CUBE__INLINE uint32_t cube__shared_offset(const void *address) {
    return (uint32_t)__cvta_generic_to_shared(address);
}

/* Where an element really lies. */
CUBE__INLINE void *cube__swizzled(cube__origin origin, const void *address) {
    if (!(origin.flags & CUBE__SWIZZLED))
        return (void *)address;
    return __cvta_shared_to_generic(CUBE__SWIZZLE(cube__shared_offset(address)));
}

CUBE__INLINE void cube__fence(cube__site, cube_order, bool in_shared) {
    if (in_shared)
        asm volatile("fence.acq_rel.cta;" ::: "memory");
    else
        asm volatile("fence.acq_rel.gpu;" ::: "memory");
}

CUBE__INLINE void cube__full_fence(cube__site) {
    asm volatile("fence.sc.gpu;" ::: "memory");
}

/* Gives the old word. */
CUBE__INLINE uint64_t cube__atomic_swap_if(cube__origin, void *cell, size_t bytes,
                                           uint64_t expected, uint64_t desired) {
    if (bytes == 8)
        return atomicCAS((unsigned long long *)cell, expected, desired);
    if (bytes == 4)
        return atomicCAS((uint32_t *)cell, (uint32_t)expected, (uint32_t)desired);
    return cube__swap_part(cell, bytes, expected, desired,
                           [](uint32_t *holder, uint32_t old, uint32_t updated) {
                               return atomicCAS(holder, old, updated);
                           });
}

template <class Integer>
CUBE__INLINE bool cube__atomic_integer(int operation, void *cell, uint64_t *word) {
    typedef std::make_unsigned_t<Integer> Bits;
    const Bits value = (Bits)*word;
    switch (operation) {
    case CUBE__ADD:
        *word = atomicAdd((Bits *)cell, value);
        return true;
    case CUBE__SUBTRACT:
        *word = atomicAdd((Bits *)cell, 0 - value);
        return true;
    case CUBE__MIN:
        *word = (Bits)atomicMin((Integer *)cell, (Integer)value);
        return true;
    case CUBE__MAX:
        *word = (Bits)atomicMax((Integer *)cell, (Integer)value);
        return true;
    case CUBE__AND:
        *word = atomicAnd((Bits *)cell, value);
        return true;
    case CUBE__OR:
        *word = atomicOr((Bits *)cell, value);
        return true;
    case CUBE__XOR:
        *word = atomicXor((Bits *)cell, value);
        return true;
    case CUBE__EXCHANGE:
        *word = atomicExch((Bits *)cell, value);
        return true;
    default:
        return false;
    }
}

/* If one instruction does the operation, swaps the operand in *word for the old value. */
CUBE__INLINE bool cube__atomic_native(cube__origin, int operation, int dtype, size_t, void *cell,
                                      uint64_t *word) {
    const bool adds = operation == CUBE__ADD;
    const bool exchanges = operation == CUBE__EXCHANGE;
    uint16_t half = (uint16_t)*word;
    if (dtype == CUBE_I32)
        return cube__atomic_integer<int>(operation, cell, word);
    if (dtype == CUBE_I64)
        return cube__atomic_integer<long long>(operation, cell, word);
    if (dtype == CUBE_U32 || (dtype == CUBE_F32 && exchanges))
        return cube__atomic_integer<unsigned>(operation, cell, word);
    if (dtype == CUBE_U64 || (dtype == CUBE_F64 && exchanges))
        return cube__atomic_integer<unsigned long long>(operation, cell, word);
    if (dtype == CUBE_F32 && adds) {
        *word = cube__f32_bits(atomicAdd((float *)cell, cube__bits_f32((uint32_t)*word)));
    } else if (dtype == CUBE_F64 && adds) {
        *word = cube__f64_bits(atomicAdd((double *)cell, cube__bits_f64(*word)));
    } else if (dtype == CUBE_F16 && adds) {
        asm volatile("atom.add.noftz.f16 %0, [%1], %0;" : "+h"(half) : "l"(cell) : "memory");
        *word = half;
#if __CUDA_ARCH__ >= 900
    } else if (dtype == CUBE_BF16 && adds) {
        asm volatile("atom.add.noftz.bf16 %0, [%1], %0;" : "+h"(half) : "l"(cell) : "memory");
        *word = half;
#endif
    } else {
        return false;
    }
    return true;
}

#endif
