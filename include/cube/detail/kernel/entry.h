/* A kernel's entry points: one for the GPU, and one loop over units for each level of SIMD. */
#ifndef CUBE_DETAIL_KERNEL_ENTRY_H
#define CUBE_DETAIL_KERNEL_ENTRY_H

#include "../target/target.h"

#ifdef CUBE_SIM
#define CUBE__BUILD_FLAGS CUBE__SIMULATED
#else
#define CUBE__BUILD_FLAGS 0
#endif

/* Any file with the simulator's flags makes it the default, so a kernel that was compiled without
 * them is refused, and does not pass unchecked on the CPU. */
#if CUBE__SIMULATING
__attribute__((constructor)) static void cube__announce_simulator(void) {
    cube__note_host_kernel(true);
}
#endif

/* Tells cube_open before main that the GPU is not the device to pick. */
#if defined __CUDACC__ && !CUBE__SIMULATING
#define CUBE__ANNOUNCE(id)
#else
#define CUBE__ANNOUNCE(id) \
    __attribute__((constructor)) static void id##_announce(void) { \
        cube__note_host_kernel(CUBE__SIMULATING); \
    }
#endif

#ifdef __CUDACC__

#ifdef __CUDA_ARCH__
#define CUBE__GPU_BODY(id) \
    if (id##_built) { \
        cube__begin_kernel(block.cube__head, id##_flags &CUBE__DENY_CHECKS); \
        cube__place_report(id##_needs &CUBE_FEATURE_SM90A); \
        cube__assume_units(id##_x, id##_y, id##_z); \
        id##_run(&block); \
    }

CUBE__INLINE void cube__assume_units(uint32_t x, uint32_t y, uint32_t z) {
    if (x == 0)
        return;
    __builtin_assume(blockDim.x == x && blockDim.y == y && blockDim.z == z);
    __builtin_assume(threadIdx.x < x && threadIdx.y < y && threadIdx.z < z);
}
#else
#define CUBE__GPU_BODY(id)
#endif

/* Where the body is not built, an odd launch bound tells the host so. A bound of 0 is none. */
#define CUBE__GPU_ENTRY(name, id) \
    static __global__ void __launch_bounds__( \
        id##_built ? id##_units : CUBE__STUB_UNITS(id##_units), id##_built ? id##_resident : 0) \
        CUBE__READABLE(gpu_, name)(CUBE__UNUSED const __grid_constant__ id##_arguments block) { \
        CUBE__GPU_BODY(id) \
    } \
    static int id##_find(void **handle) { \
        return cudaGetKernel((cudaKernel_t *)handle, (const void *)CUBE__READABLE(gpu_, name)); \
    }
#define CUBE__GPU_FINDER(id) id##_find

#else

#define CUBE__GPU_ENTRY(name, id)
#define CUBE__GPU_FINDER(id) NULL

#endif

#ifdef __CUDA_ARCH__

#define CUBE__HOST_ENTRIES(id, covers)
#define CUBE__HOST_TABLE(id) CUBE__ZERO

#elif defined CUBE_SIM

/* One call runs one unit. */
#define CUBE__HOST_ENTRIES(id, covers) \
    static void id##_baseline(const void *cube__packed, const cube__place *cube__first) { \
        cube__here = *cube__first; \
        if (id##_built) \
            id##_run((const id##_arguments *)cube__packed); \
    }
#define CUBE__HOST_TABLE(id) \
    { id##_baseline, NULL, NULL }

#else

CUBE__INLINE void cube__next_unit(void) {
    cube__here.unit++;
    cube__here.absolute++;
    if (++cube__here.unit_xyz[0] < cube__here.units[0])
        return;
    cube__here.unit_xyz[0] = 0;
    if (++cube__here.unit_xyz[1] < cube__here.units[1])
        return;
    cube__here.unit_xyz[1] = 0;
    cube__here.unit_xyz[2]++;
}

/* When a whole cube lies inside every flat view, checks on ABSOLUTE_POS fold in a loop of its own,
 * and the compiler can vectorise across units. gcc finds that by itself; clang must be told. */
#ifdef __clang__
#define CUBE__ASSUME(condition) __builtin_assume(condition)
#else
#define CUBE__ASSUME(condition) (void)0
#endif

#define CUBE__COVERED_LOOP(id, covers) \
    const size_t cube__begin = cube__first->absolute; \
    const size_t cube__end = cube__begin + cube__first->units[0]; \
    CUBE__UNUSED size_t cube__limit = cube__end; \
    if (cube__first->unit == 0 && cube__first->unit_end == cube__first->units[0] && (covers)) { \
        for (size_t cube__at = cube__begin; cube__at < cube__end; cube__at++) { \
            CUBE__RESTATE(covers); \
            cube__here.absolute = cube__at; \
            cube__here.unit = cube__here.unit_xyz[0] = (uint32_t)(cube__at - cube__begin); \
            id##_run(cube__block); \
            if (cube__here.waited) \
                break; \
        } \
        return; \
    }
#define CUBE__RESTATE(covers) \
    cube__limit = cube__at + 1; \
    CUBE__ASSUME(covers)

/* Runs units in order, until the last or until one has waited. */
#define CUBE__HOST_ENTRY(id, level, attributes, first_try) \
    attributes static void id##_##level(const void *cube__packed, \
                                        const cube__place *cube__first) { \
        if (!id##_built) \
            return; \
        const id##_arguments cube__copy = *(const id##_arguments *)cube__packed; \
        const id##_arguments *const cube__block = &cube__copy; \
        cube__here = *cube__first; \
        cube__here.waited = 0; \
        first_try; \
        do { \
            id##_run(cube__block); \
            cube__next_unit(); \
        } while (cube__here.unit < cube__here.unit_end && !cube__here.waited); \
    }

#if defined __OPTIMIZE__ && !defined __clang__
#define CUBE__TUNED __attribute__((optimize("O3", "fp-contract=fast", "no-trapping-math")))
#else
#define CUBE__TUNED
#endif
#define CUBE__FOR_AVX2 CUBE__TUNED __attribute__((target("avx2,fma,bmi,bmi2,f16c")))
#define CUBE__FOR_AVX512 \
    CUBE__TUNED __attribute__((target("avx512f,avx512vl,avx512bw,avx512dq,fma,bmi,bmi2,f16c")))

/* CUBE_ONE_CPU_TARGET builds only for the compiler's own target, which takes less time. */
#if defined __x86_64__ && defined __OPTIMIZE__ && !defined CUBE_ONE_CPU_TARGET
#define CUBE__HOST_ENTRIES(id, covers) \
    CUBE__HOST_ENTRY(id, baseline, , ) \
    CUBE__HOST_ENTRY(id, avx2, CUBE__FOR_AVX2, CUBE__COVERED_LOOP(id, covers)) \
    CUBE__HOST_ENTRY(id, avx512, CUBE__FOR_AVX512, CUBE__COVERED_LOOP(id, covers))
#define CUBE__HOST_TABLE(id) \
    { id##_baseline, id##_simd > 0 ? id##_avx2 : NULL, id##_simd > 1 ? id##_avx512 : NULL }
#else
#define CUBE__HOST_ENTRIES(id, covers) \
    CUBE__HOST_ENTRY(id, baseline, CUBE__TUNED, CUBE__COVERED_LOOP(id, covers))
#define CUBE__HOST_TABLE(id) \
    { id##_baseline, NULL, NULL }
#endif

#endif

#ifdef CUBE__EXPORT
#include "export.h"
#endif

#endif
