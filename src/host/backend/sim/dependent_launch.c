/* A cube_dependent launch overlaps the one before it. Until a unit waits for that one, or follows a
 * unit that has, it must keep off what that launch wrote, and must not write what it read. */
#include "sim.h"

static bool meets_earlier(const simulator *sim, const cube__access *access) {
    const bool writes = access->kind != CUBE__READ && access->kind != CUBE__ATOMIC_READ;
    const uint32_t kinds = cube__rivals_of(writes ? CUBE__WRITE : CUBE__READ);
    const uintptr_t end = (uintptr_t)access->address + (size_t)access->size * access->count;
    bool meets = false;
    cube__streams_lock();
    for (uintptr_t at = (uintptr_t)access->address; at < end && !meets;) {
        const page_part part = cube__page_part(&at, end, access->kind);
        meets = cube__footprint_is_earlier(&sim->stream, &part, kinds);
    }
    cube__streams_unlock();
    return meets;
}

static bool follows_a_wait(const sim_unit *unit, const sim_cube *cube) {
    for (uint32_t index = 0; index < unit->sim->unit_count; index++) {
        const sim_unit *other = &cube->units[index];
        if (!(cube->planes[index / 32].waited >> index % 32 & 1))
            continue;
        const record wait = {.time = other->waited_at, .plane = other->plane, .lanes = other->lane};
        if (other->plane == unit->plane || !cube__sim_unordered(unit, &wait, true))
            return true;
    }
    return false;
}

void cube__sim_check_early(sim_unit *unit, const cube__access *access) {
    if (!meets_earlier(unit->sim, access))
        return;
    unit->early = false;
    for (uint32_t rank = 0; rank < unit->sim->cluster_size; rank++)
        if (follows_a_wait(unit, unit->cube->cluster[rank]))
            return;
    (void)cube__sim_begin_fault(unit, CUBE_FAULT_EARLY, access->site, access->name);
    cube__sim_stop(unit);
}

void cube__sim_wait_for_earlier(void *runtime) {
    sim_unit *unit = runtime;
    sim_plane *plane = &unit->cube->planes[unit->place.unit / 32];
    if (!(plane->waited & unit->lane))
        unit->waited_at = unit->sim->now;
    plane->waited |= unit->lane;
    unit->early = false;
}
