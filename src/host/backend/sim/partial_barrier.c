/* Waits that only some units take part in: barrier objects, named and cluster barriers, and
 * registers. A waiting unit sleeps, and looks again whenever one of them moves on in its cube. */
#include "sim.h"

enum { REGISTERS = 65536, MOST_REGISTERS = 248 };

static void sleep_at(sim_unit *unit, cube__site site, const char *name) {
    sim_plane *plane = &unit->cube->planes[unit->place.unit / 32];
    plane->ready &= ~unit->lane;
    plane->asleep |= unit->lane;
    unit->sleeps_at = site;
    unit->sleeps_for = name;
    cube__sim_yield(unit);
}

static void wake(simulator *sim, sim_cube *cube) {
    for (sim_plane *plane = cube->planes; plane < cube->planes + sim->plane_count; plane++) {
        plane->ready |= plane->asleep;
        plane->asleep = 0;
    }
    note_progress(sim);
}

static void end_phase(simulator *sim, sim_phase *phase) {
    cube__clock_set(&sim->shadow.clocks, &phase->ended, phase->gathered);
    phase->arrived = 0;
    phase->number++;
}

static void arrive(sim_unit *unit, sim_phase *phase) {
    cube__sim_publish(unit, &phase->gathered);
    phase->arrived++;
}

static void wait_past(sim_unit *unit, const sim_phase *phase, uint32_t number, cube__site site,
                      const char *name) {
    while (phase->number % 2 == number % 2)
        sleep_at(unit, site, name);
    cube__clock_join(&unit->sim->shadow.clocks, &unit->known, phase->ended);
}

static void require(sim_unit *unit, cube__site site, bool condition, const char *rule) {
    if (!condition)
        cube__sim_fail(unit, 0, CUBE_FAULT_ASSERT, site, rule, 0, 0, 0);
}

/* A barrier's cell holds its place in the cube's table. */
void cube__sim_set_barrier(void *runtime, cube__site site, cube_barrier barrier,
                           uint32_t arrivals) {
    sim_unit *unit = runtime;
    sim_cube *cube = unit->cube;
    uint32_t entry = 0;
    while (entry < cube->barrier_count && cube->barriers[entry].cell != barrier.cube__cell)
        entry++;
    for (uint32_t unused = 0; entry == cube->barrier_count && unused < entry; unused++)
        entry = cube->barriers[unused].cell ? entry : unused;
    require(unit, site, entry < CUBE__MAX_BARRIERS, "a cube has at most 128 barrier objects");
    cube->barrier_count += entry == cube->barrier_count;
    cube->barriers[entry] = (sim_barrier){.cell = barrier.cube__cell, .arrivals = arrivals};
    *barrier.cube__cell = entry;
}

static void settle(simulator *sim, sim_cube *cube, sim_barrier *barrier) {
    if (barrier->phase.arrived < barrier->arrivals || barrier->bytes != 0)
        return;
    end_phase(sim, &barrier->phase);
    wake(sim, cube);
}

void cube__sim_arrive(void *runtime, cube__site site, cube_barrier handle, uint32_t bytes,
                      uint32_t rank) {
    sim_unit *unit = runtime;
    sim_cube *cube = rank == CUBE__OWN_CUBE ? unit->cube : unit->cube->cluster[rank];
    const uint32_t entry = (uint32_t)*handle.cube__cell;
    sim_barrier *barrier = &cube->barriers[entry];
    require(unit, site, barrier->phase.arrived < barrier->arrivals,
            "a phase gets no more arrivals than its barrier counts");
    if (cube != unit->cube)
        cube__sim_owe(cube, entry, cube__sim_now(unit, unit->plane), site, handle.cube__name);
    arrive(unit, &barrier->phase);
    barrier->bytes += bytes;
    settle(unit->sim, cube, barrier);
}

void cube__sim_deliver(sim_unit *unit, sim_cube *cube, uint32_t entry, uint32_t bytes) {
    sim_barrier *barrier = &cube->barriers[entry];
    cube__sim_finish(unit, &barrier->phase.gathered, cube__sim_engine(unit, LOAD_ENGINES + entry),
                     cube__sim_tick(unit));
    barrier->bytes -= bytes;
    settle(unit->sim, cube, barrier);
}

void cube__sim_expect(void *runtime, cube_barrier handle, uint32_t bytes) {
    ((sim_unit *)runtime)->cube->barriers[*handle.cube__cell].bytes += bytes;
}

void cube__sim_arrive_after_copies(void *runtime, cube_barrier handle) {
    sim_unit *unit = runtime;
    cube__sim_finish(unit, &unit->cube->barriers[*handle.cube__cell].phase.gathered,
                     cube__sim_engine(unit, CUBE__COPIES), cube__sim_tick(unit));
}

void cube__sim_wait(void *runtime, cube__site site, cube_barrier handle, uint32_t parity) {
    sim_unit *unit = runtime;
    wait_past(unit, &unit->cube->barriers[*handle.cube__cell].phase, parity, site,
              handle.cube__name);
}

void cube__sim_named(void *runtime, cube__site site, uint32_t number, uint32_t units, bool waits) {
    sim_unit *unit = runtime;
    sim_barrier *barrier = &unit->cube->named[number];
    if (!(unit->cube->named_in_use >> number & 1))
        *barrier = (sim_barrier){0};
    unit->cube->named_in_use |= 1U << number;
    require(unit, site, !barrier->phase.arrived || barrier->arrivals == units,
            "all that come to a named barrier give one count");
    const uint32_t joined = barrier->phase.number;
    barrier->arrivals = units;
    arrive(unit, &barrier->phase);
    settle(unit->sim, unit->cube, barrier);
    if (waits)
        wait_past(unit, &barrier->phase, joined, site, "");
}

void cube__sim_settle_cluster(sim_unit *unit) {
    sim_cube *const *cluster = unit->cube->cluster;
    uint32_t alive = 0;
    if (!cluster[0]->cluster_phase.arrived)
        return;
    for (uint32_t rank = 0; rank < unit->sim->cluster_size; rank++)
        alive += cluster[rank]->alive_count;
    if (cluster[0]->cluster_phase.arrived < alive)
        return;
    end_phase(unit->sim, &cluster[0]->cluster_phase);
    for (uint32_t rank = 0; rank < unit->sim->cluster_size; rank++)
        wake(unit->sim, cluster[rank]);
}

void cube__sim_cluster_sync(void *runtime, cube__site site) {
    sim_unit *unit = runtime;
    sim_phase *phase = &unit->cube->cluster[0]->cluster_phase;
    const uint32_t joined = phase->number;
    arrive(unit, phase);
    cube__sim_settle_cluster(unit);
    wait_past(unit, phase, joined, site, "");
}

/* Units start with an equal share of what their cube may have. */
void cube__sim_registers(void *runtime, cube__site site, uint32_t count, bool takes) {
    sim_unit *unit = runtime;
    const cube_kernel *kernel = unit->sim->plan->kernel;
    require(unit, site, kernel->resident && unit->sim->unit_count % CUBE__GROUP_UNITS == 0,
            "a kernel that moves registers has cube_resident, and cube_units of whole groups");
    const uint32_t share = REGISTERS / kernel->resident / unit->sim->unit_count / 8 * 8;
    const uint32_t first = share < MOST_REGISTERS ? share : MOST_REGISTERS;
    const uint32_t held = unit->registers ? unit->registers : first;
    require(unit, site, takes ? count >= held : count <= held,
            "cube_give_registers lowers the count, and cube_take_registers raises it");
    while (unit->cube->spare_registers + held < count)
        sleep_at(unit, site, "registers");
    unit->cube->spare_registers += held - count;
    unit->registers = count;
    wake(unit->sim, unit->cube);
}

static void forget_phase(simulator *sim, sim_phase *phase) {
    cube__clock_set(&sim->shadow.clocks, &phase->gathered, NULL);
    cube__clock_set(&sim->shadow.clocks, &phase->ended, NULL);
}

void cube__sim_drop_barrier(void *runtime, cube_barrier handle) {
    sim_unit *unit = runtime;
    sim_barrier *barrier = &unit->cube->barriers[*handle.cube__cell];
    forget_phase(unit->sim, &barrier->phase);
    barrier->cell = NULL;
}

void cube__sim_forget_waits(simulator *sim, sim_cube *cube) {
    for (uint32_t entry = 0; entry < cube->barrier_count; entry++)
        forget_phase(sim, &cube->barriers[entry].phase);
    for (uint32_t left = cube->named_in_use; left; left &= left - 1)
        forget_phase(sim, &cube->named[__builtin_ctz(left)].phase);
    forget_phase(sim, &cube->cluster_phase);
}
