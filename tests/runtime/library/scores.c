/* The reference for cube_attention. */
#include "scores.h"

/* Scores spread over several units, so that a few keys outweigh the rest. */
static number sharp(const trial *t, size_t index) {
    return 6 * centred_operand(t, index);
}

static number mask_term(const trial *t, size_t index) {
    return below(4) ? 3 * centred_operand(t, index) : -INFINITY;
}

attention_trial with_any_extras(attention_trial p) {
    p.options.window = below(2) ? 0 : 1 + below(below(2) ? p.keys + p.queries + 1 : 70);
    p.options.soft_cap = below(2) ? 0 : below(2) ? 1.5 : 50;
    p.masked = below(2);
    return p;
}

/* Each axis may have extent 1. */
static array new_mask(const attention_trial *p) {
    cube_shape shape = cube_shape(p->batch, p->shared_heads * p->group, p->queries, p->keys);
    for (size_t axis = 0; axis < 4; axis++)
        shape.extents[axis] = below(axis < 3 ? 2 : 8) ? shape.extents[axis] : 1;
    const layout how = below(2) ? ALIGNED : (layout)below(SHUFFLED + 1);
    return new_input(&(trial){p->dtype, shape, how, .fill = mask_term});
}

/* What is added to the scores of one row of out. It is -inf for a key outside the window. */
static void find_terms(const attention_trial *p, number *terms, array mask, size_t row) {
    const size_t heads = p->shared_heads * p->group;
    const size_t at[] = {row / p->queries / heads, row / p->queries % heads, row % p->queries};
    size_t line = 0;
    for (size_t axis = 0; axis < 3 && p->masked; axis++)
        line = line * mask.view.shape[axis] + at[axis] % mask.view.shape[axis];
    for (size_t key = 0; key < p->keys; key++) {
        const number distance = fabsl((number)key + p->queries - p->keys - at[2]);
        terms[key] =
            p->masked ? mask.values[line * mask.view.shape[3] + key % mask.view.shape[3]] : 0;
        if (p->options.window && distance >= p->options.window)
            terms[key] = -INFINITY;
    }
}

static const char *described(const attention_trial *p) {
    static char text[200];
    (void)snprintf(text, sizeof text,
                   "%zu keys, groups of %zu, k %s, v %s, scale %g, window %zu, cap %g%s%s", p->keys,
                   p->group, layout_name(p->layouts[2]), layout_name(p->layouts[3]),
                   p->options.scale, p->options.window, p->options.soft_cap,
                   p->masked ? ", masked" : "", p->options.causal ? ", causal" : "");
    return text;
}

/* Turns the terms of the visible keys into their probabilities, and gives the relative error
 * allowed in them. An error in a score is one, and so is the rounding before the second product. */
static number weigh(const attention_trial *p, number *weights, const number *query,
                    const number *keys, size_t visible) {
    const number scale = p->options.scale != 0 ? p->options.scale : 1 / sqrtl(p->dim);
    number top = -INFINITY;
    number largest = 0;
    number sum = 0;
    for (size_t key = 0; key < visible; key++) {
        number score = 0;
        number magnitude = 0;
        for (size_t i = 0; i < p->dim; i++) {
            const number term = query[i] * keys[key * p->dim + i];
            score += term;
            magnitude += fabsl(term);
        }
        const number cap = p->options.soft_cap;
        weights[key] += cap != 0 ? cap * tanhl(scale * score / cap) : scale * score;
        top = fmaxl(top, weights[key]);
        if (isfinite(magnitude) && !p->ties_or_gaps)
            largest = fmaxl(largest, fabsl(scale) * magnitude);
        if (cap != 0 && p->dtype != CUBE_F32) /* the hardware's tanh */
            largest = fmaxl(largest, 32 * fminl(cap, fabsl(scale * score)));
    }
    for (size_t key = 0; key < visible; key++)
        sum += weights[key] = weights[key] == -INFINITY ? 0 : exp((double)(weights[key] - top));
    for (size_t key = 0; key < visible && sum != 0; key++)
        weights[key] /= sum;
    return 2 * roundoff(p->dtype) +
           roundoff(CUBE_F32) * (32 + 64 * p->masked + 16 * largest + 2 * sqrtl(visible));
}

void check_attention(attention_trial p) {
    const cube_shape shape = cube_shape(p.batch, p.shared_heads * p.group, p.queries, p.dim);
    const cube_shape cache = cube_shape(p.batch, p.shared_heads, p.keys, p.dim);
    const trial t = {p.dtype,      shape,   p.layouts[1],
                     p.layouts[0], p.dtype, .fill = p.fill_queries ? p.fill_queries : sharp};
    filler *fill_values = p.fill_values ? p.fill_values : centred_operand;
    filler *fill_keys = p.fill_keys ? p.fill_keys : centred_operand;
    const array q = new_input(&t);
    const array k = new_input(&(trial){p.dtype, cache, p.layouts[2], .fill = fill_keys});
    const array v = new_input(&(trial){p.dtype, cache, p.layouts[3], .fill = fill_values});
    const array out = new_output(p.dtype, shape, p.layouts[0]);
    const array mask = p.masked ? new_mask(&p) : (array){0};
    p.options.mask = p.masked ? &mask.view : NULL;
    const bool plain = p.options.scale == 0 && !p.options.causal && !p.options.window &&
                       p.options.soft_cap == 0 && !p.masked;
    OK(cube_attention(client, out.view, q.view, k.view, v.view, plain ? NULL : &p.options));

    const number *actual = results_of(&t, out);
    const char *what = described(&p);
    const size_t count = cube_elements(out.view);
    const size_t one_in = 1 + count * p.keys / REFERENCE_TERMS;
    number *weights = new_numbers(p.keys);
    for (size_t row = 0; row * p.dim < count; row++) {
        const size_t later = p.queries - 1 - row % p.queries;
        if (later > 0 && fabsl(actual[row * p.dim]) <= 1 && below(one_in) != 0)
            continue;
        const size_t visible = p.options.causal ? p.keys - cube_min(later, p.keys) : p.keys;
        const size_t first = row / p.queries / p.group * p.keys * p.dim;
        find_terms(&p, weights, mask, row);
        const number share = weigh(&p, weights, q.values + row * p.dim, k.values + first, visible);
        /* In f16 a tiny probability underflows. */
        const number lost = p.dtype == CUBE_F16 ? 0x1p-25 * sqrtl(visible) : 0;
        for (size_t i = 0; i < p.dim; i++) {
            running expected = {0, 0};
            number largest = 1;
            for (size_t key = 0; key < visible; key++) {
                const number value = v.values[first + key * p.dim + i];
                const number term = weights[key] * value;
                largest = fmaxl(largest, fabsl(value));
                expected.value += term;
                expected.slack += share * fabsl(term);
            }
            const size_t at = row * p.dim + i;
            expect_near(&t, what, at, p.dtype, actual[at], expected.value,
                        expected.slack + lost * largest);
        }
    }
    end_trial();
}
