/* A cube_dependent launch overlaps the one before it. Until a cube waits for that one, it must keep
 * off that launch's outputs, and must not write to its inputs. */
#include "sim.h"

void cube__sim_note_arguments(simulator *sim) {
    sim->earlier_count = 0;
    for (const cube__parameter *each = sim->plan->kernel->parameters; each->name; each++) {
        if (each->kind < CUBE__INPUT)
            continue;
        const packed_view *view =
            (const packed_view *)(void *)(sim->plan->arguments + each->offset);
        size_t length = each->rank ? 1 : view->sizes[0];
        for (uint32_t axis = 0; axis < each->rank; axis++)
            length += (view->sizes[axis] - 1) * view->sizes[each->rank + axis];
        if (view->data)
            sim->earlier[sim->earlier_count++] = (sim_argument){
                (uintptr_t)view->data, length * cube_dtype_size((cube_dtype)each->dtype),
                each->kind != CUBE__INPUT};
    }
}

void cube__sim_check_early(sim_unit *unit, const cube__access *access) {
    const simulator *sim = unit->sim;
    const uintptr_t begin = (uintptr_t)access->address;
    const bool writes = access->kind != CUBE__READ && access->kind != CUBE__ATOMIC_READ;
    for (const sim_argument *each = sim->earlier; each < sim->earlier + sim->earlier_count;
         each++) {
        if (!access->count || !(writes || each->written) || begin >= each->begin + each->bytes ||
            begin + (size_t)access->size * access->count <= each->begin)
            continue;
        (void)cube__sim_begin_fault(unit, CUBE_FAULT_EARLY, access->site, access->name);
        cube__sim_stop(unit);
    }
}

void cube__sim_wait_for_earlier(void *runtime) {
    ((sim_unit *)runtime)->cube->early = false;
}
