/* Tells apart the calls by which units come to a barrier, through helpers that are not inlined. */
#include "sim.h"

/* The record that a function with a frame pointer keeps, on x86-64 and on AArch64. */
typedef struct frame_record {
    const struct frame_record *caller;
    uintptr_t return_address;
} frame_record;

/* A chain that does not lead up the unit's own stack to its entry has a frame with no record, and
 * counts as empty. Records lie among variables that AddressSanitizer guards. */
__attribute__((no_sanitize_address)) uintptr_t cube__sim_call_chain(void *runtime,
                                                                    const void *frame) {
    const void *entry_frame = ((const sim_unit *)runtime)->stack->first_frame;
    uint64_t hash = 0;
    const frame_record *each = frame;
    while ((uintptr_t)each < (uintptr_t)entry_frame) {
        if ((uintptr_t)each->caller <= (uintptr_t)each || (uintptr_t)each->caller % sizeof(void *))
            return 0;
        hash = (hash ^ each->return_address) * 0x9e3779b97f4a7c15U;
        each = each->caller;
    }
    return each == entry_frame ? (uintptr_t)hash : 0;
}

void cube__sim_note_caller(void *runtime, const void *return_address) {
    ((sim_unit *)runtime)->caller = return_address;
}

void cube__sim_compare_callers(const sim_unit *unit, const sim_unit *other, cube__site site) {
    simulator *sim = unit->sim;
    if (unit->caller == other->caller || sim->warned_of == sim->plan->kernel)
        return;
    sim->warned_of = sim->plan->kernel;
    (void)fprintf(
        stderr,
        "cube: warning: kernel %s, %s:%u: units come here from different calls of a helper "
        "that is not a cube_fn, unless the optimiser copied one call; make it a cube_fn, "
        "so that the simulator can tell\n",
        sim->plan->kernel->name, site.file, site.line);
}
