#include "plan.h"

#include "../common/model.h"

/* Bytes in a nanosecond: from memory for each multiprocessor, and of partial results. */
static const double from_memory = 32.6, joined = 590;

size_t cube_library_keys_seen(const attention *work, size_t queries) {
    const key_band band = band_of(work);
    const size_t keys = work->keys;
    return work->window ? cube_min((size_t)(band.high - band.low) + queries - 1, keys) : keys;
}

double cube_library_attention_time(const device *on, const attention *work, covering how,
                                   size_t cubes, attention_costs cost) {
    const size_t in_turn = cube_div_ceil(cubes * how.splits, on->processors);
    const double waves = (double)cube_div_ceil(in_turn, how.resident);
    const double queries = (double)work->q.shape[2], keys = (double)work->keys;
    const double longest = (double)cube_div_ceil(how.stretch, how.keys);
    const double halfway = fmax(keys - queries / 2, keys / 2) + (double)how.rows / 2;
    const double steps =
        work->causal ? fmin(longest, halfway / (double)(how.keys * how.splits)) : longest;
    const double computing = (double)(how.keys * how.rows) / (64 * 64) * cost.scores;
    const double alone = computing + (double)how.keys / 64 * cost.waiting;
    const double busy =
        fmax(steps * fmax((double)in_turn * computing, waves * alone), longest * alone) +
        (double)(in_turn * how.rows) / 64 * cost.rows;
    const double results = (double)cube_elements(work->q);
    const double cached = keys * (double)(work->k.shape[0] * work->k.shape[1] * work->k.shape[3]);
    const double moving = 4 * (results + cached) / (from_memory * (double)on->processors);
    const double joining = JOIN_TIME + 4 * (double)how.splits * results / joined;
    return overlapped(busy, moving) + (how.splits > 1 ? joining : 0);
}
