/* What the instances of mma_levels.cu share. */
#ifndef CUBE_TESTS_MMA_LEVELS_H
#define CUBE_TESTS_MMA_LEVELS_H

#include <math.h>

#include "products.h"

enum { ROWS = 72, COLUMNS = 272, TILE_DEPTH = 45 };

/* Replaces the client, and is false if the CPU lacks the level. */
static inline bool reopen_at(const char *level) {
    char before[32];
    (void)snprintf(before, sizeof before, "%s", getenv("CUBE_SIMD") ? getenv("CUBE_SIMD") : "");
    cube_client *capped = NULL;
    ck_assert_int_eq(setenv("CUBE_SIMD", level, 1), 0);
    const cube_status status = cube_open(&capped, "cpu");
    ck_assert_int_eq(setenv("CUBE_SIMD", before, 1), 0);
    if (status == CUBE_ERROR_INVALID)
        return false;
    OK(status);
    OK(cube_close(client));
    client = capped;
    OK(cube_info(client, &device));
    ck_assert_str_eq(device.isa, level);
    return true;
}

static inline void assign(cube_tensor to, cube_tensor from) {
    const size_t bytes = cube_elements(from) * cube_dtype_size(from.dtype);
    void *host = scratch(bytes);
    OK(cube_read(client, from, host, bytes));
    OK(cube_write(client, to, host, bytes));
}

/* Whole numbers of up to `bits` bits, or any bytes. */
static inline cube_tensor whole_numbers(cube_dtype dtype, size_t rows, size_t columns, layout lie,
                                        int bits) {
    const cube_tensor matrix = random_matrix(dtype, rows, columns, lie);
    number *values = new_numbers(rows * columns);
    for (size_t i = 0; i < rows * columns; i++)
        values[i] = dtype == CUBE_I8 || dtype == CUBE_U8
                        ? decoded(dtype, random_bits() % 256)
                        : held(dtype, (number)(random_bits() % (2U << bits)) - (1 << bits));
    assign(matrix, matrix_of(dtype, values, rows, columns));
    return matrix;
}

static inline void set_element(cube_tensor matrix, size_t row, size_t column, number value) {
    const cube_tensor one = cube_slice(cube_index(matrix, 0, row), 0, column, column + 1);
    assign(one, tensor_of(HERE, matrix.dtype, &value, 1));
}

#define TEST_AT(name, level) \
    TEST(products_are_exact_with_##name) { \
        SKIP_UNLESS(device.backend == CUBE_BACKEND_CPU && reopen_at(level), "it needs " level); \
        cube_local(check_edges)(); \
        cube_local(check_extremes)(); \
    }

#endif
