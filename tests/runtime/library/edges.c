#include "edges.h"

#include "blocks.h"
#include "scores.h"

#define ANY_OF(array) (array)[below(LENGTH(array))]

/* Where a path, a tile or a plan changes. */
static const size_t thresholds[] = {4,   8,    16,   32,   64,   128,   192,   256,
                                    512, 1024, 2048, 4096, 8192, 16384, 32768, 65536};

/* 0, 1 or 2, or a threshold or what lies one element or one vector to either side. */
static size_t edge_extent(size_t most) {
    static const int sides[] = {-1, 0, 0, 1, -8, 8};
    size_t fitting = 0;
    while (fitting < LENGTH(thresholds) && thresholds[fitting] <= most)
        fitting++;
    if (fitting == 0 || below(4) == 0)
        return below(12) ? 1 + below(most > 1 ? 2 : 1) : 0;
    const size_t threshold = thresholds[below(4) ? below(fitting) : fitting - 1];
    const int side = ANY_OF(sides);
    return threshold > 8 ? threshold + side : threshold + side % 8;
}

/* Extents that share `most`, with each axis as likely as another to choose first. */
static cube_shape edge_shape(size_t rank, size_t most) {
    cube_shape shape = {.rank = rank};
    const size_t first = below(rank);
    for (size_t turn = 0; turn < rank; turn++) {
        const size_t extent = shape.extents[(first + turn) % rank] = edge_extent(most);
        most /= cube_max(extent, (size_t)1);
    }
    return shape;
}

static layout input_layout(size_t rank) {
    if (rank >= 2 && below(3) == 0)
        return below(2) ? ALIGNED : ALIGNED_COLUMNS;
    return below(4) ? (layout)below(BROADCAST + 1) : PACKED;
}

static layout output_layout(size_t rank) {
    const layout how = input_layout(rank);
    return how == BROADCAST ? SHUFFLED : how;
}

/* The values of the trial under way: a power of two that scales them, and how many of a tensor's
 * are NaN or infinite. */
static number magnitude;
static size_t specials;

/* The exponent of the type's highest power of two. */
static int top_exponent(cube_dtype dtype) {
    return dtype == CUBE_E4M3                        ? 8
           : dtype == CUBE_F16 || dtype == CUBE_E5M2 ? 15
           : dtype == CUBE_F64                       ? 1023
                                                     : 127;
}

/* Ordinary values, or ones as large or as small as the two exponents say. */
static void choose_values(int lowest, int highest) {
    const size_t size = below(6);
    magnitude = ldexpl(1, size == 0 ? lowest : size == 1 ? highest : size == 2 ? highest / 2 : 0);
    specials = below(4) ? 0 : 1 + below(4);
}

static number or_special(const trial *t, number value) {
    static const number kinds[] = {NAN, INFINITY, -INFINITY};
    size_t count = 1;
    for (size_t axis = 0; axis < t->shape.rank; axis++)
        count *= t->shape.extents[axis];
    return specials && below(count + 8) < specials ? ANY_OF(kinds) : value;
}

static number edge_operand(const trial *t, size_t index) {
    const number value = operand(t, index);
    return is_real(t->dtype) ? or_special(t, magnitude * value) : value;
}

static number edge_centred(const trial *t, size_t index) {
    const number value = centred_operand(t, index);
    return is_real(t->dtype) ? or_special(t, magnitude * value) : value;
}

/* An operand is at most 2, so these reach the type's limit and its smallest normal value. */
static void choose_any_values(cube_dtype dtype) {
    choose_values(2 - top_exponent(dtype), top_exponent(dtype) - 1);
}

/* Some paths take only a long line, and then only if x and out lie alike. `most` is a threshold. */
static trial long_line_of(cube_dtype dtype, size_t most) {
    static const int sides[] = {-1, 0, 1, 8};
    const size_t threshold = below(2) ? most : most >> below(4);
    trial t = {dtype,           cube_shape(1 + below(4) / 3, threshold + ANY_OF(sides)),
               input_layout(2), output_layout(2),
               dtype,           edge_operand,
               .axis = -1};
    if (below(2))
        t.x_layout = t.out_layout = below(2) ? ALIGNED : PACKED;
    return t;
}

static trial edge_trial_of(cube_dtype dtype, size_t most) {
    if (below(5) == 0)
        return long_line_of(dtype, most);
    const size_t rank = 1 + below(3);
    trial t = {dtype, edge_shape(rank, most / 8), input_layout(rank), output_layout(rank),
               dtype, .fill = edge_operand};
    t.axis = (int)below(2 * rank) - (int)rank;
    if (below(4) == 0) {
        t.x_layout = t.out_layout = below(2) ? SHIFTED : PACKED;
        t.axis = -1;
    }
    return t;
}

static trial maybe_in_place(trial t) {
    if (t.dtype == t.out_dtype && t.x_layout != BROADCAST && below(4) == 0)
        t.out_layout = IN_PLACE;
    return t;
}

static cube_dtype numeric_dtype(void) {
    return below(3) ? random_dtype(CUBE_F16, CUBE_F64) : random_dtype(CUBE_I8, CUBE_U64);
}

/* A sum stays within the type that it is made in. A product has its own values for that. */
static void choose_values_for(const trial *t) {
    if (t->op == CUBE_PROD)
        choose_values(0, 0);
    else if (t->op == CUBE_SUM || t->op == CUBE_MEAN)
        choose_values(t->dtype == CUBE_F16 ? -13 : -100,
                      t->dtype == CUBE_F16 ? 14 : top_exponent(t->dtype) - 18);
    else
        choose_any_values(t->dtype);
}

/* Whole matrices, of which one side is stored by columns. */
static trial transposition_of(cube_dtype dtype, size_t most) {
    trial t = {dtype, edge_shape(2, most), PACKED, REVERSED, dtype, .fill = edge_operand};
    if (below(2)) {
        t.x_layout = REVERSED;
        t.out_layout = PACKED;
    }
    return t;
}

void try_copy(size_t most) {
    trial t = (below(4) ? edge_trial_of : transposition_of)(random_dtype(CUBE_I8, CUBE_E5M2), most);
    if (below(3) == 0)
        t.out_dtype = random_dtype(CUBE_I8, CUBE_E5M2);
    choose_any_values(t.dtype);
    check_copy(maybe_in_place(t));
}

void try_reduce(size_t most) {
    trial t = edge_trial_of(numeric_dtype(), most);
    t.op = (cube_op)below(CUBE_ARGMAX + 1);
    if (below(2))
        t.out_dtype = is_real(t.dtype) ? working_dtype(t.dtype) : CUBE_I64;
    choose_values_for(&t);
    check_reduce(t);
}

void try_scan(size_t most) {
    trial t = edge_trial_of(numeric_dtype(), most);
    t.op = (cube_op)below(CUBE_MAX + 1);
    t.exclusive = below(2);
    choose_values_for(&t);
    check_scan(maybe_in_place(t));
}

void try_rows(size_t most) {
    trial t = maybe_in_place(edge_trial_of(random_dtype(CUBE_F16, CUBE_F64), most));
    t.axis = -1;
    if (below(3) == 0) {
        choose_any_values(t.dtype);
        check_softmax(t);
        return;
    }
    /* The squares have a finite sum. */
    choose_values(t.dtype == CUBE_F16 ? -13 : -100,
                  t.dtype == CUBE_F16 ? 14 : top_exponent(t.dtype) / 2 - 12);
    if (below(4) == 0)
        t.mixed = t.dtype < CUBE_F32 ? CUBE_F32 : t.dtype == CUBE_F32 ? CUBE_BF16 : t.dtype;
    if (t.mixed && below(2)) {
        t.x_layout = t.out_layout = PACKED;
        t.shape = cube_shape(1 + below(3), 8 * edge_extent(1025));
    }
    (below(2) ? check_layer_norm : check_rms_norm)(t);
}

void try_matmul(size_t most) {
    const size_t pair = below(3) ? below(LENGTH(pairs)) : below(2) ? F32_PAIR : BF16_PAIR;
    cube_shape sides = edge_shape(3, 8 * most);
    for (size_t axis = 0; axis < 3; axis++)
        if (sides.extents[axis] * cube_max(sides.extents[(axis + 1) % 3], (size_t)1) > 2 * most)
            sides.extents[axis] = edge_extent(4);
    product_trial p =
        aligned_product(pair, sides.extents[0], sides.extents[1], sides.extents[2], below(4));
    p.a_layout = below(2) ? p.a_layout : input_layout(2);
    p.b_layout = below(2) ? p.b_layout : input_layout(2);
    p.out_layout = output_layout(2);
    if (below(4) == 0) {
        p.a_batch = cube_shape(2);
        p.b_batch = cube_shape(1 + below(2));
    }
    if (below(4) == 0 && cube_max(p.m, p.n) <= 33 && p.k <= 33)
        p.a_batch = p.b_batch = cube_shape(device.processors + below(2));
    p.fill = edge_centred;

    /* Each term is a normal f32 or f64, and so is a sum of them. */
    const int top = top_exponent(p.dtype);
    choose_values(cube_dtype_size(p.dtype) == 1 ? 0
                  : p.dtype == CUBE_F16         ? -7
                                                : -40,
                  top > 15 ? top / 2 - 10 : top);
    check_product(with_any_epilogue(p));
}

/* A row is one of a few values throughout, so two scores tie or lie far apart. */
static number large_row(const trial *t, size_t index) {
    static const number levels[] = {-1.75, -1, 0.625, 1.375};
    static number level;
    if (index % cube_max(t->shape.extents[3], (size_t)1) == 0)
        level = ANY_OF(levels);
    return magnitude * level;
}

static number large_value(const trial *t, size_t index) {
    return centred_operand(t, index) * (t->dtype == CUBE_F16 ? 65504 : 0x1p100);
}

static number ordinary_or_special(const trial *t, size_t index) {
    return or_special(t, centred_operand(t, index));
}

static attention_trial edge_attention(size_t most) {
    static const size_t dims[] = {1,  2,   7,   8,   63,  64,  64,  64, 65,
                                  96, 128, 128, 128, 136, 256, 257, 264};
    attention_trial p = {random_dtype(CUBE_F16, CUBE_F32), 1 + below(4) / 3, 1 + below(4) / 3,
                         .group = 1 + below(4) / 2};
    p.dim = below(40) ? ANY_OF(dims) : 0;
    const size_t rows = most / cube_max(p.dim, (size_t)8) / (p.batch * p.shared_heads * p.group);
    p.queries = edge_extent(below(2) ? 4 : cube_min(rows, (size_t)256));
    p.keys = edge_extent(cube_min(rows, 8 * rows / cube_max(p.queries, (size_t)1) + 128));
    const bool aligned = below(3);
    for (size_t i = 0; i < LENGTH(p.layouts); i++)
        p.layouts[i] = aligned ? (below(2) ? ALIGNED : ALIGNED_HEADS)
                       : i     ? input_layout(4)
                               : output_layout(4);
    p.options.scale = below(3) ? 0 : below(3) ? 0.3 : -0.2;
    p.options.causal = below(2);
    return p;
}

void try_attention(size_t most) {
    attention_trial p = edge_attention(most);
    p.wants_log_sum = below(4) == 0;
    specials = 1 + below(3);
    switch (below(6)) {
    case 0:
    case 1:
        magnitude = ldexpl(1, 8 + (int)below(p.dtype == CUBE_F16 ? 8 : 48));
        p.fill_queries = p.fill_keys = large_row;
        p.ties_or_gaps = true;
        break;
    case 2:
        p.fill_values = large_value;
        break;
    case 3:
        *(below(2) ? &p.fill_queries : &p.fill_keys) = ordinary_or_special;
        break;
    default:
        p = with_any_extras(p);
        break;
    }
    check_attention(p);
}

void try_cache(size_t most) {
    static const size_t sizes[] = {0, 0, 1, 7, 16, 16, 64, 256};
    attention_trial p = edge_attention(most);
    p.cache_dtype = below(2)                          ? p.dtype
                    : p.dtype == CUBE_F32 && below(4) ? random_dtype(CUBE_F16, CUBE_BF16)
                                                      : random_dtype(CUBE_E4M3, CUBE_E5M2);
    p.page_size = ANY_OF(sizes);
    p.has_lengths = below(4) || (!p.page_size && p.cache_dtype == p.dtype);
    p.wants_log_sum = below(6) == 0;
    check_attention(below(2) ? p : with_any_extras(p));
}

void try_attention_backward(size_t most) {
    attention_trial p = edge_attention(most);
    p.options.accumulate = below(3) == 0;
    check_attention_backward(below(2) ? p : with_any_extras(p));
}

static trial edge_rows(cube_dtype dtype, size_t most) {
    trial t = maybe_in_place(edge_trial_of(dtype, most));
    t.axis = -1;
    return t;
}

void try_norm_backward(size_t most) {
    trial t = edge_rows(random_dtype(CUBE_F16, CUBE_F64), most);
    if (below(2))
        t.mixed = t.dtype < CUBE_F32 ? CUBE_F32 : t.dtype == CUBE_F32 ? CUBE_BF16 : t.dtype;
    choose_values(t.dtype == CUBE_F16 ? -13 : -30, t.dtype == CUBE_F16 ? 4 : 30);
    check_norm_backward(t, below(2));
}

void try_cross_entropy(size_t most) {
    const trial t = edge_rows(random_dtype(CUBE_F16, CUBE_F32), most);
    choose_values(-13, top_exponent(t.dtype) - 3);
    check_cross_entropy(t);
}

void try_top_k(size_t most) {
    const trial t = edge_rows(numeric_dtype(), most);
    const size_t columns = line_length(&t);
    choose_any_values(t.dtype);
    check_top_k(t, below(4) ? cube_min(edge_extent(columns), columns) : columns);
}

void try_quantised(size_t most) {
    const cube_shape sides = edge_shape(3, most);
    const size_t *side = sides.extents;
    if (below(4) == 0) {
        check_dequantise(any_quantised(), cube_min(side[0], (size_t)65), side[1], output_layout(2));
        return;
    }
    static const size_t types[] = {BF16_PAIR, F16_PAIR, BF16_F32_PAIR, F32_PAIR, F32_PAIR};
    product_trial p = aligned_product(ANY_OF(types), cube_min(side[0], (size_t)33), side[1],
                                      cube_min(side[2], (size_t)257), 2 * below(2));
    p.a_layout = input_layout(3);
    p.out_layout = output_layout(3);
    p.a_batch.rank = below(4) == 0;
    p = below(2) ? p : with_any_epilogue(p);
    p.options.allow_i8 = below(2);
    check_quantised_product(p, any_quantised(), below(8) == 0 && p.k < 300);
}
