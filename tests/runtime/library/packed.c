/* Packed rows of every length, which a GPU takes in spans and in aligned vectors. */
#include "rows.h"

/* Either side of each count that a unit holds and of each width of a team, then of a span. */
static const size_t short_lengths[] = {1,   2,   3,   4,   7,   8,    11,  12,  15,
                                       16,  17,  24,  31,  61,  64,   120, 121, 197,
                                       241, 481, 512, 520, 961, 1023, 1024};
static const size_t long_lengths[] = {1025, 2048, 2051, 4099, 9001, 16390};

/* A slice of a longer tensor may begin anywhere, and in place both sides begin alike. */
static trial packed_trial(cube_dtype dtype, size_t elements, size_t columns) {
    const bool shifted = below(3) == 0;
    return (trial){dtype,
                   cube_shape(3 + elements / columns + below(9), columns),
                   shifted ? SHIFTED : PACKED,
                   shifted || below(3) == 0 ? IN_PLACE : PACKED,
                   dtype,
                   operand,
                   .axis = -1};
}

/* Only on a GPU is there time for cubes of several rounds. */
static void try_short_rows(row_check *check) {
    for (size_t round = 0; round < LENGTH(short_lengths) * by_backend(1, 1, 3); round++)
        check(packed_trial(random_dtype(CUBE_F16, CUBE_F32),
                           round % 16 != 9 ? 1000 : by_backend(1000, 1000, 3000000),
                           short_lengths[round % LENGTH(short_lengths)]));
    check(packed_trial(CUBE_BF16, by_backend(26000, 26000, 1000000), 3));
}

static void try_long_rows(row_check *check) {
    for (size_t round = 0; round < LENGTH(long_lengths); round++) {
        const size_t length = long_lengths[round % LENGTH(long_lengths)];
        trial t = packed_trial(random_dtype(CUBE_F16, CUBE_F32), 0, length);
        t.shape.extents[0] = device.processors;
        check(t);
    }
}

static void check_any_norm(trial t) {
    t.fill = below(4) ? spread : with_specials;
    (below(3) == 0 ? check_softmax : below(2) ? check_layer_norm : check_rms_norm)(t);
}

static void check_any_reduction(trial t) {
    t.out_layout = below(2) ? PACKED : PADDED;
    t.out_dtype = below(2) ? t.dtype : CUBE_F32;
    t.op = below(2) ? CUBE_SUM : (cube_op)(CUBE_MIN + below(CUBE_ARGMAX + 1 - CUBE_MIN));
    t.fill = below(4) ? operand : with_specials;
    check_reduce(t);
}

static void check_running_sum(trial t) {
    t.dtype = t.out_dtype = below(4) ? t.dtype : CUBE_I32;
    t.exclusive = below(2);
    check_scan(t);
}

TEST(softmax_and_the_norms_take_packed_rows_of_any_length) {
    try_short_rows(check_any_norm);
    try_long_rows(check_any_norm);
}

TEST(reduce_takes_packed_rows_of_any_length) {
    try_short_rows(check_any_reduction);
    try_long_rows(check_any_reduction);
}

TEST(scan_takes_packed_rows_of_any_length) {
    try_short_rows(check_running_sum);
    try_long_rows(check_running_sum);
}

static number hidden_but_the_end(const trial *t, size_t index) {
    return index % line_length(t) + 5 < line_length(t) ? -INFINITY : spread(t, index);
}

/* On Hopper, clusters of four and of eight share these. Some of their cubes see only -inf. */
TEST(softmax_and_the_norms_take_rows_past_one_cubes_memory) {
    static const size_t lengths[] = {30001, 57000, 120003};
    for (size_t round = 0; round < by_backend(2, 2, 9); round++) {
        const size_t rows = by_backend(1, 2, 3), length = lengths[round % LENGTH(lengths)];
        const cube_dtype dtype = round < LENGTH(lengths) ? CUBE_F32 : CUBE_BF16;
        const size_t columns = length * 4 / cube_dtype_size(dtype) + round / 6;
        check_softmax(alike_trial(dtype, rows, columns, round % 2 ? spread : hidden_but_the_end));
        if (device.features & CUBE_FEATURE_SM90A)
            expect_path(HERE, "norm/staged");
        check_layer_norm(alike_trial(dtype, rows, columns, round % 2 ? spread : with_large_mean));
    }
}

/* Few rows, few columns, and several tiles either way. */
TEST(copy_transposes_packed_matrices_of_any_size) {
    static const size_t shapes[][2] = {{3, 3001}, {3001, 3},  {31, 700}, {32, 45},
                                       {701, 64}, {131, 257}, {515, 70}, {72, 40}};
    static const cube_dtype dtypes[] = {CUBE_I8, CUBE_BF16, CUBE_F32, CUBE_F64};
    const size_t first = below(LENGTH(dtypes));
    for (size_t round = 0; round < LENGTH(shapes) * by_backend(1, 1, 4); round++) {
        const size_t *shape = shapes[round % LENGTH(shapes)];
        const cube_dtype dtype = dtypes[(first + round + round / LENGTH(shapes)) % LENGTH(dtypes)];
        trial t = {dtype,    cube_shape(shape[0], shape[1]),
                   REVERSED, below(2) ? PACKED : SHIFTED,
                   dtype,    .fill = operand};
        if (below(2)) {
            t.x_layout = t.out_layout;
            t.out_layout = REVERSED;
        }
        check_copy(t);
        if (device.backend != CUBE_BACKEND_CPU)
            expect_path(HERE, "copy/skewed");
    }
}
