/* The largest elements of each row, as raw bits. x: [z, y, rows, columns].
 *
 * A GPU sorts each chunk into a run, which holds the columns of its best k or fewer, and merges
 * runs until one is left. runs: [z, y, rows, count * kept]. A CPU keeps a heap. */
#include "top_k.h"

#define CUBE_TYPES u8, u16, u32, u64
#define CUBE_CONFIGS (SHORT_CHUNK), (LONG_CHUNK)
#define CUBE_CONFIG_NAMES CHUNK
#include CUBE_GENERIC_BEGIN

cube_fn candidate cube_local(candidate_at)(cube_view(T) row, i64 column, bit_order order) {
    const candidate found = {key_of(cube_load(row, column), order), column};
    return found;
}

/* Padding sorts last, since it is least and comes last. */
cube_tile_kernel(cube_library_sort_chunks, cube_out(i64, runs, 4), cube_in(T, x, 4),
                 cube_value(bit_order, order), cube_scalar(usize, count), cube_scalar(usize, kept),
                 cube_needs(CUBE_FEATURE_GPU)) {
    enum { CHUNK = cube_const(CHUNK) };
    const usize row = CUBE_POS_X / count, run = CUBE_POS_X % count, first = run * CHUNK;
    cube_tile(T, keys, CHUNK);
    cube_tile(i64, columns, CHUNK);
    cube_tile_load(keys, x, IN_BATCH(row, first), 0);
    cube_tile_map(keys, bits,
                  first + cube_tile_index(0) < cube_extent(x, 3) ? (T)key_of(bits, order) : (T)0);
    cube_tile_argsort(columns, keys, CUBE_DESCENDING);
    cube_tile_map(columns, column, column + (i64)first);
    cube_tile_store(cube_sub(ROW_OF(runs, row), run * kept, (run + 1) * kept), columns, cube_at(0));
}

#if cube_const(0) == SHORT_CHUNK

/* A unit finds one entry's place among the MERGED_RUNS of its group, by a search in each. A run
 * stands for `span` columns, and so the last may have fewer than `kept` entries. */
cube_kernel(cube_library_merge_runs, cube_out(T, values, 4), cube_out(i64, merged, 4),
            cube_in(i64, runs, 4), cube_in(T, x, 4), cube_value(bit_order, order),
            cube_scalar(usize, span), cube_scalar(usize, kept), cube_scalar(usize, merged_kept),
            cube_units(MERGE_UNITS), cube_needs(CUBE_FEATURE_GPU)) {
    const usize entries = cube_extent(runs, 3), columns = cube_extent(x, 3);
    const usize row = ABSOLUTE_POS_X / entries, entry = ABSOLUTE_POS_X % entries,
                own = entry / kept;
    if (row >= cube_extent(x, 2) || entry % kept >= columns - own * span)
        return;
    const cube_view(T) bits = ROW_OF(x, row);
    const cube_view(i64) listed = ROW_OF(runs, row);
    const candidate mine = cube_local(candidate_at)(bits, cube_load(listed, entry), order);
    const usize group = own / MERGED_RUNS;
    const usize end = cube_min((group + 1) * MERGED_RUNS, entries / kept);
    usize place = entry % kept;
    for (usize run = group * MERGED_RUNS; run < end && place < merged_kept; run++) {
        usize low = 0, high = run == own ? 0 : cube_min(kept, columns - run * span);
        while (low < high) {
            const usize middle = (low + high) / 2;
            const i64 column = cube_load(listed, run * kept + middle);
            if (beats(cube_local(candidate_at)(bits, column, order), mine))
                low = middle + 1;
            else
                high = middle;
        }
        place += low;
    }
    if (place >= merged_kept)
        return;
    cube_store(ROW_OF(merged, row), group * merged_kept + place, mine.column);
    if (cube_extent(values, 3))
        cube_store(ROW_OF(values, row), place, cube_load(bits, mine.column));
}

/* Puts `column` at `place` of a heap whose root is its worst, or lower down. */
cube_fn void cube_local(sift)(cube_view_mut(i64) heap, usize count, usize place, i64 column,
                              cube_view(T) bits, bit_order order) {
    const candidate sinking = cube_local(candidate_at)(bits, column, order);
    for (usize child = 2 * place + 1; child < count; place = child, child = 2 * place + 1) {
        candidate worst = cube_local(candidate_at)(bits, cube_load(heap, child), order);
        if (child + 1 < count) {
            const candidate next =
                cube_local(candidate_at)(bits, cube_load(heap, child + 1), order);
            child += beats(worst, next);
            worst = beats(worst, next) ? next : worst;
        }
        if (beats(worst, sinking))
            break;
        cube_store(heap, place, worst.column);
    }
    cube_store(heap, place, column);
}

cube_tile_kernel(cube_library_top_k_heap, cube_out(T, values, 4), cube_out(i64, indices, 4),
                 cube_in(T, x, 4), cube_value(bit_order, order), cube_needs(CUBE_FEATURE_CPU),
                 cube_cpu_simd(CUBE_SIMD_PORTABLE)) {
    const cube_view(T) bits = ROW_OF(x, CUBE_POS_X);
    const cube_view_mut(i64) heap = ROW_OF(indices, CUBE_POS_X);
    const usize k = cube_len(heap);
    for (usize place = k; place-- > 0;)
        cube_local(sift)(heap, k, place, (i64)place, bits, order);
    u64 least = cube_local(candidate_at)(bits, cube_load(heap, 0), order).key;
    for (usize column = k; column < cube_len(bits); column++) {
        if (key_of(cube_load(bits, column), order) <= least)
            continue;
        cube_local(sift)(heap, k, 0, (i64)column, bits, order);
        least = cube_local(candidate_at)(bits, cube_load(heap, 0), order).key;
    }
    for (usize count = k; count-- > 0;) {
        const i64 worst = cube_load(heap, 0);
        cube_local(sift)(heap, count, 0, cube_load(heap, count), bits, order);
        cube_store(heap, count, worst);
        if (cube_extent(values, 3))
            cube_store(ROW_OF(values, CUBE_POS_X), count, cube_load(bits, worst));
    }
}

#else
cube_skip(cube_library_merge_runs);
cube_skip(cube_library_top_k_heap);
#endif

#include CUBE_GENERIC_END
