/* cube_attention_backward. */
#include "scores.h"

typedef struct inputs {
    array q, k, v, dout, mask;
    const number *out;
} inputs;

static number dot(const number *a, const number *b, size_t count, number *size) {
    number sum = 0;
    for (size_t i = 0; i < count; i++) {
        sum += a[i] * b[i];
        *size += fabsl(a[i] * b[i]);
    }
    return sum;
}

static void add_row(running *sums, const number *row, size_t count, number factor, number error) {
    for (size_t i = 0; i < count; i++) {
        sums[i].value += factor * row[i];
        sums[i].slack += error * fabsl(row[i]);
    }
}

/* Adds one query's terms to dq, dk and dv. In f16 a tiny factor underflows. */
static void add_query(const attention_trial *p, const inputs *in, running **sums, size_t row,
                      number *weights) {
    const size_t dim = p->dim, first = row / p->queries / p->group * p->keys * dim;
    const number *query = in->q.values + row * dim, *slopes = in->dout.values + row * dim;
    const number scale = p->options.scale != 0 ? p->options.scale : 1 / sqrtl(dim),
                 cap = p->options.soft_cap;
    const number share =
        2 * weigh(p, weights, in->mask, row, query, in->k.values + first, p->keys).error;
    const number lost = p->dtype == CUBE_F16 ? 0x1p-25 : 0x1p-126;
    number pull_size = 0;
    const number pull = dot(slopes, in->out + row * dim, dim, &pull_size);
    for (size_t key = 0, at = first; key < p->keys; key++, at += dim) {
        number size = pull_size, ignored = 0;
        const number bent =
            cap != 0 ? tanhl(scale * dot(query, in->k.values + at, dim, &ignored) / cap) : 0;
        const number slope = weights[key] * (dot(slopes, in->v.values + at, dim, &size) - pull);
        const number error = fabsl(scale) * (share * fabsl(slope) +
                                             16 * roundoff(CUBE_F32) * weights[key] * size + lost);
        add_row(sums[0] + row * dim, in->k.values + at, dim, scale * slope * (1 - bent * bent),
                error);
        add_row(sums[1] + at, query, dim, scale * slope * (1 - bent * bent), error);
        add_row(sums[2] + at, slopes, dim, weights[key], share * weights[key] + lost);
    }
}

void check_attention_backward(attention_trial p) {
    p.dim = cube_max(p.dim, (size_t)1);
    const cube_shape shape = cube_shape(p.batch, p.shared_heads * p.group, p.queries, p.dim);
    const cube_shape of_keys = cube_shape(p.batch, p.shared_heads, p.keys, p.dim);
    const trial t = {p.dtype, shape, p.layouts[1], p.layouts[0], p.dtype, .fill = sharp};
    inputs in = {.q = new_input(&t), .mask = p.masked ? new_mask(&p) : ABSENT};
    in.k = new_input(&(trial){p.dtype, of_keys, p.layouts[2], .fill = centred_operand});
    in.v = new_input(&(trial){p.dtype, of_keys, p.layouts[3], .fill = centred_operand});
    in.dout = new_result(p.dtype, shape, p.layouts[0], true);
    const array out = new_output(p.dtype, shape, p.layouts[0]);
    const array log_sum =
        new_output(CUBE_F32, cube_shape(p.batch, shape.extents[1], p.queries), any_layout());
    p.options.mask = &in.mask.view;
    p.options.log_sum_exp = &log_sum.view;
    OK(cube_attention(client, out.view, in.q.view, in.k.view, in.v.view, &p.options));
    in.out = values_of(HERE, out.view);

    array made[3];
    running *sums[3];
    for (size_t i = 0; i < 3; i++) {
        const layout how = p.layouts[i + 1] == BROADCAST ? SHUFFLED : p.layouts[i + 1];
        made[i] = below(10) ? new_result(p.dtype, i ? of_keys : shape, how, p.options.accumulate)
                            : ABSENT;
        sums[i] = scratch(cube_elements(i ? in.k.view : in.q.view) * sizeof(running));
    }
    OK(cube_attention_backward(client, made[0].view, made[1].view, made[2].view, in.dout.view,
                               out.view, in.q.view, in.k.view, in.v.view, &p.options));
    number *weights = new_numbers(p.keys);
    for (size_t row = 0; row < cube_elements(log_sum.view); row++)
        add_query(&p, &in, sums, row, weights);
    for (size_t i = 0; i < 3; i++) {
        char what[300];
        (void)snprintf(what, sizeof what, "d%c, %s", "qkv"[i], described_attention(&p));
        const number *actual = cube_is_none(made[i].view) ? NULL : results_of(&t, made[i]);
        for (size_t at = 0; at < cube_elements(made[i].view); at++) {
            const number old = made[i].values ? made[i].values[at] : 0;
            expect_near(&t, what, at, p.dtype, actual[at], sums[i][at].value + old,
                        sums[i][at].slack + roundoff(CUBE_F32) * fabsl(old));
        }
    }
    end_trial();
}

static attention_trial of_size(cube_dtype dtype, size_t queries, size_t keys, size_t dim) {
    return (attention_trial){dtype,
                             1,
                             1,
                             2,
                             queries,
                             keys,
                             dim,
                             {ALIGNED, ALIGNED_HEADS, ALIGNED, ALIGNED_HEADS},
                             .options.causal = below(2)};
}

TEST(attentions_gradients_stream_heads_of_64_and_128) {
    NEEDS_STREAMS();
    static const size_t dims[] = {64, 128, 40, 96};
    const char *streams = on_gpu_else("attention/backward_streams", "attention/backward_tiles");
    for (size_t round = 0; round < by_backend(8, 8, 24); round++) {
        attention_trial p =
            of_size(below(2) ? CUBE_F16 : CUBE_BF16, 70 + below(by_backend(70, 70, 400)),
                    130 + below(by_backend(1, 1, 300)), dims[round % 4]);
        p.options.window = round % 3 ? 0 : 50;
        p.options.accumulate = round / 4 % 3 == 1;
        check_attention_backward(p);
        if (strcmp(cube_last_path(), "empty") != 0)
            expect_path(HERE, p.options.accumulate
                                  ? streams
                                  : on_hopper_else("attention/backward_wgmma", streams));
    }
}

/* Hopper's cubes stay for one tile after another, and take causal ones in pairs. */
TEST(attentions_gradients_take_more_tiles_than_there_are_processors) {
    for (size_t dim = 8; dim <= 72; dim += 64) {
        attention_trial p = of_size(CUBE_BF16, 130, by_backend(130, 130, 260), dim);
        p.batch = by_backend(device.processors, 2, device.processors) / (dim > 8 ? 3 : 2) + 1;
        p.options.causal = true;
        check_attention_backward(p);
    }
}

TEST(attentions_gradients_take_wide_heads_extras_and_long_sums) {
    for (cube_dtype dtype = CUBE_F16; dtype <= CUBE_F32; dtype++)
        check_attention_backward(with_any_extras(of_size(dtype, 20, 70, 136)));
    attention_trial deep = of_size(CUBE_F32, 2, 1100, 4);
    deep.options.accumulate = true;
    check_attention_backward(deep);
    check_attention_backward(of_size(CUBE_F32, 1100, 2, 4));
}

static cube_status key_gradient(cube_tensor dk, cube_tensor x) {
    static cube_tensor out, log_sum;
    if (cube_validate(client, out) != CUBE_OK) {
        out = zeros(x.dtype, cube_shape_of(x));
        log_sum = zeros(CUBE_F32, cube_shape(1, 4, x.shape[2]));
    }
    const cube_attention_options options = {.causal = true, .log_sum_exp = &log_sum};
    const cube_tensor k = cube_slice(x, 1, 0, 1);
    CUBE_TRY(cube_attention(client, out, x, k, k, &options));
    return cube_attention_backward(client, CUBE_NONE, dk, CUBE_NONE, x, out, x, k, k, &options);
}

TEST(attentions_gradients_repeat_bit_for_bit) {
    const size_t length = by_backend(65, 200, 1000);
    const array x = new_result(CUBE_BF16, cube_shape(1, 4, length, 16), PACKED, true);
    expect_repeatable(key_gradient, zeros(CUBE_BF16, cube_shape(1, 1, length, 16)), x.view);
    end_trial();
}

TEST(attentions_gradients_say_what_is_wrong) {
    const cube_tensor x = zeros(CUBE_F32, cube_shape(1, 1, 2, 8)),
                      d = zeros(CUBE_F32, cube_shape(1, 1, 2, 8));
    const cube_tensor sums = zeros(CUBE_F32, cube_shape(1, 1, 2)), none = CUBE_NONE;
    cube_attention_options options = {.log_sum_exp = &sums};
    REFUSED(cube_attention_backward(client, d, none, none, x, x, x, x, x, NULL),
            "cube_attention_backward: it needs the options' log_sum_exp");
    REFUSED(cube_attention_backward(client, d, d, none, x, x, x, x, x, &options),
            "'dq' overlaps 'dk'");
    REFUSED(cube_attention_backward(client, none, cube_slice(d, 2, 0, 1), none, x, x, x, x, x,
                                    &options),
            "'dk' has shape [1, 1, 1, 8], where [1, 1, 2, 8] is needed");
    options.lengths = &sums;
    REFUSED(cube_attention_backward(client, d, none, none, x, x, x, x, x, &options),
            "takes no lengths or pages");
}
