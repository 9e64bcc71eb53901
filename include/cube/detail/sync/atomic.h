/* Atomics of every type, from each target's operations on words. An ordered atomic is a relaxed one
 * with a fence before it to release, and one after it to acquire. */
#ifndef CUBE_DETAIL_SYNC_ATOMIC_H
#define CUBE_DETAIL_SYNC_ATOMIC_H

#include "../view/access.h"

/* What an atomic needs besides its operands. */
typedef struct cube__atomic {
    cube__site site;
    cube__origin origin;
    cube_order order;
    void *cell;
    size_t bytes;
} cube__atomic;

CUBE__INLINE void cube__release_for(cube__atomic atomic) {
    if (atomic.order & CUBE_RELEASE)
        cube__fence(atomic.site, CUBE_RELEASE, atomic.origin.flags & CUBE__IN_SHARED);
}

CUBE__INLINE void cube__before_atomic(cube__atomic atomic, int access) {
    cube__release_for(atomic);
    cube__trace(atomic.site, atomic.origin, access, atomic.cell, atomic.bytes, 1);
}

CUBE__INLINE void cube__after_atomic(cube__atomic atomic, bool may_spin) {
    if (atomic.order & CUBE_ACQUIRE)
        cube__fence(atomic.site, CUBE_ACQUIRE, atomic.origin.flags & CUBE__IN_SHARED);
    cube__poll(atomic.site, may_spin);
}

CUBE__INLINE uint64_t cube__load_word(cube__atomic atomic) {
    cube__release_for(atomic);
    const uint64_t word = cube__atomic_load(atomic.site, atomic.origin, atomic.cell, atomic.bytes);
    cube__after_atomic(atomic, true);
    return word;
}

CUBE__INLINE void cube__store_word(cube__atomic atomic, uint64_t word) {
    cube__before_atomic(atomic, CUBE__ATOMIC_WRITE);
    cube__atomic_write(atomic.cell, atomic.bytes, word);
    cube__after_atomic(atomic, false);
}

/* To the simulator, one that fails is only a read. */
CUBE__INLINE uint64_t cube__swap_word(cube__atomic atomic, uint64_t expected, uint64_t desired) {
    const bool fails = CUBE__SIMULATING && cube__atomic_read(atomic.cell, atomic.bytes) != expected;
    cube__before_atomic(atomic, fails ? CUBE__ATOMIC_READ : CUBE__ATOMIC_UPDATE);
    const uint64_t old =
        cube__atomic_swap_if(atomic.origin, atomic.cell, atomic.bytes, expected, desired);
    cube__after_atomic(atomic, old != expected);
    return old;
}

/* A spin-wait most often reads with an exchange, an `or`, or an operand that changes nothing. */
CUBE__INLINE bool cube__may_spin(int operation, uint64_t operand, uint64_t identity) {
    return operation == CUBE__EXCHANGE || operation == CUBE__OR || operand == identity ||
           (operation == CUBE__MAX && operand == 0);
}

/* Gives the old word. Narrow floats combine in f32. */
#define CUBE__DEFINE_UPDATE(name) \
    CUBE__DEFINE(uint64_t, cube__update, name, cube__atomic atomic, int operation, \
                 cube_##name operand) { \
        typedef cube_compute(cube_##name) Wide; \
        const Wide identity = CUBE__IDENTITY(Wide, operation); \
        const uint64_t given = CUBE__CALL_FOR(cube__to_word, name, operand); \
        uint64_t word = given; \
        cube__before_atomic(atomic, CUBE__ATOMIC_UPDATE); \
        if (!cube__atomic_native(atomic.origin, operation, CUBE__BUILT_IN(operand), atomic.bytes, \
                                 atomic.cell, &word)) { \
            uint64_t assumed; \
            word = cube__atomic_read(atomic.cell, atomic.bytes); \
            do { \
                const cube_##name old = CUBE__CALL_FOR(cube__from_word, name, word); \
                const Wide wide = \
                    CUBE__COMBINE(Wide, operation, CUBE__WIDEN(old), CUBE__WIDEN(operand)); \
                const uint64_t updated = \
                    CUBE__CALL_FOR(cube__to_word, name, CUBE__CONVERT(cube_##name, wide)); \
                assumed = word; \
                word = cube__atomic_swap_if(atomic.origin, atomic.cell, atomic.bytes, assumed, \
                                            operation == CUBE__EXCHANGE ? given : updated); \
            } while (word != assumed); \
        } \
        const uint64_t neutral = \
            CUBE__CALL_FOR(cube__to_word, name, CUBE__CONVERT(cube_##name, identity)); \
        cube__after_atomic(atomic, cube__may_spin(operation, given, neutral)); \
        return cube__poll_if_used(word); \
    }
CUBE__FOR_TYPES(CUBE__DEFINE_UPDATE, CUBE__ALL_NAMES)

/* Declares the view `cube__cell` and its element type `cube__Cell`. */
#define CUBE__BEGIN_ATOMIC(view, ...) \
    CUBE__LOCATE(cube__cell, view, __VA_ARGS__); \
    typedef CUBE__ELEMENT(cube__cell) cube__Cell; \
    CUBE__REQUIRE(CUBE__BUILT_IN(cube__Cell), "atomics work on numbers, not on structs")

/* Checks the access, and declares `cube__how`. */
#define CUBE__AIM_ATOMIC(kind, order) \
    const cube_order cube__order = (cube_order)(order); \
    CUBE__CHECK_PLACE(cube__cell, kind); \
    const cube__atomic cube__how = {CUBE__HERE, cube__cell.origin, cube__order, \
                                    (void *)CUBE__ADDRESS(cube__cell), sizeof(cube__Cell)}

#define CUBE__GIVE_OLD(word) \
    CUBE__REQUIRE_ONE_HOLDER; \
    const bool cube__once = CUBE__IS_ONCE(cube__how.origin.flags); \
    const uint64_t cube__word = cube__begin_once(cube__how.site, cube__once) \
                                    ? CUBE__UNLESS_FAULTED(CUBE__IS_SOUND(cube__cell), (word)) \
                                    : 0; \
    const cube__Cell cube__old = \
        CUBE__FROM_WORD(cube__Cell, cube__share_once(cube__how.site, cube__once, cube__word)); \
    CUBE__WIDEN(cube__old)

#define CUBE__ATOMIC_LOAD(...) CUBE__ATOMIC_LOAD_NOW(__VA_ARGS__)
#define CUBE__ATOMIC_LOAD_NOW(view, order, ...) \
    CUBE__VALUE(({ \
        CUBE__BEGIN_ATOMIC(view, __VA_ARGS__); \
        CUBE__AIM_ATOMIC(CUBE_FAULT_LOAD, order); \
        CUBE__GIVE_OLD(cube__load_word(cube__how)); \
    }))

#define CUBE__ATOMIC_STORE(...) CUBE__ATOMIC_STORE_NOW(__VA_ARGS__)
#define CUBE__ATOMIC_STORE_NOW(view, order, value, ...) \
    __extension__({ \
        CUBE__BEGIN_ATOMIC(view, __VA_ARGS__); \
        CUBE__REQUIRE_MUTABLE(cube__cell); \
        CUBE__AS_ELEMENT(cube__operand, cube__cell, value); \
        CUBE__AIM_ATOMIC(CUBE_FAULT_STORE, order); \
        CUBE__ONCE(cube__how.origin, \
                   CUBE__AFTER_FAULT(if (CUBE__IS_SOUND(cube__cell))) \
                       cube__store_word(cube__how, CUBE__TO_WORD(cube__Cell, cube__operand))); \
    })

#define CUBE__ATOMIC_CAS(...) CUBE__ATOMIC_CAS_NOW(__VA_ARGS__)
#define CUBE__ATOMIC_CAS_NOW(view, order, desired, expected, ...) \
    CUBE__VALUE(({ \
        CUBE__BEGIN_ATOMIC(view, __VA_ARGS__); \
        CUBE__REQUIRE_MUTABLE(cube__cell); \
        CUBE__AS_ELEMENT(cube__expected, cube__cell, expected); \
        CUBE__AS_ELEMENT(cube__operand, cube__cell, desired); \
        CUBE__AIM_ATOMIC(CUBE_FAULT_STORE, order); \
        CUBE__GIVE_OLD(cube__swap_word(cube__how, CUBE__TO_WORD(cube__Cell, cube__expected), \
                                       CUBE__TO_WORD(cube__Cell, cube__operand))); \
    }))

#define CUBE__UPDATE(operation, view, ...) \
    CUBE__UPDATE_ROTATED(operation, view, CUBE__LAST_TWO_FIRST(__VA_ARGS__))
#define CUBE__UPDATE_ROTATED(...) CUBE__UPDATE_NOW(__VA_ARGS__)
#define CUBE__UPDATE_NOW(operation, view, order, value, ...) \
    CUBE__VALUE(({ \
        CUBE__BEGIN_ATOMIC(view, __VA_ARGS__); \
        CUBE__REQUIRE_MUTABLE(cube__cell); \
        CUBE__REQUIRE(!cube_is_float(cube__Cell) || operation < CUBE__AND || \
                          operation > CUBE__XOR, \
                      "atomic and, or and xor work on integers"); \
        CUBE__AS_ELEMENT(cube__operand, cube__cell, value); \
        CUBE__AIM_ATOMIC(CUBE_FAULT_STORE, order); \
        CUBE__GIVE_OLD(CUBE__CALL(CUBE__ALL_TYPES, cube__update, cube__Cell, cube__how, operation, \
                                  cube__operand)); \
    }))

#endif
