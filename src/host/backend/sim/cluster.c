/* Clusters, and what a cube must see finished before it ends. Cubes are numbered in the order that
 * they start, which goes cluster by cluster. */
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

void cube__sim_owe(sim_cube *cube, uint32_t entry, record access, cube__site site,
                   const char *name) {
    for (; cube->debt_count <= entry; cube->debt_count++)
        cube->debts[cube->debt_count].access.lanes = 0;
    cube->debts[entry] = (sim_debt){access, site, name};
}

void cube__sim_check_debts(simulator *sim, sim_cube *cube) {
    cube__sim_gather(sim, cube);
    for (const sim_debt *debt = cube->debts; debt < cube->debts + cube->debt_count; debt++) {
        if (!cube__sim_unknown_to(sim, cube->known, &debt->access, debt->access.lanes))
            continue;
        cube_fault *fault =
            cube__sim_begin_fault(&cube->units[0], CUBE_FAULT_UNFINISHED, debt->site, debt->name);
        if (fault)
            cube__sim_locate(sim, &fault->at, debt->site, debt->access.plane, debt->access.lanes);
        sim->stopped = true;
    }
}
