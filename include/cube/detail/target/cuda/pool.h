/* The primitives of tile/pool.h on the GPU. Helpers have no parameter that leads to the kernel's
 * state, so that is in PTX registers, which ptxas folds where it can. */
#ifndef CUBE_DETAIL_TARGET_CUDA_POOL_H
#define CUBE_DETAIL_TARGET_CUDA_POOL_H

#ifdef __CUDA_ARCH_FEAT_SM90_ALL
#define CUBE__HAS_WGMMA true
#define CUBE__AWAIT_PRODUCTS(pending) \
    asm volatile("wgmma.wait_group.sync.aligned " #pending ";" ::: "memory")
#else
#define CUBE__HAS_WGMMA false
#define CUBE__AWAIT_PRODUCTS(pending) (void)0
#endif

#define CUBE__HOLDS_OPERANDS (__CUDA_ARCH__ >= 800)

CUBE__INLINE cube__pool cube__get_pool(void) {
    cube__pool pool;
    asm volatile("mov.b32 %0, cube_pool0; mov.b32 %1, cube_pool1;\n"
                 "mov.b32 %2, cube_pool2; mov.b32 %3, cube_pool3;"
                 : "=r"(pool.top), "=r"(pool.used), "=r"(pool.room), "=r"(pool.spare));
    return pool;
}

CUBE__INLINE void cube__set_pool(cube__pool pool) {
    asm volatile("mov.b32 cube_pool0, %0; mov.b32 cube_pool1, %1; mov.b32 cube_pool3, %2;"
                 :
                 : "r"(pool.top), "r"(pool.used), "r"(pool.spare));
}

/* The shuffle tells ptxas that a whole plane agrees on its number. */
#define CUBE__OPEN_POOL(allowance) \
    asm volatile("mov.b32 cube_given_bytes, %0; mov.b32 cube_pool2, %1; mov.b32 cube_pool3, %2;\n" \
                 "shfl.sync.idx.b32 cube_plane, %3, 0, 31, -1;" \
                 : \
                 : "r"((allowance).given), "r"((allowance).room), "r"((allowance).spare), \
                   "r"(threadIdx.x / CUBE__PLANE))

CUBE__INLINE uint32_t cube__plane_of_unit(void) {
    uint32_t plane;
    asm volatile("mov.b32 %0, cube_plane;" : "=r"(plane));
    return plane;
}

/* A value that the whole plane has. ptxas cannot tell that of a long division's result. */
CUBE__INLINE size_t cube__agreed(size_t value) {
    return __shfl_sync(UINT32_MAX, value, 0);
}

CUBE__INLINE char *cube__pool_start(void) {
    size_t given;
    char *const memory = (char *)cube__dynamic_shared(cube__site{}, NULL, &given);
    const uint32_t first = cube__shared_offset(memory);
    return memory + (CUBE__ROUND_UP(first + (uint32_t)given, CUBE__POOL_GRAIN) - first);
}

#define CUBE__DEFINE_REGISTER(name) \
    CUBE__INLINE uint32_t cube__get_##name(void) { \
        uint32_t value = 0; \
        if (CUBE__HAS_WGMMA) \
            asm volatile("mov.b32 %0, cube_" #name ";" : "=r"(value)); \
        return value; \
    } \
    CUBE__INLINE void cube__set_##name(uint32_t value) { \
        asm volatile("mov.b32 cube_" #name ", %0;" ::"r"(value)); \
    }
CUBE__DEFINE_REGISTER(flight)
CUBE__DEFINE_REGISTER(newest)

CUBE__INLINE void cube__await_products(uint32_t pending) {
    if (pending == 0)
        CUBE__AWAIT_PRODUCTS(0);
    else if (pending == 1)
        CUBE__AWAIT_PRODUCTS(1);
    else if (pending == 2)
        CUBE__AWAIT_PRODUCTS(2);
    else
        CUBE__AWAIT_PRODUCTS(3);
}

/* The compiler does not know that a product goes on using its registers. This keeps an access to
 * one in its place among the products and their waits. */
template <class Lane> CUBE__INLINE void cube__pin(Lane *lane) {
    if constexpr (std::is_same<Lane, float>::value)
        asm volatile("" : "+f"(*lane));
    else
        asm volatile("" : "+r"(*lane));
}

template <class Lane, size_t count> CUBE__INLINE void cube__pin_all(Lane (&lanes)[count]) {
#pragma unroll
    for (size_t i = 0; i < count; i++)
        cube__pin(lanes + i);
}

/* ptxas runs products one by one if zeros are written to an accumulator while any is in flight. So
 * a new one is only marked `fresh`: its first wgmma overwrites it, and anything else zeroes it. */
#define CUBE__START_ACCUMULATOR(name) \
    name; \
    cube__start_accumulator(name)

template <class Tile>
constexpr bool cube__suits_wgmma = CUBE__HAS_WGMMA &&CUBE__SUITS_WGMMA(CUBE__SOME(Tile));

/* Its lanes get values that cost nothing. With none, a loop would carry those of its last turn. */
template <class Tile> CUBE__INLINE void cube__start_accumulator(Tile &tile) {
    if constexpr (cube__suits_wgmma<Tile>) {
        tile.cube__state.fresh = true;
#pragma unroll
        for (auto &lane : tile.cube__lanes) {
            if constexpr (std::is_same<decltype(lane), float &>::value)
                asm volatile("" : "=f"(lane));
            else
                asm volatile("" : "=r"(lane));
        }
    } else {
        tile = {};
    }
}

/* A variable of a named type may never have been set, and the optimiser must not make use of that.
 */
template <class Tile> CUBE__INLINE uint32_t cube__take_freshness(Tile &tile) {
    uint32_t fresh;
    asm("mov.b32 %0, %1;" : "=r"(fresh) : "r"((uint32_t)tile.cube__state.fresh));
    tile.cube__state.fresh = false;
    return fresh;
}

/* The wait has no condition, which ptxas could not follow. */
template <class Tile> CUBE__INLINE void cube__land(Tile &tile) {
    CUBE__AWAIT_PRODUCTS(0);
    cube__set_flight(false);
    cube__set_newest(0);
    cube__pin_all(tile.cube__lanes);
}

#define CUBE__SETTLE(tile) cube__settle(tile)
template <class Tile> CUBE__INLINE void cube__settle(const Tile &given) {
    if constexpr (cube__suits_wgmma<Tile>) {
        Tile &tile = const_cast<Tile &>(given);
        if constexpr (CUBE__MAY_FLY(tile))
            cube__land(tile);
        if (cube__take_freshness(tile)) {
#pragma unroll
            for (size_t i = 0; i < sizeof tile.cube__lanes / 4; i++)
                tile.cube__lanes[i] = 0;
            cube__pin_all(tile.cube__lanes);
        }
    }
}

#endif
