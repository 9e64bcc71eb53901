/* Random trials that draw from the edges: of extents, of layouts and of values. */
#ifndef CUBE_TESTS_LIBRARY_EDGES_H
#define CUBE_TESTS_LIBRARY_EDGES_H

#include "library.h"

/* Each checks one call against its reference. A tensor has up to about `most` elements. */
typedef void edge_trial(size_t most);
edge_trial try_copy, try_reduce, try_scan, try_rows, try_matmul, try_attention;
edge_trial try_cache, try_attention_backward, try_norm_backward, try_cross_entropy, try_top_k;
edge_trial try_quantised;

#endif
