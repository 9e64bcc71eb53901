/* Streams as loops, and what a fetch gives. */
#include "products.h"

enum { SIDE = 64, LAYERS = 9 };

/* Layer l is all l + 1. */
static cube_tensor numbered_layers(bool aligned) {
    const size_t pitch = SIDE + !aligned;
    number *values = new_numbers(LAYERS * SIDE * pitch);
    for (size_t i = 0; i < LAYERS * SIDE * pitch; i++)
        values[i] = (number)(1 + (size_t)(i / pitch / SIDE));
    const cube_tensor all = cube_reshape(matrix_of(CUBE_BF16, values, (size_t)LAYERS * SIDE, pitch),
                                         cube_shape(LAYERS, SIDE, pitch));
    return cube_slice(all, 2, 0, SIDE);
}

cube_tile_accumulator_type(Sums, f32, 128, SIDE, SIDE);

/* Adds the square of each layer before `stop` to the sums, as their mean. */
cube_fn void add_squares(Sums *sums, cube_view(bf16, 3) x, usize stop) {
    cube_tile_stream(step, LAYERS,
                     cube_fetch(layer, cube_row(x, step), cube_at(0, 0), SIDE, SIDE)) {
        if (step == stop)
            return;
        cube_tile_mma(*sums, layer, layer);
    }
}

cube_tile_kernel(jumps, cube_out(f32, out), cube_streamed(bf16, x, 3), cube_scalar(i32, steps),
                 cube_scalar(u32, stop)) {
    for (u32 round = 0; round < 2; round++) {
        cube_tile_accumulator(f32, sums, SIDE, SIDE);
        cube_tile_stream(step, steps, cube_fetch(layer, x, cube_at(step, 0, 0), SIDE, SIDE)) {
            if (step == stop)
                break;
            if (step % 3 == round)
                continue;
            cube_tile_mma(sums, layer, layer);
        }
        cube_store(out, round, cube_tile_min(sums) / SIDE);
    }
    Sums more = {};
    add_squares(&more, x, stop);
    cube_store(out, 2, cube_tile_max(more) / SIDE);
}

TEST(break_continue_and_return_work_as_in_any_loop) {
    const int cases[][2] = {{LAYERS, 99}, {LAYERS, 4}, {LAYERS, 0}, {1, 99}, {0, 2}, {-5, 8}};
    for (size_t i = 0; i < 2 * sizeof cases / sizeof *cases; i++) {
        const int steps = cases[i / 2][0], stop = cases[i / 2][1];
        const cube_tensor out = zeros(CUBE_F32, cube_shape(3));
        number expected[3] = {0, 0, 0};
        for (int step = 0; step < LAYERS && step < stop; step++)
            for (int which = 0; which < 3; which++)
                if (which == 2 || (step < steps && step % 3 != which))
                    expected[which] += (step + 1) * (step + 1);
        OK(cube_launch(client, jumps, cube_blocks(1), out, numbered_layers(i % 2), steps, stop));
        expect_values(HERE, out, expected, 3);
    }
}

/* A fetch past the last step would load outside the table. */
cube_tile_kernel(pages, cube_part(f32, out, 1), cube_streamed(bf16, x, 3), cube_in(i32, table),
                 cube_persistent(1), cube_stages(3)) {
    f32 total = 0;
    cube_tile_stream(outer, cube_len(table), cube_stages(1),
                     cube_fetch(page, x, cube_at(cube_load(table, outer), 0, 0), SIDE, SIDE)) {
        cube_tile_stream(inner, 2 + cube_part_begin(out, 0),
                         cube_fetch(line, x, cube_at(inner, outer, 0), 8)) {
            total += cube_tile_at(page, 3, 5) * cube_tile_sum(line);
        }
    }
    cube_store(out, 0, total);
}

TEST(streams_nest_and_follow_a_page_table) {
    const cube_tensor out = zeros(CUBE_F32, cube_shape(3));
    OK(cube_launch(client, pages, cube_blocks(2), cube_partition(out, cube_shape(1)),
                   numbered_layers(true), TENSOR(CUBE_I32, 7, -1, 2, LAYERS, 0)));
    EXPECT(out, 12 * 8 * 3, 12 * 8 * 6, 12 * 8 * 10);
}

/* The offsets move by one column a step, so only the first suits TMA. */
cube_tile_kernel(sliding_windows, cube_out(i32, out, 3), cube_streamed(i16, x, 2),
                 cube_scalar(u32, begin), cube_scalar(u32, end)) {
    cube_tile_stream(
        step, cube_extent(out, 0),
        cube_fetch(window, cube_sub(x, begin, end), cube_at(2 * step - 2, step), 16, 64)) {
        cube_tile_store(out, window, cube_at(step, 0, 0));
    }
}

TEST(a_fetch_is_zero_outside_a_part_of_a_view_at_any_offset) {
    for (int end = 12; end <= 40; end += 28) {
        enum { STEPS = 10, COLUMNS = 72 };
        const int begin = 3;
        const cube_tensor out = zeros(CUBE_I32, cube_shape(STEPS, 16, 64));
        number *expected = new_numbers(cube_elements(out));
        for (int i = 0; i < STEPS * 16 * 64; i++) {
            const int step = i / 1024, row = begin + 2 * step - 2 + i / 64 % 16;
            const int column = step + i % 64;
            expected[i] =
                row >= begin && row < end && column < COLUMNS ? 1 + row * COLUMNS + column : 0;
        }
        OK(cube_launch(client, sliding_windows, cube_blocks(1), out,
                       counting(CUBE_I16, cube_shape(48, COLUMNS), 1), begin, end));
        expect_values(HERE, out, expected, cube_elements(out));
    }
}

cube_tile_kernel(listed, cube_out(f32, out, 2), cube_in(f32, x, 2), cube_in(i64, rows),
                 cube_units(32)) {
    cube_tile_fetch_rows(picked, x, rows, cube_at(-1, 0), 7, 4);
    cube_tile_store(out, cube_transposed(picked), cube_at(0, 0));
}

TEST(listed_rows_are_zeros_where_an_index_is_outside) {
    for (size_t columns = 1; columns <= 4; columns += 3) {
        const cube_tensor out = counting(CUBE_F32, cube_shape(1, 7), 50);
        const cube_tensor x = cube_slice(counting(CUBE_F32, cube_shape(3, 4), 1), 1, 0, columns);
        OK(cube_launch(client, listed, cube_blocks(1), out, x, TENSOR(CUBE_I64, 2, -1, 0, 3, 2)));
        EXPECT(out, 0, 9, 0, 1, 0, 9, 0);
    }
}

cube_tile_kernel(overwritten, cube_out(i32, x, 2), cube_units(32)) {
    cube_tile_fetch(before, x, cube_at(0, 0), 2, 2);
    cube_tile(i32, sums, 2, 2);
    cube_tile_store(x, sums, cube_at(0, 0));
    cube_tile_set(sums, (a, before), (b, cube_transposed(before)), 10 * a + b);
    cube_tile_store(x, sums, cube_at(0, 0));
}

TEST(a_fetched_tile_keeps_what_the_view_held) {
    const cube_tensor x = counting(CUBE_I32, cube_shape(2, 2), 1);
    OK(cube_launch(client, overwritten, cube_blocks(1), x));
    EXPECT(x, 11, 23, 32, 44);
}

cube_tile_kernel(misused, cube_out(f32, out), cube_in(f32, x, 2), cube_scalar(u32, column),
                 cube_units(32)) {
    cube_tile_stream(step, 2, cube_fetch(tile, x, cube_at(step, 0), 1, 4)) {
        cube_store(out, 0, cube_tile_at(tile, 0, column));
        step += column;
    }
}

cube_tile_kernel(chained, cube_in(i32, table), cube_out(i32, out)) {
    cube_tile_stream(step, 2, cube_fetch(entry, table, cube_at(step), 1),
                     cube_fetch(found, table, cube_at(cube_tile_at(entry, 0)), 1)) {
        cube_store(out, step, cube_tile_at(found, 0));
    }
}

TEST(a_fetch_that_uses_a_tile_of_its_own_stream_is_a_fault) {
    OK(cube_launch(client, chained, cube_blocks(1), TENSOR(CUBE_I32, 1, 0),
                   zeros(CUBE_I32, cube_shape(2))));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "a tile of its own stream");
}

/* One unit of a plane strays, while a product is in flight. */
cube_tile_kernel(strays_in_flight, cube_streamed(bf16, x, 3), cube_in(i32, table),
                 cube_out(f32, out)) {
    cube_tile_accumulator(f32, sums, SIDE, SIDE);
    cube_tile(i32, found, 1024);
    cube_tile_stream(step, LAYERS, cube_fetch(square, x, cube_at(step, 0, 0), SIDE, SIDE)) {
        cube_tile_mma(sums, square, square);
        cube_tile_map(found, v, cube_tile_index(0) == 77 ? cube_load(table, step) : v);
    }
    cube_store(out, 0, cube_tile_sum(sums) + (f32)cube_tile_sum(found));
}

TEST(a_fault_in_one_element_ends_a_stream) {
    OK(cube_launch(client, strays_in_flight, cube_blocks(2), numbered_layers(true),
                   TENSOR(CUBE_I32, 1, 2), zeros(CUBE_F32, cube_shape(1))));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "'table'", "index 2");
}

TEST(a_stray_index_and_a_changed_step_are_faults) {
    const cube_tensor out = zeros(CUBE_F32, cube_shape(1)), x = zeros(CUBE_F32, cube_shape(2, 4));
    OK(cube_launch(client, misused, cube_blocks(1), out, x, 4));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "'tile'", "4");
    OK(cube_launch(client, misused, cube_blocks(1), out, x, 1));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "does not change its step");
}

cube_tile_kernel(too_deep, cube_out(f32, out), cube_in(bf16, x, 2), cube_stages(8)) {
    cube_tile_stream(step, 2, cube_fetch(tile, x, cube_at(step, 0), 128, 128)) {
        cube_store(out, 0, cube_tile_at(tile, 0, 0));
    }
}

TEST(a_kernel_that_does_not_fit_gets_both_figures) {
    SKIP_UNLESS(device.backend != CUBE_BACKEND_CPU && !ON_OPENCL, "a stream has no stages there");
    const cube_status status =
        cube_launch(client, too_deep, cube_blocks(1), zeros(CUBE_F32, cube_shape(1)),
                    zeros(CUBE_BF16, cube_shape(2, 8)));
    char limit[32];
    (void)snprintf(limit, sizeof limit, "%zu", device.max_shared_bytes);
    if (device.backend == CUBE_BACKEND_SIM)
        FAILS(CUBE_ERROR_FAULT, cube_wait(client), "262144", "231424");
    else
        FAILS(CUBE_ERROR_LIMIT, status, "needs 26", limit);
}

cube_tile_kernel(large_transpose, cube_out(f32, out, 2), cube_in(f32, x, 2), cube_units(256)) {
    cube_shared_dynamic(u8, given);
    cube_store(given, cube_len(given) - 1, 7);
    cube_tile(f32, tile, 128, 128);
    cube_tile_load(tile, x, cube_at(0, 0), 0);
    cube_tile_transpose(tile, tile);
    const f32 extra = (f32)cube_len(given) + cube_load(given, cube_len(given) - 1);
    cube_tile_map(tile, v, v + extra);
    cube_tile_store(out, tile, cube_at(0, 0));
}

TEST(an_operation_may_pass_48_kb_beside_the_launchs_own_bytes) {
    NEEDS_SHARED(76);
    const cube_tensor out = zeros(CUBE_F32, cube_shape(128, 128));
    OK(cube_launch(client, large_transpose, cube_blocks(1), out,
                   counting(CUBE_F32, cube_shape(128, 128), 0), cube_shared_bytes(1500)));
    const cube_tensor wanted = cube_transpose(counting(CUBE_F32, cube_shape(128, 128), 1507), 0, 1);
    expect_values(HERE, out, values_of(HERE, wanted), cube_elements(out));
}

/* The tile starts one row above x. */
cube_tile_kernel(turn_on_the_way, cube_in(i16, x, 3), cube_out(f32, loaded, 3),
                 cube_out(i32, stored, 3), cube_units(64)) {
    cube_tile(i32, turned, 2, 40, 24);
    cube_tile_load(cube_transposed(turned), x, cube_at(0, -1, 0), 7);
    cube_tile_store(loaded, turned, cube_at(0, 0, 0));
    cube_tile_store(stored, cube_transposed(turned), cube_at(0, -1, 0));
}

TEST(a_plain_tile_is_transposed_as_it_is_loaded_or_stored) {
    enum { ROWS = 21, COLUMNS = 37 };
    static number loaded[2][COLUMNS][ROWS + 1], stored[2][ROWS][COLUMNS];
    for (int by_columns = 0; by_columns < 2; by_columns++) {
        const cube_shape shape =
            by_columns ? cube_shape(2, COLUMNS, ROWS) : cube_shape(2, ROWS, COLUMNS);
        const cube_tensor x = cube_transpose(counting(CUBE_I16, shape, 0), 1, 1 + by_columns);
        const cube_tensor y = zeros(CUBE_F32, cube_shape(2, COLUMNS, ROWS + 1));
        const cube_tensor z = zeros(CUBE_I32, cube_shape(2, ROWS, COLUMNS));
        for (int i = 0; i < 2 * ROWS * COLUMNS; i++) {
            const int layer = i / ROWS / COLUMNS, row = i / COLUMNS % ROWS, column = i % COLUMNS;
            const int value = by_columns ? (layer * COLUMNS + column) * ROWS + row : i;
            loaded[layer][column][0] = 7;
            loaded[layer][column][row + 1] = stored[layer][row][column] = value;
        }
        OK(cube_launch(client, turn_on_the_way, cube_blocks(1), x, y, z));
        expect_values(HERE, y, (const number *)loaded, cube_elements(y));
        expect_values(HERE, z, (const number *)stored, cube_elements(z));
    }
}
