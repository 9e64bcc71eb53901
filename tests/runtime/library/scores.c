/* The reference for cube_attention. */
#include "scores.h"

number sharp(const trial *t, size_t index) {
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

array new_mask(const attention_trial *p) {
    cube_shape shape = cube_shape(p->batch, p->shared_heads * p->group, p->queries, p->keys);
    for (size_t axis = 0; axis < 4; axis++)
        shape.extents[axis] = below(axis < 3 ? 2 : 8) ? shape.extents[axis] : 1;
    const layout how = below(2) ? ALIGNED : (layout)below(SHUFFLED + 1);
    return new_input(&(trial){p->dtype, shape, how, .fill = mask_term});
}

/* What is added to the scores of one row of out. It is -inf for a key outside the window. */
static void find_terms(const attention_trial *p, number *terms, array mask, size_t row,
                       size_t length) {
    const size_t heads = p->shared_heads * p->group;
    const size_t at[] = {row / p->queries / heads, row / p->queries % heads, row % p->queries};
    size_t line = 0;
    for (size_t axis = 0; axis < 3 && p->masked; axis++)
        line = line * mask.view.shape[axis] + at[axis] % mask.view.shape[axis];
    for (size_t key = 0; key < length; key++) {
        const number distance = fabsl((number)key + p->queries - length - at[2]);
        terms[key] =
            p->masked ? mask.values[line * mask.view.shape[3] + key % mask.view.shape[3]] : 0;
        if (p->options.window && distance >= p->options.window)
            terms[key] = -INFINITY;
    }
}

const char *described_attention(const attention_trial *p) {
    static char text[200];
    (void)snprintf(
        text, sizeof text,
        "%zu keys, groups of %zu, k %s, v %s, scale %g, window %zu, cap %g, pages of %zu%s%s%s",
        p->keys, p->group, layout_name(p->layouts[2]), layout_name(p->layouts[3]), p->options.scale,
        p->options.window, p->options.soft_cap, p->page_size, p->has_lengths ? ", lengths" : "",
        p->masked ? ", masked" : "", p->options.causal ? ", causal" : "");
    return text;
}

/* An error in a score is a relative one in its weight, and so is the rounding before the second
 * product. A GPU may round q to the dtype of the cache. */
weighing weigh(const attention_trial *p, number *weights, array mask, size_t row,
               const number *query, const number *keys, size_t length) {
    const size_t later = p->queries - 1 - row % p->queries;
    const size_t visible = p->options.causal ? length - cube_min(later, length) : length;
    const number rounding =
        strcmp(cube_last_path(), "attention/listed") == 0 && p->cache_dtype != p->dtype
            ? roundoff(p->cache_dtype)
            : 0;
    find_terms(p, weights, mask, row, length);
    for (size_t key = visible; key < length; key++)
        weights[key] = 0;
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
        if (cap != 0 && (p->dtype != CUBE_F32 || rounding)) /* the hardware's tanh */
            largest = fmaxl(largest, 32 * fminl(cap, fabsl(scale * score)));
    }
    for (size_t key = 0; key < visible; key++)
        sum += weights[key] = weights[key] == -INFINITY ? 0 : exp((double)(weights[key] - top));
    for (size_t key = 0; key < visible && sum != 0; key++)
        weights[key] /= sum;
    return (weighing){2 * roundoff(p->dtype) + rounding * (3 + 2 * largest) +
                          roundoff(CUBE_F32) *
                              (32 + 64 * p->masked + 16 * largest + 2 * sqrtl(visible)),
                      top + logl(sum)};
}

void check_attention(attention_trial p) {
    const cube_shape shape = cube_shape(p.batch, p.shared_heads * p.group, p.queries, p.dim);
    const trial t = {p.dtype,      shape,   p.layouts[1],
                     p.layouts[0], p.dtype, .fill = p.fill_queries ? p.fill_queries : sharp};
    p.cache_dtype = p.cache_dtype ? p.cache_dtype : p.dtype;
    p.keys = p.page_size ? cube_div_ceil(p.keys, p.page_size) * p.page_size : p.keys;
    const array q = new_input(&t);
    const stored_cache stored = new_cache(&p);
    const array out = new_output(p.dtype, shape, p.layouts[0]);
    const array mask = p.masked ? new_mask(&p) : (array){0};
    const array log_sum =
        p.wants_log_sum && p.dim
            ? new_output(CUBE_F32, cube_shape(p.batch, shape.extents[1], p.queries), any_layout())
            : ABSENT;
    p.options.mask = p.masked ? &mask.view : NULL;
    p.options.log_sum_exp = cube_is_none(log_sum.view) ? NULL : &log_sum.view;
    p.options.lengths = p.has_lengths ? &stored.lengths : NULL;
    p.options.pages = p.page_size ? &stored.pages : NULL;
    const bool plain = p.options.scale == 0 && !p.options.causal && !p.options.window &&
                       p.options.soft_cap == 0 && !p.masked && !p.wants_log_sum && !p.has_lengths &&
                       !p.page_size;
    OK(cube_attention(client, out.view, q.view, stored.k, stored.v, plain ? NULL : &p.options));

    const number *actual = results_of(&t, out);
    const number *log_sums = p.options.log_sum_exp ? results_of(&t, log_sum) : NULL;
    const char *what = described_attention(&p);
    const size_t count = cube_elements(out.view);
    const size_t one_in = 1 + count * p.keys / REFERENCE_TERMS;
    number *weights = new_numbers(p.keys);
    for (size_t row = 0; row * p.dim < count; row++) {
        const size_t later = p.queries - 1 - row % p.queries;
        if (later > 0 && fabsl(actual[row * p.dim]) <= 1 && below(one_in) != 0)
            continue;
        const size_t length = (size_t)stored.length_of[row / p.queries / shape.extents[1]];
        const size_t visible = p.options.causal ? length - cube_min(later, length) : length;
        const size_t first = row / p.queries / p.group * p.keys * p.dim;
        const weighing found =
            weigh(&p, weights, mask, row, q.values + row * p.dim, stored.keys + first, length);
        const number share = found.error;
        if (log_sums)
            expect_near(&t, "log_sum_exp", row, CUBE_F32, log_sums[row], found.log_sum,
                        share + 4 * roundoff(CUBE_F32) * fabsl(found.log_sum));
        /* In f16 a tiny probability underflows. */
        const number lost =
            p.dtype == CUBE_F16 || p.cache_dtype == CUBE_F16 ? 0x1p-25 * sqrtl(visible) : 0;
        for (size_t i = 0; i < p.dim; i++) {
            running expected = {0, 0};
            number largest = 1;
            for (size_t key = 0; key < visible; key++) {
                const number value = stored.values[first + key * p.dim + i];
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
