/* Atomics that give no old value, and so wait for nothing, on the GPU: see tile/pieces.h. */
#ifndef CUBE_DETAIL_TARGET_CUDA_TILE_ATOMIC_H
#define CUBE_DETAIL_TARGET_CUDA_TILE_ATOMIC_H

#define CUBE__RED_IF(wanted, condition, instruction, operand) \
    if (operation == wanted && (condition)) { \
        asm volatile("red.global." instruction " [%0], %1;" ::"l"(to), operand : "memory"); \
        return true; \
    }
#define CUBE__RED_INTEGERS(bits, operand) \
    CUBE__RED_IF(CUBE__ADD, true, "add.u" #bits, operand) \
    CUBE__RED_IF(CUBE__MIN, dtype == CUBE_I##bits, "min.s" #bits, operand) \
    CUBE__RED_IF(CUBE__MIN, true, "min.u" #bits, operand) \
    CUBE__RED_IF(CUBE__MAX, dtype == CUBE_I##bits, "max.s" #bits, operand) \
    CUBE__RED_IF(CUBE__MAX, true, "max.u" #bits, operand) \
    CUBE__RED_IF(CUBE__AND, true, "and.b" #bits, operand) \
    CUBE__RED_IF(CUBE__OR, true, "or.b" #bits, operand) \
    CUBE__RED_IF(CUBE__XOR, true, "xor.b" #bits, operand)

/* Does the operation if one instruction can. */
template <int = 0>
CUBE__INLINE bool cube__send_atomic(cube__origin origin, int operation, int dtype, void *cell,
                                    uint64_t word) {
    if (!(origin.flags & (CUBE__IN_SHARED | CUBE__REMOTE))) {
        const size_t to = __cvta_generic_to_global(cell);
        if (dtype == CUBE_I32 || dtype == CUBE_U32) {
            CUBE__RED_INTEGERS(32, "r"((uint32_t)word))
        } else if (dtype == CUBE_I64 || dtype == CUBE_U64) {
            CUBE__RED_INTEGERS(64, "l"(word))
        }
        CUBE__RED_IF(CUBE__ADD, dtype == CUBE_F32, "add.f32", "r"((uint32_t)word))
        CUBE__RED_IF(CUBE__ADD, dtype == CUBE_F64, "add.f64", "l"(word))
    }
    return cube__atomic_native(origin, operation, dtype, 0, cell, &word);
}

CUBE__INLINE bool cube__adds_runs(cube__origin origin, int dtype, size_t bytes) {
    if (origin.flags & (CUBE__IN_SHARED | CUBE__REMOTE) || bytes < 4)
        return false;
    return dtype == CUBE_F16 ||
           (__CUDA_ARCH__ >= 900 && (dtype == CUBE_BF16 || (dtype == CUBE_F32 && bytes >= 8)));
}

#define CUBE__RED_ONE(type) \
    asm volatile("red.global.add." type " [%0], %1;" ::"l"(to), "r"(some[0]) : "memory")
#define CUBE__RED_TWO(type) \
    asm volatile("red.global.add." type " [%0], {%1, %2};" ::"l"(to), "r"(some[0]), "r"(some[1]) \
                 : "memory")
#define CUBE__RED_FOUR(type) \
    asm volatile("red.global.add." type " [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(some[0]), \
                 "r"(some[1]), "r"(some[2]), "r"(some[3]) \
                 : "memory")

template <int = 0>
CUBE__INLINE void cube__add_run(int dtype, char *address, const uint32_t *words, size_t bytes) {
    const size_t at_once = __CUDA_ARCH__ < 900 ? 4 : bytes < 16 ? bytes : 16;
#pragma unroll
    for (size_t done = 0; done < bytes; done += at_once) {
        const size_t to = __cvta_generic_to_global(address + done);
        const uint32_t *const some = words + done / 4;
        if (at_once == 4 && dtype == CUBE_F16)
            CUBE__RED_ONE("noftz.f16x2");
#if __CUDA_ARCH__ >= 900
        else if (at_once == 4)
            CUBE__RED_ONE("noftz.bf16x2");
        else if (at_once == 8 && dtype == CUBE_F16)
            CUBE__RED_TWO("noftz.v2.f16x2");
        else if (at_once == 8 && dtype == CUBE_BF16)
            CUBE__RED_TWO("noftz.v2.bf16x2");
        else if (at_once == 8)
            CUBE__RED_TWO("v2.f32");
        else if (at_once == 16 && dtype == CUBE_F16)
            CUBE__RED_FOUR("noftz.v4.f16x2");
        else if (at_once == 16 && dtype == CUBE_BF16)
            CUBE__RED_FOUR("noftz.v4.bf16x2");
        else if (at_once == 16)
            CUBE__RED_FOUR("v4.f32");
#endif
    }
}

#endif
