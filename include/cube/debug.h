/* Assertions and printing inside kernels. */
#ifndef CUBE_DEBUG_H
#define CUBE_DEBUG_H

#include "detail/tile/leader.h"

/* A false condition is a fault, like a stray access. NDEBUG does not turn it off. */
#define cube_assert(...) CUBE__CHECK((__VA_ARGS__), #__VA_ARGS__)
#define CUBE__CHECK(condition, text) \
    (CUBE__UNLIKELY(!(condition)) ? cube__fail_assertion(CUBE__HERE, text) : (void)0)

/* Host code that calls a helper has no launch to report to. */
CUBE__INLINE CUBE__STOPS void cube__fail_assertion(cube__site site, const char *words) {
    if (!cube__in_kernel())
        CUBE__TRAP();
    cube__fail(CUBE_FAULT_ASSERT, site, words, 0, 0, 0);
}

/* For a path that the optimiser must remove: calls a late error, or where there is no optimiser to
 * rely on, is a fault. */
#if CUBE__FOLDS
#define CUBE__MUST_FOLD_AWAY(late_error, text) late_error()
#else
#define CUBE__MUST_FOLD_AWAY(late_error, text) cube__fail_assertion(CUBE__HERE, text)
#endif

/* printf. A GPU's output appears by the next cube_wait or cube_read. */
#define cube_printf(...) \
    (CUBE__IS_ONCE(CUBE__KERNEL_FLAGS) && cube__unit() ? (void)0 : (void)CUBE__PRINT(__VA_ARGS__))

#endif
