/* Bugs in streams. Each kernel is right unless `bug` is set, and then gives a wrong answer on a GPU
 * only, or only now and then. */
#include "planted.h"

enum { STEPS = 6, HEIGHT = 16, WIDTH = 64, ROWS = STEPS * HEIGHT, ELEMENTS = ROWS * WIDTH };

/* x is ones, `order` counts from 0, and nothing has written `fresh`. The twin's cubes each give
 * this total. The fault's message has these words. */
#define PLANTED_STREAM(name, wanted, kind, words) \
    cube_extern(name); \
    TEST(name) { \
        try_stream(cube_kernel_ref(name), wanted, CUBE_FAULT_##kind, words); \
    } \
    cube_tile_kernel(name, cube_scalar(bool, bug), cube_part(f32, total, 1), \
                     cube_streamed(bf16, x, 2), cube_out(bf16, y, 2), cube_out(i32, order), \
                     cube_in(bf16, fresh, 2))

static cube_tensor ones(void) {
    static bf16 values[ELEMENTS];
    cube_tensor made;
    for (int i = 0; i < ELEMENTS; i++)
        values[i] = cube_cast(bf16, 1);
    OK(cube_upload(client, &made, CUBE_BF16, cube_shape(ROWS, WIDTH), values));
    return made;
}

static cube_tensor run_stream(const cube_kernel *kernel, bool bug) {
    const cube_tensor total = zeros(CUBE_F32, cube_shape(2));
    cube_tensor fresh;
    OK(cube_empty(client, &fresh, CUBE_BF16, cube_shape(ROWS, WIDTH)));
    OK(cube_launch_ref(client, kernel, cube_infer(), bug, cube_partition(total, cube_shape(1)),
                       ones(), ones(), counting(CUBE_I32, cube_shape(ROWS), 0), fresh));
    return total;
}

static void try_stream(const cube_kernel *kernel, int wanted, cube_fault_kind kind,
                       const char *words) {
    for (u64 seed = 0; seed < seeds_to_try(); seed++) {
        use_seed(seed);
        if (device.backend == CUBE_BACKEND_SIM) {
            run_stream(kernel, true);
            FAILS(CUBE_ERROR_FAULT, cube_wait(client), words);
            ck_assert_int_eq(cube_last_fault()->kind, kind);
            ck_assert_ptr_nonnull(strstr(cube_last_fault()->at.file, "streams.cu"));
        }
        EXPECT(run_stream(kernel, false), wanted, wanted);
    }
}

PLANTED_STREAM(an_offset_that_the_body_moves_on, ELEMENTS, ASSERT, "offsets use only the step") {
    f32 sum = 0;
    usize row = 0;
    cube_tile_stream(step, STEPS,
                     cube_fetch(rows, x, cube_at(bug ? row : HEIGHT * step, 0), HEIGHT, WIDTH)) {
        sum += cube_tile_sum(rows);
        row += HEIGHT;
    }
    cube_store(total, 0, sum);
}

PLANTED_STREAM(a_view_that_the_body_replaces, ELEMENTS, ASSERT, "offsets use only the step") {
    f32 sum = 0;
    cube_view(bf16, 2) rest = x;
    cube_tile_stream(step, STEPS, cube_fetch(rows, rest, cube_at(0, 0), HEIGHT, WIDTH)) {
        sum += cube_tile_sum(rows);
        rest = cube_sub(x, bug ? HEIGHT * step : 0, ROWS);
    }
    cube_store(total, 0, sum);
}

/* Each cube has half of the columns. */
PLANTED_STREAM(a_step_that_writes_what_the_next_fetches, ELEMENTS / 2, RACE, "'y'") {
    f32 sum = 0;
    const usize column = CUBE_POS * WIDTH / 2;
    cube_tile_stream(step, STEPS,
                     cube_fetch(rows, y, cube_at(HEIGHT * step, column), HEIGHT, WIDTH / 2)) {
        sum += cube_tile_sum(rows);
        if (bug)
            cube_tile_store(y, rows, cube_at(HEIGHT * (step + 1), column));
    }
    cube_store(total, 0, sum);
}

/* With few stages the store comes first, and nothing races. With more it would. */
PLANTED_STREAM(a_step_that_writes_what_the_last_fetches, ELEMENTS / 2, RACE, "'y'") {
    f32 sum = 0;
    const usize column = CUBE_POS * WIDTH / 2;
    cube_tile_stream(step, STEPS,
                     cube_fetch(rows, y, cube_at(HEIGHT * step, column), HEIGHT, WIDTH / 2)) {
        sum += cube_tile_sum(rows);
        if (bug && step == 0)
            cube_store(y, ROWS - 1, column, 2);
    }
    cube_store(total, 0, sum);
}

PLANTED_STREAM(a_step_that_writes_the_indices, ELEMENTS / 2, RACE, "'order'") {
    f32 sum = 0;
    const usize first = CUBE_POS * ROWS / 2;
    cube_tile_stream(
        step, STEPS / 2,
        cube_fetch_rows(rows, x, order, cube_at(first + HEIGHT * step, 0), HEIGHT, WIDTH)) {
        sum += cube_tile_sum(rows);
        if (bug && step == 0)
            cube_store(order, first + HEIGHT, 0);
    }
    cube_store(total, 0, sum);
}

PLANTED_STREAM(another_cube_that_writes_what_is_fetched, ELEMENTS / STEPS, RACE, "'y'") {
    cube_tile_fetch(rows, y, cube_at(HEIGHT * CUBE_POS, 0), HEIGHT, WIDTH);
    cube_store(total, 0, cube_tile_sum(rows));
    cube_store(y, HEIGHT * (bug ? 1 - CUBE_POS : CUBE_POS), 0, 2);
}

PLANTED_STREAM(a_product_of_unwritten_memory, ROWS, UNINITIALISED, "'fresh'") {
    cube_tile_accumulator(f32, sums, WIDTH, WIDTH);
    cube_tile_stream(step, STEPS, cube_fetch(left, x, cube_at(HEIGHT * step, 0), HEIGHT, WIDTH),
                     cube_fetch(right, bug ? fresh : x, cube_at(HEIGHT * step, 0), HEIGHT, WIDTH)) {
        cube_tile_mma(sums, cube_transposed(left), right);
    }
    cube_store(total, 0, cube_tile_max(sums));
}

PLANTED_STREAM(a_step_past_the_page_table, ELEMENTS, LOAD, "'order'") {
    f32 sum = 0;
    cube_tile_stream(
        step, STEPS + bug,
        cube_fetch(rows, x, cube_at(cube_load(order, HEIGHT * step), 0), HEIGHT, WIDTH)) {
        sum += cube_tile_sum(rows);
    }
    cube_store(total, 0, sum);
}
