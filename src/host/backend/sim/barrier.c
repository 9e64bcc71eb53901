/* Barriers, and plane and cube-wide operations: who must come, and to which call. */
#include "../shared/collective.h"
#include "sim.h"

/* `waiter` is at a meeting that `other` will not join: it waits elsewhere, or has returned. */
static _Noreturn void report_absence(sim_unit *running, uint32_t waiter, uint32_t other) {
    sim_cube *cube = running->cube;
    const cube__meeting *meeting = &cube->meetings[waiter];
    const bool returned = !(cube->planes[other / 32].alive >> other % 32 & 1);
    const cube__site nowhere = {"", 0};
    cube_fault *fault = cube__sim_begin_fault(
        &cube->units[waiter], meeting->whole_cube ? CUBE_FAULT_BARRIER : CUBE_FAULT_PLANE,
        meeting->site, "");
    if (fault)
        cube__locate_fault(&fault->other, running->sim->plan,
                           returned ? nowhere : cube->meetings[other].site, cube->first.cube,
                           other);
    cube__sim_stop(running);
}

static bool is_same_call(const cube__meeting *a, const cube__meeting *b) {
    return a->call == b->call && a->site.line == b->site.line && a->whole_cube == b->whole_cube &&
           a->action == b->action;
}

/* CUDA's barrier excuses units that have returned. An operation on values does not. */
static void require_whole(sim_unit *running, uint32_t waiter, uint32_t plane_index) {
    const sim_plane *plane = &running->cube->planes[plane_index];
    if ((running->sim->portable || running->cube->meetings[waiter].action != CUBE__BARRIER) &&
        plane->alive != plane->all)
        report_absence(running, waiter,
                       plane_index * 32 + (uint32_t)__builtin_ctz(plane->all & ~plane->alive));
}

/* The planes of a stream sync by themselves only in Hopper's schedule. */
static void note_meeting(const simulator *sim, sim_plane *plane, const cube__meeting *meeting) {
    if (meeting->action == CUBE__BARRIER && sim->plan->kernel->flags & CUBE__TILED)
        return;
    plane->meetings++;
    plane->met_lines = plane->met_lines * 0x9e3779b97f4a7c15U + meeting->site.line;
    plane->met_at = meeting->site;
}

/* When the cube meets or ends: on OpenCL, all its planes must have made the same operations. */
static void require_alike_planes(sim_unit *running) {
    sim_cube *cube = running->cube;
    for (uint32_t other = 1; running->sim->portable && other < running->sim->plane_count; other++) {
        if (cube->planes[other].met_lines == cube->planes[0].met_lines)
            continue;
        const uint32_t ahead = cube->planes[other].meetings > cube->planes[0].meetings ? other : 0;
        (void)cube__sim_begin_fault(&cube->units[32 * ahead], CUBE_FAULT_LONE_PLANE,
                                    cube->planes[ahead].met_at, "");
        cube__sim_stop(running);
    }
}

static void settle_plane(sim_unit *running) {
    const uint32_t first = running->place.unit / 32 * 32;
    sim_plane *plane = &running->cube->planes[first / 32];
    if (!plane->waiting || plane->ready || plane->asleep)
        return;
    cube__meeting *meetings = running->cube->meetings;
    const uint32_t waiter = first + (uint32_t)__builtin_ctz(plane->waiting);
    for (uint32_t lane = 0; lane < 32; lane++)
        if (plane->alive >> lane & 1 && !is_same_call(&meetings[waiter], &meetings[first + lane]))
            report_absence(running, waiter, first + lane);
    for (uint32_t left = plane->alive; running->caller && left; left &= left - 1)
        cube__sim_compare_callers(&running->cube->units[waiter],
                                  &running->cube->units[first + (uint32_t)__builtin_ctz(left)],
                                  meetings[waiter].site);
    require_whole(running, waiter, first / 32);
    note_meeting(running->sim, plane, &meetings[waiter]);
    if (meetings[waiter].action == CUBE__BARRIER)
        cube__sim_order_plane(running, plane);
    cube__settle_meeting(meetings[waiter], &meetings[first], &plane->alive,
                         (uint32_t)__builtin_popcount(plane->all));
    plane->ready = plane->alive;
    plane->waiting = 0;
}

static void settle_cube(sim_unit *running) {
    sim_cube *cube = running->cube;
    if (!cube->waiting_count || cube->waiting_count < cube->alive_count)
        return;
    uint32_t present[MOST_PLANES];
    for (uint32_t plane = 0; plane < running->sim->plane_count; plane++) {
        require_whole(running, cube->first_waiting, plane);
        present[plane] = cube->planes[plane].ready = cube->planes[plane].alive;
    }
    require_alike_planes(running);
    cube__sim_order_cube(running);
    cube__settle_meeting(cube->meetings[cube->first_waiting], cube->meetings, present,
                         running->sim->unit_count);
    cube->waiting_count = 0;
}

/* See CUBE__THIS_CALL. */
CUBE__API __attribute__((noinline)) uintptr_t cube__sim_caller(void) {
    return (uintptr_t)__builtin_return_address(0);
}

uint64_t cube__sim_meet(void *runtime, uint32_t index, const cube__meeting *meeting) {
    sim_unit *unit = runtime;
    sim_cube *cube = unit->cube;
    sim_plane *plane = &cube->planes[index / 32];
    cube->meetings[index] = *meeting;
    plane->ready &= ~unit->lane;
    unit->sim->idle_steps++;
    if (!meeting->whole_cube)
        plane->waiting |= unit->lane;
    else if (cube->waiting_count++ == 0)
        cube->first_waiting = index;
    else if (!is_same_call(meeting, &cube->meetings[cube->first_waiting]))
        report_absence(unit, index, cube->first_waiting);
    else if (unit->caller)
        cube__sim_compare_callers(unit, &cube->units[cube->first_waiting], meeting->site);
    if (meeting->whole_cube || meeting->action == CUBE__BARRIER)
        cube__sim_hand_in(unit, false);
    settle_plane(unit);
    settle_cube(unit);
    cube__sim_yield(unit);
    return cube->meetings[index].bits;
}

void cube__sim_retire(sim_unit *unit) {
    sim_plane *plane = &unit->cube->planes[unit->place.unit / 32];
    plane->alive &= ~unit->lane;
    plane->ready &= ~unit->lane;
    unit->cube->alive_count--;
    cube__sim_hand_in(unit, true);
    settle_plane(unit);
    settle_cube(unit);
    if (!unit->cube->alive_count)
        require_alike_planes(unit);
    if (unit->sim->cluster_size > 1)
        cube__sim_settle_cluster(unit);
}
