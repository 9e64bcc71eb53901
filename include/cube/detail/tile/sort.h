/* Sorting a tile's rows by their keys. Spread tiles go through a bitonic network in scratch, where
 * each row is padded to a power of two. An item's column breaks ties, which makes it stable. Each
 * plane takes a chunk of items into registers, for all the exchanges that stay inside one. The CPU
 * merges. */
#ifndef CUBE_DETAIL_TILE_SORT_H
#define CUBE_DETAIL_TILE_SORT_H

#include "key.h"

/* The most neighbouring items that a unit holds. */
#define CUBE__LONGEST_RUN 8

typedef struct cube__sorter {
    cube__site site;
    uint32_t rows, columns, padded, units;
    uint32_t key_words, words; /* of an item: its key, high word first, and perhaps its column */
    uint32_t *scratch;
    uint64_t *keys;  /* on the CPU: one for each element */
    uint16_t *order; /* and its columns in sorted order, with a spare row */
} cube__sorter;

typedef struct cube__item {
    uint32_t words[3];
} cube__item;

/* A gap after each 32 items spreads the units' runs over the banks. */
#define CUBE__WITH_GAPS(items) ((items) + (items) / 32)

CUBE__INLINE uint32_t *cube__item_word(cube__sorter sorter, uint32_t index, uint32_t word) {
    return sorter.scratch + word * CUBE__WITH_GAPS(sorter.rows * sorter.padded) +
           CUBE__WITH_GAPS(index);
}

#define CUBE__EACH_WORD(count) \
    CUBE__LANE_LOOP \
    for (uint32_t word = 0; word < 3; word++) \
        if (word < (count))

/* A fresh item has only its key in scratch, and padding nothing. */
CUBE__INLINE cube__item cube__get_item(cube__sorter sorter, uint32_t index, bool fresh) {
    const uint32_t column = index % sorter.padded;
    const bool exists = index < sorter.rows * sorter.padded && (!fresh || column < sorter.columns);
    cube__item item = {{0, 0, 0}};
    CUBE__EACH_WORD(sorter.words) {
        item.words[word] = word < sorter.key_words ? UINT32_MAX : column;
        if (exists && (!fresh || word < sorter.key_words))
            item.words[word] =
                CUBE__IN_SCRATCH(sorter.site, CUBE__READ, cube__item_word(sorter, index, word));
    }
    return item;
}

CUBE__INLINE void cube__put_item(cube__sorter sorter, uint32_t index, cube__item item,
                                 uint32_t words) {
    CUBE__EACH_WORD(words) {
        CUBE__IN_SCRATCH(sorter.site, CUBE__WRITE, cube__item_word(sorter, index, word)) =
            item.words[word];
    }
}

CUBE__INLINE uint64_t cube__item_start(cube__item item, uint32_t words) {
    return words > 1 ? (uint64_t)item.words[0] << 32 | item.words[1] : item.words[0];
}

CUBE__INLINE bool cube__precedes(cube__sorter sorter, cube__item a, cube__item b) {
    const uint64_t left = cube__item_start(a, sorter.words);
    const uint64_t right = cube__item_start(b, sorter.words);
    return (left < right) | ((left == right) & (a.words[2] < b.words[2]));
}

CUBE__INLINE cube__item cube__choose_item(bool first, cube__item a, cube__item b) {
    const cube__item item = {{first ? a.words[0] : b.words[0], first ? a.words[1] : b.words[1],
                              first ? a.words[2] : b.words[2]}};
    return item;
}

/* Sequences of `size` items rise and fall in turn, and a whole row rises. */
CUBE__INLINE bool cube__falls(cube__sorter sorter, uint32_t index, uint32_t size) {
    return index & size & (sorter.padded - 1);
}

CUBE__INLINE void cube__order_pair(cube__sorter sorter, bool falls, cube__item *low,
                                   cube__item *high) {
    const cube__item a = *low, b = *high;
    const bool swaps = cube__precedes(sorter, b, a) != falls;
    *low = cube__choose_item(swaps, b, a);
    *high = cube__choose_item(swaps, a, b);
}

#define CUBE__EACH_ITEM \
    CUBE__LANE_LOOP \
    for (uint32_t i = 0; i < CUBE__LONGEST_RUN; i++) \
        if (i < run)

/* The exchanges inside a chunk, for sequences of `size`. A unit's `run` items begin at `first`. */
CUBE__INLINE void cube__merge_in_plane(cube__sorter sorter, cube__item *items, uint32_t run,
                                       uint32_t first, uint32_t size) {
    CUBE__KEEP_LOOP
    for (uint32_t apart = (size / run < CUBE__PLANE ? size / run : CUBE__PLANE) / 2; apart > 0;
         apart /= 2) {
        const uint32_t lane = cube__lane_of_unit();
        const bool keeps_low = ((lane & apart) != 0) == cube__falls(sorter, first, size);
        CUBE__EACH_ITEM {
            cube__item other = items[i];
            CUBE__EACH_WORD(sorter.words) {
                other.words[word] = cube__shuffle(sorter.site, other.words[word], lane ^ apart);
            }
            items[i] = cube__choose_item(cube__precedes(sorter, other, items[i]) == keeps_low,
                                         other, items[i]);
        }
    }
    CUBE__LANE_LOOP
    for (uint32_t apart = CUBE__LONGEST_RUN / 2; apart > 0; apart /= 2) {
        if (apart >= run || apart >= size)
            continue;
        CUBE__EACH_ITEM {
            if (!(i & apart))
                cube__order_pair(sorter, cube__falls(sorter, first + i, size), items + i,
                                 items + (i | apart));
        }
    }
}

/* The first visit sorts each chunk, and a later one finishes the sequences of `size`. */
CUBE__INLINE void cube__visit_chunks(cube__sorter sorter, uint32_t run, uint32_t size) {
    const uint32_t total = sorter.rows * sorter.padded, lane = cube__lane_of_unit();
    const uint32_t own = (cube__unit() - lane) * run;
    const bool fresh = size <= run * CUBE__PLANE;
    /* Where planes cannot shuffle alone, those with no chunk keep the others company. */
    const bool in_step = CUBE__GOES_ON || CUBE__SIMULATING;
    CUBE__KEEP_LOOP
    for (uint32_t chunk = own; chunk - (in_step ? own : 0) < total; chunk += sorter.units * run) {
        const uint32_t first = chunk + lane * run;
        cube__item items[CUBE__LONGEST_RUN] = CUBE__ZEROS;
        CUBE__EACH_ITEM {
            items[i] = cube__get_item(sorter, first + i, fresh);
        }
        CUBE__KEEP_LOOP
        for (uint32_t merged = fresh ? 2 : size; merged <= size; merged *= 2)
            cube__merge_in_plane(sorter, items, run, first, merged);
        CUBE__EACH_ITEM {
            if (first + i < total)
                cube__put_item(sorter, first + i, items[i], sorter.words);
        }
    }
}

CUBE__INLINE void cube__exchange_in_scratch(cube__sorter sorter, uint32_t size, uint32_t apart) {
    for (uint32_t pair = cube__unit(); pair < sorter.rows * sorter.padded / 2;
         pair += sorter.units) {
        const uint32_t index = 2 * pair - (pair & (apart - 1));
        cube__item low = cube__get_item(sorter, index, false);
        cube__item high = cube__get_item(sorter, index + apart, false);
        cube__order_pair(sorter, cube__falls(sorter, index, size), &low, &high);
        cube__put_item(sorter, index, low, sorter.words);
        cube__put_item(sorter, index + apart, high, sorter.words);
    }
}

CUBE__INLINE void cube__sort_in_scratch(cube__sorter sorter) {
    const uint32_t share = sorter.rows * sorter.padded / sorter.units;
    const uint32_t run = share >= 8 ? CUBE__LONGEST_RUN : share >= 4 ? 4 : share >= 2 ? 2 : 1;
    const uint32_t chunk = run * CUBE__PLANE;
    cube__tile_barrier(sorter.site);
    CUBE__KEEP_LOOP
    for (uint32_t size = chunk < sorter.padded ? chunk : sorter.padded; size <= sorter.padded;
         size *= 2) {
        CUBE__KEEP_LOOP
        for (uint32_t apart = size / 2; apart >= chunk; apart /= 2) {
            cube__exchange_in_scratch(sorter, size, apart);
            cube__tile_barrier(sorter.site);
        }
        cube__visit_chunks(sorter, run, size);
        cube__tile_barrier(sorter.site);
    }
}

CUBE__INLINE void cube__merge_sort(const uint64_t *keys, uint16_t *order, uint16_t *spare,
                                   uint32_t count) {
    uint16_t *from = order, *to = spare;
    for (uint32_t i = 0; i < count; i++)
        order[i] = (uint16_t)i;
    for (uint32_t size = 1; size < count; size *= 2) {
        for (uint32_t out = 0; out < count;) {
            const uint32_t middle = out + size < count ? out + size : count;
            const uint32_t end = middle + size < count ? middle + size : count;
            uint32_t left = out, right = middle;
            while (left < middle && right < end) {
                const bool overtakes = keys[from[right]] < keys[from[left]];
                to[out++] = from[overtakes ? right : left];
                right += overtakes;
                left += !overtakes;
            }
            for (uint32_t rest = left < middle ? left : right; out < end;)
                to[out++] = from[rest++];
        }
        uint16_t *const merged = to;
        to = from;
        from = merged;
    }
    if (from != order)
        CUBE__COPY(order, from, count * sizeof *order);
}

CUBE__INLINE void cube__sort_rows(cube__sorter sorter) {
    const size_t columns = sorter.columns;
    if (CUBE__SPREAD)
        cube__sort_in_scratch(sorter);
    for (size_t row = 0; row < sorter.rows && !CUBE__SPREAD; row++)
        cube__merge_sort(sorter.keys + row * columns, sorter.order + row * columns,
                         sorter.order + sorter.rows * columns, sorter.columns);
}

CUBE__INLINE void cube__put_key(cube__sorter sorter, uint32_t row, uint32_t column, uint64_t key) {
    if (CUBE__SPREAD) {
        const uint32_t high = (uint32_t)(sorter.key_words > 1 ? key >> 32 : key);
        const cube__item item = {{high, (uint32_t)key, 0}};
        cube__put_item(sorter, row * sorter.padded + column, item, sorter.key_words);
    } else {
        sorter.keys[row * sorter.columns + column] = key;
    }
}

CUBE__INLINE uint32_t cube__sorted_column(cube__sorter sorter, uint32_t row, uint32_t rank) {
    return CUBE__SPREAD
               ? cube__get_item(sorter, row * sorter.padded + rank, false).words[sorter.key_words]
               : sorter.order[row * sorter.columns + rank];
}

CUBE__INLINE uint64_t cube__sorted_key(cube__sorter sorter, uint32_t row, uint32_t rank) {
    return CUBE__SPREAD
               ? cube__item_start(cube__get_item(sorter, row * sorter.padded + rank, false),
                                  sorter.key_words)
               : sorter.keys[row * sorter.columns + cube__sorted_column(sorter, row, rank)];
}

#define CUBE__PASSES_POWER(n, power, unused) +((n) > 1U << power)
#define CUBE__POWER_TO_HOLD(n) \
    (1U << (0 CUBE__EACH(CUBE__PASSES_POWER, n, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~, ~)))
#define CUBE__ROW_HERE(layout) (cube__spot_now.at[0] * (layout).extents[1] + cube__spot_now.at[1])

/* Declares `cube__sorted`, which holds the tile's sorted rows. */
#define CUBE__BEGIN_SORT(tile, order, with_columns) \
    CUBE__BIND_KEYING(tile); \
    enum { \
        cube__columns = CUBE__EXTENT(tile, 2), \
        cube__padded = CUBE__POWER_TO_HOLD((uint32_t)cube__columns), \
        cube__key_words = CUBE__DIVIDE_UP(sizeof(cube__Keyed), 4), \
        cube__kept = CUBE__SPREAD ? 1 : CUBE__TILE_SIZE(tile) \
    }; \
    const int cube__direction = (order); \
    CUBE__CHECK((unsigned)cube__direction <= CUBE_DESCENDING, \
                "the order is CUBE_ASCENDING or CUBE_DESCENDING"); \
    CUBE__BIND_LAYOUT(cube__unsorted, tile); \
    CUBE__BIND_SCRATCH(uint32_t, 4 * (cube__key_words + with_columns) * \
                                     CUBE__WITH_GAPS(CUBE__TILE_ROWS(tile) * cube__padded)); \
    uint64_t cube__keys[cube__kept]; \
    uint16_t cube__order[cube__kept + (CUBE__SPREAD ? 0 : cube__columns)]; \
    const cube__sorter cube__sorted = {CUBE__HERE, \
                                       CUBE__TILE_ROWS(tile), \
                                       cube__columns, \
                                       cube__padded, \
                                       cube__unsorted.units, \
                                       cube__key_words, \
                                       cube__key_words + with_columns, \
                                       cube__scratch, \
                                       cube__keys, \
                                       cube__order}; \
    cube__tile_barrier(CUBE__HERE); \
    CUBE__EACH_ELEMENT( \
        cube__unsorted, \
        if (cube__spot_now.owned) cube__put_key( \
            cube__sorted, CUBE__ROW_HERE(cube__unsorted), cube__column, \
            cube__key_of(cube__keys_of, cube__direction, \
                         CUBE__TO_WORD(cube__Keyed, (tile).cube__lanes[cube__held])))) \
    cube__sort_rows(cube__sorted)

#define CUBE__TAKE_SORTED(tile, what) \
    { \
        CUBE__BIND_LAYOUT(cube__taken, tile); \
        CUBE__EACH_ELEMENT(cube__taken, CUBE__ASSIGN((tile).cube__lanes[cube__held], what)) \
    }
#define CUBE__SORTED_COLUMN \
    cube__sorted_column(cube__sorted, CUBE__ROW_HERE(cube__taken), cube__column)
#define CUBE__SORTED_VALUE \
    CUBE__FROM_WORD(cube__Keyed, \
                    cube__word_of_key(cube__keys_of, cube__direction, \
                                      cube__sorted_key(cube__sorted, CUBE__ROW_HERE(cube__taken), \
                                                       cube__column)))

#define CUBE__SORT(tile, order) \
    do { \
        CUBE__NAME_DESTINATION(cube__to, tile); \
        CUBE__BEGIN_SORT(*cube__to, order, 0); \
        CUBE__TAKE_SORTED(*cube__to, CUBE__SORTED_VALUE) \
    } while (0)

#define CUBE__ARGSORT(indices, from, order) \
    do { \
        CUBE__NAME_DESTINATION(cube__indices, indices); \
        CUBE__NAME_TILE(cube__from, from); \
        CUBE__REQUIRE_SHAPE_OF(*cube__indices, *cube__from) \
        CUBE__REQUIRE_INDICES(*cube__indices, CUBE__EXTENT(*cube__from, 2)); \
        CUBE__BEGIN_SORT(*cube__from, order, 1); \
        CUBE__TAKE_SORTED(*cube__indices, CUBE__SORTED_COLUMN) \
    } while (0)

#define CUBE__TOP_K(to, indices, from, order) \
    do { \
        CUBE__NAME_DESTINATION(cube__to, to); \
        CUBE__NAME_DESTINATION(cube__indices, indices); \
        CUBE__NAME_TILE(cube__from, from); \
        CUBE__REQUIRE(CUBE__EXTENT(*cube__to, 0) == CUBE__EXTENT(*cube__from, 0) && \
                          CUBE__EXTENT(*cube__to, 1) == CUBE__EXTENT(*cube__from, 1) && \
                          CUBE__EXTENT(*cube__to, 2) <= CUBE__EXTENT(*cube__from, 2), \
                      "the result of cube_tile_top_k has the source's rows, and no more columns"); \
        CUBE__REQUIRE_SHAPE_OF(*cube__indices, *cube__to) \
        CUBE__REQUIRE_INDICES(*cube__indices, CUBE__EXTENT(*cube__from, 2)); \
        CUBE__BEGIN_SORT(*cube__from, order, 1); \
        CUBE__TAKE_SORTED(*cube__to, CUBE__SORTED_VALUE) \
        CUBE__TAKE_SORTED(*cube__indices, CUBE__SORTED_COLUMN) \
    } while (0)

#endif
