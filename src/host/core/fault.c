/* A kernel's fault, as a sentence. */
#include <string.h>

#include "error.h"

static _Thread_local cube_fault last_fault;

const cube_fault *cube_last_fault(void) {
    return &last_fault;
}

void cube__set_last_fault(const cube_fault *fault) {
    last_fault = *fault;
}

static text unit_text(const cube_fault_place *place) {
    text who = {""};
    cube__append(&who, "unit (%u, %u, %u) of cube (%u, %u, %u)", place->unit[0], place->unit[1],
                 place->unit[2], place->cube[0], place->cube[1], place->cube[2]);
    return who;
}

static const char *access_text(const cube_fault_place *place) {
    static const char *const names[] = {
        "", "load", "store", "atomic load", "atomic write", "asynchronous copy", "product"};
    return names[place->access];
}

/* What the second party did, to end a sentence. */
static text other_text(const cube_fault *fault) {
    const cube_fault_place *other = &fault->other;
    const bool same_line =
        other->line == fault->at.line && strcmp(other->file, fault->at.file) == 0;
    text end = {""};
    if (fault->kind == CUBE_FAULT_RACE)
        cube__append(&end, "; nothing orders it after the %s at %s:%u in %s", access_text(other),
                     other->file, other->line, unit_text(other).chars);
    else if (fault->kind == CUBE_FAULT_UNFENCED)
        cube__append(&end, "; no cube_fence_async follows the %s at %s:%u in %s",
                     access_text(other), other->file, other->line, unit_text(other).chars);
    else if (fault->kind == CUBE_FAULT_UNORDERED)
        cube__append(&end, "; no cube_after or wait orders it with %s, on another client",
                     other->file);
    else if (fault->kind != CUBE_FAULT_BARRIER && fault->kind != CUBE_FAULT_PLANE)
        return end;
    else if (other->line == 0)
        cube__append(&end, "; %s has returned", unit_text(other).chars);
    else
        cube__append(&end, "; %s waits at %s:%u%s", unit_text(other).chars, other->file,
                     other->line, same_line ? ", in another call of the same code" : "");
    return end;
}

static text cause_text(const cube_fault *fault) {
    const char *view = fault->view;
    const long long index = (long long)fault->index;
    const unsigned long long extent = fault->extent;
    text cause = {""};
    switch (fault->kind) {
    case CUBE_FAULT_LOAD:
    case CUBE_FAULT_STORE:
        cube__append(&cause,
                     "%s '%s' is out of bounds: index %lld on axis %u, whose extent is %llu",
                     fault->kind == CUBE_FAULT_LOAD ? "a load from" : "a store to", view, index,
                     fault->axis, extent);
        break;
    case CUBE_FAULT_VIEW:
        cube__append(&cause, "a part of '%s' is out of bounds: index %lld, where the limit is %llu",
                     view, index, extent);
        break;
    case CUBE_FAULT_AXIS:
        cube__append(&cause, "'%s' has rank %llu, so it has no axis %lld", view, extent, index);
        break;
    case CUBE_FAULT_MISALIGNED:
        cube__append(&cause,
                     "a vector at index %lld of '%s' is misaligned: it needs a multiple of %llu "
                     "bytes, unlike cube_load_vec_or and cube_store_vec_clip",
                     index, view, extent);
        break;
    case CUBE_FAULT_STRIDED:
        cube__append(
            &cause,
            "a vector runs along axis %u of '%s', whose stride is %llu: it needs 1, unlike "
            "cube_load_vec_or and cube_store_vec_clip",
            fault->axis, view, extent);
        break;
    case CUBE_FAULT_ASSERT:
        cube__append(&cause, "the assertion '%s' failed", view);
        break;
    case CUBE_FAULT_DIVISION:
        cube__append(&cause, "%s divides by zero", view);
        break;
    case CUBE_FAULT_SHARED:
        cube__append(&cause, "'%s' brings shared memory to %lld bytes, and the limit is %llu", view,
                     index, extent);
        break;
    case CUBE_FAULT_DEADLOCK:
        cube__append(&cause, "deadlock: every unit that is left waits for another");
        if (view[0])
            cube__append(&cause, ", this one for '%s'", view);
        if (extent)
            cube__append(&cause,
                         " (only %llu cubes run at once for certain, so in a larger grid none may "
                         "wait for a later one)",
                         extent);
        break;
    case CUBE_FAULT_RACE:
    case CUBE_FAULT_UNFENCED:
    case CUBE_FAULT_UNORDERED:
        cube__append(&cause, "a race on '%s' at offset %lld: the %s here", view, index,
                     access_text(&fault->at));
        break;
    case CUBE_FAULT_UNINITIALISED:
        cube__append(&cause, "'%s' is read at offset %lld, which is uninitialised", view, index);
        break;
    case CUBE_FAULT_BARRIER:
        cube__append(&cause, "part of the cube misses this barrier or cube-wide operation");
        break;
    case CUBE_FAULT_PLANE:
        cube__append(&cause, "part of the plane misses this plane operation");
        break;
    case CUBE_FAULT_LONE_PLANE:
        cube__append(&cause, "other planes miss this plane operation, or one before it, which "
                             "needs CUBE_FEATURE_LONE_PLANES");
        break;
    case CUBE_FAULT_UNFINISHED:
        cube__append(&cause, "a race on '%s': its cube may end before this is done", view);
        break;
    case CUBE_FAULT_UNSTARTED:
        cube__append(&cause,
                     "a race on '%s': its cube may not have started, since no cube_cluster_sync "
                     "comes before this",
                     view);
        break;
    case CUBE_FAULT_EARLY:
        cube__append(&cause,
                     "a race on '%s' with the launch before: this comes before "
                     "cube_wait_for_earlier",
                     view);
        break;
    case CUBE_FAULT_PINNED:
        cube__append(&cause,
                     "a race on pinned memory: the host changed byte %lld of its %llu before a "
                     "wait for the copy",
                     index, extent);
        break;
    case CUBE_FAULT_NONE:
        break;
    }
    return cause;
}

cube_status cube__report(const cube_fault *fault) {
    const uint32_t *cube = fault->at.cube;
    last_fault = *fault;
    if (fault->kind == CUBE_FAULT_DIVISION && fault->at.line == 0)
        return FAIL(CUBE_ERROR_FAULT,
                    "kernel %s: %s, or the least integer by -1, in cube (%u, %u, %u); a vector's "
                    "pad lanes are divided too, so pad a divisor with 1",
                    fault->kernel, cause_text(fault).chars, cube[0], cube[1], cube[2]);
    if (fault->kind == CUBE_FAULT_PINNED)
        return FAIL(CUBE_ERROR_FAULT, "%s: %s", fault->at.file, cause_text(fault).chars);
    if (fault->kind == CUBE_FAULT_UNORDERED && fault->at.line == 0)
        return FAIL(CUBE_ERROR_FAULT, "%s: a race%s", fault->at.file, other_text(fault).chars);
    return FAIL(CUBE_ERROR_FAULT, "kernel %s, %s:%u: %s, in %s%s", fault->kernel, fault->at.file,
                fault->at.line, cause_text(fault).chars, unit_text(&fault->at).chars,
                other_text(fault).chars);
}
