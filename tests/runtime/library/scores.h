/* Trials of cube_attention. */
#ifndef CUBE_TESTS_LIBRARY_SCORES_H
#define CUBE_TESTS_LIBRARY_SCORES_H

#include "library.h"

typedef struct attention_trial {
    cube_dtype dtype;
    size_t batch, shared_heads, group, queries, keys, dim;
    layout layouts[4];              /* of out, q, k and v */
    cube_attention_options options; /* but for the mask */
    bool masked;
    filler *fill_queries, *fill_keys, *fill_values; /* ordinary values by default */
    bool ties_or_gaps; /* two keys are the same, or their scores lie too far apart for errors to
                          show */
    bool wants_log_sum;
    cube_dtype cache_dtype; /* the trial's by default */
    bool has_lengths;
    size_t page_size; /* if not 0, `keys` is rounded up to whole pages */
} attention_trial;

/* Perhaps with a window, a soft cap and a mask. */
attention_trial with_any_extras(attention_trial p);

/* Fails unless the call gives the reference's values and writes nothing else. Of a large call, it
 * checks each head's last query and a sample of the rest. */
void check_attention(attention_trial p);

/* The same for cube_attention_backward, of a trial with no cache of its own. */
void check_attention_backward(attention_trial p);

/* The parts of the references. */

/* Scores spread over several units, so that a few keys outweigh the rest. */
filler sharp;

/* Each axis may have extent 1. */
array new_mask(const attention_trial *p);

/* Sets the weights of the first `length` keys for one row of out. */
typedef struct weighing {
    number error; /* the share by which a weight may be off */
    number log_sum;
} weighing;
weighing weigh(const attention_trial *p, number *weights, array mask, size_t row,
               const number *query, const number *keys, size_t length);

const char *described_attention(const attention_trial *p);

/* k and v as a call takes them, and each sequence's as a plain [batch, heads, keys, dim]. What no
 * sequence uses is NaN. */
typedef struct stored_cache {
    cube_tensor k, v, lengths, pages;
    const number *keys, *values, *length_of;
} stored_cache;
stored_cache new_cache(const attention_trial *p);

#endif
