/* Whether strided views share memory: a search for whole numbers x[i] in [0, most[i]] for which
 * the sum of step[i] * x[i] is a given total. */
#include "blocks.h"
#include "memory.h"

enum { MOST_TERMS = 2 * CUBE_MAX_RANK + 2, SEARCH_STEPS = 20000 };

typedef struct term {
    size_t step;
    size_t most;
    size_t reach;   /* the largest sum of this term and the later ones */
    size_t divisor; /* of every such sum */
} term;

/* The terms are in falling order of step. */
typedef struct equation {
    term terms[MOST_TERMS + 1];
    size_t count;
    int steps_left;
} equation;

static void add_term(equation *sum, size_t step, size_t most) {
    if (step == 0 || most == 0)
        return;
    size_t at = 0;
    while (at < sum->count && sum->terms[at].step > step)
        at++;
    if (at < sum->count && sum->terms[at].step == step) {
        sum->terms[at].most += most;
        return;
    }
    for (size_t i = sum->count++; i > at; i--)
        sum->terms[i] = sum->terms[i - 1];
    sum->terms[at] = (term){.step = step, .most = most};
}

static size_t common_divisor(size_t a, size_t b) {
    while (b) {
        const size_t rest = a % b;
        a = b;
        b = rest;
    }
    return a;
}

// NOLINTNEXTLINE(misc-no-recursion): one level for each term
static bool search(equation *sum, size_t at, size_t total) {
    const term *now = &sum->terms[at];
    if (total == 0 || total > now->reach)
        return total == 0;
    if (total % now->divisor != 0)
        return false;
    size_t taken = total / now->step < now->most ? total / now->step : now->most;
    for (;; taken--) {
        const size_t rest = total - taken * now->step;
        if (rest > now[1].reach)
            return false;
        if (--sum->steps_left < 0 || search(sum, at + 1, rest))
            return true;
        if (taken == 0)
            return false;
    }
}

static bool solvable(equation *sum, size_t total) {
    sum->terms[sum->count] = (term){0};
    for (size_t at = sum->count; at-- > 0;) {
        term *now = &sum->terms[at];
        now->reach = now->step * now->most + now[1].reach;
        now->divisor = common_divisor(now->step, now[1].divisor);
    }
    sum->steps_left = SEARCH_STEPS;
    return search(sum, 0, total);
}

static void add_region(equation *sum, const region *bytes) {
    cube_tensor stored;
    (void)cube__as_stored(bytes->tensor, &stored);
    for (uint32_t axis = 0; axis < stored.rank; axis++)
        add_term(sum, stored.strides[axis] * bytes->element_bytes, stored.shape[axis] - 1);
    add_term(sum, 1, bytes->element_bytes - 1);
}

/* A byte of a, counted up from a's first, is a byte of b, counted down from b's last. */
bool cube__overlap(const region *a, const region *b) {
    if ((uintptr_t)a->end <= (uintptr_t)b->begin || (uintptr_t)b->end <= (uintptr_t)a->begin)
        return false;
    equation sum = {.count = 0};
    add_region(&sum, a);
    add_region(&sum, b);
    return solvable(&sum, (uintptr_t)b->end - 1 - (uintptr_t)a->begin);
}

/* Two indices that reach one element first differ on some axis. So for each axis, this asks
 * whether its first entry overlaps its other entries, with the earlier axes held fixed. */
bool cube__repeats(const cube_tensor *tensor) {
    if (cube__is_contiguous(tensor))
        return false;
    for (uint32_t axis = 0; axis < tensor->rank; axis++) {
        if (tensor->shape[axis] < 2)
            continue;
        equation sum = {.count = 0};
        size_t reach = 0;
        for (uint32_t later = axis + 1; later < tensor->rank; later++) {
            add_term(&sum, tensor->strides[later], 2 * (tensor->shape[later] - 1));
            reach += tensor->strides[later] * (tensor->shape[later] - 1);
        }
        add_term(&sum, tensor->strides[axis], tensor->shape[axis] - 2);
        if (tensor->strides[axis] <= reach && solvable(&sum, reach - tensor->strides[axis]))
            return true;
    }
    return false;
}
