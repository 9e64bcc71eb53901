/* The reference for cube_attention. */
#include "scores.h"

/* Scores spread over several units, so that a few keys outweigh the rest. */
static number sharp(const trial *t, size_t index) {
    return 6 * centred_operand(t, index);
}

static const char *described(const attention_trial *p) {
    static char text[200];
    (void)snprintf(text, sizeof text, "%zu keys, groups of %zu, k %s, v %s, scale %g%s", p->keys,
                   p->group, layout_name(p->layouts[2]), layout_name(p->layouts[3]),
                   p->options.scale, p->options.causal ? ", causal" : "");
    return text;
}

/* Sets the probabilities of the visible keys, and gives the relative error allowed in them. An
 * error in a score is one, and so is the rounding before the second product. */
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
        weights[key] = scale * score;
        top = fmaxl(top, weights[key]);
        if (isfinite(magnitude) && !p->ties_or_gaps)
            largest = fmaxl(largest, fabsl(scale) * magnitude);
    }
    for (size_t key = 0; key < visible; key++)
        sum += weights[key] = weights[key] == -INFINITY ? 0 : exp((double)(weights[key] - top));
    for (size_t key = 0; key < visible && sum != 0; key++)
        weights[key] /= sum;
    return 2 * roundoff(p->dtype) + roundoff(CUBE_F32) * (32 + 16 * largest + 2 * sqrtl(visible));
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
    const bool plain = p.options.scale == 0 && !p.options.causal;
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
