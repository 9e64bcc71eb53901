/* On the CPU tiles are plain arrays, and no operation comes to the pool: see tile/pool.h. */
#ifndef CUBE_DETAIL_TARGET_CPU_POOL_H
#define CUBE_DETAIL_TARGET_CPU_POOL_H

/* nvcc's host pass sizes the pool for the oldest GPU in the build. */
#ifdef __CUDA_ARCH_LIST__
#define CUBE__HOLDS_OPERANDS (CUBE__FIRST(__CUDA_ARCH_LIST__) >= 800)
#else
#define CUBE__HOLDS_OPERANDS true
#endif

#define CUBE__OPEN_POOL(allowance) (void)0
#define CUBE__START_ACCUMULATOR(name) name = CUBE__ZEROS
#define cube__agreed(value) (value)
#define CUBE__SETTLE(tile) (void)0

CUBE__INLINE cube__pool cube__get_pool(void) {
    const cube__pool none = {0, 0, 0, 0};
    return none;
}

#define cube__set_pool(pool) (void)(pool)
#define cube__pool_start() ((char *)cube__here.runtime)
#define cube__get_flight() false
#define cube__get_newest() 0
#define cube__set_newest(newest) (void)(newest)
#define cube__set_flight(flight) (void)0
#define cube__await_products(pending) (void)0

#endif
