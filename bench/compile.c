/* What cube adds to nvcc's time. It runs from the root of the tree, with the compiler in $NVCC. */
#include "bench.h"

static void compile(const char *file_and_flags) {
    char command[256];
    (void)snprintf(command, sizeof command,
                   "\"$NVCC\" -O2 -arch=sm_90 -Iinclude -c bench/compile/%s -o /dev/null",
                   file_and_flags);
    if (system(command) != 0) // NOLINT(cert-env33-c): the compiler is what this row times
        exit(EXIT_FAILURE);
}

static void one_kernel(void) {
    compile("one_kernel.cu");
}

static void empty(void) {
    compile("empty.cu");
}

BENCHMARK(compile_time, "cpu") {
    const char *nvcc = getenv("NVCC");
    if (!nvcc || !*nvcc) {
        skip("there is no nvcc");
        return;
    }
    compare("nvcc on a file of one kernel", SECONDS, (contender){.run = one_kernel},
            (contender){"an empty file", empty, 0});
}
