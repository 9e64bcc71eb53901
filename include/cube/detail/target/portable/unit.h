/* Positions, faults and barriers on the portable target. */
#ifndef CUBE_DETAIL_TARGET_PORTABLE_UNIT_H
#define CUBE_DETAIL_TARGET_PORTABLE_UNIT_H

#include "../../abi/portable.h"
#include "machine.h"

/* AMD's compiler would work out every address ahead of a loop, and spill them. */
CUBE__DEVICE uint32_t cube__unit_at(int axis) {
    uint32_t at = CUBE__UNIT_AT(axis);
    CUBE__HIDE(CUBE__IN_REGISTER(at));
    __builtin_assume(at < 1024);
    return at;
}

CUBE__DEVICE uint32_t cube__units_on(int axis) {
    return CUBE__UNITS_ON(axis);
}

CUBE__DEVICE size_t cube__cube_at(int axis) {
    return (uint32_t)CUBE__CUBE_AT(axis);
}

CUBE__DEVICE size_t cube__cubes_on(int axis) {
    return (uint32_t)CUBE__CUBES_ON(axis);
}

CUBE__INLINE uint32_t cube__units(void) {
    return cube__units_on(0) * cube__units_on(1) * cube__units_on(2);
}

CUBE__INLINE uint32_t cube__unit(void) {
    const uint32_t unit = CUBE__FLAT_UNIT;
    __builtin_assume(unit < 1024);
    return unit;
}

CUBE__INLINE size_t cube__cube(void) {
    return cube__cube_at(0) +
           cube__cubes_on(0) * (cube__cube_at(1) + cube__cubes_on(1) * cube__cube_at(2));
}

CUBE__INLINE size_t cube__absolute(void) {
    return cube__cube() * cube__units() + cube__unit();
}

/* Helpers have no parameter that leads to the launch's. So every unit starts by writing the same
 * values here. */
static __shared__ struct {
    CUBE__GLOBAL cube__portable_state *state;
    CUBE__LOCAL char *memory;
    uint64_t kernel, launch;
    uint32_t given, faults;
    cube__pool pool;
} cube__now;

/* A driver may inline cube__record at every check, so that has no loop: the optimiser gives each
 * text's size. The end of one that is too long is kept, since that holds a file's name. */
struct cube__text {
    const char *first;
    size_t size;
};

template <size_t room> CUBE__INLINE cube__text cube__text_of(const char *text) {
    const size_t size = __builtin_dynamic_object_size(text, 2);
    return size < room ? cube__text{text, size} : cube__text{text + size - room, room};
}

/* Of all the units that get here before the host clears the state, the first writes the report. */
static __device__ __attribute__((noinline, cold, unused)) void
cube__record(CUBE__GLOBAL cube__portable_state *state, uint64_t kernel, uint64_t launch,
             uint32_t kind_and_axis, const char *file, size_t file_size, uint32_t line,
             const char *name, size_t name_size, uint64_t index, uint64_t extent) {
    *(volatile CUBE__GLOBAL uint64_t *)&state->stopped = launch;
    if (__atomic_exchange_n(&state->faulted, 1, __ATOMIC_RELAXED))
        return;
    state->kernel = kernel;
    state->unit = cube__unit();
    state->fault.kind = (cube_fault_kind)(kind_and_axis & 0xff);
    state->fault.axis = kind_and_axis >> 8;
    state->fault.index = index;
    state->fault.extent = extent;
    state->fault.at.line = line;
    CUBE__LANE_LOOP
    for (int axis = 0; axis < 3; axis++) {
        state->fault.at.cube[axis] = (uint32_t)cube__cube_at(axis);
        state->units[axis] = cube__units_on(axis);
    }
    CUBE__COPY((char *)state->fault.view, name, name_size);
    CUBE__COPY((char *)state->fault.at.file, file, file_size);
}

CUBE__INLINE bool cube__in_kernel(void) {
    return true;
}

CUBE__INLINE CUBE__STOPS void cube__fail(cube_fault_kind kind, cube__site site, const char *name,
                                         uint32_t axis, uint64_t index, uint64_t extent) {
    const cube__text file = cube__text_of<sizeof(cube_fault_place::file)>(site.file);
    const cube__text view = cube__text_of<sizeof(cube_fault::view)>(name);
    cube__record(cube__now.state, cube__now.kernel, cube__now.launch, kind | axis << 8, file.first,
                 file.size, site.line, view.first, view.size, index, extent);
    CUBE__STOP();
}

CUBE__INLINE CUBE__STOPS void cube__fail_bounds(cube_fault_kind kind, cube__site site,
                                                cube__origin origin, uint32_t axis, uint64_t index,
                                                uint64_t extent) {
    cube__fail(kind, site, origin.name, axis, index, extent);
}

/* Follows each atomic. A unit that may be spinning gives up if the one it waits for has faulted. */
CUBE__INLINE void cube__poll(cube__site, bool may_spin) {
    if (may_spin &&
        *(volatile CUBE__GLOBAL uint64_t *)&cube__now.state->stopped == cube__now.launch) {
        CUBE__STOP();
    }
}

/* A unit may spin on any update whose old value it uses. The asm goes away with a word that nothing
 * uses. Other devices do not promise that a spin ends at all. */
CUBE__INLINE uint64_t cube__poll_if_used(uint64_t word) {
#ifdef __NVPTX__
    asm("{.reg .pred p; .reg .b64 stopped; ld.volatile.global.u64 stopped, [%1];\n"
        "setp.eq.u64 p, stopped, %2; @p exit;}"
        : "+l"(word)
        : "l"(&cube__now.state->stopped), "l"(cube__now.launch));
#endif
    return word;
}

CUBE__INLINE void cube__barrier(cube__site, bool whole_cube) {
    if (whole_cube)
        CUBE__SYNC_CUBE();
    else
        CUBE__SYNC_PLANE();
}

#define CUBE__NOTE_IN_ELEMENT(inside) (void)0
#define CUBE__IN_ELEMENT false
#define CUBE__TRAP() (void)0
#define CUBE__TARGET_FEATURES CUBE_FEATURE_GPU

#include "memory.h"
#include "print.h"

#include "instructions.h"

#include "../gpu/collective.h"
#ifdef __SPIRV__
#include "rounds.h"
#endif

#endif
