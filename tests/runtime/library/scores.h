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
} attention_trial;

/* Perhaps with a window, a soft cap and a mask. */
attention_trial with_any_extras(attention_trial p);

/* Fails unless the call gives the reference's values and writes nothing else. Of a large call, it
 * checks each head's last query and a sample of the rest. */
void check_attention(attention_trial p);

#endif
