/* Clusters of cubes start in order. The ready units of one cube run in turn, each until it waits,
 * and another cube gets a turn only when one spins or all sleep. A seed shuffles the units, keeps
 * several cubes going, and switches at random atomics. */
#include <string.h>

#include "sim.h"

enum { STACK_BYTES = 1 << 20, SEEDED_RESIDENT = 4, SEEDED_SWITCH_ODDS = 4, PATIENT_TURNS = 256 };

/* Deadlock: with nothing new, this many turns for each cube, and this many waits in all. */
enum { DEADLOCK_TURNS = 1 << 10, DEADLOCK_STEPS = 1 << 22 };

_Thread_local cube__place cube__sim_place;

cube__place *cube__sim_here(void) {
    return &cube__sim_place;
}

/* SplitMix64. */
uint32_t cube__sim_random_below(simulator *sim, uint32_t limit) {
    if (!sim->seed)
        return 0;
    uint64_t bits = sim->random += 0x9e3779b97f4a7c15U;
    bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9U;
    bits = (bits ^ bits >> 27) * 0x94d049bb133111ebU;
    return (uint32_t)((bits >> 32) * limit >> 32);
}

/* The unit that is running may not be the one that the fault names. */
void cube__sim_stop(const sim_unit *unit) {
    unit->sim->stopped = true;
    cube__fiber_switch(&unit->sim->running->stack->context, &unit->sim->thread);
    __builtin_unreachable();
}

void cube__sim_give_up(const sim_unit *unit) {
    unit->sim->exhausted = true;
    cube__sim_stop(unit);
}

void cube__sim_end_turn(sim_unit *unit, cube__site site, bool spinning) {
    simulator *sim = unit->sim;
    const bool more_cubes = sim->next_cube < cube__cube_count(sim->plan);
    if (spinning && sim->idle_steps >= DEADLOCK_STEPS &&
        sim->idle_turns >= (uint64_t)DEADLOCK_TURNS * sim->resident_count)
        cube__sim_fail(unit, 0, CUBE_FAULT_DEADLOCK, site, "", 0, 0,
                       more_cubes ? sim->processors : 0);
    unit->busy = unit->steps = 0;
    unit->cube->spun = true;
    cube__sim_yield(unit);
}

/* With CUBE_PORTABLE=1, no other unit runs while one spins. */
enum { MOST_IDLE_POLLS = 1 << 20 };

void cube__sim_pause(void *runtime, uint32_t index, cube__site site) {
    sim_unit *unit = runtime;
    simulator *sim = unit->sim;
    const bool changed = memcmp(&unit->before, unit->address, unit->atomic_bytes) != 0;
    (void)index;
    sim->idle_steps++;
    if (changed)
        note_progress(sim);
    if (sim->portable) {
        unit->idle_polls = changed ? 0 : unit->idle_polls + 1;
        if (unit->idle_polls < MOST_IDLE_POLLS)
            return;
        (void)cube__sim_begin_fault(unit, CUBE_FAULT_DEADLOCK, site,
                                    "a unit that OpenCL need not run until this one ends");
        cube__sim_stop(unit);
    }
    unit->busy += changed ? 1 : ATOMICS_IN_A_TURN / POLLS_IN_A_TURN;
    if (unit->busy >= ATOMICS_IN_A_TURN)
        cube__sim_end_turn(unit, site, !changed);
    else if (cube__sim_random_below(sim, SEEDED_SWITCH_ODDS) == 1)
        cube__sim_yield(unit);
}

/* Makes the round's next ready unit the running one, or none. A new unit has no stack yet. */
static sim_unit *pick_unit(simulator *sim) {
    sim_cube *cube = sim->round.cube;
    for (; sim->round.step < sim->plane_count * 32; sim->round.step++) {
        const uint32_t turned = (sim->round.step ^ sim->round.lane_flips) + sim->round.first_unit;
        const uint32_t index =
            turned - (turned < sim->plane_count * 32 ? 0 : sim->plane_count * 32);
        sim_plane *plane = &cube->planes[index / 32];
        sim_unit *unit = &cube->units[index];
        const uint32_t lane = 1U << index % 32;
        if (!(plane->ready & lane))
            continue;
        if (!(plane->started & lane)) {
            plane->started |= lane;
            unit->place = cube->first;
            unit->place.runtime = unit;
            cube__move_to_unit(&unit->place, index);
            unit->sim = sim;
            unit->cube = cube;
            unit->plane = (uint32_t)cube->index * sim->plane_count + index / 32;
            unit->lane = lane;
            unit->stack = NULL;
            unit->address = NULL;
            unit->known = unit->fenced = NULL;
            unit->fences = (sim_fences){0};
            unit->elements = (sim_elements){0};
            unit->stale_bits = NULL;
            unit->caller = NULL;
            unit->early = sim->early;
            unit->operand_count = 0;
            unit->pool.start = NULL;
            unit->idle_polls = unit->busy = unit->steps = unit->fenced_at = unit->registers = 0;
            for (int queue = 0; queue < CUBE__QUEUES; queue++)
                unit->queues[queue].committed = unit->queues[queue].finished = 0;
        }
        sim->round.step++;
        return sim->running = unit;
    }
    return NULL;
}

static void park(simulator *sim, sim_stack *stack) {
    stack->busy = false;
    stack->next_idle = sim->idle_stack;
    sim->idle_stack = stack;
}

/* A stack serves one unit after another. */
static void run_units(void *argument) {
    for (simulator *sim = argument;;) {
        sim_stack *stack = sim->running->stack;
        stack->first_frame = __builtin_frame_address(0);
        sim->plan->kernel->host[CUBE__BASELINE](sim->plan->arguments, &sim->running->place);
        cube__sim_retire(sim->running);
        sim->spun_turns = sim->busy_turns = 0;
        note_progress(sim);
        sim_unit *next = pick_unit(sim);
        if (next && !next->stack) {
            next->stack = stack;
            continue;
        }
        park(sim, stack);
        cube__fiber_switch(&stack->context, next ? &next->stack->context : &sim->thread);
    }
}

static sim_stack *take_stack(simulator *sim) {
    if (!sim->idle_stack) {
        sim_stack *fresh = calloc(1, sizeof *fresh);
        if (fresh)
            fresh->context.level = true;
        if (!fresh || !cube__fiber_prepare(&fresh->context, STACK_BYTES, run_units, sim)) {
            free(fresh);
            sim->stopped = sim->exhausted = true;
            return NULL;
        }
        fresh->next = sim->stacks;
        sim->stacks = fresh;
        park(sim, fresh);
    }
    sim_stack *stack = sim->idle_stack;
    sim->idle_stack = stack->next_idle;
    stack->busy = true;
    return stack;
}

/* Switches to the round's next unit, or at its end to the thread's own stack. */
static void pass_on(simulator *sim, fiber *from) {
    sim_unit *next = pick_unit(sim);
    if (next && !next->stack)
        next->stack = take_stack(sim);
    fiber *to = next && next->stack ? &next->stack->context : &sim->thread;
    if (to != from)
        cube__fiber_switch(from, to);
}

void cube__sim_yield(sim_unit *unit) {
    pass_on(unit->sim, &unit->stack->context);
}

static void run_round(simulator *sim, sim_cube *cube) {
    sim->round.cube = cube;
    sim->round.step = 0;
    sim->round.first_unit = 32 * cube__sim_random_below(sim, sim->plane_count);
    sim->round.lane_flips = cube__sim_random_below(sim, 32);
    pass_on(sim, &sim->thread);
}

static void start_cube(simulator *sim, sim_cube *cube, sim_cube *const *cluster) {
    cube->index = sim->next_cube++;
    cube->first = cube__place_of(sim->plan, NULL, cube__sim_grid_position(sim, cube->index), 0);
    cube->alive_count = sim->unit_count;
    cube->waiting_count = cube->synced_at = 0;
    cube->barrier_count = cube->debt_count = cube->named_in_use = cube->spare_registers = 0;
    cube->known = NULL;
    cube->fences = (sim_fences){0};
    cube->lent = cube->signalled = false;
    cube->started = 0;
    cube->cluster_phase = (sim_phase){0};
    for (uint32_t rank = 0; rank < sim->cluster_size; rank++)
        cube->cluster[rank] = cluster[rank];
    for (uint32_t plane = 0; plane < sim->plane_count; plane++) {
        const uint32_t left = sim->unit_count - plane * 32;
        const uint32_t all = left < 32 ? (1U << left) - 1 : UINT32_MAX;
        cube->planes[plane] = (sim_plane){.all = all, .alive = all, .ready = all};
    }
}

static bool start_cluster(simulator *sim) {
    sim_cube **cluster = &sim->cubes[sim->resident_count];
    if (sim->next_cube == cube__cube_count(sim->plan) ||
        sim->resident_count + sim->cluster_size > MOST_RESIDENT)
        return false;
    for (sim_cube **place = cluster; place < cluster + sim->cluster_size; place++) {
        if (!*place && !(*place = aligned_alloc(_Alignof(sim_cube), sizeof(sim_cube)))) {
            sim->stopped = sim->exhausted = true;
            return false;
        }
    }
    for (uint32_t rank = 0; rank < sim->cluster_size; rank++)
        start_cube(sim, cluster[rank], cluster);
    sim->resident_count += sim->cluster_size;
    sim->spun_turns = sim->busy_turns = 0;
    note_progress(sim);
    return true;
}

static void end_cube(simulator *sim, uint32_t at) {
    sim_cube *cube = sim->cubes[at];
    cube__sim_check_groups(sim, cube);
    cube__sim_check_debts(sim, cube);
    cube__sim_forget_waits(sim, cube);
    cube__sim_forget_fences(sim, &cube->fences);
    cube__clock_set(&sim->shadow.clocks, &cube->known, NULL);
    for (sim->resident_count--; at < sim->resident_count; at++)
        sim->cubes[at] = sim->cubes[at + 1];
    sim->cubes[at] = cube;
}

static bool can_run(const simulator *sim, const sim_cube *cube) {
    for (uint32_t plane = 0; plane < sim->plane_count; plane++)
        if (cube->planes[plane].ready)
            return true;
    return false;
}

/* Only its own cluster can wake a unit, so with no ready unit there, one that sleeps is stuck. */
static void report_sleeper(simulator *sim, sim_cube *cube) {
    for (uint32_t plane = 0; plane < sim->plane_count && !sim->stopped; plane++) {
        const uint32_t lanes = cube->planes[plane].asleep;
        if (!lanes)
            continue;
        sim_unit *unit = &cube->units[plane * 32 + (uint32_t)__builtin_ctz(lanes)];
        (void)cube__sim_begin_fault(unit, CUBE_FAULT_DEADLOCK, unit->sleeps_at, unit->sleeps_for);
        sim->stopped = true;
    }
}

/* The cube at `at` has no ready unit. Gives the place of the one to run next. */
static uint32_t leave_idle(simulator *sim, uint32_t at) {
    const uint32_t first = at - at % sim->cluster_size;
    for (uint32_t rank = 0; rank < sim->cluster_size; rank++)
        if (can_run(sim, sim->cubes[first + rank]))
            return (at + 1) % sim->resident_count;
    for (uint32_t rank = 0; rank < sim->cluster_size; rank++)
        report_sleeper(sim, sim->cubes[first + rank]);
    for (uint32_t rank = 0; rank < sim->cluster_size && !sim->stopped; rank++)
        end_cube(sim, first);
    return 0;
}

/* Runs a round of the resident cube at `at`, and gives the place of the one to run next. */
static uint32_t take_turn(simulator *sim, uint32_t at) {
    sim_cube *cube = sim->cubes[at];
    cube->spun = false;
    run_round(sim, cube);
    if (!sim->stopped && !can_run(sim, cube))
        return leave_idle(sim, at);
    if (!cube->spun)
        return at;
    /* A spin-wait may keep changing memory, if only to count its tries. That cannot be told from
     * work, so it gets more cubes even past the limit. */
    const uint32_t patience = PATIENT_TURNS * sim->resident_count;
    sim->busy_turns += sim->idle_turns == 0;
    const bool stuck = sim->spun_turns >= patience || sim->idle_turns >= sim->resident_count;
    sim->spun_turns++;
    sim->idle_turns++;
    const bool fits = sim->resident_count < sim->resident_limit;
    if (((stuck && fits) || sim->busy_turns > patience) && start_cluster(sim))
        return sim->resident_count - 1;
    return (at + 1) % sim->resident_count;
}

/* Units that a fault cut short leave their stacks in the middle of a call. */
static void reclaim_stacks(simulator *sim) {
    for (sim_stack *stack = sim->stacks; stack; stack = stack->next) {
        if (!stack->busy)
            continue;
        (void)cube__fiber_prepare(&stack->context, STACK_BYTES, run_units, sim);
        park(sim, stack);
    }
}

/* In a grid of more cubes than processors a cube may wait only for earlier ones, so the fewest that
 * hold those run at once. Clusters of several rows mix early and late positions along a row. */
static uint32_t resident_limit(const simulator *sim) {
    const launch_plan *plan = sim->plan;
    const uint32_t *cluster = plan->kernel->cluster;
    uint64_t limit = sim->cluster_size;
    if (cube__cube_count(plan) <= sim->processors)
        return sim->processors;
    if (cluster[2] > 1)
        limit = (uint64_t)plan->cubes[0] * plan->cubes[1] * cluster[2];
    else if (cluster[1] > 1)
        limit = (uint64_t)plan->cubes[0] * cluster[1];
    return limit < MOST_RESIDENT ? (uint32_t)limit : MOST_RESIDENT;
}

void cube__sim_run(simulator *sim) {
    cube__sim_begin_launch(sim);
    sim->used_atomics = sim->acquired = false;
    sim->resident_limit = resident_limit(sim);
    memset(&sim->full_fence, 0, sizeof sim->full_fence);
    sim->resident_count = 0;
    sim->next_cube = 0;
    sim->now = sim->released_at = 0;
    sim->stopped = sim->exhausted = !cube__shadow_begin(&sim->shadow);
    sim->fault.kind = CUBE_FAULT_NONE;
    cube__reset_shared(&sim->shared, sim->plan->shared_bytes);
    for (uint32_t at = 0; !sim->stopped;) {
        if (sim->resident_count < (sim->seed ? SEEDED_RESIDENT : 1) && start_cluster(sim))
            continue;
        if (sim->resident_count == 0)
            break;
        at = take_turn(sim, (at + cube__sim_random_below(sim, sim->resident_count)) %
                                sim->resident_count);
    }
    sim->exhausted = sim->exhausted || sim->shadow.clocks.exhausted || !cube__sim_end_launch(sim);
    if (sim->stopped)
        reclaim_stacks(sim);
    sim->steps += sim->shadow.clocks.steps;
    cube__shadow_reset(&sim->shadow);
}

void cube__sim_destroy(simulator *sim) {
    for (size_t i = 0; i < MOST_RESIDENT; i++)
        free(sim->cubes[i]);
    while (sim->stacks) {
        sim_stack *stack = sim->stacks;
        sim->stacks = stack->next;
        cube__fiber_destroy(&stack->context);
        free(stack);
    }
    free(sim);
}
