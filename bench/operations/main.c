/* Prints the time of each operation on one thread of the CPU, at each level of SIMD that it has. */
#include <string.h>

#include "../common.h"
#include "operations.h"

enum { MOST_OPERATIONS = 512, ROUNDS = 15, LAUNCHES = 4 };

/* Beside intrinsics, a kernel passes over its rows many times, so that its launch counts for
 * little.
 */
enum { PASSES = 32, TURNS = 8 };

static operation operations[MOST_OPERATIONS];
static size_t operation_count;

void add_operation(operation row) {
    if (operation_count == MOST_OPERATIONS)
        abort();
    operations[operation_count++] = row;
}

/* The fewest nanoseconds that the statement takes. */
#define LEAST_TIME(...) \
    __extension__({ \
        double least = INFINITY; \
        for (int round = 0; round < ROUNDS; round++) { \
            const double start = seconds(); \
            for (int launch = 0; launch < LAUNCHES; launch++) \
                __VA_ARGS__; \
            least = fmin(least, 1e9 * (seconds() - start) / LAUNCHES); \
        } \
        least; \
    })

/* Random values from 1 to 100, which every operation takes. */
static cube_tensor random_matrix(cube_dtype dtype, uint64_t stream) {
    static char host[ELEMENTS * sizeof(f64)];
    for (size_t i = 0; i < ELEMENTS; i++) {
        const f32 value = 1 + 99 * cube_random_uniform(1, stream, i)[0];
#define SET_IF(Type) \
    if (dtype == cube_dtype_of(Type)) \
    ((Type *)host)[i] = cube_cast(Type, value)
        SET_IF(f64);
        SET_IF(f32);
        SET_IF(bf16);
        SET_IF(f16);
        SET_IF(i32);
        SET_IF(i8);
        if (dtype == cube_dtype_of(q8_block)) {
            ((q8_block *)host)[i / 32].scale = cube_cast(f16, value);
            ((q8_block *)host)[i / 32].values[i % 32] = cube_cast(i8, value);
        }
    }
    cube_tensor made;
    const size_t columns = dtype == cube_dtype_of(q8_block) ? COLUMNS / 32 : COLUMNS;
    CUBE_CHECK(cube_upload(client, &made, dtype, cube_shape(ROWS, columns), host));
    return made;
}

static double time_of(const operation *row) {
    const cube_tensor y = random_matrix(row->dtype, 0);
    const cube_tensor x = random_matrix(row->dtype, 1);
    const cube_tensor z = random_matrix(row->dtype, 2);
    if (row->lanes)
        return LEAST_TIME(
            CUBE_CHECK(cube_launch_ref(client, *row->kernel, cube_over(ELEMENTS / row->lanes), y, x,
                                       z, cube_config(row->lanes))));
    return LEAST_TIME(
        CUBE_CHECK(cube_launch_ref(client, *row->kernel, cube_blocks(ROWS / TILE_ROWS), y, x, z)));
}

static const operation *find(const cube_kernel *const *kernel, cube_dtype dtype, size_t lanes) {
    for (const operation *row = operations; row < operations + operation_count; row++)
        if (row->kernel == kernel && (!dtype || (row->dtype == dtype && row->lanes == lanes)))
            return row;
    return NULL;
}

/* A column for each type and each of `count` lengths of vector. */
static void print_table(const char *title, const size_t *lengths, size_t count) {
    static const cube_dtype dtypes[] = {CUBE_F32, CUBE_BF16, CUBE_F16, CUBE_I32, CUBE_I8, CUBE_F64};
    const size_t columns = count * (sizeof dtypes / sizeof *dtypes);
    printf("  %-18s", title);
    for (size_t i = 0; i < columns; i++)
        printf(count > 1 ? " %4s x%-2zu" : " %8s", cube_dtype_name(dtypes[i / count]),
               lengths[i % count]);
    for (const operation *row = operations; row < operations + operation_count; row++) {
        if (row != find(row->kernel, CUBE_NO_DTYPE, 0) || !row->lanes != !lengths[0])
            continue;
        printf("\n    %-16s", row->name);
        for (size_t i = 0; i < columns; i++) {
            const operation *cell = find(row->kernel, dtypes[i / count], lengths[i % count]);
            if (cell)
                printf(" %8.2f", time_of(cell) / ELEMENTS);
            else
                printf(" %8s", "");
        }
    }
    printf("\n");
}

static void print_duel(const duel *both) {
    const cube_tensor ours = random_matrix(CUBE_F32, 0);
    const cube_tensor theirs = random_matrix(CUBE_F32, 0);
    const cube_tensor x = random_matrix(both->from, 1);
    const cube_tensor z = random_matrix(CUBE_F32, 2);
    float *const found = address_of(ours), *const expected = address_of(theirs);
    const void *const given = address_of(x), *const factors = address_of(z);
    const size_t passes = both->each == COLUMNS ? PASSES : 1;
    const cube_grid grid = cube_over(passes * ELEMENTS / both->each);
    CUBE_CHECK(cube_launch_ref(client, *both->kernel, grid, ours, x, z));
    both->by_hand(expected, given, factors);
    for (size_t i = 0; i < ELEMENTS; i++)
        if (!(fabsf(found[i] - expected[i]) <= 1e-5F * expected[i])) {
            (void)fprintf(stderr, "%s gives %g at %zu, and not %g\n", both->name, found[i], i,
                          expected[i]);
            exit(EXIT_FAILURE);
        }

    /* Where an output lies changes its speed, so both write the same one. */
    double time = INFINITY, peer = INFINITY;
    for (int turn = 0; turn < TURNS; turn++) {
        time = fmin(
            time, LEAST_TIME(CUBE_CHECK(cube_launch_ref(client, *both->kernel, grid, ours, x, z))) /
                      (double)passes);
        peer = fmin(peer, LEAST_TIME(both->by_hand(found, given, factors)));
    }
    printf("    %-22s %6.2f, %.2f times the time of intrinsics\n", both->name, time / ELEMENTS,
           time / peer);
}

static void print_level(const char *compiler, const char *level) {
    printf("[%s, %s] ns an element\n", compiler, level);
    print_table("vectors", (const size_t[]){8, 16}, 2);
    print_table("tiles", (const size_t[]){0}, 1);
    for (const duel *both = duels; both->name && strcmp(level, "avx2") == 0; both++)
        print_duel(both);
    const cube_tensor y = random_matrix(CUBE_F32, 0);
    const cube_tensor x = random_matrix(CUBE_F32, 1);
    const double time =
        LEAST_TIME(CUBE_CHECK(cube_launch(client, sum_in_cube, cube_over(ELEMENTS), y, x)));
    printf("    cube_block_sum of 256 units: %.1f us\n", 1e-3 * time * 256 / ELEMENTS);
}

/* The argument names the compiler that built the kernels. */
int main(int argc, char **argv) {
    const char *compiler = argc > 1 ? argv[1] : "cc";
    static const char *const levels[] = {"portable", "avx2", "avx512"};
    (void)setenv("CUBE_THREADS", "1", 1);
    for (size_t i = 0; i < sizeof levels / sizeof *levels; i++) {
        (void)setenv("CUBE_SIMD", levels[i], 1);
        if (cube_open(&client, "cpu") != CUBE_OK) {
            printf("[%s, %s] skipped: %s\n", compiler, levels[i], cube_last_error());
            continue;
        }
        print_level(compiler, levels[i]);
        CUBE_CHECK(cube_close(client));
    }
    return EXIT_SUCCESS;
}
