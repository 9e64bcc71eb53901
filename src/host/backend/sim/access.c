/* Checks each access against the earlier ones in its cells, and then records it there. */
#include <string.h>

#include "sim.h"

/* A list holds this many records. Past that, it keeps the units that lie furthest apart, which
 * loses nothing unless atomics order some of them and not others. */
enum { LONGEST_LIST = 64, COARSEST_CELL = 16 };

/* An access on its way through the cells. */
typedef struct visit {
    sim_unit *unit;
    const cube__access *access;
    int kind; /* an atomic update counts as an atomic write */
    bool reads;
    uint16_t site;
    uint32_t plane; /* the unit's, or one of its engines */
} visit;

static cube_fault *begin_fault(const visit *at, cube_fault_kind kind, const char *address) {
    const cube__access *access = at->access;
    cube_fault *fault = cube__sim_begin_fault(at->unit, kind, access->site, access->name);
    if (fault) {
        fault->index =
            cube__sim_offset(at->unit, access->name, access->in_shared, address) / access->size;
        fault->at.access = cube__sim_public_kind(at->plane, at->kind);
    }
    return fault;
}

static __attribute__((noinline)) _Noreturn void report(visit at, cube_fault_kind what,
                                                       const char *address, int kind,
                                                       const record *earlier, uint32_t lanes) {
    const simulator *sim = at.unit->sim;
    cube_fault *fault = begin_fault(&at, what, address);
    if (fault) {
        cube__sim_locate(sim, &fault->other, sim->shadow.sites[earlier->site], earlier->plane,
                         lanes);
        fault->other.access = cube__sim_public_kind(earlier->plane, kind);
    }
    cube__sim_stop(at.unit);
}

static void find_races(const visit *at, const cell *history, const char *address) {
    const record *records = at->unit->sim->shadow.records;
    for (uint32_t kinds = cube__rivals_of(at->kind); kinds; kinds &= kinds - 1) {
        const int kind = __builtin_ctz(kinds);
        for (uint32_t each = history->lists[kind]; each; each = records[each].next) {
            const uint32_t lanes = cube__sim_unordered(at->unit, &records[each], true);
            if (lanes)
                report(*at, CUBE_FAULT_RACE, address, kind, &records[each], lanes);
        }
    }
}

/* An engine sees a unit's write to shared memory once that unit has fenced, or the engine's own has
 * done so in order after the write. */
static uint32_t unfenced_lanes(const sim_unit *unit, const record *write) {
    simulator *sim = unit->sim;
    const uint32_t plane = PLANE_BEHIND(write->plane);
    const sim_cube *cube = unit->cube->cluster[plane / sim->plane_count % sim->cluster_size];
    const sim_unit *writers = &cube->units[plane % sim->plane_count * 32];
    uint32_t lanes = 0;
    if (IS_ENGINE(write->plane) && ENGINE_KIND(write->plane) != CUBE__COPIES)
        return 0;
    for (uint32_t left = write->lanes; left; left &= left - 1)
        lanes |= writers[__builtin_ctz(left)].fenced_at <= write->time ? left & -left : 0;
    return lanes ? cube__sim_unknown_to(sim, unit->fenced, write, lanes) : 0;
}

static void require_fence(const visit *at, const cell *history, const char *address) {
    const record *records = at->unit->sim->shadow.records;
    for (uint32_t kinds = cube__rivals_of(CUBE__READ); kinds; kinds &= kinds - 1) {
        const int kind = __builtin_ctz(kinds);
        for (uint32_t each = history->lists[kind]; each; each = records[each].next) {
            const uint32_t lanes = unfenced_lanes(at->unit, &records[each]);
            if (lanes)
                report(*at, CUBE_FAULT_UNFENCED, address, kind, &records[each], lanes);
        }
    }
}

static void empty(shadow *memory, uint32_t *list) {
    while (*list)
        *list = cube__shadow_pop(memory, *list);
}

/* Whether two planes are one, are in one cube, or are further apart. */
static int distance(const simulator *sim, uint32_t a, uint32_t b) {
    return (a != b) + (a / sim->plane_count != b / sim->plane_count);
}

/* Whether nothing can be ordered after this any more: its cube ended without releasing it. */
static bool is_final(const simulator *sim, const record *earlier) {
    return earlier->plane < sim->cubes[0]->index * sim->plane_count &&
           earlier->time >= sim->released_at;
}

/* A record that is plainly ordered before this access goes: what races with it races with this. */
static void remember(const visit *at, uint32_t *list) {
    simulator *sim = at->unit->sim;
    shadow *memory = &sim->shadow;
    while (*list && !cube__sim_unordered(at->unit, &memory->records[*list], false))
        *list = cube__shadow_pop(memory, *list);
    const uint32_t plane = at->plane;
    if (*list) {
        record *newest = &memory->records[*list];
        if (newest->plane == plane && newest->time == sim->now && newest->site == at->site) {
            newest->lanes |= at->unit->lane;
            return;
        }
        if (is_final(sim, newest)) {
            empty(memory, &newest->next);
            newest->length = 1;
            return;
        }
        if (newest->length == LONGEST_LIST) {
            const uint32_t second = memory->records[newest->next].plane;
            if (distance(sim, plane, second) < distance(sim, newest->plane, second))
                return;
            *list = cube__shadow_pop(memory, *list);
        }
    }
    const uint32_t mine = cube__shadow_record(memory);
    if (!mine)
        cube__sim_give_up(at->unit);
    const uint16_t length = (uint16_t)(memory->records[*list].length + 1);
    memory->records[mine] = (record){sim->now, plane, at->unit->lane, at->site, length, *list};
    *list = mine;
}

/* A bit for each byte of a cell that nothing has written. If this access writes, that ends. */
static uint32_t take_unwritten(const visit *at, const page *holder, const cell *history,
                               size_t offset) {
    const uint32_t all = (1U << (1U << holder->shift)) - 1;
    if (at->access->in_shared)
        return history->lists[CUBE__WRITE] || history->lists[CUBE__ATOMIC_WRITE] ? 0 : all;
    if (!holder->unwritten)
        return 0;
    uint16_t bits;
    memcpy(&bits, holder->unwritten + offset / 16 * 2, sizeof bits);
    const uint32_t unwritten = (uint32_t)bits >> offset % 16 & all;
    if (unwritten && (at->kind == CUBE__WRITE || at->kind == CUBE__ATOMIC_WRITE)) {
        bits &= (uint16_t) ~(all << offset % 16);
        memcpy(holder->unwritten + offset / 16 * 2, &bits, sizeof bits);
    }
    return unwritten;
}

/* The launch goes on, in case a write that races with the read is still to come. The read gives 0,
 * which is harmless as an index or a count. */
static void note_unwritten(const visit *at, char *address, uint32_t bytes) {
    (void)begin_fault(at, CUBE_FAULT_UNINITIALISED, address + __builtin_ctz(bytes));
    for (; bytes; bytes &= bytes - 1)
        address[__builtin_ctz(bytes)] = 0;
}

/* A plain store that raced with nothing comes after all that the cell holds. */
static void forget_all(simulator *sim, page *holder, size_t offset) {
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        empty(&sim->shadow, &holder->cells[offset >> holder->shift].lists[kind]);
    if (holder->atoms)
        cube__sim_forget_atoms(sim, holder, offset, (size_t)1 << holder->shift);
}

/* The elements of a tile's expression come in no fixed order, even those that one unit holds. Time
 * moves on at each element's first store, so a record's time tells which element made it. */
static void tell_elements_apart(sim_unit *unit) {
    sim_elements *last = &unit->elements;
    const bool begins = !last->expression_at || last->expression != unit->place.polls;
    if (!begins && last->element == unit->place.in_element)
        return;
    last->expression = unit->place.polls;
    last->element = unit->place.in_element;
    last->element_at = cube__sim_advance(unit);
    last->expression_at = begins ? last->element_at : last->expression_at;
}

static void find_other_element(const visit *at, const cell *history, const char *address) {
    const sim_unit *unit = at->unit;
    const sim_elements *last = &unit->elements;
    const record *store = &unit->sim->shadow.records[history->lists[CUBE__WRITE]];
    if (!history->lists[CUBE__WRITE] || store->plane != unit->plane || store->lanes != unit->lane ||
        !last->expression_at || last->expression != unit->place.polls ||
        store->time < last->expression_at)
        return;
    if (last->element != unit->place.in_element || store->time < last->element_at)
        report(*at, CUBE_FAULT_RACE, address, CUBE__WRITE, store, store->lanes);
}

/* A write that came before a fetch only because the ring is no deeper. */
static void find_loop_writes(const visit *at, const cell *history, const char *address) {
    const simulator *sim = at->unit->sim;
    for (uint32_t kinds = cube__rivals_of(CUBE__READ); kinds; kinds &= kinds - 1) {
        const int kind = __builtin_ctz(kinds);
        const record *write = &sim->shadow.records[history->lists[kind]];
        if (history->lists[kind] && write->time >= at->unit->watched_since &&
            PLANE_BEHIND(write->plane) / sim->plane_count == at->unit->cube->index)
            report(*at, CUBE_FAULT_RACE, address, kind, write, write->lanes);
    }
}

/* Says whether any of the cell was unwritten. */
static bool visit_cell(const visit *at, page *holder, char *address) {
    simulator *sim = at->unit->sim;
    const size_t offset = (uintptr_t)address % PAGE_BYTES;
    cell *history = &holder->cells[offset >> holder->shift];
    if (history->lists[0] | history->lists[1] | history->lists[2] | history->lists[3])
        find_races(at, history, address);
    else
        note_progress(sim);
    if (at->unit->place.in_element)
        find_other_element(at, history, address);
    if (at->plane != at->unit->plane && ENGINE_KIND(at->plane) == FETCH_ENGINE)
        find_loop_writes(at, history, address);
    else if (at->plane != at->unit->plane && ENGINE_KIND(at->plane) != CUBE__COPIES && at->reads &&
             at->access->in_shared)
        require_fence(at, history, address);
    const uint32_t unwritten = take_unwritten(at, holder, history, offset);
    if (unwritten && at->reads)
        note_unwritten(at, address, unwritten);
    if (at->kind == CUBE__WRITE)
        forget_all(sim, holder, offset);
    remember(at, &history->lists[at->kind]);
    return unwritten;
}

/* A page of shared memory forgets the cube that had it before. */
static void claim(const visit *at, page *holder, sim_cube *cube) {
    if (holder->owner != 1 + cube->index) {
        cube__shadow_clear(&at->unit->sim->shadow, holder);
        if (holder->atoms)
            cube__sim_forget_atoms(at->unit->sim, holder, 0, PAGE_BYTES);
    }
    holder->owner = 1 + cube->index;
    if (cube != at->unit->cube && !cube__sim_has_started(at->unit, cube))
        (void)begin_fault(at, CUBE_FAULT_UNSTARTED, at->access->address);
    if (cube__sim_may_outlast(at->unit->sim, cube, at->plane)) {
        cube->lent = true;
        at->unit->sim->site_names[at->site] = at->access->name;
    }
}

/* The page of an address, with cells small enough for the run from there to `end`. */
static page *page_for(const visit *at, uintptr_t address, uintptr_t end) {
    simulator *sim = at->unit->sim;
    const uint32_t shift = (uint32_t)__builtin_ctzll(address | end | COARSEST_CELL);
    page *holder = cube__shadow_page(&sim->shadow, address);
    if (holder && !holder->cells)
        holder->unwritten = cube__block_unwritten(&sim->blocks, address);
    if (holder && at->access->in_shared)
        claim(at, holder, cube__sim_holder(at->unit, address));
    if (!holder || ((!holder->cells || shift < holder->shift) &&
                    !cube__shadow_split(&sim->shadow, holder, shift)))
        cube__sim_give_up(at->unit);
    return holder;
}

/* Counts a plain access against the unit's turn, and says whether that let others run. */
static bool take_step(sim_unit *unit, const cube__access *access) {
    const bool repeats = access->kind == CUBE__READ && access->address == unit->address;
    unit->address = access->address;
    unit->repeats = repeats ? unit->repeats + 1 : 0;
    const bool spinning = repeats && unit->repeats % REPEATS_IN_A_TURN == 0;
    if (!spinning && ++unit->steps < STEPS_IN_A_TURN)
        return false;
    unit->sim->idle_steps += spinning;
    cube__sim_end_turn(unit, access->site, spinning);
    return true;
}

static inline bool visit_cells(sim_unit *unit, const cube__access *access, int kind,
                               uint32_t plane) {
    simulator *sim = unit->sim;
    const bool atomic = kind >= CUBE__ATOMIC_READ;
    const bool others_ran = !atomic && plane == unit->plane && take_step(unit, access);
    const visit at = {unit,
                      access,
                      kind == CUBE__ATOMIC_UPDATE ? CUBE__ATOMIC_WRITE : kind,
                      kind != CUBE__WRITE && kind != CUBE__ATOMIC_WRITE,
                      cube__shadow_site(&sim->shadow, &access->site),
                      plane};
    sim->steps++;
    if (!at.site)
        cube__sim_give_up(unit);
    if (unit->early && !access->in_shared)
        cube__sim_check_early(unit, access);

    if (kind == CUBE__WRITE && unit->place.in_element)
        tell_elements_apart(unit);

    char *address = access->address;
    page *holder = NULL;
    bool unwritten = false;
    for (const char *end = address + access->size * access->count; address < end;
         address += (size_t)1 << holder->shift) {
        if (!holder || (uintptr_t)address % PAGE_BYTES == 0)
            holder = page_for(&at, (uintptr_t)address, (uintptr_t)end);
        unwritten |= visit_cell(&at, holder, address);
    }
    if (atomic && holder) {
        cube__sim_atomic(unit, holder, access, unwritten);
        unit->address = access->address;
        unit->atomic_bytes = access->size;
        memcpy(&unit->before, access->address, access->size);
    }
    return others_ran;
}

/* Loads and stores each get a copy of the steps above, with the other kinds folded away. */
__attribute__((flatten)) bool cube__sim_access(void *runtime, const cube__access *access) {
    sim_unit *unit = runtime;
    if (access->kind == CUBE__READ)
        return visit_cells(unit, access, CUBE__READ, unit->plane);
    if (access->kind == CUBE__WRITE)
        return visit_cells(unit, access, CUBE__WRITE, unit->plane);
    return visit_cells(unit, access, access->kind, unit->plane);
}

__attribute__((flatten)) void cube__sim_access_as(sim_unit *unit, const cube__access *access,
                                                  uint32_t kind) {
    (void)visit_cells(unit, access, access->kind, cube__sim_engine(unit, kind));
}

void cube__sim_access_at_once(sim_unit *unit, const cube__access *access) {
    unit->steps = 0;
    unit->address = NULL;
    (void)cube__sim_access(unit, access);
}

void *cube__sim_shared(void *runtime, uint32_t index, cube__site site, const char *name,
                       const void *key, size_t *bytes) {
    sim_unit *unit = runtime;
    cube_fault fault;
    const size_t offset = cube__place_shared(&unit->sim->shared, key, bytes, &fault);
    if (offset == SIZE_MAX)
        cube__sim_fail(runtime, index, fault.kind, site, name, 0, fault.index, fault.extent);
    return unit->cube->arena + offset;
}
