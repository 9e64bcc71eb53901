/* What atomics pass between units: clocks, and under a seed, values that are out of date. */
#include <string.h>

#include "sim.h"

/* An element's last value stays within reach until this many planes have seen its new one. */
enum { MOST_WITNESSES = 4, WIDEST_ATOMIC = 8, FRESH_ODDS = 4 };

/* An element that atomics have touched. */
typedef struct sim_atom {
    /* The value before the newest write, with what a load of it acquires. */
    uint64_t old_bits;
    sim_clock *old_published;
    uint32_t bytes;
    /* That write, and the reads that saw it. Whatever follows one of them sees it too. With none,
     * there is no old value. */
    uint32_t witness_count;
    record witnesses[MOST_WITNESSES];
    /* What a read acquires. For shared memory in a cluster, the first is for fences of the whole
     * device, and then there is one for each cube. Otherwise there is only the first. */
    uint32_t channel_count;
    sim_clock *published[];
} sim_atom;

static void forget_old_value(clock_pool *pool, sim_atom *atom) {
    atom->witness_count = 0;
    cube__clock_set(pool, &atom->old_published, NULL);
}

static void unpublish(clock_pool *pool, sim_atom *atom) {
    for (uint32_t channel = 0; channel < atom->channel_count; channel++)
        cube__clock_set(pool, &atom->published[channel], NULL);
}

void cube__sim_forget_atoms(simulator *sim, page *holder, size_t offset, size_t bytes) {
    for (sim_atom **each = &holder->atoms[offset]; bytes--; each++) {
        if (!*each)
            continue;
        forget_old_value(&sim->shadow.clocks, *each);
        unpublish(&sim->shadow.clocks, *each);
    }
}

/* An old value is that of a whole element, so an access of another width ends it. */
static void forget_overlaps(simulator *sim, const page *holder, size_t offset, size_t bytes) {
    const size_t first = offset / WIDEST_ATOMIC * WIDEST_ATOMIC;
    for (size_t at = first; at < offset + bytes && at < PAGE_BYTES; at++) {
        sim_atom *other = holder->atoms[at];
        if (other && at + other->bytes > offset && (at != offset || other->bytes != bytes))
            forget_old_value(&sim->shadow.clocks, other);
    }
}

static sim_atom *atom_at(const sim_unit *unit, page *holder, const cube__access *access) {
    simulator *sim = unit->sim;
    const size_t offset = (uintptr_t)access->address % PAGE_BYTES;
    const uint32_t channels =
        access->in_shared && sim->cluster_size > 1 ? 1 + sim->cluster_size : 1;
    if (!holder->atoms && !(holder->atoms = calloc(PAGE_BYTES, sizeof(sim_atom *))))
        cube__sim_give_up(unit);
    sim_atom **atom = &holder->atoms[offset];
    if (!*atom && !(*atom = calloc(1, sizeof **atom + channels * sizeof(sim_clock *))))
        cube__sim_give_up(unit);
    if (sim->seed)
        forget_overlaps(sim, holder, offset, access->size);
    (*atom)->channel_count = channels;
    (*atom)->bytes = access->size;
    return *atom;
}

static void add_witness(const sim_unit *unit, sim_atom *atom) {
    for (record *each = atom->witnesses; each < atom->witnesses + atom->witness_count; each++) {
        if (each->plane == unit->plane && each->time == unit->sim->now)
            each->lanes |= unit->lane;
        if (each->plane == unit->plane && each->lanes & unit->lane)
            return;
    }
    if (atom->witness_count == MOST_WITNESSES)
        forget_old_value(&unit->sim->shadow.clocks, atom);
    else if (atom->witness_count)
        atom->witnesses[atom->witness_count++] = cube__sim_now(unit, unit->plane);
}

static void keep_old_value(const sim_unit *unit, sim_atom *atom, const cube__access *access) {
    atom->old_bits = 0;
    memcpy(&atom->old_bits, access->address, access->size);
    cube__clock_set(&unit->sim->shadow.clocks, &atom->old_published, atom->published[0]);
    atom->witnesses[0] = cube__sim_now(unit, unit->plane);
    atom->witness_count = 1;
}

/* A load may miss a write unless it is ordered after the write or after a read that saw it. */
static bool may_miss(const sim_unit *unit, const sim_atom *atom) {
    for (const record *each = atom->witnesses; each < atom->witnesses + atom->witness_count; each++)
        if (cube__sim_unordered(unit, each, true) != each->lanes ||
            cube__sim_is_flushed(unit, each))
            return false;
    return atom->witness_count > 0;
}

static void exchange(sim_unit *unit, const cube__access *access, sim_clock **published, int scope) {
    clock_pool *pool = &unit->sim->shadow.clocks;
    sim_fences *fences = cube__sim_fences(unit);
    if (access->kind != CUBE__ATOMIC_WRITE)
        cube__clock_join(pool, &fences->observed[scope], *published);
    if (access->kind != CUBE__ATOMIC_READ)
        cube__clock_join(pool, published, fences->released[scope]);
}

/* An update passes on what earlier writers released, and a store starts afresh. */
void cube__sim_atomic(sim_unit *unit, page *holder, const cube__access *access, bool unwritten) {
    simulator *sim = unit->sim;
    const int scope = access->in_shared ? CUBE_SCOPE : DEVICE_SCOPE;
    sim->used_atomics = true;
    if (!access->in_shared && sim->cluster_size > 1)
        cube__sim_note_signal(unit, access);
    if (!holder->atoms && !sim->seed && !cube__sim_fences(unit)->released[scope])
        return;
    sim_atom *atom = atom_at(unit, holder, access);
    if (unit->stale_bits && may_miss(unit, atom) && cube__sim_random_below(sim, FRESH_ODDS)) {
        memcpy(unit->stale_bits, &atom->old_bits, access->size);
        unit->stale_bits = NULL;
        exchange(unit, access, &atom->old_published, scope);
        return;
    }
    if (access->kind == CUBE__ATOMIC_READ)
        add_witness(unit, atom);
    else if (sim->seed && atom->channel_count == 1 && !unwritten)
        keep_old_value(unit, atom, access);
    if (access->kind == CUBE__ATOMIC_WRITE)
        unpublish(&sim->shadow.clocks, atom);
    exchange(unit, access, atom->published, atom->channel_count > 1 ? DEVICE_SCOPE : scope);
    if (atom->channel_count > 1)
        exchange(unit, access, &atom->published[1 + cube__sim_cluster_pos(unit)], CUBE_SCOPE);
}

void cube__sim_atomic_load(void *runtime, const cube__access *access, void *value) {
    sim_unit *unit = runtime;
    unit->stale_bits = value;
    (void)cube__sim_access(unit, access);
    if (unit->stale_bits)
        memcpy(value, access->address, access->size);
    unit->stale_bits = NULL;
}
