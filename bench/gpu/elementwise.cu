/* axpy, GELU and the cost of a launch, against plain CUDA. */
#include "gpu.h"

static const size_t count = 1 << 28;
static const float scale = 0.001F;
static cube_tensor x, y;
static float *raw_x, *raw_y;

contender device_copy(cube_tensor from, cube_tensor to) {
    static void *source, *target;
    static size_t bytes;
    source = address_of(from);
    target = address_of(to);
    bytes = cube_elements(from) * cube_dtype_size(from.dtype);
    return {"a copy",
            [] { check_cuda(cudaMemcpyAsync(target, source, bytes, cudaMemcpyDefault, stream())); },
            2.0 * bytes};
}

static void set_up(cube_dtype dtype, size_t elements) {
    x = random_tensor(dtype, elements);
    y = random_tensor(dtype, elements);
    raw_x = (float *)address_of(x);
    raw_y = (float *)address_of(y);
}

static __global__ void raw_axpy(float a, const float4 *from, float4 *to, size_t vectors) {
    const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i < vectors) {
        const float4 u = from[i];
        const float4 v = to[i];
        to[i] = make_float4(a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w);
    }
}

static void peer_axpy(void) {
    const size_t vectors = y.shape[0] / 4;
    raw_axpy<<<(vectors + 255) / 256, 256, 0, stream()>>>(scale, (float4 *)raw_x, (float4 *)raw_y,
                                                          vectors);
}

static void our_axpy(void) {
    CUBE_CHECK(launch_axpy(scale, x, y));
}

static void our_gelu(void) {
    CUBE_CHECK(launch_gelu(x, y));
}

BENCHMARK(gpu_axpy, "cuda") {
    fact("CUDA", "%d.%d", __CUDACC_VER_MAJOR__, __CUDACC_VER_MINOR__);
    set_up(CUBE_F32, count);
    verify_axpy(our_axpy, scale, x, y);
    verify_axpy(peer_axpy, scale, x, y);
    const contender ours = {"", our_axpy, 12.0 * count};
    compare("axpy f32 2^28", GIGABYTES_A_SECOND, ours, {"CUDA by hand", peer_axpy, 12.0 * count});
}

BENCHMARK(gpu_gelu, "cuda") {
    set_up(CUBE_BF16, count);
    verify_gelu(our_gelu, x, y);
    compare("GELU bf16 2^28", GIGABYTES_A_SECOND, {"", our_gelu, 4.0 * count}, device_copy(x, y));
}

BENCHMARK(gpu_launch, "cuda") {
    set_up(CUBE_F32, 1024);
    verify_axpy(our_axpy, scale, x, y);
    verify_axpy(peer_axpy, scale, x, y);
    compare("a checked launch with 3 arguments", MICROSECONDS, {"", our_axpy, 0},
            {"raw CUDA", peer_axpy, 0});
}
