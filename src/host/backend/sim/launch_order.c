/* A launch as work in its stream. Its footprint is read from the shadow memory when it ends. */
#include "sim.h"

typedef struct argument_span {
    uintptr_t begin;
    size_t bytes, element_bytes;
} argument_span;

static argument_span span_of(const simulator *sim, const cube__parameter *parameter) {
    if (parameter->kind < CUBE__INPUT)
        return (argument_span){0};
    const packed_view *view = (const void *)(sim->plan->arguments + parameter->offset);
    const size_t size = cube_dtype_size((cube_dtype)parameter->dtype);
    size_t length = parameter->rank ? 1 : view->sizes[0];
    for (uint32_t axis = 0; axis < parameter->rank; axis++)
        length += (view->sizes[axis] - 1) * view->sizes[parameter->rank + axis];
    return (argument_span){(uintptr_t)view->data, view->data ? length * size : 0, size};
}

void cube__sim_begin_launch(simulator *sim) {
    cube__streams_lock();
    for (const cube__parameter *each = sim->plan->kernel->parameters; each->name; each++)
        cube__pinned_settle(span_of(sim, each).begin, span_of(sim, each).bytes);
    sim->early = sim->plan->kernel->flags & CUBE__DEPENDENT && sim->stream.earlier;
    cube__streams_unlock();
}

/* Fills a part for each kind of access, and gives a bit for each that has any bytes. */
static uint32_t parts_of(const page *holder, page_part *parts) {
    uint32_t kinds = 0;
    if (!holder->cells || holder->owner)
        return 0;
    const size_t step = (size_t)1 << holder->shift;
    for (int kind = 0; kind < ACCESS_KINDS; kind++)
        parts[kind] = (page_part){.page = holder->number * PAGE_BYTES, .kind = kind};
    for (size_t at = 0; at < PAGE_BYTES; at += step) {
        const uint32_t *lists = holder->cells[at >> holder->shift].lists;
        if (!(lists[0] | lists[1] | lists[2] | lists[3]))
            continue;
        for (int kind = 0; kind < ACCESS_KINDS; kind++) {
            parts[kind].bytes[at / 64] |= lists[kind] ? ((1ULL << step) - 1) << at % 64 : 0;
            kinds |= (uint32_t)(lists[kind] != 0) << kind;
        }
    }
    return kinds;
}

/* Kernels of two clients may order themselves with atomics. One that loads or acquires what another
 * wrote atomically counts as following all of it. */
static bool follow_signals(simulator *sim, const page *holder) {
    page_part parts[ACCESS_KINDS];
    const uint32_t listening = 1U << CUBE__ATOMIC_READ | (uint32_t)sim->acquired
                                                             << CUBE__ATOMIC_WRITE;
    for (uint32_t left = parts_of(holder, parts) & listening; left;) {
        const sim_work *signal = cube__footprint_clash(&sim->stream, &parts[__builtin_ctz(left)],
                                                       1U << CUBE__ATOMIC_WRITE)
                                     .work;
        if (!signal)
            left &= left - 1;
        else if (!cube__frontier_pass(&sim->stream.after, signal->stream, signal->number))
            return false;
    }
    return true;
}

/* Views may interleave, so it names the one that starts nearest before the address. */
static void report(simulator *sim, const page *holder, int kind, sim_clash clash) {
    cube_fault *fault =
        cube__stream_fault(&sim->stream, CUBE_FAULT_UNORDERED, "", clash.work->name);
    if (!fault)
        return;
    const cell *history = &holder->cells[clash.address % PAGE_BYTES >> holder->shift];
    const record *access = &sim->shadow.records[history->lists[kind]];
    const char *name = "";
    uintptr_t nearest = 0;
    for (const cube__parameter *each = sim->plan->kernel->parameters; each->name; each++) {
        const argument_span span = span_of(sim, each);
        if (clash.address - span.begin >= span.bytes || span.begin < nearest)
            continue;
        nearest = span.begin;
        name = each->name;
        fault->index = (clash.address - span.begin) / span.element_bytes;
    }
    cube__name_fault(fault, sim->plan, name);
    cube__sim_locate(sim, &fault->at, sim->shadow.sites[access->site], access->plane,
                     access->lanes);
    fault->at.access = cube__sim_public_kind(access->plane, kind);
}

static bool add_page(simulator *sim, sim_work *work, const page *holder) {
    page_part parts[ACCESS_KINDS];
    for (uint32_t left = parts_of(holder, parts); left; left &= left - 1) {
        const int kind = __builtin_ctz(left);
        const sim_clash clash =
            cube__footprint_clash(&sim->stream, &parts[kind], cube__rivals_of(kind));
        if (clash.work)
            report(sim, holder, kind, clash);
        if (!cube__footprint_add(work, &parts[kind]))
            return false;
    }
    return true;
}

bool cube__sim_end_launch(simulator *sim) {
    const shadow *memory = &sim->shadow;
    cube__streams_lock();
    sim_work *work = cube__work_begin(&sim->stream, "kernel ", sim->plan->kernel->name);
    bool noted = work != NULL;
    for (size_t i = 0; noted && sim->used_atomics && i < memory->page_capacity; i++)
        noted = follow_signals(sim, &memory->pages[i]);
    for (size_t i = 0; noted && i < memory->page_capacity; i++)
        noted = add_page(sim, work, &memory->pages[i]);
    sim->stream.earlier = sim->stream.issued;
    cube__work_let_go(work);
    cube__streams_unlock();
    return noted;
}
