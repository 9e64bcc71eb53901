/* Plane and cube-wide operations on the GPU. libcube's collective.c combines values in the same
 * order, so float results are the same on every backend. */
#ifndef CUBE_DETAIL_TARGET_GPU_COLLECTIVE_H
#define CUBE_DETAIL_TARGET_GPU_COLLECTIVE_H

/* Lanes that a partial plane lacks count as exited, so the mask may name them. */
#define CUBE__ALL_LANES 0xffffffffU

CUBE__INLINE uint32_t cube__plane_width(void) {
    if (cube__units() % CUBE__PLANE == 0)
        return CUBE__PLANE;
    return min(CUBE__PLANE, cube__units() - cube__unit() / CUBE__PLANE * CUBE__PLANE);
}

/* The shuffle intrinsics start at 32 bits. */
template <class A> using cube__shuffled = cube__pick<sizeof(A) < 4, int, A>;

CUBE__INLINE uint32_t cube__shuffle(cube__site, uint32_t word, uint32_t source) {
    const uint32_t lane = source < cube__plane_width() ? source : cube__unit() % CUBE__PLANE;
    return __shfl_sync(CUBE__ALL_LANES, word, lane);
}

CUBE__INLINE uint32_t cube__ballot(cube__site, bool vote) {
    return __ballot_sync(CUBE__ALL_LANES, vote);
}

template <class A> CUBE__INLINE A cube__plane_reduce(int operation, A value) {
#if CUBE__NVIDIA_ARCH >= 800
    if constexpr (std::is_integral<A>::value && sizeof(A) <= 4) {
        const cube__shuffled<A> wide = value;
        if (operation == CUBE__ADD)
            return (A)__reduce_add_sync(CUBE__ALL_LANES, wide);
        if (operation == CUBE__MIN)
            return (A)__reduce_min_sync(CUBE__ALL_LANES, wide);
        if (operation == CUBE__MAX)
            return (A)__reduce_max_sync(CUBE__ALL_LANES, wide);
    }
#endif
    const uint32_t width = cube__plane_width();
    const uint32_t lane = cube__unit() % CUBE__PLANE;
    CUBE__PLANE_LOOP
    for (uint32_t distance = CUBE__PLANE / 2; distance > 0; distance /= 2) {
        const A other = (A)__shfl_xor_sync(CUBE__ALL_LANES, (cube__shuffled<A>)value, distance);
        if (width == CUBE__PLANE || (lane ^ distance) < width)
            value = CUBE__COMBINE(A, operation, value, other);
    }
    /* In a partial plane, only lane 0 is sure to have seen every value. */
    if (width != CUBE__PLANE)
        value = (A)__shfl_sync(CUBE__ALL_LANES, (cube__shuffled<A>)value, 0);
    return value;
}

template <class A> CUBE__INLINE A cube__plane_scan(int operation, A value) {
    CUBE__PLANE_LOOP
    for (uint32_t distance = 1; distance < CUBE__PLANE; distance *= 2) {
        const A before = (A)__shfl_up_sync(CUBE__ALL_LANES, (cube__shuffled<A>)value, distance);
        if (cube__unit() % CUBE__PLANE >= distance)
            value = CUBE__COMBINE(A, operation, before, value);
    }
    return value;
}

/* The first `count` planes' totals, combined from the left. The last lane holds its plane's. */
template <class A> CUBE__INLINE A cube__across_planes(int operation, A total, uint32_t count) {
    A *slots = (A *)cube__next_slots();
    if (cube__unit() % CUBE__PLANE == cube__plane_width() - 1)
        slots[cube__unit() / CUBE__PLANE] = total;
    cube__barrier(cube__site{}, true);
    A result = slots[0];
    for (uint32_t plane = 1; plane * CUBE__PLANE < cube__units(); plane++)
        if (plane < count)
            result = CUBE__COMBINE(A, operation, result, slots[plane]);
    return result;
}

template <class A>
CUBE__INLINE A cube__collect_typed(bool whole_cube, int action, int operation, A value) {
    if (action == CUBE__REDUCE) {
        const A total = cube__plane_reduce(operation, value);
        return whole_cube ? cube__across_planes(operation, total, UINT32_MAX) : total;
    }
    const A inclusive = cube__plane_scan(operation, value);
    const bool starts_empty = action == CUBE__EXCLUSIVE && cube__unit() % CUBE__PLANE == 0;
    A result = inclusive;
    if (action == CUBE__EXCLUSIVE)
        result = (A)__shfl_up_sync(CUBE__ALL_LANES, (cube__shuffled<A>)inclusive, 1);
    if (starts_empty)
        result = CUBE__IDENTITY(A, operation);
    if (!whole_cube)
        return result;
    const uint32_t plane = cube__unit() / CUBE__PLANE;
    const A before = cube__across_planes(operation, inclusive, plane);
    return plane == 0     ? result
           : starts_empty ? before
                          : CUBE__COMBINE(A, operation, before, result);
}

#define CUBE__DEFINE_COLLECT(name) \
    CUBE__DEFINE(cube_##name, cube__collect, name, cube__site, bool whole_cube, int action, \
                 int operation, cube_##name value) { \
        return cube__collect_typed(whole_cube, action, operation, value); \
    }
CUBE__FOR_TYPES(CUBE__DEFINE_COLLECT, CUBE__ARITHMETIC_NAMES)

#endif
