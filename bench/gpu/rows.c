/* Softmax and the norms, against a copy. */
#include <cube/kernels.h>

#include "gpu.h"

static cube_tensor x, y, weight, bias;

typedef enum kind { SOFTMAX, LAYER_NORM, RMS_NORM } kind;

static double *row_of(cube_tensor tensor) {
    const cube_tensor wide = empty_tensor(CUBE_F64, tensor.shape[0]);
    CUBE_CHECK(cube_copy(client, wide, tensor));
    return (double *)download(wide);
}

static void verify_row(kind wanted, size_t row) {
    const size_t columns = x.shape[1];
    double *given = row_of(cube_index(x, 0, row));
    double *result = row_of(cube_index(y, 0, row));
    double *scales = row_of(weight);
    double *shifts = row_of(bias);
    double mean = 0, sum = 0;
    for (size_t i = 0; i < columns && wanted == LAYER_NORM; i++)
        mean += given[i] / columns;
    for (size_t i = 0; i < columns; i++)
        sum += wanted == SOFTMAX ? exp(given[i]) : (given[i] - mean) * (given[i] - mean) / columns;
    for (size_t i = 0; i < columns; i++) {
        const double normal = (given[i] - mean) / sqrt(sum + 1e-5) * scales[i];
        const double expected =
            wanted == SOFTMAX ? exp(given[i]) / sum : normal + (wanted == LAYER_NORM) * shifts[i];
        verify("a row", i, result[i], expected,
               4e-3 * fabs(expected) + (wanted == SOFTMAX ? 0 : 1e-5));
    }
    free(given);
    free(result);
    free(scales);
    free(shifts);
}

static void set_up(cube_dtype dtype, size_t columns) {
    const size_t rows = (1 << 28) / columns;
    x = cube_reshape(random_tensor(dtype, rows * columns), cube_shape(rows, columns));
    y = cube_reshape(empty_tensor(dtype, rows * columns), cube_shape(rows, columns));
    weight = random_tensor(dtype, columns);
    bias = random_tensor(dtype, columns);
}

static void row(const char *name, kind wanted, void (*run)(void)) {
    char label[64];
    poison(y);
    run();
    verify_row(wanted, 0);
    verify_row(wanted, x.shape[0] / 3 | 1);
    verify_row(wanted, x.shape[0] - 1);
    snprintf(label, sizeof label, "%s %s, %zu columns", name, cube_dtype_name(x.dtype), x.shape[1]);
    const contender copy = device_copy(x, y);
    compare(label, GIGABYTES_A_SECOND, (contender){"", run, copy.amount}, copy);
}

static void softmax(void) {
    CUBE_CHECK(cube_softmax(client, y, x));
}

static void layer_norm(void) {
    CUBE_CHECK(cube_layer_norm(client, y, x, weight, bias, NULL));
}

static void rms_norm(void) {
    CUBE_CHECK(cube_rms_norm(client, y, x, weight, NULL));
}

static void example_softmax(void) {
    CUBE_CHECK(launch_example_softmax(client, y, x));
}

BENCHMARK(gpu_rows, "cuda") {
    static const size_t widths[] = {1024, 4096, 12288, 32768, 50257};
    for (size_t i = 0; i < sizeof widths / sizeof *widths; i++) {
        set_up(CUBE_BF16, widths[i]);
        row("softmax", SOFTMAX, softmax);
        row("layer norm", LAYER_NORM, layer_norm);
        row("RMS norm", RMS_NORM, rms_norm);
    }
}

BENCHMARK(gpu_tile_softmax, "cuda") {
    set_up(CUBE_F32, 1024);
    row("tile softmax", SOFTMAX, example_softmax);
    set_up(CUBE_BF16, 1024);
    row("tile softmax", SOFTMAX, example_softmax);
}
