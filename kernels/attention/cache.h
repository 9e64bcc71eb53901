/* Attention over a cache with lengths, pages or another dtype. A first kernel checks the lengths
 * and pages, and lists each key's row in k and v. A path for few queries reads through that list.
 * For the others the rows are gathered, in q's dtype. */
#ifndef CUBE_KERNELS_ATTENTION_CACHE_H
#define CUBE_KERNELS_ATTENTION_CACHE_H

#include "attention.h"

/* Past a length, up to a multiple of this, the list has -1 and the gathered rows are zeros. So no
 * step of a kernel meets what an unused part of the cache holds. */
enum { PADDED_KEYS = 128 };

/* A cube gathers so many rows and columns. */
enum { GATHERED_ROWS = 32, GATHERED_COLUMNS = 64 };

/* How far apart the pages and their keys are, in rows of the list. */
typedef struct page_steps {
    i64 page[2], key[2];
} page_steps;

cube_status cube_library_attend_to_cache(const path *paths, cube_client *client, attention work,
                                         cube_tensor pages);

#endif
