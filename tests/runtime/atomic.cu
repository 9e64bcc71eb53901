/* Every atomic under contention, on global and shared memory, for every element type. */
#include "harness/reference.h"

/* Each operation has a cell. They are neighbours, so narrow ones share a word. */
#define MOST_CELLS 9
#define CELLS (cube_is_float(T) ? 6 : MOST_CELLS)
#define BITS_OF(value) cube_bitcast(cube_bits(cube_compute(T)), value)

#define CUBE_TYPES TEST_NUMERIC, bool, e4m3, e5m2
#include CUBE_GENERIC_BEGIN

cube_fn void cube_local(contend)(cube_view_mut(T) cells, cube_compute(T) operand,
                                 cube_view_mut(T, 2) seen) {
    cube_compute(T) old[MOST_CELLS] = {
        cube_atomic_add(cells, 0, operand), cube_atomic_sub(cells, 1, operand),
        cube_atomic_min(cells, 2, operand), cube_atomic_max(cells, 3, operand),
        cube_atomic_exchange(cells, 4, operand)};
    /* An exchange by hand, whose first guess is 0. */
    cube_compute(T) guess;
    do {
        guess = old[5];
        old[5] = cube_atomic_cas(cells, 5, guess, operand);
    } while (BITS_OF(old[5]) != BITS_OF(guess));
#if !(cube_type_is(T, f16) || cube_type_is(T, bf16) || cube_type_is(T, f32) || \
      cube_type_is(T, f64) || cube_type_is(T, e4m3) || cube_type_is(T, e5m2))
    old[6] = cube_atomic_and(cells, 6, operand);
    old[7] = cube_atomic_or(cells, 7, operand);
    old[8] = cube_atomic_xor(cells, 8, operand);
#endif
    for (u32 cell = 0; cell < CELLS; cell++)
        cube_store(seen, cell, ABSOLUTE_POS, old[cell]);
}

/* With `stage`, one cube works on a copy of the cells in shared memory. Choosing the view at run
 * time halves the code to compile. */
cube_kernel(atomics, cube_scalar(bool, stage), cube_in(T, x), cube_out(T, cells),
            cube_out(T, seen, 2)) {
    cube_shared(T, copy, CELLS);
    if (stage && UNIT_POS < CELLS)
        cube_atomic_store(copy, UNIT_POS, cube_atomic_load(cells, UNIT_POS));
    cube_sync();
    cube_local(contend)(stage ? copy : cells, cube_load(x, ABSOLUTE_POS), seen);
    cube_sync();
    if (stage && UNIT_POS < CELLS)
        cube_store(cells, UNIT_POS, cube_load(copy, UNIT_POS));
}

static void cube_local(expect_atomics)(bool stage, cube_grid grid, number *operands) {
    static const operation ops[] = {OP_ADD,      OP_SUB, OP_MIN, OP_MAX, OP_EXCHANGE,
                                    OP_EXCHANGE, OP_AND, OP_OR,  OP_XOR};
    static const char *const names[] = {"add", "sub", "min", "max", "exchange",
                                        "cas", "and", "or",  "xor"};
    const cube_dtype dtype = cube_dtype_of(T);
    const size_t count = grid.cubes.x * grid.units.x;
    /* The GPU's f32 atomic add flushes subnormals. */
    for (size_t i = 0; i < count; i++)
        operands[i] =
            dtype == CUBE_F32 && fabsl(operands[i]) < 0x1p-100 ? 0 : held(dtype, operands[i]);
    const cube_tensor padded = TENSOR(dtype, 1, 3, 5, 7, 2, 1, 6, 127, 0, 4, 1);
    const number *first = values_of(HERE, padded);
    const cube_tensor seen = zeros(dtype, cube_shape(CELLS, count));
    OK(cube_launch(client, atomics, grid, stage, tensor_of(HERE, dtype, operands, count),
                   cube_slice(padded, 0, 1, 1 + CELLS), seen));

    const number *last = values_of(HERE, padded);
    const number *old = values_of(HERE, seen);
    for (size_t cell = 0; cell < CELLS; cell++)
        expect_history(HERE, names[cell], ops[cell], dtype, first[1 + cell], last[1 + cell],
                       operands, old + cell * count, count);
    expect_same(HERE, "the cell before", 0, last[0], first[0]);
    expect_same(HERE, "the cell after", 0, last[1 + CELLS], first[1 + CELLS]);
}

/* Edge values soon turn a float cell into NaN, so each test also runs without them. */
TEST(global_atomics_lose_nothing_and_give_the_old_value) {
    const cube_grid grid = cube_grid(cube_xyz(12), cube_xyz(50));
    cube_local(expect_atomics)(false, grid, samples(cube_dtype_of(T), 600));
    cube_local(expect_atomics)(false, grid, exact_samples(OP_ADD, cube_dtype_of(T), 600));
}

TEST(shared_atomics_lose_nothing_and_give_the_old_value) {
    cube_local(expect_atomics)(true, ONE_CUBE(200), samples(cube_dtype_of(T), 200));
    cube_local(expect_atomics)(true, ONE_CUBE(200), exact_samples(OP_ADD, cube_dtype_of(T), 200));
}

#include CUBE_GENERIC_END
