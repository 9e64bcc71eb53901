/* The CPU backend against OpenMP loops written with intrinsics, on the same threads. */
#include "bench.h"

#ifdef __x86_64__
#include <immintrin.h>

#define AVX2 __attribute__((target("avx2,fma")))
#define AVX512 __attribute__((target("avx512f")))

/* 256 MiB a tensor, which is past the caches. */
enum { COUNT = 1 << 26 };

/* Threads take this many vectors at a time, so that one which is held up delays no other. */
enum { CHUNK = 1 << 14 };

static const float scale = 0.001F;
static cube_tensor x;
static cube_tensor y;

/* Whether GELU's stores go round the cache, which saves reading y. */
static bool streams;

AVX2 static void axpy_avx2(void) {
    const float *from = address_of(x);
    float *to = address_of(y);
#pragma omp parallel for num_threads(device.processors) schedule(dynamic, CHUNK)
    for (size_t i = 0; i < COUNT; i += 8)
        _mm256_store_ps(to + i, _mm256_fmadd_ps(_mm256_set1_ps(scale), _mm256_load_ps(from + i),
                                                _mm256_load_ps(to + i)));
}

AVX512 static void axpy_avx512(void) {
    const float *from = address_of(x);
    float *to = address_of(y);
#pragma omp parallel for num_threads(device.processors) schedule(dynamic, CHUNK)
    for (size_t i = 0; i < COUNT; i += 16)
        _mm512_store_ps(to + i, _mm512_fmadd_ps(_mm512_set1_ps(scale), _mm512_load_ps(from + i),
                                                _mm512_load_ps(to + i)));
}

AVX2 static inline __m256 exp_avx2(__m256 v) {
    v = _mm256_min_ps(_mm256_max_ps(v, _mm256_set1_ps(-87)), _mm256_set1_ps(88));
    const __m256i whole = _mm256_cvtps_epi32(v * 1.44269504F);
    const __m256 n = _mm256_cvtepi32_ps(whole);
    const __m256 r = v - n * 0.693359375F + n * 2.12194440e-4F;
    const __m256 high = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720));
    const __m256 series = 1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * high)));
    return (__m256)_mm256_add_epi32((__m256i)series, _mm256_slli_epi32(whole, 23));
}

AVX512 static inline __m512 exp_avx512(__m512 v) {
    const __m512 n = _mm512_roundscale_ps(v * 1.44269504F, _MM_FROUND_TO_NEAREST_INT);
    const __m512 r = v - n * 0.693359375F + n * 2.12194440e-4F;
    const __m512 high = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720));
    return _mm512_scalef_ps(1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * high))), n);
}

AVX2 static void gelu_avx2(void) {
    const float *from = address_of(x);
    float *to = address_of(y);
#pragma omp parallel for num_threads(device.processors) schedule(dynamic, CHUNK)
    for (size_t i = 0; i < COUNT; i += 8) {
        const __m256 v = _mm256_load_ps(from + i);
        const __m256 result = v / (1 + exp_avx2(v * (-1.59576912F - 0.0713548163F * v * v)));
        if (streams)
            _mm256_stream_ps(to + i, result);
        else
            _mm256_store_ps(to + i, result);
    }
}

AVX512 static void gelu_avx512(void) {
    const float *from = address_of(x);
    float *to = address_of(y);
#pragma omp parallel for num_threads(device.processors) schedule(dynamic, CHUNK)
    for (size_t i = 0; i < COUNT; i += 16) {
        const __m512 v = _mm512_load_ps(from + i);
        const __m512 result = v / (1 + exp_avx512(v * (-1.59576912F - 0.0713548163F * v * v)));
        if (streams)
            _mm512_stream_ps(to + i, result);
        else
            _mm512_store_ps(to + i, result);
    }
}

/* In both lists, the second half needs AVX-512. */
static contender choose_axpy(size_t variant) {
    static const contender variants[] = {{"OpenMP by hand: AVX2", axpy_avx2, 12.0 * COUNT},
                                         {"OpenMP by hand: AVX-512", axpy_avx512, 12.0 * COUNT}};
    return variants[variant];
}

static contender choose_gelu(size_t variant) {
    static const contender variants[] = {
        {"OpenMP by hand: AVX2", gelu_avx2, 8.0 * COUNT},
        {"OpenMP by hand: AVX2, streaming stores", gelu_avx2, 8.0 * COUNT},
        {"OpenMP by hand: AVX-512", gelu_avx512, 8.0 * COUNT},
        {"OpenMP by hand: AVX-512, streaming stores", gelu_avx512, 8.0 * COUNT}};
    streams = variant % 2;
    return variants[variant];
}

static size_t usable(size_t variants) {
    return __builtin_cpu_supports("avx512f") ? variants : variants / 2;
}

static void vector_axpy(void) {
    CUBE_CHECK(launch_axpy(scale, x, y));
}

static void plain_axpy(void) {
    CUBE_CHECK(launch_plain_axpy(scale, x, y));
}

static void our_gelu(void) {
    CUBE_CHECK(launch_gelu(x, y));
}

static bool set_up(void) {
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma")) {
        skip("the peer needs AVX2");
        return false;
    }
    x = random_tensor(CUBE_F32, COUNT);
    y = random_tensor(CUBE_F32, COUNT);
    return true;
}

BENCHMARK(cpu_axpy, "cpu") {
    if (!set_up())
        return;
    const contender peer = fastest(usable(2), choose_axpy);
    verify_axpy(peer.run, scale, x, y);
    verify_axpy(plain_axpy, scale, x, y);
    verify_axpy(vector_axpy, scale, x, y);
    compare("axpy f32 2^26, one element a unit", GIGABYTES_A_SECOND,
            (contender){"", plain_axpy, peer.amount}, peer);
    compare("axpy f32 2^26, vectors", GIGABYTES_A_SECOND, (contender){"", vector_axpy, peer.amount},
            peer);
}

BENCHMARK(cpu_gelu, "cpu") {
    if (!set_up())
        return;
    const contender peer = fastest(usable(4), choose_gelu);
    verify_gelu(our_gelu, x, y);
    verify_gelu(peer.run, x, y);
    compare("GELU f32 2^26", GIGABYTES_A_SECOND, (contender){"", our_gelu, peer.amount}, peer);
}

#endif
