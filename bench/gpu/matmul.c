/* cube_matmul against the fastest way that cuBLAS has. Sizes are m x n x k. A layout has a letter
 * for a and one for b: N for row-major, and T for a transposed view.
 *
 * Each side is a graph with one matmul for each set of operands. The sets together are several
 * times L2, so each matmul reads from memory, as a model's layers do. */
#include <cube/kernels.h>

#include "gpu.h"

enum { PAST_THE_CACHE = 256 << 20, MOST_SETS = 128 };

typedef cube_status launcher(cube_client *on, cube_tensor out, cube_tensor a, cube_tensor b);

static matmul_operands sets[MOST_SETS];
static size_t set_count;
static double amount;
static cube_graph *our_graph;
static cube_graph *peer_graph;

static struct {
    cube_graph *graph;
    char name[48];
} variants[MOST_VARIANTS];

static size_t bytes_of(cube_tensor tensor) {
    return cube_elements(tensor) * cube_dtype_size(tensor.dtype);
}

static cube_tensor random_matrix(cube_dtype dtype, size_t rows, size_t columns, char letter) {
    const cube_tensor values = random_tensor(dtype, rows * columns);
    if (letter == 'N')
        return cube_reshape(values, cube_shape(rows, columns));
    return cube_transpose(cube_reshape(values, cube_shape(columns, rows)), 0, 1);
}

static void make_sets(cube_dtype dtype, size_t m, size_t n, size_t k, const char *layout) {
    const cube_dtype result = dtype == CUBE_I8 ? CUBE_I32 : dtype == CUBE_E4M3 ? CUBE_BF16 : dtype;
    set_count = 0;
    for (size_t bytes = 0; bytes < PAST_THE_CACHE; set_count++) {
        if (set_count == MOST_SETS)
            abort();
        matmul_operands *set = &sets[set_count];
        set->out = cube_reshape(empty_tensor(result, m * n), cube_shape(m, n));
        set->a = random_matrix(dtype, m, k, layout[0]);
        set->b = random_matrix(dtype, k, n, layout[1]);
        bytes += bytes_of(set->out) + bytes_of(set->a) + bytes_of(set->b);
    }
}

static void capture_ours(launcher *launch) {
    CUBE_CHECK(cube_graph_begin(client));
    for (size_t i = 0; i < set_count; i++)
        CUBE_CHECK(launch(client, sets[i].out, sets[i].a, sets[i].b));
    CUBE_CHECK(cube_graph_end(client, &our_graph));
}

/* Leaves out the ways that cuBLAS refuses, such as cublasGemmEx for fp8. */
static size_t capture_variants(void) {
    const size_t ways = plan_blas(&sets[0]);
    size_t count = 0;
    for (size_t way = 0; way < ways; way++) {
        if (!blas_matmul(way, &sets[0]))
            continue;
        CUBE_CHECK(cube_graph_begin(client));
        for (size_t i = 0; i < set_count; i++)
            verify("cuBLAS's status", i, blas_matmul(way, &sets[i]), true, 0);
        CUBE_CHECK(cube_graph_end(client, &variants[count].graph));
        (void)snprintf(variants[count++].name, sizeof variants->name,
                       way ? "cuBLAS: cuBLASLt's offer %zu of %zu" : "cuBLAS: cublasGemmEx", way,
                       ways - 1);
    }
    return count;
}

static void replay_ours(void) {
    CUBE_CHECK(cube_graph_replay(client, our_graph));
}

static void replay_peer(void) {
    CUBE_CHECK(cube_graph_replay(client, peer_graph));
}

static contender choose(size_t variant) {
    peer_graph = variants[variant].graph;
    return (contender){variants[variant].name, replay_peer, amount};
}

/* In GB/s, it counts the bytes of b. */
static void compare_on_sets(const char *label, measure unit, launcher *launch) {
    const matmul_operands last = sets[set_count - 1];
    const size_t operations = 2 * cube_elements(last.out) * last.a.shape[1];
    amount = (double)(set_count * (unit == TERAFLOPS ? operations : bytes_of(last.b)));
    capture_ours(launch);
    const contender ours = {label, replay_ours, amount};
    verify_matmul(ours, last.out, last.a, last.b);
    const contender peer = fastest(capture_variants(), choose);
    verify_matmul(peer, last.out, last.a, last.b);
    compare(label, unit, ours, peer);
}

static cube_status library_matmul(cube_client *on, cube_tensor out, cube_tensor a, cube_tensor b) {
    return cube_matmul(on, out, a, b, NULL);
}

static void row(measure unit, cube_dtype dtype, size_t m, size_t n, size_t k, const char *layout) {
    char label[64];
    (void)snprintf(label, sizeof label, "matmul %s %zux%zux%zu %s", cube_dtype_name(dtype), m, n, k,
                   layout);
    make_sets(dtype, m, n, k, layout);
    compare_on_sets(label, unit, library_matmul);
}

BENCHMARK(gpu_matmul_bf16, "cuda") {
    open_blas();
    row(TERAFLOPS, CUBE_BF16, 1024, 1024, 1024, "NN");
    row(TERAFLOPS, CUBE_BF16, 2048, 2048, 2048, "NN");
    row(TERAFLOPS, CUBE_BF16, 4096, 4096, 4096, "NN");
    row(TERAFLOPS, CUBE_BF16, 4096, 4096, 4096, "NT");
    row(TERAFLOPS, CUBE_BF16, 4096, 4096, 4096, "TN");
    row(TERAFLOPS, CUBE_BF16, 4096, 4096, 4096, "TT");
    row(TERAFLOPS, CUBE_BF16, 4104, 4088, 4120, "NN");
    row(TERAFLOPS, CUBE_BF16, 8192, 8192, 8192, "NN");
    row(TERAFLOPS, CUBE_BF16, 8192, 50304, 768, "NN");
}

BENCHMARK(gpu_matmul_8_bits, "cuda") {
    open_blas();
    row(TERAFLOPS, CUBE_E4M3, 8192, 8192, 8192, "NT");
    row(TERAFLOPS, CUBE_I8, 8192, 8192, 8192, "NT");
}

BENCHMARK(gpu_matmul_f32_f64, "cuda") {
    open_blas();
    row(TERAFLOPS, CUBE_F32, 4096, 4096, 4096, "NN");
    row(TERAFLOPS, CUBE_F64, 4096, 4096, 4096, "NN");
}

BENCHMARK(gpu_matmul_few_rows, "cuda") {
    static const size_t sizes[][3] = {{1, 2304, 768},  {1, 768, 3072},  {1, 50257, 768},
                                      {1, 8192, 8192}, {4, 8192, 8192}, {16, 8192, 8192}};
    open_blas();
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        row(GIGABYTES_A_SECOND, CUBE_BF16, sizes[i][0], sizes[i][1], sizes[i][2], "NN");
        row(GIGABYTES_A_SECOND, CUBE_BF16, sizes[i][0], sizes[i][1], sizes[i][2], "NT");
    }
}

BENCHMARK(gpu_tile_matmul, "cuda") {
    open_blas();
    make_sets(CUBE_BF16, 4096, 4096, 4096, "NN");
    compare_on_sets("tile matmul bf16 4096x4096x4096 NN", TERAFLOPS, launch_example_matmul);
    compare_on_sets("tile stream matmul bf16 4096x4096x4096 NN", TERAFLOPS,
                    launch_example_stream_matmul);
    make_sets(CUBE_BF16, 4000, 4040, 4088, "NN");
    compare_on_sets("tile matmul bf16 4000x4040x4088 NN", TERAFLOPS, launch_example_matmul);
    compare_on_sets("tile stream matmul bf16 4000x4040x4088 NN", TERAFLOPS,
                    launch_example_stream_matmul);
}
