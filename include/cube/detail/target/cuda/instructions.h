/* The single instructions that the files of gpu/ ask for, in PTX. */
#ifndef CUBE_DETAIL_TARGET_CUDA_INSTRUCTIONS_H
#define CUBE_DETAIL_TARGET_CUDA_INSTRUCTIONS_H

#define CUBE__NVIDIA_ARCH __CUDA_ARCH__
#define CUBE__PLANE_LOOP CUBE__LANE_LOOP

/* The optimiser forgets what these operands hold. The second also stays where it is. */
#define CUBE__BLUR(...) asm("" : __VA_ARGS__)
#define CUBE__HIDE(...) asm volatile("" : __VA_ARGS__)
#define CUBE__IN_REGISTER "+r"
#define CUBE__IN_PAIR "+l"

/* One slot for each plane. Calls take turns with two sets, so each needs only one barrier: by the
 * time a set is written again, every unit has passed the barrier of the call in between. */
CUBE__INLINE void *cube__next_slots(void) {
    __shared__ __align__(16) uint64_t slots[2][CUBE__PLANE];
    uint32_t turn;
    asm volatile("xor.b32 cube_slot_turn, cube_slot_turn, 1; mov.b32 %0, cube_slot_turn;"
                 : "=r"(turn));
    return slots[turn];
}

/* The address whose cube__shared_offset this is, in the same memory as `known`. */
CUBE__INLINE const char *cube__shared_near(const char *, uint32_t offset) {
    return (const char *)__cvta_shared_to_generic(offset);
}

/* The compiler would split a wide store, to share it with the lane-by-lane path. */
CUBE__INLINE void cube__write_four(cube__origin origin, uint4 *to, const uint32_t *four) {
    if (origin.flags & CUBE__REMOTE)
        *to = make_uint4(four[0], four[1], four[2], four[3]);
    else if (origin.flags & CUBE__IN_SHARED)
        asm volatile("st.shared.v4.b32 [%0], {%1, %2, %3, %4};" ::"r"(cube__shared_offset(to)),
                     "r"(four[0]), "r"(four[1]), "r"(four[2]), "r"(four[3])
                     : "memory");
    else
        asm volatile("st.global.v4.b32 [%0], {%1, %2, %3, %4};" ::"l"(to), "r"(four[0]),
                     "r"(four[1]), "r"(four[2]), "r"(four[3])
                     : "memory");
}

/* Neither a branch, nor a load from an unknown kind of memory. */
CUBE__INLINE void cube__read_four_if(bool wanted, uint32_t *four, const char *global) {
    asm volatile("{.reg .pred p; setp.ne.u32 p, %5, 0; @p ld.global.v4.b32 {%0, %1, %2, %3}, [%4];}"
                 : "+r"(four[0]), "+r"(four[1]), "+r"(four[2]), "+r"(four[3])
                 : "l"(global), "r"((uint32_t)wanted)
                 : "memory");
}

#define CUBE__PREDICATED(instruction) "{.reg .pred p; setp.ne.u32 p, %2, 0; @p " instruction ";}"

template <size_t size> CUBE__INLINE uint64_t cube__read_if(uint32_t wanted, const char *address) {
    uint64_t wide = 0;
    uint32_t word = 0;
    if constexpr (size == 8)
        asm volatile(CUBE__PREDICATED("ld.b64 %0, [%1]")
                     : "+l"(wide)
                     : "l"(address), "r"(wanted)
                     : "memory");
    else
        asm volatile(CUBE__PREDICATED("ld.b%3 %0, [%1]")
                     : "+r"(word)
                     : "l"(address), "r"(wanted), "n"(8 * size)
                     : "memory");
    return wide | word;
}

template <size_t size>
CUBE__INLINE void cube__write_if(uint32_t wanted, char *address, uint64_t value) {
    if constexpr (size == 8)
        asm volatile(CUBE__PREDICATED("st.b64 [%1], %0")::"l"(value), "l"(address), "r"(wanted)
                     : "memory");
    else
        asm volatile(CUBE__PREDICATED("st.b%3 [%1], %0")::"r"((uint32_t)value), "l"(address),
                     "r"(wanted), "n"(8 * size)
                     : "memory");
}

/* Transposes 8 x 8 halves, of which each lane has two. */
CUBE__INLINE uint32_t cube__turn_square(uint32_t pair) {
    uint32_t turned;
    asm volatile("movmatrix.sync.aligned.m8n8.trans.b16 %0, %1;" : "=r"(turned) : "r"(pair));
    return turned;
}

#endif
