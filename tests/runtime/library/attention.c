/* cube_attention. */
#include "scores.h"

static attention_trial aligned_trial(cube_dtype dtype, size_t queries, size_t keys, size_t dim) {
    const layout how = below(3) ? ALIGNED : ALIGNED_HEADS;
    const attention_trial p = {dtype, 1, 1, 1, queries, keys, dim, .layouts = {how, how, how, how}};
    return p;
}

static attention_trial with_any_options(attention_trial p) {
    p.options.causal = below(2);
    p.options.scale = below(3) ? 0 : below(2) ? 0.3 : -0.05;
    return p;
}

static attention_trial with_any_layout(attention_trial p) {
    for (size_t i = 0; i < LENGTH(p.layouts); i++)
        p.layouts[i] = below(3) ? (layout)below(i ? BROADCAST + 1 : SHUFFLED + 1) : p.layouts[i];
    return p;
}

static size_t any_length(size_t most) {
    return below(16) ? (size_t)powl(most, sqrtl(fabsl(uniform()))) : 0;
}

TEST(attention_takes_any_shape_layout_and_dtype) {
    const size_t most = by_backend(90, 200, 400);
    for (size_t round = 0; round < by_backend(18, 45, 120); round++) {
        attention_trial p = aligned_trial((cube_dtype)(CUBE_F16 + round % 3), any_length(most),
                                          any_length(most), any_length(by_backend(80, 150, 300)));
        p.batch = 1 + below(by_backend(1, 2, 2));
        p.shared_heads = 1 + below(2);
        p.group = 1 + below(by_backend(2, 3, 3));
        check_attention(with_any_options(with_any_layout(p)));
    }
}

TEST(attention_takes_any_head_size) {
    static const size_t dims[] = {1, 40, 64, 65, 96, 104, 128, 129, 192, 200, 256, 300};
    for (size_t round = 0; round < LENGTH(dims) * by_backend(1, 3, 6); round++)
        check_attention(with_any_options(aligned_trial(random_dtype(CUBE_F16, CUBE_F32),
                                                       by_backend(20, 70, 150), 70,
                                                       dims[round % LENGTH(dims)])));
}

TEST(attention_takes_a_window_a_soft_cap_and_a_mask) {
    static const size_t dims[] = {24, 64, 128, 80, 256, 8};
    for (size_t round = 0; round < by_backend(18, 72, 216); round++) {
        const size_t most = by_backend(150, 300, 700);
        attention_trial p = aligned_trial(round % 5 ? (cube_dtype)(CUBE_F16 + below(2)) : CUBE_F32,
                                          1 + below(round / 6 % 3 == 1 ? 4 : most), 1 + below(most),
                                          dims[round % 6]);
        p.batch = 1 + below(by_backend(1, 2, 2));
        p.group = 1 + below(2);
        check_attention(with_any_extras(with_any_options(p)));
    }
}

/* Models mask with the lowest finite number, and a row of padding has nothing else. */
TEST(attention_averages_a_row_whose_mask_is_all_the_lowest_number) {
    const cube_tensor mask = full(CUBE_BF16, cube_shape(1), -0x1.fep127);
    const cube_attention_options options = {.mask = &mask};
    const cube_tensor cache = full(CUBE_BF16, cube_shape(1, 1, 70, 8), 3);
    for (size_t queries = 1; queries <= 9; queries += 8) {
        const cube_tensor out = zeros(CUBE_BF16, cube_shape(1, 1, queries, 8));
        OK(cube_attention(client, out, cube_slice(cache, 2, 0, queries), cache, cache, &options));
        expect_all(HERE, out, 3, 0);
    }
}

/* Hopper's own kernel is chosen where its blocks of 128 queries fill the device. */
static attention_trial filling_trial(size_t queries, size_t keys, size_t dim) {
    attention_trial p =
        with_any_options(aligned_trial(random_dtype(CUBE_F16, CUBE_BF16), queries, keys, dim));
    p.options.scale = fabs(p.options.scale);
    p.group = device.backend == CUBE_BACKEND_CPU ? 1 : 2;
    p.batch =
        device.backend == CUBE_BACKEND_CPU ? 1 : cube_div_ceil((size_t)device.processors, p.group);
    return p;
}

TEST(attention_is_right_in_blocks_of_128) {
    NEEDS_STREAMS();
    static const size_t lengths[][2] = {{128, 128}, {120, 70},  {100, 200},
                                        {250, 129}, {256, 256}, {128, 400}};
    static const size_t dims[] = {64, 136, 256, 72, 128, 192, 40};
    for (size_t round = 0; round < by_backend(4, 7, 7); round++) {
        const size_t *length = lengths[round % LENGTH(lengths)];
        const size_t dim = dims[round % LENGTH(dims)];
        check_attention(
            filling_trial(length[0], dim > 64 ? length[1] : cube_min(length[1], (size_t)128), dim));
        expect_path(HERE, on_hopper_else("attention/wgmma",
                                         on_gpu_else("attention/streams", "attention/tiles")));
    }
}

TEST(attention_takes_its_options_in_blocks_of_128) {
    static const size_t dims[] = {128, 64, 200, 96};
    size_t on_hopper = 0;
    for (size_t round = 0; round < by_backend(4, 4, 16); round++) {
        const attention_trial p =
            filling_trial(by_backend(120, 120, 128 + round % 3 / 2 * 120),
                          8 * (10 + below(by_backend(14, 14, 26))), dims[round % LENGTH(dims)]);
        check_attention(with_any_extras(p));
        on_hopper += strcmp(cube_last_path(), "attention/wgmma") == 0;
    }
    ck_assert(on_hopper > 0 || !(device.features & CUBE_FEATURE_SM90A));
}

/* Each cube of Hopper's kernel takes several, and causal ones in pairs. */
TEST(attention_takes_more_blocks_than_processors) {
    NEEDS_STREAMS();
    for (size_t round = 0; round < by_backend(1, 2, 2); round++) {
        attention_trial p = filling_trial(380, by_backend(130, 300, 400), 72);
        p.options.causal = round % 2 == 0;
        check_attention(p);
        expect_path(HERE, on_hopper_else("attention/wgmma",
                                         on_gpu_else("attention/streams", "attention/tiles")));
    }
}

/* Heads that share their keys become the rows of one block, and the keys are cut. */
TEST(attention_takes_some_queries_over_a_long_cache) {
    static const size_t dims[] = {64, 128, 40, 192, 256};
    for (size_t round = 0; round < by_backend(4, 5, 20); round++) {
        attention_trial p =
            aligned_trial(random_dtype(CUBE_F16, CUBE_BF16), 5 + below(by_backend(20, 70, 70)),
                          700 + below(by_backend(300, 900, 9000)), dims[round % LENGTH(dims)]);
        p.group = 1 + below(4);
        p = with_any_options(p);
        check_attention(round % 2 ? with_any_extras(p) : p);
    }
}

/* The keys are split over cubes where the heads are too few to fill the device. */
TEST(attention_takes_a_few_queries_over_a_long_cache) {
    static const size_t dims[] = {128, 64, 80, 256, 8};
    for (size_t round = 0; round < by_backend(10, 10, 50); round++) {
        attention_trial p =
            aligned_trial(random_dtype(CUBE_F16, CUBE_F32), below(2) ? 1 : 2 + below(3),
                          1 + any_length(by_backend(1200, 2000, 4000)), dims[round % LENGTH(dims)]);
        p.batch = 1 + below(by_backend(1, 2, 2));
        p.shared_heads = 1 + below(2);
        p.group = 1 + below(by_backend(3, 8, 8));
        check_attention(with_any_options(p));
    }
}

TEST(attention_takes_more_heads_than_a_grid_has_rows) {
    SKIP_UNLESS(device.backend == CUBE_BACKEND_CUDA, "too many cubes for the time");
    static const size_t counts[][3] = {{65540, 1, 1}, {1, 32771, 2}, {1, 1, 65540}};
    for (size_t i = 0; i < LENGTH(counts); i++)
        check_attention(
            (attention_trial){CUBE_F32, counts[i][0], counts[i][1], counts[i][2], 1, 2, .dim = 2});
}

/* Each key outweighs all before it, or all after it, for about half of the queries. */
static number rising(const trial *t, size_t index) {
    const size_t key = index / t->shape.extents[3] % t->shape.extents[2];
    return (number)key / 4 + uniform();
}

TEST(attention_takes_scores_far_apart) {
    for (size_t round = 0; round < 4; round++) {
        attention_trial p =
            aligned_trial(round < 2 ? CUBE_F16 : CUBE_F32, round % 2 ? 1 : 20, 300, 64);
        p.fill_keys = rising;
        check_attention(with_any_options(p));
    }
}

static cube_tensor filled(cube_dtype dtype, size_t length, size_t dim, number value) {
    return full(dtype, cube_shape(1, 1, length, dim), value);
}

TEST(attention_gives_zeros_for_a_query_that_sees_no_key) {
    const cube_attention_options causal = {.causal = true};
    for (cube_dtype dtype = CUBE_F16; dtype <= CUBE_F32; dtype++) {
        const cube_tensor q = filled(dtype, 3, 64, 1);
        const cube_tensor cache = filled(dtype, 1, 64, 5);
        const cube_tensor nothing = filled(dtype, 0, 64, 0);
        const cube_tensor out = filled(dtype, 3, 64, NAN);
        OK(cube_attention(client, out, q, cache, cache, &causal));
        EXPECT(cube_index(out, 3, 63), 0, 0, 5);
        OK(cube_attention(client, out, q, nothing, nothing, NULL));
        EXPECT(cube_index(out, 3, 63), 0, 0, 0);
    }
}

TEST(attention_averages_4096_large_f16_values_without_overflow) {
    static const size_t shapes[][2] = {{1, 64}, {20, 64}, {20, 8}};
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        const cube_tensor v = filled(CUBE_F16, 4096, shapes[i][1], 60000);
        const cube_tensor q = filled(CUBE_F16, shapes[i][0], shapes[i][1], 0);
        const cube_tensor out = filled(CUBE_F16, shapes[i][0], shapes[i][1], 0);
        OK(cube_attention(client, out, q, v, v, NULL));
        const number *actual = values_of(HERE, out);
        for (size_t at = 0; at < cube_elements(out); at++)
            expect_same(HERE, "the mean", at, actual[at], 60000);
    }
}

/* All weights but the first are just over a tie between two f16 values, and round up. */
TEST(attention_does_not_overflow_f16_where_its_weights_round_up) {
    static const size_t shapes[][3] = {{1, 64, 64}, {128, 128, 128}, {8, 64, 264}, {8, 2000, 64}};
    const cube_attention_options options = {.scale = 0.6926102};
    for (size_t i = 0; i < LENGTH(shapes); i++) {
        const size_t heads = i == 1 ? device.processors : 1, keys = shapes[i][1],
                     dim = shapes[i][2];
        const cube_tensor q = zeros(CUBE_F16, cube_shape(1, heads, shapes[i][0], dim));
        const cube_tensor k = filled(CUBE_F16, keys, dim, -1),
                          out = full(CUBE_F16, cube_shape_of(q), NAN);
        OK(cube_copy(client, cube_index(q, 3, 0), TENSOR(CUBE_F16, 1)));
        for (size_t key = 0; key < keys; key += 128)
            OK(cube_copy(client, cube_index(k, 2, key), TENSOR(CUBE_F16, 0)));
        OK(cube_attention(client, out, q, k, filled(CUBE_F16, keys, dim, 65504), &options));
        expect_all(HERE, out, 65504, 0);
    }
}

/* Only the streamed kernel cuts its sums. */
TEST(attention_of_one_query_cuts_a_long_cache_even_where_heads_fill_the_device) {
    SKIP_UNLESS(device.backend == CUBE_BACKEND_CUDA && (device.features & CUBE_FEATURE_SM90A),
                "it needs Hopper's speed");
    const cube_shape shape = cube_shape(1, device.processors, 1, 192);
    const cube_tensor cache = full(CUBE_BF16, cube_shape(1, device.processors, 20000, 192), 3);
    const cube_tensor out = full(CUBE_BF16, shape, NAN);
    OK(cube_attention(client, out, zeros(CUBE_BF16, shape), cache, cache, NULL));
    expect_path(HERE, "attention/streams");
    expect_all(HERE, out, 3, 0);
}

/* A fused score * scale - top is not 0 for the top score, and here it is far from that. */
TEST(attention_weighs_equal_large_scores_alike) {
    static const size_t shapes[][2] = {{1, 64}, {8, 64}, {8, 24}};
    static const number sizes[] = {9, 30, 3000, 20000, 60000, 133120, 3e17};
    for (cube_dtype dtype = CUBE_F16; dtype <= CUBE_F32; dtype++)
        for (size_t round = 0; round < LENGTH(shapes) * LENGTH(sizes); round++) {
            const size_t *shape = shapes[round % LENGTH(shapes)];
            const number size =
                fminl(sizes[round / LENGTH(shapes)], dtype == CUBE_F16 ? 65504 : 1e18);
            const cube_tensor out = filled(dtype, shape[0], shape[1], NAN);
            OK(cube_attention(
                client, out, filled(dtype, shape[0], shape[1], below(2) ? size : -size),
                filled(dtype, 130, shape[1], size), filled(dtype, 130, shape[1], 3), NULL));
            expect_all(HERE, out, 3, 2 * roundoff(dtype) + 1e-5);
        }
}

/* 24 columns leave a unit of each decoding team spare. */
TEST(attention_ignores_a_key_whose_score_is_minus_infinity) {
    for (size_t queries = 1; queries <= 5; queries += 4) {
        const cube_tensor k = filled(CUBE_BF16, 3, 24, 1), v = filled(CUBE_BF16, 3, 24, 3);
        const cube_tensor out = filled(CUBE_BF16, queries, 24, NAN);
        OK(cube_copy(client, cube_index(k, 2, 1), TENSOR(CUBE_BF16, -INFINITY)));
        OK(cube_attention(client, out, filled(CUBE_BF16, queries, 24, 1), k, v, NULL));
        expect_all(HERE, out, 3, 0);
    }
}

TEST(attention_takes_any_finite_scale) {
    static const double scales[] = {1e-60, -1e-60, 1e-29, 1e29, -1e29, 3e38};
    for (size_t round = 0; round < 2 * LENGTH(scales); round++) {
        const cube_dtype dtype = round % 2 ? CUBE_BF16 : CUBE_F32;
        const cube_attention_options options = {.scale = scales[round / 2], .causal = true};
        const cube_tensor x = filled(dtype, 8, 64, 3e4), out = filled(dtype, 8, 64, NAN);
        OK(cube_attention(client, out, x, x, filled(dtype, 8, 64, 3), &options));
        expect_all(HERE, out, 3, 2 * roundoff(dtype) + 1e-5);
    }
}

static cube_status attend_to_itself(cube_tensor out, cube_tensor x) {
    const cube_attention_options options = {.scale = 0x1p-56};
    return cube_attention(client, out, cube_slice(x, 2, 0, out.shape[2]), x, x, &options);
}

TEST(attention_repeats_bit_for_bit) {
    const size_t keys = by_backend(300, 500, 8192);
    const cube_tensor values = cube_slice(mixed_sizes(), 0, 0, keys * 64);
    for (cube_dtype dtype = CUBE_BF16; dtype <= CUBE_F32; dtype++) {
        const cube_tensor x = zeros(dtype, cube_shape(1, 1, keys, 64));
        OK(cube_copy(client, x, cube_reshape(values, cube_shape_of(x))));
        expect_repeatable(attend_to_itself, zeros(dtype, cube_shape(1, 1, 1, 64)), x);
        expect_repeatable(attend_to_itself, zeros(dtype, cube_shape(1, 1, keys / 8, 64)), x);
    }
}

#define OF_SHAPE(...) zeros(CUBE_F32, cube_shape(__VA_ARGS__))
#define WITH_CACHE(k, v) cube_attention(client, out, q, k, v, NULL)
#define WITH_OPTIONS(...) \
    cube_attention(client, out, q, q, q, &(cube_attention_options){__VA_ARGS__})

TEST(attention_says_what_is_wrong) {
    const cube_tensor q = OF_SHAPE(1, 4, 2, 8);
    const cube_tensor out = OF_SHAPE(1, 4, 2, 8);
    const cube_tensor wide = zeros(CUBE_F64, cube_shape(1, 4, 2, 8));
    REFUSED(WITH_CACHE(OF_SHAPE(2, 8), q),
            "cube_attention: 'q' has shape [1, 4, 2, 8] and 'k' has shape [2, 8]", "four axes");
    REFUSED(WITH_CACHE(OF_SHAPE(2, 4, 2, 8), q), "[2, 4, 2, 8]", "one batch size");
    REFUSED(WITH_CACHE(OF_SHAPE(1, 4, 2, 9), q), "[1, 4, 2, 9]", "one head size");
    REFUSED(WITH_CACHE(OF_SHAPE(1, 3, 2, 8), q), "[1, 3, 2, 8]", "must be a multiple");
    REFUSED(WITH_CACHE(OF_SHAPE(1, 0, 2, 8), q), "must be a multiple");
    REFUSED(WITH_CACHE(q, OF_SHAPE(1, 4, 3, 8)),
            "'k' has shape [1, 4, 2, 8] and 'v' has shape [1, 4, 3, 8]");
    REFUSED(WITH_CACHE(q, wide), "'v' is f64, where f32 is needed");
    REFUSED(WITH_CACHE(wide, wide), "'k' is f64, where f32 or a narrower float is needed");
    REFUSED(WITH_CACHE(out, q), "'out' overlaps 'k'");
    REFUSED(WITH_CACHE(q, CUBE_NONE), "'v' is CUBE_NONE");
    REFUSED(cube_attention(client, out, wide, q, q, NULL), "'q' is f64, where f16, bf16 or f32");
    REFUSED(cube_attention(client, wide, q, q, q, NULL), "'out' is f64, where f32 is needed");
    REFUSED(cube_attention(client, q, q, out, out, NULL), "'out' overlaps 'q'");
    REFUSED(cube_attention(client, OF_SHAPE(8), q, q, q, NULL),
            "'out' has shape [8], where [1, 4, 2, 8] is needed");
    REFUSED(cube_attention(client, cube_broadcast(OF_SHAPE(8), cube_shape_of(q)), q, q, q, NULL),
            "'out' is broadcast on axis 1");
    REFUSED(WITH_OPTIONS(.scale = INFINITY), "scale is inf, but must be finite");
    REFUSED(WITH_OPTIONS(.soft_cap = -1), "soft_cap is -1, but must be");
    REFUSED(WITH_OPTIONS(.soft_cap = NAN), "soft_cap is nan");
    REFUSED(WITH_OPTIONS(.mask = &wide), "'mask' is f64, where f32 is needed");
    REFUSED(WITH_OPTIONS(.mask = &q),
            "'mask' has shape [1, 4, 2, 8], which does not broadcast to [1, 4, 2, 2]");
    REFUSED(WITH_OPTIONS(.mask = &out), "'out' overlaps 'mask'");
    REFUSED(WITH_OPTIONS(.reserved = {1}), "reserved fields of cube_attention_options");
    REFUSED(WITH_OPTIONS(.reserved8 = {1}), "reserved fields");
}
