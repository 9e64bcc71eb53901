/* Trials of cube_matmul, and their reference. */
#include "products.h"

product_trial aligned_product(size_t pair, size_t m, size_t k, size_t n, size_t turn) {
    return (product_trial){pairs[pair][0],
                           pairs[pair][1],
                           m,
                           n,
                           k,
                           turn & 1 ? ALIGNED_COLUMNS : ALIGNED,
                           turn & 2 ? ALIGNED_COLUMNS : ALIGNED,
                           .out_layout = ALIGNED};
}

product_trial with_any_epilogue(product_trial p) {
    const bool whole = p.out_dtype == CUBE_I32;
    const double size = p.dtype == CUBE_I8 ? 0x1p-14 : 1;
    p.options.scale = whole || below(2) ? (double)below(2) : size * (below(2) ? 0.3 : -1.5);
    p.options.activation = below(2) ? 0 : (cube_activation)below(whole ? 2 : CUBE_SILU + 1);
    p.options.accumulate = below(3) == 0;
    p.options.allow_tf32 = below(3) == 0;
    p.biased = below(2);
    p.scaled = whole || below(2) ? 0 : below(4);
    return p;
}

static cube_shape matrices(cube_shape batch, size_t rows, size_t columns) {
    batch.extents[batch.rank++] = rows;
    batch.extents[batch.rank++] = columns;
    return batch;
}

static cube_shape common_batch(cube_shape a, cube_shape b) {
    cube_shape longer = a.rank >= b.rank ? a : b;
    const cube_shape shorter = a.rank >= b.rank ? b : a;
    for (size_t back = 1; back <= shorter.rank; back++)
        if (longer.extents[longer.rank - back] == 1)
            longer.extents[longer.rank - back] = shorter.extents[shorter.rank - back];
    return longer;
}

/* Which of an operand's matrices goes into this one of out's. */
static size_t matrix_for(cube_shape own, cube_shape batch, size_t index) {
    size_t found = 0;
    size_t step = 1;
    for (size_t back = 1; back <= own.rank; back++) {
        const size_t extent = batch.extents[batch.rank - back];
        found += index % extent % own.extents[own.rank - back] * step;
        step *= own.extents[own.rank - back];
        index /= extent;
    }
    return found;
}

number activated(number v, cube_activation activation) {
    if (v == -INFINITY && activation != CUBE_NO_ACTIVATION)
        return 0;
    switch (activation) {
    case CUBE_RELU:
        return v < 0 ? 0 : v;
    case CUBE_GELU:
        return v / 2 * (1 + erfl(v / sqrtl(2)));
    case CUBE_GELU_TANH:
        return v / 2 * (1 + tanhl(sqrtl(2 / acosl(-1)) * (v + 0.044715L * v * v * v)));
    case CUBE_SILU:
        return v / (1 + expl(-v));
    default:
        return v;
    }
}

/* The error allowed in a sum, as a share of its terms' magnitudes. */
static number share_allowed(const product_trial *p) {
    /* The terms may all be alike, and then their roundings do not cancel. */
    const bool alike = p->a_layout == BROADCAST && p->b_layout == BROADCAST;
    if (p->dtype == CUBE_E4M3 || p->dtype == CUBE_E5M2)
        return alike ? 0x1p-5 : 0x1p-11;
    if (p->dtype == CUBE_F32 && p->options.allow_tf32)
        return 0x1p-9;
    const number roundings = p->dtype == CUBE_I8 ? 0 : alike ? p->k : 2 * sqrtl(p->k);
    return (8 + roundings) * roundoff(working_dtype(p->dtype));
}

static running element_of(const product_trial *p, const number *row, const number *column,
                          number factor, number bias, number before) {
    const number scale = factor * (p->options.scale != 0 ? p->options.scale : 1);
    number sum = 0;
    number magnitude = 0;
    for (size_t i = 0; i < p->k; i++) {
        const number term = row[i] * column[i * p->n];
        sum += term;
        magnitude += fabsl(term);
    }
    const number value = scale * sum + bias + before;
    if (p->out_dtype == CUBE_I32)
        return (running){activated(decoded(CUBE_I32, (int64_t)value), p->options.activation), 0};
    const number unit = roundoff(working_dtype(p->dtype));
    number slack = share_allowed(p) * fabsl(scale) * magnitude;
    slack += 4 * unit * (fabsl(bias) + fabsl(before));
    if (p->options.activation > CUBE_RELU)
        slack = 1.2 * slack + 16 * unit * fabsl(value);
    return (running){activated(value, p->options.activation), slack};
}

static const char *described(const product_trial *p) {
    static char text[200];
    (void)snprintf(
        text, sizeof text, "%zu x %zu x %zu, b %s, scale %g, activation %d, scaled %u%s%s%s", p->m,
        p->k, p->n, layout_name(p->b_layout), p->options.scale, (int)p->options.activation,
        p->scaled, p->biased ? ", bias" : "", p->options.accumulate ? ", accumulate" : "",
        p->options.allow_tf32 ? ", tf32" : "");
    return text;
}

static array operand_of(cube_dtype dtype, cube_shape shape, layout how, filler *fill) {
    return new_input(&(trial){dtype, shape, how, .fill = fill ? fill : centred_operand});
}

/* Scales for each of some lines, which all of the batch may share. */
typedef struct line_scales {
    array made;
    cube_shape batch;
    size_t lines;
} line_scales;

static line_scales scales_for(bool wanted, cube_shape batch, size_t lines) {
    line_scales scales = {.batch = batch, .lines = below(8) ? lines : 1};
    scales.batch.rank = below(2) ? batch.rank : 0;
    cube_shape shape = scales.batch;
    shape.extents[shape.rank++] = scales.lines;
    if (wanted)
        scales.made = operand_of(CUBE_F32, shape, (layout)below(BROADCAST + 1), NULL);
    return scales;
}

static number scale_at(const line_scales *scales, cube_shape batch, size_t matrix, size_t line) {
    const size_t first = matrix_for(scales->batch, batch, matrix) * scales->lines;
    return scales->made.values ? scales->made.values[first + line % scales->lines] : 1;
}

void check_product(product_trial p) {
    const cube_shape batch = common_batch(p.a_batch, p.b_batch);
    const cube_shape shape = matrices(batch, p.m, p.n);
    const trial t = {p.dtype, matrices(p.a_batch, p.m, p.k), p.a_layout, p.out_layout,
                     .out_dtype = p.out_dtype};
    const array a = operand_of(p.dtype, t.shape, p.a_layout, p.fill);
    const array b = operand_of(p.dtype, matrices(p.b_batch, p.k, p.n), p.b_layout, p.fill);
    const array out = p.options.accumulate ? operand_of(p.out_dtype, shape, p.out_layout, NULL)
                                           : new_output(p.out_dtype, shape, p.out_layout);
    const layout bias_layout = below(2) ? PACKED : (layout)below(BROADCAST + 1);
    const array bias =
        p.biased ? operand_of(p.out_dtype, cube_shape(p.n), bias_layout, NULL) : (array){0};
    p.options.bias = p.biased || below(2) ? bias.view : CUBE_NONE;
    const line_scales of_rows = scales_for(p.scaled & 1, batch, p.m);
    const line_scales of_columns = scales_for(p.scaled & 2, batch, p.n);
    p.options.row_scales = p.scaled & 1 ? &of_rows.made.view : NULL;
    p.options.column_scales = p.scaled & 2 ? &of_columns.made.view : NULL;
    OK(cube_matmul(client, out.view, a.view, b.view, &p.options));

    const number *actual = results_of(&t, out);
    const char *what = described(&p);
    const size_t count = cube_elements(out.view);
    const size_t one_in = 1 + count * (p.k + 16) / REFERENCE_TERMS;
    const number unwritten = decoded(p.out_dtype, 0x0101010101010101U * SENTINEL);
    for (size_t at = 0; at < count; at++) {
        const size_t row = at / p.n % p.m;
        const size_t column = at % p.n;
        const bool stands_out =
            row + 1 == p.m || column + 1 == p.n || isnan(actual[at]) || actual[at] == unwritten;
        if (!stands_out && below(one_in) != 0)
            continue;
        const size_t matrix = at / p.n / p.m;
        const running expected = element_of(
            &p, a.values + (matrix_for(p.a_batch, batch, matrix) * p.m + row) * p.k,
            b.values + matrix_for(p.b_batch, batch, matrix) * p.k * p.n + column,
            scale_at(&of_rows, batch, matrix, row) * scale_at(&of_columns, batch, matrix, column),
            p.biased ? bias.values[column] : 0, out.values ? out.values[at] : 0);
        expect_near(&t, what, at, p.out_dtype == CUBE_I32 ? EXACTLY : p.out_dtype, actual[at],
                    expected.value, expected.slack);
    }
    end_trial();
}
