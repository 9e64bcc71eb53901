/* Reductions, a scan and a byte histogram, against CUB. */
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cube/kernels.h>

#include "../../examples/kernels/count_bytes.cu"
#include "gpu.h"

static cube_tensor input, result;
static void *raw_input, *raw_result, *workspace;
static size_t workspace_bytes;

static void our_sum(void) {
    CUBE_CHECK(cube_reduce(client, result, input, CUBE_SUM, 0));
}

static void our_argmax(void) {
    CUBE_CHECK(cube_reduce(client, result, input, CUBE_ARGMAX, 0));
}

static void our_scan(void) {
    CUBE_CHECK(cube_scan(client, result, input, CUBE_SUM, 0, false));
}

static void peer_argmax(void) {
    static float *const largest = (float *)address_of(empty_tensor(CUBE_F32, 1));
    check_cuda(cub::DeviceReduce::ArgMax(workspace, workspace_bytes, (const float *)raw_input,
                                         largest, (int64_t *)raw_result, input.shape[0], stream()));
}

static void peer_scan(void) {
    check_cuda(cub::DeviceScan::InclusiveSum(workspace, workspace_bytes, (const float *)raw_input,
                                             (float *)raw_result, (int)input.shape[0], stream()));
}

static void peer_sum(void) {
    check_cuda(cub::DeviceReduce::Sum(workspace, workspace_bytes, (const float *)raw_input,
                                      (float *)raw_result, (int)input.shape[0], stream()));
}

static void our_histogram(void) {
    check_cuda(cudaMemsetAsync(raw_result, 0, 256 * sizeof(u64), stream()));
    CUBE_CHECK(launch_count_bytes(client, result, input));
}

static void peer_histogram(void) {
    check_cuda(cub::DeviceHistogram::HistogramEven(workspace, workspace_bytes,
                                                   (const u8 *)raw_input, (u32 *)raw_result, 257, 0,
                                                   256, (int)input.shape[0], stream()));
}

/* With no workspace, a CUB call only says how much it needs. */
static void set_up(cube_tensor given, cube_tensor answer, void (*peer)(void)) {
    input = given;
    result = answer;
    raw_input = address_of(input);
    raw_result = address_of(result);
    workspace = NULL;
    peer();
    workspace = address_of(empty_tensor(CUBE_U8, workspace_bytes));
}

/* Runs one side on a poisoned result, and gives a copy of that, which the caller frees. */
static void *result_of(void (*run)(void)) {
    poison(result);
    run();
    return download(result);
}

BENCHMARK(gpu_sum, "cuda") {
    const size_t count = 1 << 28;
    set_up(random_tensor(CUBE_F32, count), empty_tensor(CUBE_F32, 1), peer_sum);
    f32 *given = (f32 *)download(input);
    double expected = 0;
    for (size_t i = 0; i < count; i++)
        expected += given[i];
    free(given);
    for (const auto run : {our_sum, peer_sum}) {
        f32 *total = (f32 *)result_of(run);
        verify(run == our_sum ? "the sum" : "CUB's sum", 0, *total, expected, 0.1);
        free(total);
    }
    compare("sum f32 2^28", GIGABYTES_A_SECOND, {"", our_sum, 4.0 * count},
            {"CUB", peer_sum, 4.0 * count});
}

BENCHMARK(gpu_argmax, "cuda") {
    const size_t count = 1 << 28;
    set_up(random_tensor(CUBE_F32, count), empty_tensor(CUBE_I64, 1), peer_argmax);
    f32 *given = (f32 *)download(input);
    size_t expected = 0;
    for (size_t i = 0; i < count; i++)
        expected = given[i] > given[expected] ? i : expected;
    free(given);
    for (const auto run : {our_argmax, peer_argmax}) {
        i64 *place = (i64 *)result_of(run);
        verify(run == our_argmax ? "argmax" : "CUB's argmax", 0, *place, expected, 0);
        free(place);
    }
    compare("argmax f32 2^28", GIGABYTES_A_SECOND, {"", our_argmax, 4.0 * count},
            {"CUB", peer_argmax, 4.0 * count});
}

BENCHMARK(gpu_scan, "cuda") {
    const size_t count = 1 << 28;
    set_up(random_tensor(CUBE_F32, count), empty_tensor(CUBE_F32, count), peer_scan);
    f32 *given = (f32 *)download(input);
    for (const auto run : {our_scan, peer_scan}) {
        /* CUB carries an f32 through some 40,000 tiles, and each may round it by 0.002. */
        const double tolerance = run == our_scan ? 0.1 : 2;
        f32 *sums = (f32 *)result_of(run);
        double expected = 0;
        for (size_t i = 0; i < count; i++)
            verify(run == our_scan ? "the scan" : "CUB's scan", i, sums[i], expected += given[i],
                   tolerance);
        free(sums);
    }
    free(given);
    compare("scan f32 2^28", GIGABYTES_A_SECOND, {"", our_scan, 8.0 * count},
            {"CUB", peer_scan, 8.0 * count});
}

/* CUB counts in u32, which is its quickest. A copy shows how near both are to memory's speed. */
BENCHMARK(gpu_histogram, "cuda") {
    const size_t count = 1 << 30;
    set_up(random_tensor(CUBE_U8, count), empty_tensor(CUBE_U64, 256), peer_histogram);
    u8 *given = (u8 *)download(input);
    u64 expected[256] = {0};
    for (size_t i = 0; i < count; i++)
        expected[given[i]]++;
    u64 *counts = (u64 *)result_of(our_histogram);
    u32 *peer_counts = (u32 *)result_of(peer_histogram);
    for (size_t byte = 0; byte < 256; byte++) {
        verify("the histogram", byte, counts[byte], expected[byte], 0);
        verify("CUB's histogram", byte, peer_counts[byte], expected[byte], 0);
    }
    free(given);
    free(counts);
    free(peer_counts);
    const contender ours = {"", our_histogram, 1.0 * count};
    compare("byte histogram 2^30", GIGABYTES_A_SECOND, ours, {"CUB", peer_histogram, ours.amount});
    compare("byte histogram 2^30", GIGABYTES_A_SECOND, ours,
            device_copy(input, empty_tensor(CUBE_U8, count)));
}
