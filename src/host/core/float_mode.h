/* cube computes in C's default floating-point mode, whatever the caller's is: it rounds to nearest,
 * keeps subnormals and traps on nothing. */
#ifndef CUBE_HOST_CORE_FLOAT_MODE_H
#define CUBE_HOST_CORE_FLOAT_MODE_H

#include <fenv.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct float_mode {
    bool replaced;
    fenv_t callers;
} float_mode;

/* Swapping the whole environment costs as much as a small launch, so the registers are asked. */
static inline bool cube__float_mode_is_default(void) {
#if defined __x86_64__
    enum { SSE_DEFAULT = 0x1f80, SSE_FLAGS = 0x3f, X87_DEFAULT = 0x37f };
    uint32_t sse;
    uint16_t x87;
    __asm__ volatile("stmxcsr %0; fnstcw %1" : "=m"(sse), "=m"(x87));
    return (sse & ~(uint32_t)SSE_FLAGS) == SSE_DEFAULT && x87 == X87_DEFAULT;
#elif defined __aarch64__
    uint64_t control;
    __asm__ volatile("mrs %0, fpcr" : "=r"(control));
    return control == 0;
#else
    return false;
#endif
}

static inline void cube__enter_float_mode(float_mode *saved) {
    saved->replaced = !cube__float_mode_is_default() && fegetenv(&saved->callers) == 0;
    if (saved->replaced)
        (void)fesetenv(FE_DFL_ENV);
}

static inline void cube__leave_float_mode(const float_mode *saved) {
    if (saved->replaced)
        (void)fesetenv(&saved->callers);
}

/* The status of a call that is made in the default mode. */
#define IN_DEFAULT_FLOAT_MODE(call) \
    __extension__({ \
        float_mode saved_mode; \
        cube__enter_float_mode(&saved_mode); \
        const cube_status computed = (call); \
        cube__leave_float_mode(&saved_mode); \
        computed; \
    })

#endif
