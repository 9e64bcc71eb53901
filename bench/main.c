/* bench [WORD]: runs the benchmarks whose names hold the word. report/output.py reads what it
 * prints, and describes the lines. */
#include <stdarg.h>
#include <string.h>

#include "bench.h"

enum { MOST_BENCHMARKS = 64 };

static struct {
    const char *name;
    const char *device;
    void (*run)(void);
} benchmarks[MOST_BENCHMARKS];
static size_t benchmark_count;

cube_device_info device;

void add_benchmark(const char *name, const char *device_name, void (*run)(void)) {
    if (benchmark_count == MOST_BENCHMARKS)
        abort();
    benchmarks[benchmark_count].name = name;
    benchmarks[benchmark_count].device = device_name;
    benchmarks[benchmark_count++].run = run;
}

void fact(const char *name, const char *format, ...) {
    va_list values;
    va_start(values, format);
    printf("  %s = ", name);
    vprintf(format, values);
    printf("\n");
    va_end(values);
}

void skip(const char *reason) {
    printf("  skipped: %s\n", reason);
}

void verify(const char *what, size_t index, double actual, double expected, double tolerance) {
    if (fabs(actual - expected) <= tolerance)
        return;
    (void)fprintf(stderr, "%s is wrong at %zu: %.9g, where %.9g is expected\n", what, index, actual,
                  expected);
    exit(EXIT_FAILURE);
}

static void describe_device(void) {
    if (device.backend == CUBE_BACKEND_CUDA) {
        fact("GPU", "%s", device.name);
        return;
    }
    fact("CPU", "%s, %s, %u threads", device.name, device.isa, device.processors);
#ifdef __clang__
    fact("C compiler", "clang %d.%d", __clang_major__, __clang_minor__);
#else
    fact("C compiler", "gcc %d.%d", __GNUC__, __GNUC_MINOR__);
#endif
}

static size_t run_on(const char *name, const char *word) {
    size_t matched = 0;
    for (size_t i = 0; i < benchmark_count; i++) {
        if (strcmp(benchmarks[i].device, name) != 0 || !strstr(benchmarks[i].name, word))
            continue;
        const bool first = matched++ == 0;
        printf("[%s]\n", benchmarks[i].name);
        if (cube_open(&client, name) != CUBE_OK) {
            skip(cube_last_error());
            continue;
        }
        CUBE_CHECK(cube_info(client, &device));
        if (first)
            describe_device();
        benchmarks[i].run();
        CUBE_CHECK(cube_close(client));
    }
    return matched;
}

int main(int argc, char **argv) {
    const char *word = argc > 1 ? argv[1] : "";
    const double start = seconds();
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    const size_t on_gpu = run_on("cuda", word);
    const size_t matched = on_gpu + run_on("cpu", word);
    if (matched > 0) {
        printf("ran %zu of %zu benchmarks in %.0f s\n", matched, benchmark_count,
               seconds() - start);
        return EXIT_SUCCESS;
    }
    (void)fprintf(stderr, "No benchmark's name holds \"%s\". The names are:\n", word);
    for (size_t i = 0; i < benchmark_count; i++)
        (void)fprintf(stderr, "  %s\n", benchmarks[i].name);
    return EXIT_FAILURE;
}
