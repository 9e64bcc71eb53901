/* Positions, faults and collectives for a unit on the host, as calls into libcube. The CPU backend
 * and the simulator both use them, each after its own unit.h has named the runtime and the place.
 */
#ifndef CUBE_DETAIL_TARGET_CPU_PLACE_H
#define CUBE_DETAIL_TARGET_CPU_PLACE_H

CUBE__INLINE uint32_t cube__unit_at(int axis) {
    return CUBE__POSITION_ON(unit_xyz, axis);
}

CUBE__INLINE uint32_t cube__units_on(int axis) {
    return CUBE__POSITION_ON(units, axis);
}

CUBE__INLINE size_t cube__cube_at(int axis) {
    return CUBE__POSITION_ON(cube_xyz, axis);
}

CUBE__INLINE size_t cube__cubes_on(int axis) {
    return CUBE__POSITION_ON(cubes, axis);
}

CUBE__INLINE uint32_t cube__units(void) {
    return cube__units_on(0) * cube__units_on(1) * cube__units_on(2);
}

CUBE__INLINE uint32_t cube__unit(void) {
    return CUBE__POSITION(unit);
}

CUBE__INLINE size_t cube__cube(void) {
    return CUBE__POSITION(cube);
}

CUBE__INLINE size_t cube__absolute(void) {
    return CUBE__POSITION(absolute);
}

/* For the operations that host code may use too. */
CUBE__INLINE bool cube__in_kernel(void) {
    return cube__running_kernel();
}

CUBE__INLINE __attribute__((noreturn)) void cube__fail(cube_fault_kind kind, cube__site site,
                                                       const char *name, uint32_t axis,
                                                       uint64_t index, uint64_t extent) {
    CUBE__RUNTIME(fail)(cube__here.runtime, cube__here.unit, kind, site, name, axis, index, extent);
}

CUBE__LATE_ERROR(cube_deny_checks_but_a_bounds_check_is_left,
                 "this kernel has cube_deny_checks, but a bounds check is left");

CUBE__INLINE __attribute__((noreturn)) void cube__fail_bounds(cube_fault_kind kind, cube__site site,
                                                              cube__origin origin, uint32_t axis,
                                                              uint64_t index, uint64_t extent) {
#if CUBE__FOLDS
    const bool denied = origin.flags & CUBE__DENY_CHECKS;
    if (__builtin_constant_p(denied) && denied)
        cube_deny_checks_but_a_bounds_check_is_left();
#endif
    cube__fail(kind, site, origin.name, axis, index, extent);
}

/* Lets the compiler see that a call leaves `is_set` as it was, so that later tests of it fold. */
#define CUBE__KEEPING_SET(...) \
    const uint32_t cube__was_set = cube__here.is_set; \
    __VA_ARGS__; \
    cube__here.is_set = cube__was_set

/* Other units run on this thread during `call`, so the place is put back after it. */
#define CUBE__WHILE_OTHERS_RUN(call) \
    do { \
        const cube__place cube__mine = cube__here; \
        CUBE__KEEPING_SET(call, cube__here = cube__mine); \
        cube__here.waited = 1; \
    } while (0)

CUBE__INLINE uint64_t cube__meet(cube__site site, bool whole_cube, int action, int operation,
                                 int dtype, uint32_t source, uint64_t bits) {
    cube__meeting meeting = {
        site, whole_cube, (uint8_t)action, (uint8_t)operation, (uint8_t)dtype, source, bits, 0};
    meeting.call = CUBE__THIS_CALL(meeting);
    uint64_t result;
    CUBE__WHILE_OTHERS_RUN(result =
                               CUBE__RUNTIME(meet)(cube__here.runtime, cube__here.unit, &meeting));
    return result;
}

/* A unit that keeps at its atomics may be waiting for another on this thread, above all if they
 * look like a spin-wait's. The simulator decides that for itself. */
#define CUBE__ATOMICS_BEFORE_PAUSE 65536U

CUBE__INLINE void cube__poll(cube__site site, bool may_spin) {
    cube__here.polls += may_spin ? CUBE__ATOMICS_BEFORE_PAUSE / 64 : 1;
    if (!CUBE__SIMULATING && cube__here.polls < CUBE__ATOMICS_BEFORE_PAUSE)
        return;
    cube__here.polls = 0;
    CUBE__WHILE_OTHERS_RUN(CUBE__RUNTIME(pause)(cube__here.runtime, cube__here.unit, site));
}

#define cube__poll_if_used(word) (word)

CUBE__INLINE void cube__barrier(cube__site site, bool whole_cube) {
    cube__meet(site, whole_cube, CUBE__BARRIER, 0, 0, 0, 0);
}

CUBE__INLINE uint32_t cube__shuffle(cube__site site, uint32_t word, uint32_t source) {
    return (uint32_t)cube__meet(site, false, CUBE__SHUFFLE, 0, 0, source, word);
}

CUBE__INLINE uint32_t cube__ballot(cube__site site, bool vote) {
    return (uint32_t)cube__meet(site, false, CUBE__BALLOT, 0, 0, 0, vote);
}

#define CUBE__DEFINE_COLLECT(name) \
    CUBE__DEFINE(cube_##name, cube__collect, name, cube__site site, bool whole_cube, int action, \
                 int operation, cube_##name value) { \
        const uint64_t word = CUBE__CALL_FOR(cube__to_word, name, value); \
        return CUBE__CALL_FOR( \
            cube__from_word, name, \
            cube__meet(site, whole_cube, action, operation, CUBE__BUILT_IN(value), 0, word)); \
    }
CUBE__FOR_TYPES(CUBE__DEFINE_COLLECT, CUBE__ARITHMETIC_NAMES)

#define CUBE__PRINT __builtin_printf
#define CUBE__TRAP __builtin_trap

#endif
