/* Filling in the simulator's faults. */
#include <string.h>

#include "sim.h"

static const cube_access public_kinds[ACCESS_KINDS] = {
    [CUBE__READ] = CUBE_ACCESS_LOAD,
    [CUBE__WRITE] = CUBE_ACCESS_STORE,
    [CUBE__ATOMIC_READ] = CUBE_ACCESS_ATOMIC_LOAD,
    [CUBE__ATOMIC_WRITE] = CUBE_ACCESS_ATOMIC_STORE,
};

cube_access cube__sim_public_kind(uint32_t plane, int kind) {
    if (!IS_ENGINE(plane))
        return public_kinds[kind];
    return ENGINE_KIND(plane) == CUBE__PRODUCTS ? CUBE_ACCESS_PRODUCT : CUBE_ACCESS_ASYNC_COPY;
}

void cube__sim_locate(const simulator *sim, cube_fault_place *place, cube__site site,
                      uint32_t plane, uint32_t lanes) {
    plane = PLANE_BEHIND(plane);
    cube__locate_fault(place, sim->plan, site,
                       cube__sim_grid_position(sim, plane / sim->plane_count),
                       plane % sim->plane_count * 32 + (uint32_t)__builtin_ctz(lanes));
}

cube_fault *cube__sim_begin_fault(sim_unit *unit, cube_fault_kind kind, cube__site site,
                                  const char *name) {
    simulator *sim = unit->sim;
    if (sim->fault.kind != CUBE_FAULT_NONE && kind != CUBE_FAULT_RACE)
        return NULL;
    sim->fault = (cube_fault){.kind = kind};
    cube__name_fault(&sim->fault, sim->plan, name);
    cube__sim_locate(sim, &sim->fault.at, site, unit->plane, unit->lane);
    return &sim->fault;
}

void cube__sim_fail(void *runtime, uint32_t unit, cube_fault_kind kind, cube__site site,
                    const char *name, uint32_t axis, uint64_t index, uint64_t extent) {
    (void)unit;
    cube_fault *fault = cube__sim_begin_fault(runtime, kind, site, name);
    if (fault) {
        fault->axis = axis;
        fault->index = index;
        fault->extent = extent;
    }
    cube__sim_stop(runtime);
}

size_t cube__sim_offset(const sim_unit *unit, const char *name, bool in_shared,
                        const char *address) {
    const simulator *sim = unit->sim;
    const char *arena = cube__sim_holder(unit, (uintptr_t)address)->arena;
    const char *begin = in_shared ? arena : address;
    for (size_t i = 0; in_shared && i < sim->shared.count; i++)
        if (arena + sim->shared.views[i].offset <= address)
            begin = arena + sim->shared.views[i].offset;
    if (in_shared && address >= arena + POOL_OFFSET)
        begin = arena + POOL_OFFSET;
    for (const cube__parameter *each = sim->plan->kernel->parameters; each->name; each++)
        if (!in_shared && strcmp(each->name, name) == 0)
            memcpy(&begin, sim->plan->arguments + each->offset, sizeof begin);
    return (size_t)(address - begin);
}
