/* Softmax and the norms, against a copy. */
#include <cube/kernels.h>

#include "../../examples/kernels/softmax.cu"
#include "gpu.h"

static cube_tensor x, y, weight, bias;

enum kind { SOFTMAX, LAYER_NORM, RMS_NORM };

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
    for (double *host : {given, result, scales, shifts})
        free(host);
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
    run();
    for (const size_t checked : {(size_t)0, x.shape[0] / 3 | 1, x.shape[0] - 1})
        verify_row(wanted, checked);
    snprintf(label, sizeof label, "%s %s, %zu columns", name, cube_dtype_name(x.dtype), x.shape[1]);
    const contender copy = device_copy(x, y);
    compare(label, GIGABYTES_A_SECOND, {"", run, copy.amount}, copy);
}

BENCHMARK(gpu_rows, "cuda") {
    for (const size_t columns : {1024, 4096, 12288, 32768, 50257}) {
        set_up(CUBE_BF16, columns);
        row("softmax", SOFTMAX, [] { CUBE_CHECK(cube_softmax(client, y, x)); });
        row("layer norm", LAYER_NORM,
            [] { CUBE_CHECK(cube_layer_norm(client, y, x, weight, bias, NULL)); });
        row("RMS norm", RMS_NORM, [] { CUBE_CHECK(cube_rms_norm(client, y, x, weight, NULL)); });
    }
}

BENCHMARK(gpu_tile_example, "cuda") {
    for (const cube_dtype dtype : {CUBE_F32, CUBE_BF16}) {
        set_up(dtype, 1024);
        row("ten-line softmax", SOFTMAX, [] {
            CUBE_CHECK(cube_launch(client, softmax, cube_infer(), x,
                                   cube_partition(y, cube_shape(1, 1024))));
        });
    }
}
