/* The CUDA backend where no machine of ours can show it: on a second GPU, with no pools, with late
 * copies and with rare errors. */
#include <pthread.h>

#include "../harness/harness.h"
#include "runtime.h"

#define TRY CUBE_TRY

typedef struct task {
    cube_status (*run)(cube_client *on);
    cube_client *on;
    cube_status status;
    struct CUctx_st *left_current;
} task;

static void *run_task(void *argument) {
    task *self = argument;
    self->status = self->run(self->on);
    self->left_current = current_context;
    return NULL;
}

/* Gives the context that the thread was left with. */
static struct CUctx_st *in_new_thread(cube_status (*run)(cube_client *), cube_client *on) {
    task self = {.run = run, .on = on};
    pthread_t thread;
    ck_assert(!pthread_create(&thread, NULL, run_task, &self) && !pthread_join(thread, NULL));
    ck_assert_int_eq(self.status, CUBE_OK);
    return self.left_current;
}

static cube_status use_everything(cube_client *on) {
    const i32 given = 7;
    i32 back = 0;
    double seconds;
    void *pinned;
    cube_tensor x;
    cube_event *event;
    cube_graph *graph;
    cube_loan *loan;
    TRY(cube_upload(on, &x, CUBE_I32, cube_shape(1), &given));
    TRY(cube_pinned_alloc(on, &pinned, sizeof given));
    TRY(cube_read_async(on, x, pinned, sizeof given));
    TRY(cube_event_create(on, &event));
    TRY(cube_event_record(on, event));
    TRY(cube_event_seconds(on, &seconds, event, event));
    TRY(cube_event_free(on, event));
    TRY(cube_pinned_free(on, pinned));
    TRY(cube_graph_begin(on));
    TRY(cube_graph_end(on, &graph));
    TRY(cube_graph_replay(on, graph));
    TRY(cube_graph_free(on, graph));
    TRY(cube_lend(on, &loan, x, cudaStreamLegacy));
    cube_loan_end(loan);
    TRY(cube_after(on, on));
    TRY(cube_read(on, x, &back, sizeof back));
    TRY(cube_write(on, x, &given, sizeof given));
    TRY(cube_free(on, x));
    TRY(cube_memory_trim(on));
    return back == given ? cube_poll(on) : CUBE_ERROR_INVALID;
}

static cube_status live_on_the_second_gpu(cube_client *on) {
    TRY(cube_open(&on, "cuda:1"));
    TRY(use_everything(on));
    return cube_close(on);
}

TEST(a_client_of_the_second_gpu_makes_no_context_on_the_first) {
    stand_in.primary[0].made = false;
    ck_assert_ptr_null(in_new_thread(live_on_the_second_gpu, NULL));
    ck_assert(!stand_in.primary[0].made && !stand_in.strays);
}

TEST(a_new_thread_gets_the_context_and_any_other_keeps_its_own) {
    struct CUctx_st own = {.device = 0};
    ck_assert_ptr_eq(in_new_thread(use_everything, client), &stand_in.primary[0]);
    current_context = &own;
    const cube_status status = use_everything(client) ?: live_on_the_second_gpu(NULL);
    const bool kept = current_context == &own;
    current_context = NULL;
    OK(status);
    ck_assert(kept && !stand_in.strays);
}

TEST(a_stream_brings_its_context_and_must_be_on_the_device) {
    static struct CUctx_st own = {.device = 1};
    cube_client *other;
    cudaStream_t stream;
    current_context = &own;
    (void)cudaStreamCreateWithFlags(&stream, 0);
    FAILS(CUBE_ERROR_INVALID,
          cube_open_with(&other, &(cube_client_desc){.device = "cuda:0", .stream = stream}),
          "the stream is on cuda:1");
    OK(cube_open_with(&other, &(cube_client_desc){.device = "cuda:1", .stream = stream}));
    in_new_thread(use_everything, other);
    OK(cube_close(other));
    ck_assert(current_context == &own && !stand_in.strays);
    (void)cudaStreamDestroy(stream);
}

TEST(a_gpu_with_no_pools_has_plain_allocations) {
    const int before = stand_in.allocations;
    stand_in.no_pools = true;
    const cube_status status = live_on_the_second_gpu(NULL);
    stand_in.no_pools = false;
    OK(status);
    ck_assert(stand_in.allocations == before && !stand_in.strays);
}

TEST(the_host_buffer_is_free_when_a_write_returns) {
    enum { WRITES = 40 };
    static const size_t sizes[] = {1, 100000, 256 << 10, (256 << 10) + 1};
    for (size_t s = 0; s < sizeof sizes / sizeof *sizes; s++) {
        const size_t bytes = sizes[s];
        const cube_tensor rows = zeros(CUBE_U8, cube_shape(WRITES, bytes));
        u8 *host = scratch(bytes);
        const int waits = stand_in.waits;
        for (int row = 0; row < WRITES; row++)
            OK(cube_write(client, cube_index(rows, 0, row), memset(host, row, bytes), bytes));
        ck_assert(bytes > 1 || stand_in.waits == waits);
        for (int row = 0; row < WRITES; row++) {
            OK(cube_read(client, cube_index(rows, 0, row), host, bytes));
            ck_assert(host[0] == row && host[bytes - 1] == row);
        }
    }
}

TEST(each_error_that_needs_a_new_process_loses_the_device) {
    static const int fatal[] = {214, 226, 700, 702, 710, 714, 715,
                                716, 717, 718, 719, 721, 810, 911};
    for (size_t i = 0; i < sizeof fatal / sizeof *fatal; i++) {
        stand_in.wait_error = (cudaError_t)fatal[i];
        const cube_status status = cube_wait(client);
        stand_in.wait_error = cudaSuccess;
        FAILS(CUBE_ERROR_DEVICE_LOST, status, "until the process ends");
    }
    stand_in.wait_error = cudaErrorCooperativeLaunchTooLarge;
    const cube_status status = cube_wait(client);
    stand_in.wait_error = cudaSuccess;
    FAILS(CUBE_ERROR_DEVICE, status, "failed");
}

static cube_loan *pending_loan;

static cube_status fill(cube_client *on) {
    cube_tensor made;
    return cube_zeros(on, &made, CUBE_U8, cube_shape(1));
}

static cube_status end_loan(cube_client *on) {
    (void)on;
    cube_loan_end(pending_loan);
    return CUBE_OK;
}

TEST(the_legacy_stream_stands_in_for_another_threads_own) {
    cube_client *other;
    OK(cube_open_with(&other,
                      &(cube_client_desc){.device = "cuda", .stream = cudaStreamPerThread}));
    in_new_thread(fill, other);
    ck_assert_ptr_eq(stand_in.last_filled, cudaStreamLegacy);
    OK(fill(other));
    ck_assert_ptr_eq(stand_in.last_filled, cudaStreamPerThread);
    OK(cube_close(other));
    OK(cube_lend(client, &pending_loan, zeros(CUBE_U8, cube_shape(1)), cudaStreamPerThread));
    in_new_thread(end_loan, NULL);
    ck_assert_ptr_eq(stand_in.last_recorded, cudaStreamLegacy);
}

cube_kernel(idle, cube_out(u8, y)) {
    cube_store(y, 0, 0);
}

static struct CUfunc_st function;

static int find_as_cuda_13(void **handle) {
    static struct CUkern_st kernel = {&function};
    *handle = &kernel;
    return cudaSuccess;
}

static int find_as_cuda_12_4(void **handle) {
    *handle = &function;
    return CUBE__FOUND_FUNCTION;
}

static int find_nothing(void **handle) {
    (void)handle;
    return cudaErrorNoKernelImageForDevice;
}

TEST(a_kernel_is_launched_whichever_runtime_finds_it) {
    const cube_tensor y = zeros(CUBE_U8, cube_shape(1));
    cube_kernel kernels[] = {*cube_kernel_ref(idle), *cube_kernel_ref(idle),
                             *cube_kernel_ref(idle)};
    kernels[0].find_gpu_code = find_as_cuda_13;
    kernels[1].find_gpu_code = find_as_cuda_12_4;
    kernels[2].find_gpu_code = find_nothing;
    for (int i = 0; i < 2; i++) {
        OK(cube_launch_ref(client, &kernels[i], ONE_CUBE(1), y));
        ck_assert_int_eq(function.launches, i + 1);
    }
    FAILS(CUBE_ERROR_UNSUPPORTED, cube_launch_ref(client, &kernels[2], ONE_CUBE(1), y), "not built",
          "give nvcc -arch=sm_80");
}

static int find_newer_ptx(void **handle) {
    (void)handle;
    return cudaErrorUnsupportedPtxVersion;
}

TEST(a_library_that_cannot_run_names_its_own_cure) {
    const cube_tensor y = zeros(CUBE_U8, cube_shape(1));
    cube_kernel kernel = *cube_kernel_ref(idle);
    kernel.name = "cube_library_idle";
    for (int has_ptx = 0; has_ptx < 2; has_ptx++) {
        kernel.find_gpu_code = has_ptx ? find_newer_ptx : find_nothing;
        FAILS(CUBE_ERROR_UNSUPPORTED, cube_launch_ref(client, &kernel, ONE_CUBE(1), y),
              "make KERNEL_ARCH=-arch=sm_80");
    }
}
