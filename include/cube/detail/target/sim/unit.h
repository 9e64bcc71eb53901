/* A unit of the simulator. */
#ifndef CUBE_DETAIL_TARGET_SIM_UNIT_H
#define CUBE_DETAIL_TARGET_SIM_UNIT_H

#define CUBE__RUNTIME(function) cube__sim_##function
#define CUBE__TARGET_FEATURES (~0)

/* The simulator must tell apart two calls of a helper that holds a barrier, and yet take the copies
 * that an optimiser makes of one call as one. clang can be told to leave an inlined call alone, so
 * its return address will do. gcc gives each inlined call's variables their own place in the frame.
 */
#ifdef __clang__
CUBE__EXTERN __attribute__((noduplicate, convergent, nomerge)) uintptr_t cube__sim_caller(void);
#define CUBE__INLINED_CALL(local) cube__sim_caller()
#elif defined __SANITIZE_ADDRESS__ && CUBE__KEEPS_CALLS
/* AddressSanitizer may move variables off the frame. */
CUBE__EXTERN uintptr_t cube__sim_caller(void);
#define CUBE__INLINED_CALL(local) cube__sim_caller()
#else
#define CUBE__INLINED_CALL(local) ((uintptr_t)__builtin_frame_address(0) - (uintptr_t) & (local))
#endif

/* A helper that is not inlined is told by the calls that lead to it, where those are the source's.
 * Elsewhere its caller is grounds only for a warning. */
#if CUBE__KEEPS_CALLS
#define CUBE__THIS_CALL(local) \
    (CUBE__INLINED_CALL(local) + \
     cube__sim_call_chain(cube__here.runtime, __builtin_frame_address(0)))
#else
#define CUBE__THIS_CALL(local) \
    (cube__sim_note_caller(cube__here.runtime, __builtin_return_address(0)), \
     CUBE__INLINED_CALL(local))
#endif

/* Between the accesses of a tile's expression, the simulator reads the element from the unit's
 * place, and in `polls` a count of the expressions. */
#define CUBE__NOTE_IN_ELEMENT(inside) cube__note_element((inside) ? 1 + cube__held : 0)
#define CUBE__IN_ELEMENT cube__here.in_element

/* Other units may run during the call. */
#define CUBE__IN_SIM(function, ...) \
    do { \
        cube__place *const cube__mine = (cube__place *)cube__here.runtime; \
        function(cube__mine __VA_OPT__(, ) __VA_ARGS__); \
        cube__here = *cube__mine; \
    } while (0)

/* All files share one place. */
#ifdef CUBE__COMPILED /* A module can import only functions. */
#define cube__here (*cube__sim_here())
#else
#define cube__here cube__sim_place
#endif
#define CUBE__POSITION(field) cube__here.field
#define CUBE__POSITION_ON(field, axis) cube__here.field[axis]

#include "../cpu/place.h"

#include "../cpu/memory.h"

CUBE__INLINE void cube__note_element(uint32_t number) {
    cube__place *const mine = (cube__place *)cube__here.runtime;
    mine->polls += number == 1;
    mine->in_element = cube__here.in_element = number;
}

#endif
