/* A cube's units run as a plain loop on one fiber. When a unit first waits, the units after it get
 * fibers of their own, and all take turns until the cube is done. */
#include "worker.h"

#include <sched.h>
#include <string.h>

#include "../shared/collective.h"
#include "../shared/division.h"
#include "../shared/fiber.h"

/* Units that meet get the shallow stack. One that only pauses may not be waiting at all, and keeps
 * its right to the deep one. The spare bytes are for the guard page, the stagger and cube's frames.
 * Each is an odd number of pages, or the tops of all stacks would fall into a few sets of the TLB.
 */
enum { SPARE_BYTES = 36 << 10, DEEP_STACK = (8 << 20) + SPARE_BYTES, SHALLOW_STACK = 260 << 10 };
enum { MOST_PLANES = MAX_UNITS / 32, TURNS_AHEAD = 2 };

struct worker {
    cube__place_keeper *keeper; /* first, since kernels set it; older ones leave it null */
    _Alignas(SHARED_ALIGNMENT) char arena[ARENA_BYTES];
    shared_layout shared;
    job *job;
    uint64_t cube;
    uint32_t unit_count;

    /* The rest is in use only once the cube has split into fibers. Sets have a bit for each unit.
     */
    bool split;
    cube__entry *stages[2];
    const void *arguments;
    uint32_t loop_unit; /* the unit that was on the loop's fiber then */
    uint32_t running;
    uint32_t alive_count;
    uint32_t at_cube_count;
    uint32_t last_at_cube;
    uint32_t alive[MOST_PLANES];
    uint32_t ready[MOST_PLANES];
    uint32_t at_plane[MOST_PLANES];
    cube__meeting meetings[MAX_UNITS];
    cube__place places[MAX_UNITS]; /* written well before they are read, so that no load stalls */

    fiber thread;
    fiber loop;
    fiber units[MAX_UNITS];
    uint32_t prepared; /* units[1] up to here are parked in run_units */
    bool deep;         /* their stacks are */
    bool cramped;      /* the host has refused deep ones, as under `ulimit -v` */
};

static _Thread_local worker *running_worker;

worker *cube__worker_create(void) {
    void *memory;
    if (posix_memalign(&memory, _Alignof(worker), sizeof(worker)) != 0)
        return NULL;
    memset((char *)memory + offsetof(worker, shared), 0, sizeof(worker) - offsetof(worker, shared));
    return memory;
}

static void drop_unit_fibers(worker *self) {
    for (size_t unit = 0; unit < MAX_UNITS; unit++)
        cube__fiber_destroy(&self->units[unit]);
    self->prepared = 0;
}

void cube__worker_destroy(worker *self) {
    if (!self)
        return;
    cube__fiber_destroy(&self->loop);
    drop_unit_fibers(self);
    free(self);
}

static fiber *fiber_of(worker *self, uint32_t unit) {
    return !self->split || unit == self->loop_unit ? &self->loop : &self->units[unit];
}

/* Drops every fiber where it stands. They start afresh in the next job. */
static _Noreturn void abandon(worker *self, uint32_t unit) {
    fiber *current = fiber_of(self, unit);
    self->split = false;
    self->prepared = 0;
    self->job = NULL;
    cube__fiber_switch(current, &self->thread);
    __builtin_unreachable();
}

/* For a helper that is in another file than its kernel, and so has no place of its own. */
static cube__place running_place(void) {
    cube__place place = {.runtime = running_worker};
    if (running_worker && running_worker->keeper)
        running_worker->keeper(&place, false);
    return place;
}

/* Other units have run meanwhile, in the kernel's file too. */
static void resume_at(cube__place place) {
    const worker *self = place.runtime;
    place.waited = 1;
    if (self->keeper)
        self->keeper(&place, true);
}

uint64_t cube__cpu_position(size_t offset, size_t bytes) {
    const cube__place place = running_place();
    const void *field = (const char *)&place + offset;
    return bytes == sizeof(uint64_t) ? *(const uint64_t *)field : *(const uint32_t *)field;
}

void cube__cpu_fail(void *runtime, uint32_t unit, cube_fault_kind kind, cube__site site,
                    const char *name, uint32_t axis, uint64_t index, uint64_t extent) {
    worker *self = runtime ? runtime : running_worker;
    unit = runtime ? unit : running_place().unit;
    cube_fault *fault = self->job->fault;
    if (!atomic_exchange(&self->job->stopped, true) && fault->kind == CUBE_FAULT_NONE) {
        *fault = (cube_fault){.kind = kind, .axis = axis, .index = index, .extent = extent};
        cube__name_fault(fault, self->job->plan, name);
        cube__locate_fault(&fault->at, self->job->plan, site, self->cube, unit);
    }
    abandon(self, unit);
}

void *cube__cpu_shared(void *runtime, uint32_t unit, cube__site site, const char *name,
                       const void *key, size_t *bytes) {
    worker *self = runtime ? runtime : running_worker;
    cube_fault fault;
    const size_t offset = cube__place_shared(&self->shared, key, bytes, &fault);
    if (offset == SIZE_MAX)
        cube__cpu_fail(runtime, unit, fault.kind, site, name, 0, fault.index, fault.extent);
    return self->arena + offset;
}

/* The first unit of the set after `unit`, going round, or MAX_UNITS if the set is empty. */
static inline uint32_t next_in(const worker *self, const uint32_t *set, uint32_t unit) {
    const uint32_t planes = (self->unit_count + 31) / 32;
    uint32_t plane = unit / 32;
    uint32_t lanes = set[plane] & ~1U << unit % 32;
    for (uint32_t tried = 0; !lanes && tried < planes; tried++) {
        plane = plane + 1 == planes ? 0 : plane + 1;
        lanes = set[plane];
    }
    return lanes ? plane * 32 + (uint32_t)__builtin_ctz(lanes) : MAX_UNITS;
}

/* Lets the next ready unit run, and gives the result of this unit's meeting once its turn comes
 * again. When no unit is left, the loop's fiber goes on to the next cube. */
static inline uint64_t take_turns(worker *self, uint32_t unit) {
    const uint32_t next = self->alive_count ? next_in(self, self->ready, unit) : self->loop_unit;
    if (next == MAX_UNITS) {
        const uint32_t stuck = next_in(self, self->alive, unit);
        cube__cpu_fail(self, unit, CUBE_FAULT_DEADLOCK, self->meetings[stuck].site, "", 0, 0, 0);
    }
    self->running = next;
    const uint64_t result = self->meetings[next].bits;
    if (next == unit)
        return result;
    /* The stacks together outgrow the TLB. */
    __builtin_prefetch(self->units[(next + TURNS_AHEAD) % MAX_UNITS].stack_pointer);
    return cube__fiber_pass(fiber_of(self, unit), fiber_of(self, next), result);
}

/* Ends the meeting of this unit's plane, or of the cube, if no live unit is still to come. */
static inline void end_full_meetings(worker *self, uint32_t unit) {
    const uint32_t plane = unit / 32;
    const uint32_t lanes = self->at_plane[plane];
    if (lanes && lanes == self->alive[plane]) {
        const uint32_t left = self->unit_count - plane * 32;
        cube__meeting *first = &self->meetings[(size_t)plane * 32];
        cube__settle_meeting(first[__builtin_ctz(lanes)], first, &lanes, left < 32 ? left : 32);
        self->ready[plane] = lanes;
        self->at_plane[plane] = 0;
    }
    if (self->at_cube_count && self->at_cube_count == self->alive_count) {
        cube__settle_meeting(self->meetings[self->last_at_cube], self->meetings, self->alive,
                             self->unit_count);
        memcpy(self->ready, self->alive, sizeof self->ready);
        self->at_cube_count = 0;
    }
}

static void retire(worker *self, uint32_t unit) {
    self->alive[unit / 32] &= ~(1U << unit % 32);
    self->ready[unit / 32] &= ~(1U << unit % 32);
    self->alive_count--;
    end_full_meetings(self, unit);
    (void)take_turns(self, unit);
}

static void retire_at(const void *arguments, const cube__place *place) {
    (void)arguments;
    retire(place->runtime, place->unit);
}

/* A unit's fiber serves the same unit of one cube after another. One call site runs the unit and
 * retires it, so the processor expects the right return from the unit that is resumed next. */
static void run_units(void *argument) {
    worker *self = argument;
    const cube__place *const place = &self->places[self->running];
    for (size_t stage = 0;; stage ^= 1)
        self->stages[stage](self->arguments, place);
}

static bool prepare_units(worker *self, bool deep) {
    if (deep != self->deep)
        drop_unit_fibers(self);
    self->deep = deep;
    for (; self->prepared + 1 < self->unit_count; self->prepared++)
        if (!cube__fiber_prepare(&self->units[self->prepared + 1],
                                 deep ? DEEP_STACK : SHALLOW_STACK, run_units, self))
            return false;
    return true;
}

/* The units before `unit` have returned already. */
static void split_into_fibers(worker *self, uint32_t unit, bool wants_deep) {
    const bool deep = (wants_deep || self->deep) && !self->cramped;
    if (deep)
        self->cramped = !prepare_units(self, true);
    if ((!deep || self->cramped) && !prepare_units(self, false)) {
        if (!atomic_exchange(&self->job->stopped, true))
            self->job->out_of_memory = true;
        abandon(self, unit);
    }
    self->split = true;
    self->stages[0] = self->job->entry;
    self->stages[1] = retire_at;
    self->arguments = self->job->plan->arguments;
    self->loop_unit = unit;
    self->alive_count = self->unit_count - unit;
    self->at_cube_count = 0;
    memset(self->alive, 0, sizeof self->alive);
    memset(self->at_plane, 0, sizeof self->at_plane);
    const cube__place first = cube__place_of(self->job->plan, self, self->cube, 0);
    for (; unit < self->unit_count; unit++) {
        self->alive[unit / 32] |= 1U << unit % 32;
        self->places[unit] = first;
        cube__move_to_unit(&self->places[unit], unit);
    }
    if (!atomic_load_explicit(&self->job->used_fibers, memory_order_relaxed))
        self->job->used_fibers = true;
    memcpy(self->ready, self->alive, sizeof self->ready);
}

static uint64_t meet(worker *self, uint32_t unit, const cube__meeting *meeting) {
    if (!self->split)
        split_into_fibers(self, unit, false);
    self->meetings[unit] = *meeting;
    self->ready[unit / 32] &= ~(1U << unit % 32);
    if (meeting->whole_cube) {
        self->at_cube_count++;
        self->last_at_cube = unit;
    } else {
        self->at_plane[unit / 32] |= 1U << unit % 32;
    }
    end_full_meetings(self, unit);
    return take_turns(self, unit);
}

uint64_t cube__cpu_meet(void *runtime, uint32_t unit, const cube__meeting *meeting) {
    if (runtime)
        return meet(runtime, unit, meeting);
    const cube__place place = running_place();
    const uint64_t bits = meet(place.runtime, place.unit, meeting);
    resume_at(place);
    return bits;
}

static void give_way(worker *self, uint32_t unit) {
    if (atomic_load_explicit(&self->job->stopped, memory_order_relaxed))
        abandon(self, unit);
    if (!self->split)
        split_into_fibers(self, unit, true);
    /* Once each round, give way to the threads that run other cubes. */
    if (next_in(self, self->ready, unit) <= unit)
        sched_yield();
    (void)take_turns(self, unit);
}

void cube__cpu_pause(void *runtime, uint32_t unit, cube__site site) {
    (void)site;
    if (runtime) {
        give_way(runtime, unit);
        return;
    }
    const cube__place place = running_place();
    give_way(place.runtime, place.unit);
    resume_at(place);
}

static void run_chunk(worker *self, uint64_t first, uint64_t end) {
    job *shared = self->job;
    for (self->cube = first; self->cube < end; self->cube++) {
        cube__place place = cube__place_of(shared->plan, self, self->cube, 0);
        place.unit_end = self->unit_count;
        shared->entry(shared->plan->arguments, &place);
        if (self->split) {
            retire(self, self->loop_unit);
            self->split = false;
        }
    }
}

static void run_cubes(void *argument) {
    for (worker *self = argument;; cube__fiber_switch(&self->loop, &self->thread)) {
        job *shared = self->job;
        while (!atomic_load_explicit(&shared->stopped, memory_order_relaxed)) {
            const uint64_t first =
                atomic_fetch_add_explicit(&shared->next_cube, shared->chunk, memory_order_relaxed);
            if (first >= shared->cube_count)
                break;
            const uint64_t left = shared->cube_count - first;
            run_chunk(self, first, first + (left < shared->chunk ? left : shared->chunk));
        }
    }
}

/* Only the kernel knows which unit its loop has come to. */
static void fail_division(void *argument) {
    worker *self = argument;
    cube__cpu_fail(self, self->split ? self->running : 0, CUBE_FAULT_DIVISION, UNKNOWN_SITE,
                   PLAIN_DIVISION, 0, 0, 0);
}

void cube__worker_run(worker *self, job *shared) {
    /* With no job on record, the loop's fiber is new or was abandoned. */
    if (!self->job && !cube__fiber_prepare(&self->loop, DEEP_STACK, run_cubes, self)) {
        if (!atomic_exchange(&shared->stopped, true))
            shared->out_of_memory = true;
        return;
    }
    self->job = shared;
    self->unit_count = shared->plan->units[0] * shared->plan->units[1] * shared->plan->units[2];
    cube__reset_shared(&self->shared, shared->plan->shared_bytes);
    cube__on_division(fail_division, self);
    self->keeper = NULL;
    running_worker = self;
    cube__fiber_switch(&self->thread, &self->loop);
    running_worker = NULL;
    /* A kernel that was abandoned has left its place set. */
    if (self->keeper)
        self->keeper(&(cube__place){0}, true);
}

const simd_level *cube__worker_simd(void) {
    return running_worker->job->simd;
}
