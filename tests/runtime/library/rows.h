/* The shapes that softmax and both norms are tried on. */
#ifndef CUBE_TESTS_LIBRARY_ROWS_H
#define CUBE_TESTS_LIBRARY_ROWS_H

#include "library.h"

typedef void row_check(trial t);

static inline number spread(const trial *t, size_t index) {
    (void)t, (void)index;
    return 4 * uniform() + 1;
}

static inline trial row_trial(cube_dtype dtype, size_t rows, size_t columns, filler *fill) {
    const layout x_layout = (layout)below(PADDED + 1);
    const layout out_layout = below(3) ? (layout)below(PADDED + 1) : IN_PLACE;
    return (trial){dtype, cube_shape(rows, columns), x_layout, out_layout, dtype, fill, .axis = -1};
}

static inline void try_any_layout(row_check *check) {
    for (size_t round = 0; round < by_backend(50, 60, 300); round++) {
        trial t = random_trial(random_dtype(CUBE_F16, CUBE_F64), 1, by_backend(5000, 15000, 50000));
        t.fill = spread;
        t.axis = -1;
        if (t.x_layout != BROADCAST && below(4) == 0)
            t.out_layout = IN_PLACE;
        check(t);
    }
}

/* x and out lie unlike. Each tile full, with just room to align its row, with too little, and
 * overflowing by one. Only a GPU has time for every dtype at each. */
static inline void try_every_tile(row_check *check) {
    static const size_t widths[] = {16, 64, 256, 1024, 4096};
    static const int changes[] = {0, -8, -3, 1};
    const size_t first = below(3);
    for (size_t i = 0; i < LENGTH(widths); i++)
        for (size_t round = 0; round < by_backend(4, 4, 24); round++) {
            const size_t rows = widths[i] <= 256 ? 1024 / widths[i] + 5 : by_backend(2, 2, 3);
            trial t = row_trial((cube_dtype)(CUBE_F16 + (first + round) % 3), rows,
                                widths[i] + changes[round % 4], spread);
            t.x_layout = below(2) ? PACKED : SHIFTED;
            t.out_layout = t.x_layout == PACKED ? SHIFTED : PACKED;
            check(t);
            if (widths[i] + changes[round % 4] <= 4096)
                expect_path(HERE, on_gpu_else("norm/tiles", "norm/cpu"));
        }
}

static inline trial alike_trial(cube_dtype dtype, size_t rows, size_t columns, filler *fill) {
    const layout out_layout = below(3) ? PACKED : IN_PLACE;
    return (trial){dtype, cube_shape(rows, columns), PACKED, out_layout, dtype, fill, .axis = -1};
}

/* Long rows are staged in shared memory if x and out are aligned alike. Longer or fewer ones get
 * more units. */
static inline void try_staged_rows(row_check *check) {
    static const size_t lengths[] = {8193, 8200, 12291, 16384, 16392, 20487};
    for (size_t i = 0; i < by_backend(6, 2, 36); i++)
        check(alike_trial(random_dtype(CUBE_F16, CUBE_F32), by_backend(3, 2, 9),
                          lengths[i % LENGTH(lengths)], spread));
    for (cube_dtype dtype = CUBE_F16; dtype <= CUBE_F32; dtype++)
        check(alike_trial(dtype, by_backend(1, 1, 9), 65552 / cube_dtype_size(dtype), spread));
    for (size_t i = 0; i < by_backend(0, 0, 2); i++)
        check(alike_trial(i ? CUBE_BF16 : CUBE_F32, 2049, i ? 8195 : 16387, spread));
}

/* Long rows are split if they are few and over 16384 columns. f64 rows always count as long. */
static inline void try_extreme_shapes(row_check *check) {
    try_staged_rows(check);
    check(row_trial(CUBE_BF16, by_backend(2, 3, 20), 50257, spread));
    check(row_trial(random_dtype(CUBE_F16, CUBE_F32), 1, 53249, spread));
    check(row_trial(CUBE_F32, 1, by_backend(66000, 400009, 5000011), spread));
    for (size_t over = 0; over < 2 && device.backend == CUBE_BACKEND_CPU; over++)
        check(row_trial(random_dtype(CUBE_F16, CUBE_F32), 1, (1 << 18) + over, spread));
    check(row_trial(CUBE_F16, by_backend(700, 70001, 700001), 3, spread));
    check(row_trial(CUBE_F32, 5, 1, spread));
    static const size_t lengths[] = {1, 2048, 2049, 16384, 16385};
    for (size_t i = 0; i < LENGTH(lengths); i++)
        check(row_trial(CUBE_F64, by_backend(2, 2, 3), lengths[i], spread));
    if (!is_slow())
        check((trial){CUBE_F32, cube_shape(65540, 2, 2), PADDED, PADDED, CUBE_F32, spread,
                      .axis = -1});
}

/* These values in a tile, in a span, staged, and in a split row. */
static inline void try_values(row_check *check, cube_dtype dtype, filler *fill) {
    check(row_trial(dtype, 20, 13, fill));
    check(alike_trial(dtype, 20, 13, fill));
    check(alike_trial(dtype, 5, 700 + below(2) * 4, fill));
    check(row_trial(dtype, 4, 1000, fill));
    check(row_trial(dtype, 4, 5000, fill));
    check(alike_trial(dtype, by_backend(2, 1, 8), 8200 + 3 * below(2), fill));
    trial split = alike_trial(dtype, by_backend(1, 1, 8), 17000, fill);
    split.out_layout = SHIFTED;
    check(split);
}

/* Rows have none, one or several of these. */
static inline number with_specials(const trial *t, size_t index) {
    static const number specials[] = {NAN, INFINITY, -INFINITY};
    return below(line_length(t)) == 0 ? specials[below(3)] : spread(t, index);
}

static inline number with_large_mean(const trial *t, size_t index) {
    return 1e6 + spread(t, index);
}

static inline number near_f16_limits(const trial *t, size_t index) {
    (void)t, (void)index;
    return (below(4) ? 1 : -1) * (65504 - 32 * (number)below(4));
}

#endif
