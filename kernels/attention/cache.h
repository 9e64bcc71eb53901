/* Attention over a cache with lengths, pages or another dtype. Each key is looked up as a row of k
 * and of v. streams.cu does that itself, for few queries. For the other paths a first kernel lists
 * the rows, which are then read through that list, or gathered in q's dtype. */
#ifndef CUBE_KERNELS_ATTENTION_CACHE_H
#define CUBE_KERNELS_ATTENTION_CACHE_H

#include "attention.h"

/* Past a length, up to a multiple of this, the list has -1 and the gathered rows are zeros. So no
 * step of a kernel meets what an unused part of the cache holds. */
enum { PADDED_KEYS = 128 };

/* A cube gathers so many rows and columns. */
enum { GATHERED_ROWS = 32, GATHERED_COLUMNS = 64 };

cube_fn i64 checked_length(cube_view(i32, 1) lengths, usize keys_in_cache) {
    const i64 length = cube_len(lengths) ? cube_load(lengths, CUBE_POS_Z) : (i64)keys_in_cache;
    cube_assert(length >= 0 && length <= (i64)keys_in_cache);
    return length;
}

/* A key's page, for this cube's sequence. With no `pages`, sequence i has page i. */
cube_fn i32 page_of(cube_view(i32, 2) pages, paging cache, usize key) {
    return cube_extent(pages, 0) ? cube_load_or(pages, CUBE_POS_Z, (u32)key / (u32)cache.size, -1)
                                 : (i32)CUBE_POS_Z;
}

cube_fn i32 checked_page(i32 page, usize pages_in_cache) {
    cube_assert(page >= 0 && page < (i64)pages_in_cache);
    return page;
}

/* Its row in k, or for side 1 in v. */
cube_fn i64 row_in(cube_view(i32, 2) pages, paging cache, i64 page, usize key, u32 side) {
    const usize slot = cube_extent(pages, 0) ? (u32)key % (u32)cache.size : key;
    return page < 0 ? -1 : page * cache.page[side] + (i64)slot * cache.key[side];
}

cube_status cube_library_attend_to_cache(const path *paths, cube_client *client, attention work);

#endif
