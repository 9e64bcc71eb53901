/* The simulator's state. It runs on the launching thread, one unit at a time, each on a fiber.
 *
 *   schedule.c          which unit runs next, and deadlock
 *   barrier.c           barriers and collectives of a plane or a cube
 *   partial_barrier.c   barriers for some of the units
 *   cluster.c           cubes that run together
 *   dependent_launch.c  overlap with the launch before
 *   launch_order.c      overlap with other clients: see stream.h
 *   access.c            races and unwritten memory
 *   atomic.c            what atomics pass on, and stale loads
 *   call_chain.c        which call of a helper a unit is in
 *   happens_before.c    what is ordered before what
 *   async_copy.c        cp.async and TMA
 *   fetch.c             what streams add to those
 *   tile_matmul.c       products of staged tiles
 *   wgmma.c             a warpgroup's matmuls
 *   report.c            faults */
#ifndef CUBE_HOST_BACKEND_SIM_SIM_H
#define CUBE_HOST_BACKEND_SIM_SIM_H

#include "../shared/fiber.h"
#include "../shared/place.h"
#include "../shared/shared_memory.h"
#include "allocation.h"
#include "stream.h"

/* As many cubes run at once as an H100 is sure to hold. */
enum { MOST_RESIDENT = 132, MOST_PLANES = MAX_UNITS / 32 };

/* A turn ends soonest for steps that look like a spin-wait: polls, which are atomics that change
 * nothing, and repeats, which are plain loads of one address. */
enum { STEPS_IN_A_TURN = 1 << 20, ATOMICS_IN_A_TURN = 256, REPEATS_IN_A_TURN = 64 };
enum { POLLS_IN_A_TURN = 4 };

/* Atomics on shared memory order only within their cube, so the two scopes are kept apart. */
enum { DEVICE_SCOPE, CUBE_SCOPE, SCOPES };

/* Asynchronous work is done by engines, which records and clocks name as if they were planes. A
 * plane has one for each queue, one for what bulk stores write, one for what a running stream has
 * fetched, and one for the loads that each barrier hears of. */
enum {
    WRITE_ENGINE = CUBE__QUEUES,
    FETCH_ENGINE,
    LOAD_ENGINES,
    ENGINES = 256,
    MOST_PLANES_IN_GRID = 1 << 30
};
#define IS_ENGINE(plane) ((plane) >= MOST_PLANES_IN_GRID)
#define ENGINE_KIND(plane) ((plane) % ENGINES)
#define PLANE_BEHIND(plane) (IS_ENGINE(plane) ? ((plane)-MOST_PLANES_IN_GRID) / ENGINES : (plane))

/* A cube's pool follows its other shared memory. It is twice a GPU's, so that streams can have
 * their most stages whatever else the kernel needs. */
enum { POOL_OFFSET = CUBE__ROUND_UP(ARENA_BYTES, CUBE__POOL_GRAIN) };
enum { CUBE_ARENA_BYTES = POOL_OFFSET + 2 * HOST_SHARED_BYTES };

/* Counts batches, and keeps the times at which the newest were committed. */
typedef struct sim_queue {
    uint32_t committed, finished;
    uint32_t times[CUBE__MAX_PENDING + 1];
} sim_queue;

typedef struct sim_phase {
    uint32_t number, arrived;
    sim_clock *gathered; /* from all arrivals so far */
    sim_clock *ended;    /* from those of the phases that have ended */
} sim_phase;

typedef struct sim_barrier {
    sim_phase phase;
    const uint64_t *cell;
    uint32_t arrivals;
    int64_t bytes; /* expected, less delivered */
} sim_barrier;

/* The newest bulk load or remote arrival at a barrier, which its cube must know of before it ends.
 */
typedef struct sim_debt {
    record access;
    cube__site site;
    const char *name;
} sim_debt;

typedef struct sim_stack {
    fiber context;
    const void *first_frame; /* of the function that calls kernels */
    struct sim_stack *next_idle;
    struct sim_stack *next; /* of all that exist */
    bool busy;
} sim_stack;

typedef struct sim_fences {
    sim_clock *released[SCOPES]; /* what atomic writes publish, since the last fence */
    sim_clock *observed[SCOPES]; /* what atomic reads saw, for the next fence */
} sim_fences;

/* When a unit first stored in the newest tile expression that stored, and in its newest element. */
typedef struct sim_elements {
    uint32_t expression, expression_at;
    uint32_t element, element_at;
} sim_elements;

/* The registers of a cube_operand, and the newest wgmma that reads them. */
enum { MOST_OPERANDS = 16 };
typedef struct sim_operand {
    const uint32_t *words;
    uint32_t batch;
} sim_operand;

typedef struct sim_unit {
    cube__place place; /* first, since kernels read it through their `runtime` */
    struct simulator *sim;
    struct sim_cube *cube;
    sim_stack *stack;
    uint32_t plane; /* counted through the whole grid */
    uint32_t lane;  /* as one bit */

    sim_clock *known;
    sim_fences fences;
    void *stale_bits;   /* during an atomic load: where an old value would go */
    const void *caller; /* of the function that holds its last barrier, where the kernel tells it */
    sim_elements elements;

    uint32_t busy;       /* how much of its turn it has used on atomics */
    uint32_t idle_polls; /* in a row, with CUBE_PORTABLE=1 */
    uint32_t steps;      /* the same for plain accesses */
    uint32_t repeats;    /* loads of one address in a row */
    const void *address; /* of its last access */
    uint64_t before;     /* what its last atomic found there */
    size_t atomic_bytes;

    bool early;         /* the launch before may still be running */
    uint32_t waited_at; /* the time of its first cube_wait_for_earlier */
    uint32_t fenced_at; /* the time of its last cube_fence_async */
    sim_clock *fenced;  /* what it knew then */
    uint32_t registers; /* 0 until it gives or takes some */
    sim_queue queues[CUBE__QUEUES];
    const cube__product_share *share;
    const cube__tile_product *tile_share;
    cube__simulated_pool pool; /* which has no start until it is first used */
    uint32_t watched_since;    /* for an access of FETCH_ENGINE */
    uint32_t operand_count;
    cube__site sleeps_at;
    const char *sleeps_for;
} sim_unit;

/* Sets have a bit for each lane. */
typedef struct sim_plane {
    uint32_t all, started, alive, ready;
    uint32_t waiting; /* at an operation of the plane's own */
    uint32_t asleep;  /* see partial_barrier.c */
    uint32_t waited;  /* for the launch before */
    uint32_t synced_at;
    uint32_t products;
    uint32_t tile_products;
    cube__site newest_product;
    uint64_t meetings, met_lines; /* its own so far: a count, a hash, and the newest */
    cube__site met_at;
    sim_clock *known;
    sim_clock *arriving; /* from units that wait at a barrier or have returned */
} sim_plane;

typedef struct sim_cube {
    _Alignas(PAGE_BYTES) char arena[CUBE_ARENA_BYTES];
    _Alignas(PAGE_BYTES) uint64_t index; /* in the order that cubes start */
    cube__place first;                   /* of unit 0 */
    uint32_t alive_count, waiting_count, first_waiting;
    uint32_t synced_at;
    bool spun; /* a unit gave up its turn, perhaps to wait for another cube */
    sim_clock *known;
    sim_fences fences; /* of a tile kernel */
    bool lent;         /* an access to its shared memory may outlast it */
    bool signalled;    /* it has made an atomic write to global memory */
    uint32_t started;  /* a bit for each cube of its cluster whose signal it may have read */
    struct sim_cube *cluster[CUBE__MAX_CLUSTER];
    sim_phase cluster_phase; /* in a cluster's first cube */
    uint32_t barrier_count, debt_count, named_in_use, spare_registers;
    sim_barrier barriers[CUBE__MAX_BARRIERS], named[16];
    sim_debt debts[CUBE__MAX_BARRIERS];
    sim_plane planes[MOST_PLANES];
    cube__meeting meetings[MAX_UNITS];
    sim_unit units[MAX_UNITS];
    sim_operand operands[MAX_UNITS][MOST_OPERANDS];
} sim_cube;

typedef struct simulator {
    block_table blocks;
    uint64_t seed, random;
    uint64_t portable;              /* CUBE_PORTABLE */
    uint64_t steps;                 /* see cube__sim_steps */
    sim_cube *cubes[MOST_RESIDENT]; /* the resident ones, oldest first, and then spare ones */
    sim_stack *stacks, *idle_stack;
    fiber thread;
    const cube_kernel *warned_of;
    uint32_t processors;
    sim_stream stream;

    /* The rest is about one launch. */
    const launch_plan *plan;
    uint32_t unit_count, plane_count; /* in a cube */
    uint32_t cluster_size, resident_count, resident_limit;
    uint64_t next_cube;
    sim_unit *running;
    struct {
        sim_cube *cube;
        uint32_t step, first_unit, lane_flips;
    } round; /* in which each ready unit of one cube runs once */
    shared_layout shared;
    uint32_t spare_pool;
    shadow shadow;
    const char *site_names[SITE_SLOTS]; /* the views of accesses that may outlast a cube */
    uint32_t now;                       /* goes up at each barrier and release */
    struct {
        const sim_unit *unit;
        uint32_t time, others_time;
    } full_fence;         /* the newest cube_fence, and the time of the newest by another unit */
    uint32_t released_at; /* the time of the newest release */
    uint64_t idle_turns, idle_steps; /* since anything new happened */
    uint32_t spun_turns, busy_turns; /* since a unit last ended or a cube began */
    bool early, used_atomics, acquired;
    bool stopped, exhausted;
    cube_fault fault;
} simulator;

/* Something has happened that may end a spin-wait. */
static inline void note_progress(simulator *sim) {
    sim->idle_turns = 0;
    sim->idle_steps = 0;
}

/* The cube of the unit's cluster whose shared memory holds an address. */
static inline sim_cube *cube__sim_holder(const sim_unit *unit, uintptr_t address) {
    for (uint32_t rank = 0; unit->sim->cluster_size > 1 && rank < unit->sim->cluster_size; rank++)
        if (address - (uintptr_t)unit->cube->cluster[rank]->arena < CUBE_ARENA_BYTES)
            return unit->cube->cluster[rank];
    return unit->cube;
}

/* Whether a plane's accesses to a cube's shared memory are another cube's, or bulk stores. */
static inline bool cube__sim_may_outlast(const simulator *sim, const sim_cube *cube,
                                         uint32_t plane) {
    return IS_ENGINE(plane) ? ENGINE_KIND(plane) == CUBE__STORES
                            : plane - cube->index * sim->plane_count >= sim->plane_count;
}

/* A tile kernel's fences and atomics are its cube's, whichever units make them. */
static inline sim_fences *cube__sim_fences(sim_unit *unit) {
    return unit->sim->plan->kernel->flags & CUBE__TILED ? &unit->cube->fences : &unit->fences;
}

/* An access that the unit's lane of a plane or an engine makes now. */
static inline record cube__sim_now(const sim_unit *unit, uint32_t plane) {
    return (record){.time = unit->sim->now, .plane = plane, .lanes = unit->lane};
}

/* backend.c. For tests of how the cost grows: its accesses so far, and its steps in clocks and
 * blocks. */
uint64_t cube__sim_steps(cube_client *client);

/* schedule.c. Runs the launch in sim->plan, and leaves its outcome in `fault` and `exhausted`. */
void cube__sim_run(simulator *sim);
void cube__sim_destroy(simulator *sim);
/* Always 0 without a seed. */
uint32_t cube__sim_random_below(simulator *sim, uint32_t limit);
/* Lets other units run. */
void cube__sim_yield(sim_unit *unit);
/* The unit has used up its turn. If it may be spinning, this may be the time to report deadlock. */
void cube__sim_end_turn(sim_unit *unit, cube__site site, bool spinning);
/* These end the launch. The second is for when the simulator's own memory runs out. */
_Noreturn void cube__sim_stop(const sim_unit *unit);
_Noreturn void cube__sim_give_up(const sim_unit *unit);

/* barrier.c. Takes a unit that has returned out of its plane and cube. */
void cube__sim_retire(sim_unit *unit);

/* happens_before.c. Of these lanes of a record, those that the unit's clocks do not order before
 * it. Unless thorough, it may give more. */
uint32_t cube__sim_unknown(const sim_unit *unit, const record *earlier, uint32_t lanes,
                           bool thorough);
uint32_t cube__sim_unknown_to(simulator *sim, sim_clock *known, const record *earlier,
                              uint32_t lanes);
/* The lanes of a record whose access is not ordered before the unit's next one. */
static inline uint32_t cube__sim_unordered(const sim_unit *unit, const record *earlier,
                                           bool thorough) {
    const sim_cube *cube = unit->cube;
    const uint32_t first_plane = unit->plane - unit->place.unit / 32;
    uint32_t lanes = earlier->lanes;
    if (earlier->time < cube->synced_at && earlier->plane - first_plane < unit->sim->plane_count)
        return 0;
    if (earlier->plane == unit->plane)
        lanes &= earlier->time < cube->planes[unit->place.unit / 32].synced_at ? 0 : ~unit->lane;
    return lanes && unit->sim->released_at ? cube__sim_unknown(unit, earlier, lanes, thorough)
                                           : lanes;
}
/* Whether the order of all cube_fence calls may put an access before the unit's next step. */
bool cube__sim_is_flushed(const sim_unit *unit, const record *earlier);
void cube__sim_forget_fences(simulator *sim, sim_fences *fences);
/* Adds to a clock all that is ordered before the unit's next step. */
void cube__sim_publish(sim_unit *unit, sim_clock **to);
/* A new time, for a step that releases nothing. */
uint32_t cube__sim_advance(sim_unit *unit);
/* One of the unit's engines; a new time; and adding to a clock all that an engine did before one.
 */
uint32_t cube__sim_engine(sim_unit *unit, uint32_t kind);
uint32_t cube__sim_tick(sim_unit *unit);
void cube__sim_finish(sim_unit *unit, sim_clock **to, uint32_t engine, uint32_t time);
/* A unit hands in its clocks at a barrier, or for good; then its plane or cube passes a barrier. */
void cube__sim_hand_in(sim_unit *unit, bool for_good);
void cube__sim_order_plane(sim_unit *unit, sim_plane *plane);
void cube__sim_order_cube(sim_unit *unit);
/* Brings all that its planes have handed in to the cube's own clock. */
void cube__sim_gather(simulator *sim, sim_cube *cube);

/* access.c. An access by one of the unit's engines. */
void cube__sim_access_as(sim_unit *unit, const cube__access *access, uint32_t kind);
/* An access by the unit, during which no other runs. */
void cube__sim_access_at_once(sim_unit *unit, const cube__access *access);

/* fetch.c. Fills in the maps of cube_streamed arguments, and picks how deep streams go. */
void cube__sim_prepare_streams(simulator *sim, launch_plan *plan);

/* async_copy.c. Loads a box whose rows are swizzled over `panel` bytes. */
void cube__sim_load_panel(sim_unit *unit, const cube__bulk *bulk, cube_barrier barrier,
                          uint32_t panel);

/* atomic.c. The first comes just before an atomic access, and the second with a plain store. */
void cube__sim_atomic(sim_unit *unit, page *holder, const cube__access *access, bool unwritten);
void cube__sim_forget_atoms(simulator *sim, page *holder, size_t offset, size_t bytes);

/* call_chain.c. Warns if two units that meet seem to have come through different calls. */
void cube__sim_compare_callers(const sim_unit *unit, const sim_unit *other, cube__site site);

/* partial_barrier.c. The unit's bulk load has reached the barrier in this entry of a cube. */
void cube__sim_deliver(sim_unit *unit, sim_cube *cube, uint32_t entry, uint32_t bytes);
/* Ends a cube_cluster_sync if no unit that is left is missing. */
void cube__sim_settle_cluster(sim_unit *unit);
void cube__sim_forget_waits(simulator *sim, sim_cube *cube);

/* cluster.c. CUBE_POS of the cube with this index. */
uint64_t cube__sim_grid_position(const simulator *sim, uint64_t number);
void cube__sim_owe(sim_cube *cube, uint32_t entry, record access, cube__site site,
                   const char *name);

/* Hears of an atomic on global memory, by which a cube can show that it has started. */
void cube__sim_note_signal(const sim_unit *unit, const cube__access *access);
bool cube__sim_has_started(const sim_unit *unit, const sim_cube *cube);

/* cluster.c and wgmma.c. When a cluster has ended, these may stop the launch with a fault. */
void cube__sim_check_debts(simulator *sim, sim_cube *cube);
void cube__sim_check_groups(simulator *sim, sim_cube *cube);

/* launch_order.c. The second gives false if memory runs out. */
void cube__sim_begin_launch(simulator *sim);
bool cube__sim_end_launch(simulator *sim);

/* dependent_launch.c. For a unit that is early. */
void cube__sim_check_early(sim_unit *unit, const cube__access *access);

/* report.c. Starts a fault at the unit, or gives NULL if an earlier one stands. A fault that
 * lets the launch go on stands unless a race follows, which is then the better clue. */
cube_fault *cube__sim_begin_fault(sim_unit *unit, cube_fault_kind kind, cube__site site,
                                  const char *name);
/* Sets a place to the first of these lanes of a plane, or of the plane behind an engine. */
void cube__sim_locate(const simulator *sim, cube_fault_place *place, cube__site site,
                      uint32_t plane, uint32_t lanes);
cube_access cube__sim_public_kind(uint32_t plane, int kind);
/* The offset of an address in the shared declaration or the argument that holds it. */
size_t cube__sim_offset(const sim_unit *unit, const char *name, bool in_shared,
                        const char *address);

#endif
