/* cube_copy. */
#include "library.h"

/* The four widths, and the conversions that have kernels of their own; and one that has none. */
static const cube_dtype pairs[][2] = {
    {CUBE_I8, CUBE_I8},   {CUBE_BF16, CUBE_BF16}, {CUBE_F32, CUBE_F32},
    {CUBE_I64, CUBE_I64}, {CUBE_F32, CUBE_BF16},  {CUBE_BF16, CUBE_F32},
    {CUBE_F32, CUBE_F16}, {CUBE_F16, CUBE_F32},   {CUBE_I16, CUBE_F64}};

void check_copy(trial t) {
    const array x = new_input(&t);
    const array out = t.out_layout == IN_PLACE ? x : new_output(t.out_dtype, t.shape, t.out_layout);
    OK(cube_copy(client, out.view, x.view));
    const number *actual = results_of(&t, out);
    const size_t count = cube_elements(out.view);
    for (size_t i = 0; i < count; i++)
        expect_near(&t, "copy", i, EXACTLY, actual[i], converted(t.out_dtype, t.dtype, x.values[i]),
                    0);
    end_trial();
}

static void check_pair(size_t pair, cube_shape shape, layout from, layout to) {
    check_copy((trial){pairs[pair][0], shape, from, to, pairs[pair][1], .fill = operand});
}

TEST(copy_takes_any_shape_and_layout) {
    for (size_t round = 0; round < by_backend(200, 200, 600); round++) {
        const cube_dtype *pair = pairs[round % LENGTH(pairs)];
        trial t = random_trial(round % 4 ? pair[0] : random_dtype(CUBE_I8, CUBE_E5M2), 0,
                               by_backend(3000, 20000, 50000));
        t.out_dtype = round % 4 ? pair[1] : random_dtype(CUBE_I8, CUBE_E5M2);
        if (t.dtype == t.out_dtype && t.x_layout != BROADCAST && below(6) == 0)
            t.out_layout = IN_PLACE;
        check_copy(t);
    }
}

TEST(copy_converts_every_pair_of_dtypes_as_a_cast_does) {
    const size_t count = by_backend(1100, 1100, 5000);
    for (cube_dtype from = CUBE_I8; from <= CUBE_E5M2; from++) {
        const cube_tensor x = tensor_of(HERE, from, samples(from, count), count);
        const number *given = values_of(HERE, x);
        for (cube_dtype to = CUBE_I8; to <= CUBE_E5M2; to++) {
            const trial t = {from, cube_shape(count), .out_dtype = to};
            const array out = new_output(to, t.shape, PACKED);
            char what[32];
            (void)snprintf(what, sizeof what, "%s to %s", cube_dtype_name(from),
                           cube_dtype_name(to));
            OK(cube_copy(client, out.view, x));
            const number *actual = results_of(&t, out);
            for (size_t i = 0; i < count; i++)
                expect_same(HERE, what, i, actual[i], converted(to, from, given[i]));
        }
        end_trial();
    }
}

TEST(copy_moves_long_rows_at_any_alignment) {
    for (size_t pair = 0; pair < LENGTH(pairs); pair++) {
        check_pair(pair, cube_shape(8192), PACKED, PACKED);
        check_pair(pair, cube_shape(8193), SHIFTED, PACKED);
        check_pair(pair, cube_shape(8191), PACKED, SHIFTED);
        check_pair(pair, cube_shape(8, 1023 + pair % 2), PADDED, PADDED);
    }
}

TEST(copy_transposes) {
    static const size_t sizes[][2] = {{64, 128}, {65, 67}, {7, 70}, {8, 70}, {70, 7}, {300, 3}};
    for (size_t pair = 0; pair < LENGTH(pairs); pair++) {
        for (size_t i = 0; i < LENGTH(sizes); i++)
            check_pair(pair, cube_shape(sizes[i][0], sizes[i][1]), REVERSED, PACKED);
        check_pair(pair, cube_shape(9, 3, 66), PACKED, REVERSED);
    }
    check_pair(2, cube_shape(by_backend(130, 520, 2056), 1032), REVERSED, PACKED);
}

TEST(copy_broadcasts_to_a_higher_rank) {
    const cube_tensor out = zeros(CUBE_F32, cube_shape(2, 3));
    OK(cube_copy(client, out, TENSOR(CUBE_I32, 1, 2, 3)));
    EXPECT(out, 1, 2, 3, 1, 2, 3);
    OK(cube_copy(client, out, counting(CUBE_F32, cube_shape(2, 1), 4)));
    EXPECT(out, 4, 4, 4, 5, 5, 5);
    OK(cube_copy(client, out, counting(CUBE_F16, cube_shape(), 7)));
    EXPECT(out, 7, 7, 7, 7, 7, 7);
}

TEST(copy_moves_between_disjoint_parts_of_one_tensor) {
    const cube_tensor both = counting(CUBE_I32, cube_shape(2, 4), 0);
    OK(cube_copy(client, cube_slice(both, 1, 0, 2), cube_slice(both, 1, 2, 4)));
    EXPECT(both, 2, 3, 2, 3, 6, 7, 6, 7);
}

TEST(copy_keeps_the_bits_of_a_nan) {
    const u32 given[] = {0x7f800001, 0xffc12345, 0x80000000, 1};
    u32 got[LENGTH(given)];
    cube_tensor x;
    const cube_tensor out = zeros(CUBE_F32, cube_shape(LENGTH(given)));
    OK(cube_upload(client, &x, CUBE_F32, cube_shape(LENGTH(given)), given));
    OK(cube_copy(client, out, x));
    OK(cube_read(client, out, got, sizeof got));
    ck_assert_mem_eq(got, given, sizeof got);
}

TEST(copy_takes_a_leading_axis_longer_than_a_grid) {
    SKIP_UNLESS(!is_slow(), "too many cubes for a slow build");
    check_pair(0, cube_shape(65540, 2, 2), PADDED, PADDED);
}

TEST(copy_says_what_is_wrong) {
    typedef struct block {
        u8 bytes[3];
    } block;
    const cube_tensor x = zeros(CUBE_F32, cube_shape(4, 4));
    const cube_tensor row = zeros(CUBE_F32, cube_shape(4));
    const cube_tensor blocks = zeros(cube_dtype_of(block), cube_shape(4));
    REFUSED(cube_copy(client, row, x), "cube_copy: 'x' has shape [4, 4]", "broadcast to the [4]");
    REFUSED(cube_copy(client, x, CUBE_NONE), "'x' is CUBE_NONE, but is needed");
    REFUSED(cube_copy(client, cube_read_only(x), x), "cube_copy: 'out' is read-only");
    REFUSED(cube_copy(NULL, x, x), "cube_copy: the client is NULL");
    REFUSED(cube_copy(client, CUBE_NONE, x), "'out' is CUBE_NONE, but is needed");
    REFUSED(cube_copy(client, cube_broadcast(row, cube_shape(4, 4)), x),
            "'out' is broadcast on axis 0");
    REFUSED(cube_copy(client, x, cube_transpose(x, 0, 1)),
            "'out' overlaps 'x', and is not the same view");
    REFUSED(cube_copy(client, row, blocks), "numbers, not structs");
    REFUSED(cube_copy(client, row, cube_index(x, 0, 9)), "cube_copy: 'x': ", "9");
    OK(cube_free(client, row));
    const cube_status stale = cube_validate(client, row);
    FAILS(stale, cube_copy(client, row, x), "cube_copy: 'out': ");
    ck_assert_int_ne(cube_copy(NULL, x, x), CUBE_OK);
}
