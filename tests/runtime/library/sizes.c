/* The library's extra memory, and tensors past 32-bit indices. */
#include "library.h"

/* Replaces the client with one that can hold these bytes and no more. */
static void cap_memory(size_t bytes) {
    const cube_client_desc desc = {.device = device.device, .memory_cap = bytes};
    cube_client *old = client;
    client = NULL;
    OK(cube_close(old));
    OK(cube_open_with(&client, &desc));
}

static void try_with_one_percent(cube_dtype dtype, size_t rows, size_t columns, int axis) {
    const size_t bytes = rows * columns * cube_dtype_size(dtype);
    const cube_shape shrunk = axis ? cube_shape(rows, 1) : cube_shape(1, columns);
    cap_memory(bytes + bytes / 100 + (axis ? rows : columns) * (8 + cube_dtype_size(dtype)));
    const cube_tensor x = zeros(dtype, cube_shape(rows, columns));
    OK(cube_reduce(client, zeros(dtype, shrunk), x, CUBE_SUM, axis));
    OK(cube_reduce(client, zeros(CUBE_I64, shrunk), x, CUBE_ARGMAX, axis));
    OK(cube_scan(client, x, x, CUBE_SUM, axis, false));
    if (is_real(dtype) && axis == 1) {
        OK(cube_softmax(client, x, x));
        OK(cube_layer_norm(client, x, x, CUBE_NONE, CUBE_NONE, NULL));
    }
}

TEST(the_library_needs_under_one_percent_of_extra_memory) {
    const size_t scale = by_backend(1, 8, 64);
    try_with_one_percent(CUBE_BF16, 1, 66000 * scale, 1);
    try_with_one_percent(CUBE_I8, 1, 66000 * scale, 1);
    try_with_one_percent(CUBE_I8, 5130 * scale, 16, 0);
    try_with_one_percent(CUBE_I8, 4100, 16, 0);
    try_with_one_percent(CUBE_F32, 970, 16 * scale, 0);
    try_with_one_percent(CUBE_F32, 16 * scale, 2048, 1);
    try_with_one_percent(CUBE_F16, 1000 * scale, 4, 1);
}

TEST(the_library_reports_a_workspace_that_does_not_fit) {
    enum { COUNT = 1 << 19 };
    SKIP_UNLESS(!ON_OPENCL || device.processors >= 4, "so few processors need no workspace");
    cap_memory((COUNT + 1) * sizeof(f32));
    const cube_tensor both = zeros(CUBE_F32, cube_shape(COUNT + 1));
    const cube_tensor x = cube_slice(both, 0, 0, COUNT);
    const cube_tensor sum = cube_slice(both, 0, COUNT, COUNT + 1);
    FAILS(CUBE_ERROR_MEMORY, cube_reduce(client, sum, x, CUBE_SUM, 0), "cube_reduce: ");
    FAILS(CUBE_ERROR_MEMORY, cube_scan(client, x, x, CUBE_SUM, 0, false), "cube_scan: ");
    FAILS(CUBE_ERROR_MEMORY, cube_softmax(client, x, x), "cube_softmax: ");
    expect_path(HERE, "none");
    OK(cube_softmax(client, sum, sum));
    EXPECT(sum, 1);
}

/* The three matrices fit, and then a copy of neither, one or both of the misaligned operands. */
TEST(matmul_does_without_copies_that_do_not_fit) {
    enum { SIDE = 64, COUNT = SIDE * SIDE };
    for (size_t copies = 0; copies <= 2; copies++) {
        cap_memory(((3 + copies) * COUNT + 1) * sizeof(bf16));
        const cube_tensor all = zeros(CUBE_BF16, cube_shape(3 * COUNT + 1));
        const cube_tensor three =
            cube_reshape(cube_slice(all, 0, 1, 3 * COUNT + 1), cube_shape(3, SIDE, SIDE));
        const cube_tensor out = cube_index(three, 0, 0);
        const bf16 one = cube_cast(bf16, 1.0F);
        bf16 *ones = scratch(cube_elements(all) * sizeof *ones);
        cube_memory_stats before, after;
        for (size_t i = 0; i < cube_elements(all); i++)
            ones[i] = one;
        OK(cube_write(client, all, ones, cube_elements(all) * sizeof *ones));
        OK(cube_memory_usage(client, &before));
        OK(cube_matmul(client, out, cube_index(three, 0, 1), cube_index(three, 0, 2), NULL));
        expect_path(HERE, copies == 2 ? on_hopper_else("matmul/wgmma_copied", "matmul/tiles")
                                      : "matmul/tiles");
        OK(cube_memory_usage(client, &after));
        ck_assert_uint_eq(after.bytes, before.bytes);
        EXPECT(cube_slice(cube_index(out, 0, SIDE - 1), 0, 0, 2), SIDE, SIDE);
    }
}

#define NEEDS_GIGABYTES() SKIP_UNLESS(device.backend != CUBE_BACKEND_SIM, "too large to simulate")

static cube_tensor filled(cube_dtype dtype, cube_shape shape, number value) {
    cube_tensor x;
    OK(cube_empty(client, &x, dtype, shape));
    OK(cube_copy(client, x, TENSOR(dtype, value)));
    return x;
}

SLOW_TEST(the_library_takes_more_than_2_to_the_31_elements) {
    NEEDS_GIGABYTES();
    const size_t count = (1ULL << 31) + 5;
    const cube_tensor x = filled(CUBE_I8, cube_shape(count), 1);
    const cube_tensor result = zeros(CUBE_I64, cube_shape(1));
    OK(cube_reduce(client, result, x, CUBE_SUM, 0));
    EXPECT(result, 2147483653);
    OK(cube_copy(client, cube_slice(x, 0, count - 2, count), TENSOR(CUBE_I32, 9)));
    OK(cube_reduce(client, result, x, CUBE_ARGMAX, 0));
    EXPECT(result, count - 2);
    OK(cube_scan(client, x, x, CUBE_SUM, 0, false));
    EXPECT(cube_slice(x, 0, count - 4, count), 2, 3, 12, 21);
}

SLOW_TEST(the_library_takes_a_row_stride_of_2_to_the_30) {
    NEEDS_GIGABYTES();
    const cube_tensor x = cube_slice(zeros(CUBE_U8, cube_shape(3, 1 << 30)), 1, 0, 2);
    const cube_tensor out = zeros(CUBE_U8, cube_shape(3, 2));
    const cube_tensor sums = zeros(CUBE_U64, cube_shape(1, 2));
    OK(cube_copy(client, x, counting(CUBE_U8, cube_shape(3, 2), 1)));
    EXPECT(cube_index(x, 0, 2), 5, 6);
    OK(cube_copy(client, out, x));
    EXPECT(out, 1, 2, 3, 4, 5, 6);
    OK(cube_reduce(client, sums, x, CUBE_SUM, 0));
    EXPECT(sums, 9, 12);
    OK(cube_scan(client, out, x, CUBE_SUM, 0, false));
    EXPECT(out, 1, 2, 4, 6, 9, 12);
}

/* The totals of 65536 tiles go two levels up. */
SLOW_TEST(scan_chains_more_than_65536_tiles) {
    NEEDS_GIGABYTES();
    const size_t count = 65800ULL * 8192;
    const cube_tensor x = filled(CUBE_U32, cube_shape(count), 1);
    const cube_tensor sum = zeros(CUBE_U64, cube_shape(1));
    OK(cube_scan(client, x, x, CUBE_SUM, 0, true));
    OK(cube_reduce(client, sum, x, CUBE_SUM, 0));
    EXPECT(sum, (number)count * (count - 1) / 2);
}

/* One row of the most splits, rows too many to split, and rows that fit in a tile. */
SLOW_TEST(softmax_and_layer_norm_take_2_to_the_31_elements) {
    NEEDS_GIGABYTES();
    static const size_t widths[] = {1ULL << 31, 1 << 16, 1 << 12};
    for (size_t i = 0; i < LENGTH(widths); i++) {
        const size_t rows = (1ULL << 31) / widths[i] + (i > 0);
        const cube_tensor x = filled(CUBE_BF16, cube_shape(rows, widths[i]), 3);
        const cube_tensor end = cube_slice(cube_index(x, 0, rows - 1), 0, widths[i] - 2, widths[i]);
        OK(cube_softmax(client, x, x));
        EXPECT(end, 1.0L / widths[i], 1.0L / widths[i]);
        OK(cube_layer_norm(client, x, x, CUBE_NONE, CUBE_NONE, NULL));
        EXPECT(end, 0, 0);
        OK(cube_free(client, x));
    }
}
