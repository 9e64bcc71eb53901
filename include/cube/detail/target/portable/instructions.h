/* What the files of gpu/ ask for, in plain C++: cuda/instructions.h, and a few of CUDA's own names.
 */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_INSTRUCTIONS_H
#define CUBE_DETAIL_TARGET_PORTABLE_INSTRUCTIONS_H

#define CUBE__NVIDIA_ARCH 0
#define CUBE__BLUR(...) (void)0
#define __noinline__ __attribute__((noinline))

typedef uint32_t uint2 __attribute__((ext_vector_type(2), may_alias));
typedef uint32_t uint4 __attribute__((ext_vector_type(4), may_alias));
typedef float float2 __attribute__((ext_vector_type(2), may_alias));
typedef float float4 __attribute__((ext_vector_type(4), may_alias));
#define make_uint2(...) (uint2{__VA_ARGS__})
#define make_uint4(...) (uint4{__VA_ARGS__})

/* Only tile kernels use it, and their cubes are one row. */
#define threadIdx (uint2{cube__unit(), 0})

CUBE__DEVICE uint32_t min(uint32_t a, uint32_t b) {
    return a < b ? a : b;
}

CUBE__INLINE uint32_t __funnelshift_r(uint32_t low, uint32_t high, uint32_t shift) {
    return (uint32_t)(((uint64_t)high << 32 | low) >> shift % 32);
}

CUBE__INLINE uint32_t __byte_perm(uint32_t low, uint32_t high, uint32_t choice) {
    uint32_t word = 0;
    CUBE__LANE_LOOP
    for (uint32_t i = 0; i < 4; i++)
        word |= (uint32_t)(uint8_t)(((uint64_t)high << 32 | low) >> 8 * (choice >> 4 * i & 7))
                << 8 * i;
    return word;
}

template <class A> CUBE__INLINE A __shfl_sync(uint32_t, A value, uint32_t lane) {
    uint32_t words[sizeof value / 4];
    CUBE__COPY(words, &value, sizeof value);
    CUBE__LANE_LOOP
    for (uint32_t &word : words)
        word = CUBE__EXCHANGE_WORD(word, lane);
    CUBE__COPY(&value, words, sizeof value);
    return value;
}

template <class A> CUBE__INLINE A __shfl_xor_sync(uint32_t mask, A value, uint32_t distance) {
    return __shfl_sync(mask, value, cube__unit() % CUBE__PLANE ^ distance);
}

template <class A> CUBE__INLINE A __shfl_up_sync(uint32_t mask, A value, uint32_t distance) {
    const uint32_t lane = cube__unit() % CUBE__PLANE;
    return __shfl_sync(mask, value, lane < distance ? lane : lane - distance);
}

template <class A> CUBE__INLINE A cube__plane_reduce(int operation, A value);

CUBE__INLINE uint32_t __ballot_sync(uint32_t, bool vote) {
    return cube__plane_reduce(CUBE__OR, (uint32_t)vote << cube__unit() % CUBE__PLANE);
}

/* One slot for each plane, once every unit has read what the last call left. */
CUBE__DEVICE void *cube__next_slots(void) {
    __shared__ uint64_t slots[CUBE__PLANE];
    CUBE__SYNC_CUBE();
    return slots;
}

CUBE__INLINE const char *cube__shared_near(const char *known, uint32_t offset) {
    return known + offset;
}

CUBE__INLINE void cube__write_four(cube__origin, uint4 *to, const uint32_t *four) {
    *to = make_uint4(four[0], four[1], four[2], four[3]);
}

CUBE__INLINE void cube__read_four_if(bool wanted, uint32_t *four, const char *global) {
    const uint4 read =
        wanted ? *(const uint4 *)global : make_uint4(four[0], four[1], four[2], four[3]);
    four[0] = read.x, four[1] = read.y, four[2] = read.z, four[3] = read.w;
}

template <size_t size> CUBE__INLINE uint64_t cube__read_if(uint32_t wanted, const char *address) {
    return wanted ? *(const cube__unsigned<size> *)address : 0;
}

template <size_t size>
CUBE__INLINE void cube__write_if(uint32_t wanted, char *address, uint64_t value) {
    if (wanted)
        *(cube__unsigned<size> *)address = (cube__unsigned<size>)value;
}

__device__ uint32_t cube__turn_square(uint32_t pair);

#endif
