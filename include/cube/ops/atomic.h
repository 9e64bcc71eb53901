/* Atomics on global and shared views of any rank and any element type. Values are first converted
 * to the element type. The plain forms are relaxed, and each `_explicit` form takes a cube_order
 * after its other arguments. */
#ifndef CUBE_OPS_ATOMIC_H
#define CUBE_OPS_ATOMIC_H

#include "../detail/sync/atomic.h"

/* cube_atomic_load(view, indices...) and cube_atomic_store(view, indices..., value). */
#define cube_atomic_load(...) cube_atomic_load_explicit(__VA_ARGS__, CUBE_RELAXED)
#define cube_atomic_store(...) cube_atomic_store_explicit(__VA_ARGS__, CUBE_RELAXED)
#define cube_atomic_load_acquire(...) cube_atomic_load_explicit(__VA_ARGS__, CUBE_ACQUIRE)
#define cube_atomic_store_release(...) cube_atomic_store_explicit(__VA_ARGS__, CUBE_RELEASE)

/* cube_atomic_add(view, indices..., value) and its family give the old value. min and max follow
 * cube_min and cube_max. */
#define cube_atomic_add(...) cube_atomic_add_explicit(__VA_ARGS__, CUBE_RELAXED)
#define cube_atomic_sub(...) cube_atomic_sub_explicit(__VA_ARGS__, CUBE_RELAXED)
#define cube_atomic_min(...) cube_atomic_min_explicit(__VA_ARGS__, CUBE_RELAXED)
#define cube_atomic_max(...) cube_atomic_max_explicit(__VA_ARGS__, CUBE_RELAXED)
#define cube_atomic_and(...) cube_atomic_and_explicit(__VA_ARGS__, CUBE_RELAXED)
#define cube_atomic_or(...) cube_atomic_or_explicit(__VA_ARGS__, CUBE_RELAXED)
#define cube_atomic_xor(...) cube_atomic_xor_explicit(__VA_ARGS__, CUBE_RELAXED)
#define cube_atomic_exchange(...) cube_atomic_exchange_explicit(__VA_ARGS__, CUBE_RELAXED)

/* cube_atomic_cas(view, indices..., expected, desired) stores `desired` if the element has the bits
 * of `expected`, and gives the old value. */
#define cube_atomic_cas(...) cube_atomic_cas_explicit(__VA_ARGS__, CUBE_RELAXED)

#define cube_atomic_load_explicit(view, ...) CUBE__ATOMIC_LOAD(view, CUBE__LAST_FIRST(__VA_ARGS__))
#define cube_atomic_store_explicit(view, ...) \
    CUBE__ATOMIC_STORE(view, CUBE__LAST_TWO_FIRST(__VA_ARGS__))
#define cube_atomic_add_explicit(view, ...) CUBE__UPDATE(CUBE__ADD, view, __VA_ARGS__)
#define cube_atomic_sub_explicit(view, ...) CUBE__UPDATE(CUBE__SUBTRACT, view, __VA_ARGS__)
#define cube_atomic_min_explicit(view, ...) CUBE__UPDATE(CUBE__MIN, view, __VA_ARGS__)
#define cube_atomic_max_explicit(view, ...) CUBE__UPDATE(CUBE__MAX, view, __VA_ARGS__)
#define cube_atomic_and_explicit(view, ...) CUBE__UPDATE(CUBE__AND, view, __VA_ARGS__)
#define cube_atomic_or_explicit(view, ...) CUBE__UPDATE(CUBE__OR, view, __VA_ARGS__)
#define cube_atomic_xor_explicit(view, ...) CUBE__UPDATE(CUBE__XOR, view, __VA_ARGS__)
#define cube_atomic_exchange_explicit(view, ...) CUBE__UPDATE(CUBE__EXCHANGE, view, __VA_ARGS__)
#define cube_atomic_cas_explicit(view, ...) \
    CUBE__ATOMIC_CAS(view, CUBE__LAST_THREE_FIRST(__VA_ARGS__))

#endif
