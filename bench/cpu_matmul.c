/* cube_matmul on the CPU against OpenBLAS, on the same number of threads. */
#include <cube/kernels.h>
#include <dlfcn.h>
#include <strings.h>

#include "bench.h"

/* From cblas.h. */
enum { ROW_MAJOR = 101, NOT_TRANSPOSED = 111, TRANSPOSED = 112 };
typedef void blas_gemm(int order, int a_form, int b_form, int m, int n, int k, float alpha,
                       const float *a, int a_pitch, const float *b, int b_pitch, float beta,
                       float *out, int out_pitch);
typedef void blas_gemv(int order, int form, int rows, int columns, float alpha, const float *matrix,
                       int pitch, const float *x, int x_step, float beta, float *y, int y_step);
typedef void blas_threads(int count);
typedef const char *blas_text(void);

static void *library;
static blas_gemm *sgemm;
static blas_gemv *sgemv;
static cube_tensor out;
static cube_tensor a;
static cube_tensor b;

static void *find(const char *name) {
    void *function = dlsym(library, name);
    if (!function) {
        (void)fprintf(stderr, "OpenBLAS has no %s\n", name);
        exit(EXIT_FAILURE);
    }
    return function;
}

static const char *core_name(void) {
    return ((blas_text *)find("openblas_get_corename"))();
}

/* OpenBLAS's cores that use this CPU's widest vectors. NULL means that any will do. */
static const char *const *fit_cores(void) {
#ifdef __x86_64__
    static const char *const avx512[] = {"SkylakeX", "Cooperlake", "SapphireRapids", NULL};
    static const char *const avx2[] = {"Haswell", "Zen", NULL};
    if (__builtin_cpu_supports("avx512vl"))
        return avx512;
    if (__builtin_cpu_supports("avx2"))
        return avx2;
#endif
    return NULL;
}

static bool is_on_fallback(void) {
    const char *const *core = fit_cores();
    while (core && *core && strcasecmp(*core, core_name()) != 0)
        core++;
    return core && !*core;
}

/* On a CPU that is newer than itself, OpenBLAS picks an old core, such as Prescott with SSE3, and
 * some systems set OPENBLAS_CORETYPE to one. It reads that variable as it loads. */
static bool load_openblas(void) {
    /* Or its idle threads would spin through our turn. They still spin between its own calls. */
    (void)setenv("OPENBLAS_THREAD_TIMEOUT", "22", 0);
    library = dlopen("libopenblas.so.0", RTLD_NOW);
    if (library && is_on_fallback()) {
        printf("  OpenBLAS starts on its %s core, so it is asked for another\n", core_name());
        (void)dlclose(library);
        (void)setenv("OPENBLAS_CORETYPE", fit_cores()[0], 1);
        library = dlopen("libopenblas.so.0", RTLD_NOW);
    }
    if (!library)
        return false;
    if (is_on_fallback()) {
        (void)fprintf(stderr, "OpenBLAS stays on its fallback core %s: install one with %s\n",
                      core_name(), fit_cores()[0]);
        exit(EXIT_FAILURE);
    }
    char version[32] = "";
    (void)sscanf(((blas_text *)find("openblas_get_config"))(), "OpenBLAS %31s", version);
    fact("OpenBLAS", "%s, on its %s core", version, core_name());
    sgemm = (blas_gemm *)find("cblas_sgemm");
    sgemv = (blas_gemv *)find("cblas_sgemv");
    ((blas_threads *)find("openblas_set_num_threads"))((int)device.processors);
    return true;
}

static void our_matmul(void) {
    CUBE_CHECK(cube_matmul(client, out, a, b, NULL));
}

static void peer_gemm(void) {
    const int m = (int)a.shape[0];
    const int k = (int)a.shape[1];
    const int n = (int)b.shape[1];
    sgemm(ROW_MAJOR, NOT_TRANSPOSED, NOT_TRANSPOSED, m, n, k, 1, address_of(a), k, address_of(b), n,
          0, address_of(out), n);
}

static void peer_gemv(void) {
    const int k = (int)b.shape[0];
    const int n = (int)b.shape[1];
    sgemv(ROW_MAJOR, TRANSPOSED, k, n, 1, address_of(b), n, address_of(a), 1, 0, address_of(out),
          1);
}

static contender choose(size_t variant) {
    const double operations = 2.0 * (double)(cube_elements(out) * a.shape[1]);
    return variant ? (contender){"OpenBLAS: sgemv", peer_gemv, operations}
                   : (contender){"OpenBLAS: sgemm", peer_gemm, operations};
}

static void row(size_t m, size_t n, size_t k) {
    char label[64];
    a = cube_reshape(random_tensor(CUBE_F32, m * k), cube_shape(m, k));
    b = cube_reshape(random_tensor(CUBE_F32, k * n), cube_shape(k, n));
    out = cube_reshape(empty_tensor(CUBE_F32, m * n), cube_shape(m, n));
    const contender peer = fastest(m == 1 ? 2 : 1, choose);
    const contender ours = {"cube_matmul", our_matmul, peer.amount};
    verify_matmul(ours, out, a, b);
    verify_matmul(peer, out, a, b);
    (void)snprintf(label, sizeof label, "matmul f32 %zux%zux%zu", m, n, k);
    compare(label, GIGAFLOPS, ours, peer);
}

BENCHMARK(cpu_matmul, "cpu") {
    if (!load_openblas()) {
        skip("there is no libopenblas.so.0");
        return;
    }
    row(1024, 1024, 1024);
    row(2048, 2048, 2048);
    row(1, 50257, 768);
}
