/* Happens-before. An access carries the launch's time, and barriers and releases move that on. So
 * one fact can stand for all that a unit, a plane or a cube did before some moment. */
#include "sim.h"

/* Agents are numbered by plane: its 32 lanes, the plane itself, and the cube that it begins. */
enum { WHOLE_PLANE = 32, WHOLE_CUBE, AGENTS_OF_A_PLANE = 64 };

/* One more stands for every unit: what any did before its time is flushed by a cube_fence. */
#define FULL_FENCES (1ULL << 40)

static uint64_t agent(uint32_t plane, uint32_t which) {
    return (uint64_t)plane * AGENTS_OF_A_PLANE + which;
}

static uint64_t cube_agent(const simulator *sim, uint32_t plane) {
    return agent(plane - plane % sim->plane_count, WHOLE_CUBE);
}

static sim_plane *plane_of(const sim_unit *unit) {
    return &unit->cube->planes[unit->place.unit / 32];
}

uint32_t cube__sim_advance(sim_unit *unit) {
    if (unit->sim->now == UINT32_MAX || unit->sim->shadow.clocks.exhausted)
        cube__sim_give_up(unit);
    return ++unit->sim->now;
}

static uint32_t unknown_to_tree(const simulator *sim, const sim_clock *tree, const record *earlier,
                                uint32_t lanes) {
    for (uint32_t left = lanes; left; left &= left - 1) {
        const uint32_t lane = (uint32_t)__builtin_ctz(left);
        if (cube__clock_time(tree, agent(earlier->plane, lane)) > earlier->time)
            lanes &= ~(1U << lane);
        else if (left == lanes &&
                 (cube__clock_time(tree, cube_agent(sim, earlier->plane)) > earlier->time ||
                  cube__clock_time(tree, agent(earlier->plane, WHOLE_PLANE)) > earlier->time))
            return 0;
    }
    return lanes;
}

static uint32_t unknown_to_all(simulator *sim, sim_clock *const *clocks, size_t count,
                               const record *earlier, uint32_t lanes, bool thorough) {
    clock_pool *pool = &sim->shadow.clocks;
    cube__clock_search(pool, clocks, count, earlier->time, thorough);
    for (const sim_clock *tree; lanes && (tree = cube__clock_next_tree(pool));)
        lanes = unknown_to_tree(sim, tree, earlier, lanes);
    return lanes;
}

uint32_t cube__sim_unknown_to(simulator *sim, sim_clock *known, const record *earlier,
                              uint32_t lanes) {
    return unknown_to_all(sim, &known, 1, earlier, lanes, true);
}

uint32_t cube__sim_unknown(const sim_unit *unit, const record *earlier, uint32_t lanes,
                           bool thorough) {
    sim_clock *const clocks[] = {unit->known, plane_of(unit)->known, unit->cube->known};
    if (!clocks[0] && !clocks[1] && !clocks[2])
        return lanes;
    lanes =
        unknown_to_all(unit->sim, clocks, sizeof clocks / sizeof *clocks, earlier, lanes, thorough);
    if (unit->sim->shadow.clocks.exhausted)
        cube__sim_give_up(unit);
    return lanes;
}

uint32_t cube__sim_tick(sim_unit *unit) {
    return unit->sim->released_at = cube__sim_advance(unit);
}

void cube__sim_publish(sim_unit *unit, sim_clock **to) {
    simulator *sim = unit->sim;
    clock_pool *pool = &sim->shadow.clocks;
    const sim_plane *plane = plane_of(unit);
    cube__clock_join(pool, to, unit->known);
    cube__clock_join(pool, to, plane->known);
    cube__clock_join(pool, to, unit->cube->known);
    cube__clock_add(pool, to, cube_agent(sim, unit->plane), unit->cube->synced_at);
    cube__clock_add(pool, to, agent(unit->plane, WHOLE_PLANE), plane->synced_at);
    cube__clock_add(pool, to, agent(unit->plane, unit->place.unit % 32), cube__sim_tick(unit));
}

static void release(sim_unit *unit, bool in_shared) {
    clock_pool *pool = &unit->sim->shadow.clocks;
    sim_fences *fences = cube__sim_fences(unit);
    sim_clock *all = NULL;
    unit->elements = (sim_elements){0}; /* a lock may order its elements */
    cube__sim_publish(unit, &all);
    for (int scope = in_shared; scope < SCOPES; scope++)
        (fences == &unit->fences ? cube__clock_set
                                 : cube__clock_join)(pool, &fences->released[scope], all);
    cube__clock_set(pool, &all, NULL);
}

/* Full fences come in one order, so no load after one misses a write from before an earlier one. */
static void follow_full_fences(sim_unit *unit) {
    simulator *sim = unit->sim;
    if (sim->full_fence.unit != unit)
        sim->full_fence.others_time = sim->full_fence.time;
    sim->full_fence.unit = unit;
    sim->full_fence.time = cube__sim_tick(unit);
    cube__clock_add(&sim->shadow.clocks, &unit->known, FULL_FENCES, sim->full_fence.others_time);
}

bool cube__sim_is_flushed(const sim_unit *unit, const record *earlier) {
    clock_pool *pool = &unit->sim->shadow.clocks;
    sim_clock *const clocks[] = {unit->known, plane_of(unit)->known, unit->cube->known};
    if (unit->sim->full_fence.others_time <= earlier->time)
        return false;
    cube__clock_search(pool, clocks, sizeof clocks / sizeof *clocks, earlier->time, true);
    for (const sim_clock *tree; (tree = cube__clock_next_tree(pool));)
        if (cube__clock_time(tree, FULL_FENCES) > earlier->time)
            return true;
    return false;
}

uint32_t cube__sim_engine(sim_unit *unit, uint32_t kind) {
    if (unit->plane >= MOST_PLANES_IN_GRID / ENGINES)
        cube__sim_give_up(unit);
    return MOST_PLANES_IN_GRID + unit->plane * ENGINES + kind;
}

/* A product is the whole plane's, whichever lane made its accesses. */
void cube__sim_finish(sim_unit *unit, sim_clock **to, uint32_t engine, uint32_t time) {
    const uint32_t lane =
        ENGINE_KIND(engine) == CUBE__PRODUCTS ? WHOLE_PLANE : unit->place.unit % 32;
    cube__clock_add(&unit->sim->shadow.clocks, to, agent(engine, lane), time);
}

/* Moves the facts of one clock into another. */
static void pour(clock_pool *pool, sim_clock **to, sim_clock **from) {
    if (!*from)
        return;
    cube__clock_join(pool, to, *from);
    cube__clock_set(pool, from, NULL);
}

void cube__sim_fence(void *runtime, uint32_t order, bool in_shared) {
    sim_unit *unit = runtime;
    clock_pool *pool = &unit->sim->shadow.clocks;
    sim_fences *fences = cube__sim_fences(unit);
    for (int scope = in_shared; scope < SCOPES && order & CUBE_ACQUIRE; scope++) {
        cube__clock_join(pool, &unit->known, fences->observed[scope]);
        cube__clock_set(pool, &unit->fences.observed[scope], NULL);
    }
    unit->sim->acquired = unit->sim->acquired || (order & CUBE_ACQUIRE && !in_shared);
    if (order >= CUBE_ACQ_REL && unit->sim->seed)
        follow_full_fences(unit);
    if (order & CUBE_RELEASE)
        release(unit, in_shared);
}

void cube__sim_forget_fences(simulator *sim, sim_fences *fences) {
    for (int scope = 0; scope < SCOPES; scope++) {
        cube__clock_set(&sim->shadow.clocks, &fences->released[scope], NULL);
        cube__clock_set(&sim->shadow.clocks, &fences->observed[scope], NULL);
    }
}

void cube__sim_hand_in(sim_unit *unit, bool for_good) {
    simulator *sim = unit->sim;
    if (!sim->released_at)
        return;
    pour(&sim->shadow.clocks, &plane_of(unit)->arriving, &unit->known);
    if (!for_good)
        return;
    cube__sim_forget_fences(sim, &unit->fences);
    cube__clock_set(&sim->shadow.clocks, &unit->fenced, NULL);
    if (sim->full_fence.unit == unit)
        sim->full_fence.unit = NULL;
}

void cube__sim_order_plane(sim_unit *unit, sim_plane *plane) {
    pour(&unit->sim->shadow.clocks, &plane->known, &plane->arriving);
    plane->synced_at = cube__sim_advance(unit);
}

void cube__sim_gather(simulator *sim, sim_cube *cube) {
    for (uint32_t plane = 0; plane < sim->plane_count; plane++) {
        pour(&sim->shadow.clocks, &cube->known, &cube->planes[plane].known);
        pour(&sim->shadow.clocks, &cube->known, &cube->planes[plane].arriving);
    }
}

void cube__sim_order_cube(sim_unit *unit) {
    cube__sim_gather(unit->sim, unit->cube);
    unit->cube->synced_at = cube__sim_advance(unit);
}
