/* A replayed launch, against one in a graph that CUDA captured by itself. */
#include "gpu.h"

enum { LAUNCHES = 1000, COUNT = 1024 };
static const float scale = 0.001F;
static cube_tensor x, y;
static cube_graph *ours;
static cudaGraphExec_t raw;

static __global__ void small_axpy(float a, const float4 *from, float4 *to, size_t vectors) {
    const size_t i = blockIdx.x * (size_t)blockDim.x + threadIdx.x;
    if (i < vectors) {
        const float4 u = from[i], v = to[i];
        to[i] = make_float4(a * u.x + v.x, a * u.y + v.y, a * u.z + v.z, a * u.w + v.w);
    }
}

static void capture_ours(int launches) {
    CUBE_CHECK(cube_graph_begin(client));
    for (int i = 0; i < launches; i++)
        CUBE_CHECK(launch_axpy(scale, x, y));
    CUBE_CHECK(cube_graph_end(client, &ours));
}

static void capture_raw(int launches) {
    float4 *from = (float4 *)address_of(x), *to = (float4 *)address_of(y);
    cudaGraph_t graph;
    check_cuda(cudaStreamBeginCapture(stream(), cudaStreamCaptureModeGlobal));
    for (int i = 0; i < launches; i++)
        small_axpy<<<1, COUNT / 4, 0, stream()>>>(scale, from, to, COUNT / 4);
    check_cuda(cudaStreamEndCapture(stream(), &graph));
    check_cuda(cudaGraphInstantiate(&raw, graph, 0));
    check_cuda(cudaGraphDestroy(graph));
}

static void replay_ours(void) {
    CUBE_CHECK(cube_graph_replay(client, ours));
}

static void replay_raw(void) {
    check_cuda(cudaGraphLaunch(raw, stream()));
}

BENCHMARK(gpu_graph, "cuda") {
    x = random_tensor(CUBE_F32, COUNT);
    y = random_tensor(CUBE_F32, COUNT);
    for (const int launches : {1, (int)LAUNCHES}) {
        char label[64];
        capture_ours(launches);
        capture_raw(launches);
        if (launches == 1) {
            verify_axpy(replay_ours, scale, x, y);
            verify_axpy(replay_raw, scale, x, y);
        }
        snprintf(label, sizeof label, "replaying a graph of %d", launches);
        compare(label, MICROSECONDS, {"", replay_ours, 0}, {"raw CUDA", replay_raw, 0});
        check_cuda(cudaGraphExecDestroy(raw));
    }
}
