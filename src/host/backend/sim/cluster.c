/* Clusters, and when a cube's shared memory is there for the others. Cubes are numbered in the
 * order that they start, which goes cluster by cluster. */
#include "sim.h"

uint64_t cube__sim_grid_position(const simulator *sim, uint64_t number) {
    uint64_t cluster = number / sim->cluster_size, rank = number % sim->cluster_size;
    uint64_t position = 0, stride = 1;
    if (sim->cluster_size == 1)
        return number;
    for (int axis = 0; axis < 3; axis++) {
        const uint32_t width = sim->plan->kernel->cluster[axis];
        const uint32_t clusters = sim->plan->cubes[axis] / width;
        position += (cluster % clusters * width + rank % width) * stride;
        cluster /= clusters;
        rank /= width;
        stride *= sim->plan->cubes[axis];
    }
    return position;
}

uint32_t cube__sim_cluster_pos(void *runtime) {
    const sim_unit *unit = runtime;
    return (uint32_t)(unit->cube->index % unit->sim->cluster_size);
}

uint32_t cube__sim_cluster_dim(void *runtime) {
    return ((const sim_unit *)runtime)->sim->cluster_size;
}

void *cube__sim_remote(void *runtime, const void *address, uint32_t cube) {
    const sim_cube *own = ((const sim_unit *)runtime)->cube;
    return own->cluster[cube]->arena + ((const char *)address - own->arena);
}

void cube__sim_note_signal(const sim_unit *unit, const cube__access *access) {
    sim_cube *own = unit->cube;
    for (uint32_t rank = 0; rank < unit->sim->cluster_size; rank++)
        own->started |=
            (uint32_t)(access->kind != CUBE__ATOMIC_WRITE && own->cluster[rank]->signalled) << rank;
    own->signalled = own->signalled || access->kind != CUBE__ATOMIC_READ;
}

bool cube__sim_has_started(const sim_unit *unit, const sim_cube *cube) {
    return cube->cluster[0]->cluster_phase.number > 0 ||
           unit->cube->started >> cube->index % unit->sim->cluster_size & 1;
}

void cube__sim_owe(sim_cube *cube, uint32_t entry, record access, cube__site site,
                   const char *name) {
    for (; cube->debt_count <= entry; cube->debt_count++)
        cube->debts[cube->debt_count].access.lanes = 0;
    cube->debts[entry] = (sim_debt){access, site, name};
}

static void require_known(simulator *sim, sim_cube *cube, const record *access, cube__site site,
                          const char *name) {
    const uint32_t lanes =
        sim->stopped ? 0 : cube__sim_unknown_to(sim, cube->known, access, access->lanes);
    if (!lanes)
        return;
    cube_fault *fault = cube__sim_begin_fault(&cube->units[0], CUBE_FAULT_UNFINISHED, site, name);
    if (fault)
        cube__sim_locate(sim, &fault->at, site, access->plane, lanes);
    sim->stopped = true;
}

static void check_cell(simulator *sim, sim_cube *cube, const cell *history) {
    const record *records = sim->shadow.records;
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        for (const record *each = &records[history->lists[kind]]; each != records;
             each = &records[each->next])
            if (cube__sim_may_outlast(sim, cube, each->plane))
                require_known(sim, cube, each, sim->shadow.sites[each->site],
                              sim->site_names[each->site]);
}

void cube__sim_check_debts(simulator *sim, sim_cube *cube) {
    cube__sim_gather(sim, cube);
    for (size_t offset = 0; cube->lent && offset < ARENA_BYTES; offset += PAGE_BYTES) {
        const page *holder = cube__shadow_page(&sim->shadow, (uintptr_t)cube->arena + offset);
        sim->exhausted = sim->exhausted || !holder;
        if (!holder || holder->owner != 1 + cube->index)
            continue;
        for (size_t i = 0; i < (size_t)PAGE_BYTES >> holder->shift; i++)
            check_cell(sim, cube, &holder->cells[i]);
    }
    for (const sim_debt *debt = cube->debts; debt < cube->debts + cube->debt_count; debt++)
        require_known(sim, cube, &debt->access, debt->site, debt->name);
}
