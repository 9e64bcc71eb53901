/* A kernel's entry points on the CPU: one loop over units for each level of SIMD. */
#ifndef CUBE_DETAIL_TARGET_CPU_ENTRY_H
#define CUBE_DETAIL_TARGET_CPU_ENTRY_H

#include "simd.h"

CUBE__UNUSED static inline void cube__keep_place(cube__place *place, bool puts) {
    if (puts)
        cube__here = *place;
    else
        *place = cube__here;
}

CUBE__INLINE void cube__leave_place(void) {
    cube__here.runtime = NULL;
    cube__here.is_set = 0;
}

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

/* Each turn of a loop says again that the place is set, in the form that leaves it vectorised. */
#ifdef __clang__
#define CUBE__RESTATE_PLACE() __builtin_assume(cube__here.is_set == 1)
#else
#define CUBE__RESTATE_PLACE() (cube__here.is_set = 1)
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
            CUBE__RESTATE_PLACE(); \
            id##_run(cube__block); \
            if (cube__here.waited) \
                break; \
        } \
        cube__leave_place(); \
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
        *(cube__place_keeper **)cube__first->runtime = cube__keep_place; \
        const id##_arguments cube__copy = *(const id##_arguments *)cube__packed; \
        const id##_arguments *const cube__block = &cube__copy; \
        cube__here = *cube__first; \
        cube__here.waited = 0; \
        cube__here.is_set = 1; \
        first_try; \
        do { \
            CUBE__RESTATE_PLACE(); \
            id##_run(cube__block); \
            cube__next_unit(); \
        } while (cube__here.unit < cube__here.unit_end && !cube__here.waited); \
        cube__leave_place(); \
    }

#if defined __OPTIMIZE__ && !defined __clang__
#define CUBE__TUNED __attribute__((optimize("O3", "fp-contract=fast", "no-trapping-math")))
#else
#define CUBE__TUNED
#endif

/* CUBE_ONE_CPU_TARGET builds only for the compiler's own target, which takes less time. */
#if defined __x86_64__ && defined __OPTIMIZE__ && !defined CUBE_ONE_CPU_TARGET
#define CUBE__HOST_ENTRIES(id, covers) \
    CUBE__HOST_ENTRY(id, baseline, , ) \
    CUBE__HOST_ENTRY(id, avx2, CUBE__TUNED CUBE__FOR_AVX2, CUBE__COVERED_LOOP(id, covers)) \
    CUBE__HOST_ENTRY(id, avx512, CUBE__TUNED CUBE__FOR_AVX512, CUBE__COVERED_LOOP(id, covers))
#define CUBE__HOST_TABLE(id) \
    { id##_baseline, id##_simd > 0 ? id##_avx2 : NULL, id##_simd > 1 ? id##_avx512 : NULL }
#else
#define CUBE__HOST_ENTRIES(id, covers) \
    CUBE__HOST_ENTRY(id, baseline, CUBE__TUNED, CUBE__COVERED_LOOP(id, covers))
#define CUBE__HOST_TABLE(id) \
    { id##_baseline, NULL, NULL }
#endif

#endif
