/* A search from start to end: list the rows, check them, time them, and tell the caller. */
#include "search.h"

#include <string.h>

#include "../core/float_mode.h"

/* Whether no instance before it in the file has its constants. */
static bool opens_row(const cube_kernel *instance) {
    if (instance->flags & CUBE__SKIPPED)
        return false;
    for (const cube_kernel *earlier = instance->previous; earlier; earlier = earlier->previous)
        if (!(earlier->flags & CUBE__SKIPPED) &&
            earlier->constant_count == instance->constant_count &&
            memcmp(earlier->constants, instance->constants, sizeof instance->constants) == 0)
            return false;
    return true;
}

/* A row of a space has been prepared already, and has a kernel of its own. */
static void enter(const tune_call *given, candidate *trial, const space_row *of_space) {
    tune_call own = *given;
    const tune_call *call = &own;
    const cube_kernel *chosen = NULL;
    trial->kernel = own.kernel = of_space ? of_space->kernel : given->kernel;
    trial->instance = of_space ? &of_space->stand_in : trial->instance;
    trial->row = of_space ? of_space->row : cube__prepare_row(call, trial->instance);
    const cube_shape config = cube__config_of(trial->instance);
    if (trial->row.skip) {
        trial->verdict = CUBE_TUNE_SKIPPED;
        cube__append(&trial->reason, "prepare skipped it");
        return;
    }
    const cube_status status = of_space && !of_space->kernel
                                   ? FAIL(of_space->status, "%s", of_space->reason.chars)
                                   : cube__instance_for(call, &config, &chosen);
    if (status == CUBE_OK)
        trial->instance = chosen;
    else
        (void)cube__drop_row(trial, status);
}

static search *list_rows(const tune_call *call) {
    size_t count = call->row_count;
    for (const cube_kernel *instance = call->kernel; instance; instance = instance->previous)
        count += opens_row(instance);
    search *self = calloc(1, sizeof *self + count * sizeof *self->candidates);
    if (!self)
        return NULL;
    self->call = call;
    self->count = count;
    for (const cube_kernel *instance = call->kernel; instance; instance = instance->previous)
        if (opens_row(instance))
            self->candidates[--count].instance = instance;
    for (size_t i = 0; i < self->count; i++)
        enter(call, &self->candidates[i], call->rows ? &call->rows[i] : NULL);
    return self;
}

static candidate *fastest(search *self) {
    candidate *best = NULL;
    for (candidate *each = self->candidates; each < self->candidates + self->count; each++)
        if (!each->verdict && (!best || each->seconds < best->seconds))
            best = each;
    return best;
}

static cube_status run_rows(search *self) {
    if (!fastest(self))
        return CUBE_OK;
    TRY(cube__within("copying the arguments", cube__open_scratch(self)));
    TRY(cube__check_rows(self));
    return cube__time_rows(self);
}

const char *cube_tune_verdict_name(cube_tune_verdict verdict) {
#define NAME(verdict) [verdict] = #verdict
    static const char *const names[] = {
        "unknown",
        NAME(CUBE_TUNE_BEST),
        NAME(CUBE_TUNE_SLOWER),
        NAME(CUBE_TUNE_SKIPPED),
        NAME(CUBE_TUNE_REFUSED),
        NAME(CUBE_TUNE_FAULTED),
        NAME(CUBE_TUNE_INCOMPLETE),
        NAME(CUBE_TUNE_DISAGREED),
    };
    return names[(size_t)verdict < sizeof names / sizeof *names ? verdict : 0];
}

static void report_rows(const search *self, const candidate *best) {
    const cube_tune_options *options = self->call->options;
    for (size_t i = 0; options->report && i < self->count; i++) {
        const candidate *each = &self->candidates[i];
        const cube_tune_verdict kept = each == best ? CUBE_TUNE_BEST : CUBE_TUNE_SLOWER;
        const cube_tune_report report = {.row = each->row,
                                         .verdict = each->verdict ? each->verdict : kept,
                                         .reason = each->reason.chars,
                                         .seconds = each->verdict ? 0 : each->seconds};
        options->report(&report, options->context);
    }
}

/* The status is the one that the failed rows share, if they do. Neighbours may share a reason. */
static cube_status explain_no_row(const search *self) {
    cube_status shared = CUBE_OK;
    const char *separator = ": ";
    cube__say(self->count ? "no row is left" : "every instance is skipped");
    for (size_t i = 0; i < self->count; i++) {
        const candidate *each = &self->candidates[i];
        const bool same_as_next =
            i + 1 < self->count && strcmp(each->reason.chars, each[1].reason.chars) == 0;
        cube__say("%s%s%s", cube_last_error(), separator, cube__config_text(each->instance).chars);
        if (!same_as_next)
            cube__say("%s: %s", cube_last_error(), each->reason.chars);
        separator = same_as_next ? ", " : "; ";
        if (each->status != CUBE_OK)
            shared =
                shared == CUBE_OK || shared == each->status ? each->status : CUBE_ERROR_INVALID;
    }
    return shared == CUBE_OK ? CUBE_ERROR_INVALID : shared;
}

static cube_status decide(search *self, answer *winner, cube_tune_row *row) {
    const cube_status status = IN_DEFAULT_FLOAT_MODE(run_rows(self));
    cube__close_scratch(&self->copies);
    TRY(status);
    const candidate *best = fastest(self);
    report_rows(self, best);
    if (!best)
        return explain_no_row(self);
    *winner = (answer){best->instance, best->seconds};
    *row = best->row;
    return CUBE_OK;
}

cube_status cube__search_configs(const tune_call *call, answer *winner, cube_tune_row *row) {
    /* The errors of dropped rows must not replace the thread's own. */
    const cube_fault fault = *cube_last_fault();
    char *sentence = strdup(cube_last_error());
    search *self = sentence ? list_rows(call) : NULL;
    const cube_status status = self ? decide(self, winner, row) : cube__out_of_memory();
    if (status != CUBE_ERROR_FAULT)
        cube__set_last_fault(&fault);
    if (status == CUBE_OK)
        cube__say("%s", sentence);
    for (size_t i = 0; self && i < self->count; i++) {
        free(self->candidates[i].results[GIVEN]);
        free(self->candidates[i].results[VARIED]);
    }
    free(self);
    free(sentence);
    return status;
}
