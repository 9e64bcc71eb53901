/* Usage: PROGRAM DEVICE
 * Runs the generated kernels that it is linked with, and prints each result that is not 0 as
 * "value row column bits". */
#include <cube/cube.h>
#include <inttypes.h>

#include "prelude.h"

enum { EXIT_NO_DEVICE = 77 };

#define AS_DTYPE(Type) cube_dtype_of(Type),
static const cube_dtype dtypes[] = {EACH_INPUT(AS_DTYPE)};
enum { INPUTS = sizeof dtypes / sizeof *dtypes };

/* A tenth each are small numbers, powers of two and their neighbours; the rest have any bits. */
static uint64_t pattern(size_t bits, cube_vec(u32, 4) random) {
    const uint64_t any = (uint64_t)random[0] << 32 | random[1];
    const uint64_t power = 1ULL << random[0] % bits, top = 1ULL << (bits - 1);
    const uint64_t edges[] = {any % 5 - 2,       power,    power - 1, 0 - power,
                              top + any % 3 - 1, any % 200};
    return random[2] % 10 < 6 ? edges[random[2] % 10] : any;
}

/* Most floats are near enough to one another that their sums keep bits of both. */
static double real(cube_vec(u32, 4) random) {
    static const double edges[] = {0,      -0.0,    1,      -1,     0.5,    -2.5,     65520,
                                   0x1p31, -0x1p31, 0x1p32, 0x1p63, 0x1p64, INFINITY, -INFINITY};
    if (random[2] % 8 == 0)
        return edges[random[0] % (sizeof edges / sizeof *edges)];
    return ldexp((i32)random[0] >> random[1] % 32, -(int)(random[1] / 32 % 24));
}

static cube_tensor new_input(cube_client *client, cube_dtype dtype) {
    static char bytes[INPUT_LENGTH * sizeof(uint64_t)];
    const size_t size = cube_dtype_size(dtype);
    for (size_t i = 0; i < INPUT_LENGTH; i++) {
        const cube_vec(u32, 4) random = cube_philox(generated_seed, dtype, i);
        uint64_t bits = pattern(8 * size, random);
        if (dtype == CUBE_F32 && random[3] % 8)
            bits = cube_bitcast(u32, (f32)real(random));
        if (dtype == CUBE_F64 && random[3] % 8)
            bits = cube_bitcast(u64, real(random));
        for (size_t byte = 0; byte < size; byte++)
            bytes[i * size + byte] = (char)(bits >> 8 * byte);
    }
    cube_tensor input;
    CUBE_CHECK(cube_upload(client, &input, dtype, cube_shape(INPUT_ROWS, INPUT_COLUMNS), bytes));
    return input;
}

/* Tiles also meet views that are misaligned or transposed. */
static cube_tensor view_for(int kernel, cube_tensor input, uint64_t choice) {
    if (kernel < UNIT_KERNELS || choice % 3 == 0)
        return input;
    return choice % 3 == 1 ? cube_slice(input, 1, 1, INPUT_COLUMNS) : cube_transpose(input, 0, 1);
}

static void run(cube_client *client, int index, const cube_tensor *inputs) {
    static uint64_t results[VALUES][OUT_ROWS][OUT_COLUMNS];
    cube_argument arguments[INPUTS + 1];
    cube_tensor out;
    cube_xyz units;
    const cube_kernel *kernel = generated_kernel(index, &units);
    CUBE_CHECK(cube_zeros(client, &out, CUBE_U64, cube_shape(VALUES, OUT_ROWS, OUT_COLUMNS)));
    for (size_t i = 0; i < INPUTS; i++)
        arguments[i] = cube_box(view_for(index, inputs[i], generated_seed + i + (size_t)index));
    arguments[INPUTS] = cube_box(out);
    const cube_grid grid =
        index < UNIT_KERNELS ? cube_grid(cube_xyz(CUBES), units) : cube_blocks(CUBES);
    CUBE_CHECK(cube_launch_boxed(client, kernel, grid, arguments, INPUTS + 1));
    CUBE_CHECK(cube_read(client, out, results, sizeof results));
    CUBE_CHECK(cube_free(client, out));
    for (int value = 0; value < VALUES; value++)
        for (int row = 0; row < OUT_ROWS; row++)
            for (int column = 0; column < OUT_COLUMNS; column++)
                if (results[value][row][column])
                    printf("v%d %d %d %" PRIx64 "\n", index * VALUES + value, row, column,
                           results[value][row][column]);
}

int main(int count, char **words) {
    cube_client *client;
    cube_tensor inputs[INPUTS];
    const cube_status opened = cube_open(&client, count > 1 ? words[1] : NULL);
    if (opened == CUBE_ERROR_NO_DEVICE)
        return EXIT_NO_DEVICE;
    CUBE_CHECK(opened);
    for (size_t i = 0; i < INPUTS; i++)
        inputs[i] = new_input(client, dtypes[i]);
    for (int index = 0; index < KERNELS; index++)
        run(client, index, inputs);
    CUBE_CHECK(cube_close(client));
}
