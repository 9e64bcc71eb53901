/* The benchmarks that are other programs. They run from the root of the tree, with the build's
 * folder in $BUILD. */
#include "bench.h"

static void run(const char *command) {
    if (system(command) != 0) // NOLINT(cert-env33-c): the benchmark is another program
        exit(EXIT_FAILURE);
}

/* A benchmark of peers/run.py. */
#define IN_PYTHON(name, device) \
    BENCHMARK(name, device) { \
        run("${PYTHON:-python3} -B bench/peers/run.py \"${BUILD:-build}\" " #name); \
    }

IN_PYTHON(gpu_attention, "cuda")
IN_PYTHON(gpu_models, "cuda")
IN_PYTHON(gpu_training, "cuda")
IN_PYTHON(gpu_serving, "cuda")
IN_PYTHON(gpu_triton, "cuda")
IN_PYTHON(gpu_tiles, "cuda")
IN_PYTHON(gpu_gpt2, "cuda")
IN_PYTHON(cpu_pytorch, "cpu")

BENCHMARK(simulator, "cpu") {
    run("\"${BUILD:-build}/bench/simulator\"");
}
