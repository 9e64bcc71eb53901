/* Checks each access against the earlier ones in its cells, and then records it there. */
#include <string.h>

#include "sim.h"

/* A list holds this many records. Past that, it keeps the units that lie furthest apart, which
 * loses nothing unless atomics order some of them and not others. */
enum { LONGEST_LIST = 64, COARSEST_CELL = 16 };

/* For each kind of access, the kinds that it races with. */
static const uint8_t rivals[ACCESS_KINDS] = {
    [CUBE__READ] = 1 << CUBE__WRITE | 1 << CUBE__ATOMIC_WRITE,
    [CUBE__WRITE] = (1 << ACCESS_KINDS) - 1,
    [CUBE__ATOMIC_READ] = 1 << CUBE__WRITE,
    [CUBE__ATOMIC_WRITE] = 1 << CUBE__READ | 1 << CUBE__WRITE,
};

static const cube_access public_kinds[ACCESS_KINDS] = {
    [CUBE__READ] = CUBE_ACCESS_LOAD,
    [CUBE__WRITE] = CUBE_ACCESS_STORE,
    [CUBE__ATOMIC_READ] = CUBE_ACCESS_ATOMIC_LOAD,
    [CUBE__ATOMIC_WRITE] = CUBE_ACCESS_ATOMIC_STORE,
};

/* An access on its way through the cells. */
typedef struct visit {
    sim_unit *unit;
    const cube__access *access;
    int kind; /* an atomic update counts as an atomic write */
    bool reads;
    uint16_t site;
    uint32_t plane; /* the unit's, or one of its engines */
} visit;

static cube_access public_kind(uint32_t plane, int kind) {
    if (!IS_ENGINE(plane))
        return public_kinds[kind];
    return ENGINE_KIND(plane) == CUBE__PRODUCTS ? CUBE_ACCESS_PRODUCT : CUBE_ACCESS_ASYNC_COPY;
}

static cube_fault *begin_fault(const visit *at, cube_fault_kind kind, const char *address) {
    const cube__access *access = at->access;
    cube_fault *fault = cube__sim_begin_fault(at->unit, kind, access->site, access->name);
    if (fault) {
        fault->index =
            cube__sim_offset(at->unit, access->name, access->in_shared, address) / access->size;
        fault->at.access = public_kind(at->plane, at->kind);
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
        fault->other.access = public_kind(earlier->plane, kind);
    }
    cube__sim_stop(at.unit);
}

static void find_races(const visit *at, const cell *history, const char *address) {
    const record *records = at->unit->sim->shadow.records;
    for (uint32_t kinds = rivals[at->kind]; kinds; kinds &= kinds - 1) {
        const int kind = __builtin_ctz(kinds);
        for (uint32_t each = history->lists[kind]; each; each = records[each].next) {
            const uint32_t lanes = cube__sim_unordered(at->unit, &records[each], true);
            if (lanes)
                report(*at, CUBE_FAULT_RACE, address, kind, &records[each], lanes);
        }
    }
}

/* An engine sees a unit's store to shared memory once that unit, or the engine's own, has fenced.
 */
static void require_fence(const visit *at, const cell *history, const char *address) {
    const simulator *sim = at->unit->sim;
    const record *store = &sim->shadow.records[history->lists[CUBE__WRITE]];
    if (!history->lists[CUBE__WRITE] || at->unit->fenced_at > store->time ||
        (IS_ENGINE(store->plane) && ENGINE_KIND(store->plane) != CUBE__COPIES))
        return;
    const uint32_t plane = PLANE_BEHIND(store->plane);
    const sim_cube *cube = at->unit->cube->cluster[plane / sim->plane_count % sim->cluster_size];
    const uint32_t writer = plane % sim->plane_count * 32 + (uint32_t)__builtin_ctz(store->lanes);
    if (cube->units[writer].fenced_at <= store->time)
        report(*at, CUBE_FAULT_UNFENCED, address, CUBE__WRITE, store, store->lanes);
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
    for (size_t byte = 0; holder->published && byte >> holder->shift == 0; byte++)
        cube__clock_set(&sim->shadow.clocks, &holder->published[offset + byte], NULL);
}

static void visit_cell(const visit *at, page *holder, char *address) {
    simulator *sim = at->unit->sim;
    const size_t offset = (uintptr_t)address % PAGE_BYTES;
    cell *history = &holder->cells[offset >> holder->shift];
    if (history->lists[0] | history->lists[1] | history->lists[2] | history->lists[3])
        find_races(at, history, address);
    else
        note_progress(sim);
    if (at->plane != at->unit->plane && at->reads && at->access->in_shared)
        require_fence(at, history, address);
    const uint32_t unwritten = take_unwritten(at, holder, history, offset);
    if (unwritten && at->reads)
        note_unwritten(at, address, unwritten);
    if (at->kind == CUBE__WRITE)
        forget_all(sim, holder, offset);
    remember(at, &history->lists[at->kind]);
}

/* A page of shared memory forgets the cube that had it before. */
static void claim(const visit *at, page *holder, sim_cube *cube) {
    if (holder->owner != 1 + cube->index)
        cube__shadow_clear(&at->unit->sim->shadow, holder);
    holder->owner = 1 + cube->index;
    if (cube != at->unit->cube && !IS_ENGINE(at->plane))
        cube__sim_owe(cube, REMOTE_DEBT, cube__sim_now(at->unit, at->plane), at->access->site,
                      at->access->name);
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

/* An update passes on what earlier writers released, and a store starts afresh. */
static void exchange_clocks(const visit *at, page *holder) {
    sim_unit *unit = at->unit;
    clock_pool *pool = &unit->sim->shadow.clocks;
    const int scope = at->access->in_shared ? CUBE_SCOPE : DEVICE_SCOPE;
    if (!holder->published && !unit->released[scope])
        return;
    if (!holder->published && !(holder->published = calloc(PAGE_BYTES, sizeof(sim_clock *))))
        cube__sim_give_up(unit);
    sim_clock **published = &holder->published[(uintptr_t)at->access->address % PAGE_BYTES];
    if (at->reads)
        cube__clock_join(pool, &unit->observed[scope], *published);
    if (at->kind == CUBE__ATOMIC_WRITE)
        (at->reads ? cube__clock_join : cube__clock_set)(pool, published, unit->released[scope]);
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
    if (!at.site)
        cube__sim_give_up(unit);
    if (unit->cube->early && !access->in_shared)
        cube__sim_check_early(unit, access);

    char *address = access->address;
    page *holder = NULL;
    for (const char *end = address + access->size * access->count; address < end;
         address += (size_t)1 << holder->shift) {
        if (!holder || (uintptr_t)address % PAGE_BYTES == 0)
            holder = page_for(&at, (uintptr_t)address, (uintptr_t)end);
        visit_cell(&at, holder, address);
    }
    if (atomic && holder) {
        exchange_clocks(&at, holder);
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

void *cube__sim_shared(void *runtime, uint32_t index, cube__site site, const char *name,
                       const void *key, size_t *bytes) {
    sim_unit *unit = runtime;
    cube_fault fault;
    const size_t offset = cube__place_shared(&unit->sim->shared, key, bytes, &fault);
    if (offset == SIZE_MAX)
        cube__sim_fail(runtime, index, fault.kind, site, name, 0, fault.index, fault.extent);
    return unit->cube->arena + offset;
}
