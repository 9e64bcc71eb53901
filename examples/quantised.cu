/* A matrix of 4-bit weights times a vector, on the best device, verified and timed. */
#include <string.h>
#include <time.h>

#include "kernels/q4_matvec.cu"

enum { COLUMNS = 4096, BLOCKS = COLUMNS / Q4_WEIGHTS, REPEATS = 10, SEED = 1 };

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void *allocate(size_t bytes) {
    void *memory = malloc(bytes);
    if (!memory) {
        perror("quantised");
        exit(EXIT_FAILURE);
    }
    return memory;
}

static q4_block random_block(size_t i) {
    q4_block block = {cube_cast(f16, cube_random_uniform(SEED, 1, i)[0] - 0.5F), {0}};
    const cube_vec(u32, 4) bits = cube_philox(SEED, 2, i);
    memcpy(block.bytes, &bits, sizeof block.bytes);
    return block;
}

/* x is rounded to a 127th of each block's largest, and those errors add up at random. */
static bool row_is_right(const q4_block *row, const f32 *x, f32 actual) {
    double sum = 0;
    double squares = 0;
    for (size_t block = 0; block < BLOCKS; block++, x += Q4_WEIGHTS) {
        const u8 *bytes = row[block].bytes;
        const double scale = cube_cast(f64, row[block].scale);
        for (int j = 0; j < Q4_WEIGHTS; j++) {
            const int nibble = j < 16 ? bytes[j] & 15 : bytes[j - 16] >> 4;
            const double term = scale * (nibble - 8) * x[j];
            sum += term;
            squares += term * term;
        }
    }
    return fabs(actual - sum) <= 0.05 * sqrt(squares);
}

int main(void) {
    cube_client *client;
    cube_device_info info;
    CUBE_CHECK(cube_open(&client, NULL));
    CUBE_CHECK(cube_info(client, &info));
    const size_t rows = info.backend == CUBE_BACKEND_CUDA  ? 131072
                        : info.backend == CUBE_BACKEND_CPU ? 8192
                                                           : 32;
    const size_t bytes = rows * BLOCKS * sizeof(q4_block);

    static f32 host_x[COLUMNS];
    q4_block *host_weights = (q4_block *)allocate(bytes);
    f32 *host_y = (f32 *)allocate(rows * sizeof(f32));
    for (size_t i = 0; i < COLUMNS; i++)
        host_x[i] = cube_random_normal(SEED, 0, i)[0];
    for (size_t i = 0; i < rows * BLOCKS; i++)
        host_weights[i] = random_block(i);

    cube_tensor weights;
    cube_tensor x;
    cube_tensor y;
    CUBE_CHECK(cube_upload(client, &weights, cube_dtype_of(q4_block), cube_shape(rows, BLOCKS),
                           host_weights));
    CUBE_CHECK(cube_upload(client, &x, CUBE_F32, cube_shape(COLUMNS), host_x));
    CUBE_CHECK(cube_empty(client, &y, CUBE_F32, cube_shape(rows)));
    CUBE_CHECK(launch_q4_matvec(client, y, weights, x));
    CUBE_CHECK(cube_read(client, y, host_y, rows * sizeof(f32)));

    const double start = seconds();
    for (int i = 0; i < REPEATS; i++)
        CUBE_CHECK(launch_q4_matvec(client, y, weights, x));
    CUBE_CHECK(cube_wait(client));
    const double elapsed = (seconds() - start) / REPEATS;

    size_t wrong = 0;
    for (size_t row = 0; row < rows; row++)
        wrong += !row_is_right(host_weights + row * BLOCKS, host_x, host_y[row]);
    printf("Q4_0 matrix times vector on %s (%s)\n", info.device, info.name);
    printf("  %zu x %d weights %8.1f GB/s  %s\n", rows, COLUMNS, 1e-9 * (double)bytes / elapsed,
           wrong ? "WRONG" : "verified");
    CUBE_CHECK(cube_close(client));
    free(host_weights);
    free(host_y);
    return wrong ? EXIT_FAILURE : EXIT_SUCCESS;
}
