/* Checks a matmul on a sample of its rows and columns. */
#include <cube/kernels.h>

#include "bench.h"

enum { SAMPLES = 8 };

/* Entries spread evenly along an axis, and ending with the last. */
static cube_tensor sampled(cube_tensor matrix, int axis) {
    const size_t extent = matrix.shape[axis];
    const size_t step = (extent - 1) / (SAMPLES - 1);
    if (step == 0)
        return matrix;
    matrix = cube_slice(matrix, axis, extent - 1 - step * (SAMPLES - 1), extent);
    matrix.shape[axis] = SAMPLES;
    matrix.strides[axis] *= step;
    return matrix;
}

double *as_doubles(cube_tensor matrix) {
    const cube_tensor wide = empty_tensor(CUBE_F64, cube_elements(matrix));
    CUBE_CHECK(cube_copy(client, cube_reshape(wide, cube_shape_of(matrix)), matrix));
    double *host = download(wide);
    CUBE_CHECK(cube_free(client, wide));
    return host;
}

/* The error allowed in a sum, as a share of its terms' magnitudes. cuBLAS may round partial sums
 * of a narrow type. */
static double share_allowed(cube_dtype dtype) {
    return dtype == CUBE_I8 ? 0 : dtype == CUBE_F64 ? 1e-14 : dtype == CUBE_F32 ? 1e-6 : 0x1p-11;
}

void verify_matmul(contender side, cube_tensor out, cube_tensor a, cube_tensor b) {
    const cube_tensor corner = sampled(sampled(out, 0), 1);
    poison(corner);
    side.run();

    const size_t depth = a.shape[1];
    const size_t across = corner.shape[1];
    double *rows = as_doubles(sampled(a, 0));
    double *columns = as_doubles(sampled(b, 1));
    double *result = as_doubles(corner);
    for (size_t at = 0; at < cube_elements(corner); at++) {
        double sum = 0;
        double magnitude = 0;
        for (size_t i = 0; i < depth; i++) {
            const double term = rows[at / across * depth + i] * columns[i * across + at % across];
            sum += term;
            magnitude += fabs(term);
        }
        const double rounding = out.dtype == CUBE_BF16 ? 0x1p-8 * fabs(sum) : 0;
        verify(side.name, at, result[at], sum, rounding + share_allowed(a.dtype) * magnitude);
    }
    free(rows);
    free(columns);
    free(result);
}
