/* Deciding which rows are right. Rows with the same outputs form a group. A group that writes only
 * part of what another writes is out, and of the rest the largest is believed. */
#include <math.h>

#include "search.h"

static bool agree(const difference *found) {
    return !found->missed[0] && !found->missed[1] && !found->unequal;
}

static bool leads(const candidate *entrant) {
    return entrant->leader == entrant && !entrant->verdict;
}

/* A fault on the variation is not held against the row, as the data may be none that it allows. */
static cube_status run_from(contest *self, candidate *entrant, start_kind start) {
    double seconds;
    TRY(cube__restore(&self->copies, start));
    const cube_status status = cube__run_row(self, entrant, 1, &seconds);
    if (status == CUBE_ERROR_FAULT && start == VARIED)
        return CUBE_OK;
    if (status != CUBE_OK)
        return cube__drop_row(entrant, status);
    entrant->seconds = start == GIVEN ? seconds : fmin(seconds, entrant->seconds);
    return cube__take_image(&self->copies, &entrant->results[start]);
}

static void join_group(contest *self, candidate *entrant) {
    entrant->leader = entrant;
    for (candidate *other = self->candidates; other < entrant && leads(entrant); other++) {
        /* A row with one image would vouch for rows that only the second tells apart. */
        if (!leads(other) || (entrant->results[VARIED] && !other->results[VARIED]))
            continue;
        const difference found = cube__compare(self, entrant, other);
        if (agree(&found))
            entrant->leader = other;
    }
    entrant->leader->votes++;
    for (int start = 0; start < STARTS && !leads(entrant); start++) {
        free(entrant->results[start]);
        entrant->results[start] = NULL;
    }
}

static void drop_group(contest *self, candidate *wrong, const candidate *right,
                       const difference *found) {
    const bool incomplete = !found->first_unequal.chars[0];
    text reason = {""};
    if (incomplete)
        cube__append(&reason, "it misses %zu of the elements that row %s writes, first %s",
                     found->missed[0], cube__row_text(right).chars, found->first_missed.chars);
    else
        cube__append(&reason, "it disagrees with row %s: %s", cube__row_text(right).chars,
                     found->first_unequal.chars);
    for (candidate *each = wrong; each < self->candidates + self->count; each++)
        if (each->leader == wrong) {
            each->verdict = incomplete ? CUBE_TUNE_INCOMPLETE : CUBE_TUNE_DISAGREED;
            each->reason = reason;
        }
}

static void drop_if_incomplete(contest *self, candidate *entrant) {
    for (candidate *other = self->candidates; other < self->candidates + self->count; other++) {
        if (other == entrant || !leads(other) || !leads(entrant))
            continue;
        const difference found = cube__compare(self, entrant, other);
        if (found.missed[0] && !found.missed[1] && !found.unequal)
            drop_group(self, entrant, other, &found);
    }
}

/* Between groups of one size, the later must be plainly better: the first row is the default. */
static bool outranks(const contest *self, const candidate *later, const candidate *earlier) {
    if (later->votes != earlier->votes)
        return later->votes > earlier->votes;
    const difference found = cube__compare(self, later, earlier);
    const size_t later_gaps = 4 * found.missed[0] / (found.compared + 1);
    const size_t earlier_gaps = 4 * found.missed[1] / (found.compared + 1);
    return later_gaps != earlier_gaps ? later_gaps < earlier_gaps : found.nans[0] < found.nans[1];
}

/* Gives the leader of the group to believe, or null if no row ran. */
static candidate *elect(contest *self) {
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

cube_status cube__check_rows(contest *self) {
    candidate *const end = self->candidates + self->count;
    for (candidate *each = self->candidates; each < end; each++) {
        for (start_kind start = GIVEN; start < STARTS && !each->verdict; start++)
            TRY(run_from(self, each, start));
        if (!each->verdict)
            join_group(self, each);
        else if (each->row.reference && each->status != CUBE_OK)
            return FAIL(each->status, "the reference row %s failed: %s", cube__row_text(each).chars,
                        each->reason.chars);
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
