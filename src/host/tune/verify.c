/* Deciding which rows are right. Rows with the same outputs form a group. A group that writes only
 * part of what another writes is out, and of the rest the largest is believed. */
#include <math.h>

#include "search.h"

static bool agree(const difference *found) {
    return !found->missed[0] && !found->missed[1] && !found->unequal;
}

static bool leads(const candidate *trial) {
    return trial->leader == trial && !trial->verdict;
}

/* A fault on the variation is not held against the row, as the data may be none that it allows. */
static cube_status run_from(search *self, candidate *trial, start_kind start) {
    double seconds;
    TRY(cube__restore(&self->copies, start));
    const cube_status status = cube__run_row(self, trial, 1, &seconds);
    if (status == CUBE_ERROR_FAULT && start == VARIED)
        return CUBE_OK;
    if (status != CUBE_OK)
        return cube__drop_row(trial, status);
    trial->seconds = start == GIVEN ? seconds : fmin(seconds, trial->seconds);
    return cube__take_image(&self->copies, &trial->results[start]);
}

static void join_group(search *self, candidate *trial) {
    trial->leader = trial;
    for (candidate *other = self->candidates; other < trial && leads(trial); other++) {
        /* A row with one image would vouch for rows that only the second tells apart. */
        if (!leads(other) || (trial->results[VARIED] && !other->results[VARIED]))
            continue;
        const difference found = cube__compare(self, trial, other);
        if (agree(&found))
            trial->leader = other;
    }
    trial->leader->votes++;
    for (int start = 0; start < STARTS && !leads(trial); start++) {
        free(trial->results[start]);
        trial->results[start] = NULL;
    }
}

static void drop_group(search *self, candidate *wrong, const candidate *right,
                       const difference *found) {
    const bool incomplete = !found->first_unequal.chars[0];
    text reason = {""};
    if (incomplete)
        cube__append(&reason, "it misses %zu of the elements that row %s writes, first %s",
                     found->missed[0], cube__config_text(right->instance).chars,
                     found->first_missed.chars);
    else
        cube__append(&reason, "it disagrees with row %s: %s",
                     cube__config_text(right->instance).chars, found->first_unequal.chars);
    for (candidate *each = wrong; each < self->candidates + self->count; each++)
        if (each->leader == wrong) {
            each->verdict = incomplete ? CUBE_TUNE_INCOMPLETE : CUBE_TUNE_DISAGREED;
            each->reason = reason;
        }
}

static void drop_if_incomplete(search *self, candidate *trial) {
    for (candidate *other = self->candidates; other < self->candidates + self->count; other++) {
        if (other == trial || !leads(other) || !leads(trial))
            continue;
        const difference found = cube__compare(self, trial, other);
        if (found.missed[0] && !found.missed[1] && !found.unequal)
            drop_group(self, trial, other, &found);
    }
}

/* Between groups of one size, the later must be plainly better: the first row is the default. */
static bool outranks(const search *self, const candidate *later, const candidate *earlier) {
    if (later->votes != earlier->votes)
        return later->votes > earlier->votes;
    const difference found = cube__compare(self, later, earlier);
    const size_t later_gaps = 4 * found.missed[0] / (found.compared + 1);
    const size_t earlier_gaps = 4 * found.missed[1] / (found.compared + 1);
    return later_gaps != earlier_gaps ? later_gaps < earlier_gaps : found.nans[0] < found.nans[1];
}

/* Gives the leader of the group to believe, or null if no row ran. */
static candidate *elect(search *self) {
    candidate *const end = self->candidates + self->count;
    candidate *elected = NULL;
    for (candidate *each = self->candidates; each < end; each++)
        if (each->row.reference && each->leader)
            return each->leader;
    for (candidate *each = self->candidates; each < end; each++)
        drop_if_incomplete(self, each);
    for (candidate *each = self->candidates; each < end; each++)
        if (leads(each) && (!elected || outranks(self, each, elected)))
            elected = each;
    return elected;
}

cube_status cube__check_rows(search *self) {
    candidate *const end = self->candidates + self->count;
    for (candidate *each = self->candidates; each < end; each++) {
        for (start_kind start = GIVEN; start < STARTS && !each->verdict; start++)
            TRY(run_from(self, each, start));
        if (!each->verdict)
            join_group(self, each);
        else if (each->row.reference && each->status != CUBE_OK)
            return FAIL(each->status, "the reference row %s failed: %s",
                        cube__config_text(each->instance).chars, each->reason.chars);
    }
    const candidate *elected = elect(self);
    for (candidate *each = self->candidates; elected && each < end; each++) {
        if (each == elected || !leads(each))
            continue;
        const difference found = cube__compare(self, each, elected);
        if (!agree(&found))
            drop_group(self, each, elected, &found);
    }
    return CUBE_OK;
}
