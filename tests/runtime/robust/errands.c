#include "errands.h"

#include <cube/signature.h>

#include "../harness/ration.h"

cube_extern(sum_into);
cube_extern(negate);

enum { UNITS = 4, COUNT = 8, TOTAL = COUNT * (COUNT + 1) / 2 };
static const i32 numbers[COUNT] = {1, 2, 3, 4, 5, 6, 7, 8};

#define SUM(on, total, x) \
    cube_launch(on, sum_into, cube_grid(cube_xyz(COUNT / UNITS), cube_xyz(UNITS)), x, total)

static cube_status is(long actual, long expected) {
    return actual == expected ? CUBE_OK
                              : cube_fail(CUBE_ERROR_INVALID, "%ld is not %ld", actual, expected);
}

static cube_status start(cube_client *on, cube_tensor *x, cube_tensor *total) {
    TRY(cube_upload(on, x, CUBE_I32, cube_shape(COUNT), numbers));
    return cube_zeros(on, total, CUBE_I32, cube_shape(1));
}

static cube_status finish(cube_client *on, cube_tensor x, cube_tensor total, i32 expected) {
    i32 actual;
    TRY(cube_read(on, total, &actual, sizeof actual));
    TRY(cube_free(on, x));
    TRY(cube_free(on, total));
    return is(actual, expected);
}

static cube_status launch(cube_client *on) {
    cube_tensor x, total;
    TRY(start(on, &x, &total));
    TRY(SUM(on, total, x));
    return finish(on, x, total, TOTAL);
}

static cube_status copy_views(cube_client *on) {
    cube_tensor large, x;
    i32 back[COUNT];
    TRY(cube_empty(on, &large, CUBE_U8, cube_shape(4 << 20)));
    TRY(cube_empty(on, &x, CUBE_I32, cube_shape(2, COUNT / 2)));
    TRY(cube_write(on, cube_transpose(x, 0, 1), numbers, sizeof numbers));
    TRY(cube_read(on, cube_transpose(x, 0, 1), back, sizeof back));
    TRY(cube_free(on, large));
    TRY(cube_free(on, x));
    TRY(cube_memory_trim(on));
    return is(memcmp(back, numbers, sizeof back), 0);
}

static cube_status copy_pinned(cube_client *on) {
    cube_tensor x, total;
    cube_event *done;
    i32 *host;
    TRY(start(on, &x, &total));
    TRY(cube_event_create(on, &done));
    TRY(cube_pinned_alloc(on, (void **)&host, sizeof *host));
    TRY(SUM(on, total, x));
    TRY(cube_read_async(on, total, host, sizeof *host));
    TRY(cube_event_record(on, done));
    TRY(cube_event_wait(on, done));
    TRY(is(*host, TOTAL));
    TRY(cube_event_free(on, done));
    TRY(cube_pinned_free(on, host));
    return finish(on, x, total, TOTAL);
}

static cube_status replay(cube_client *on) {
    cube_tensor x, total, inner;
    cube_graph *graph;
    TRY(start(on, &x, &total));
    TRY(cube_graph_begin(on));
    cube_status status = cube_zeros(on, &inner, CUBE_I32, cube_shape(COUNT));
    if (status == CUBE_OK)
        status = SUM(on, total, inner);
    if (status == CUBE_OK)
        status = SUM(on, total, x);
    if (status == CUBE_OK)
        status = cube_free(on, inner);
    TRY(cube_graph_end(on, &graph));
    TRY(status);
    TRY(cube_graph_replay(on, graph));
    TRY(cube_graph_replay(on, graph));
    TRY(cube_graph_free(on, graph));
    return finish(on, x, total, 2 * TOTAL);
}

static void end_loan(void *loan) {
    cube_loan_end(loan);
}

static cube_status lend_and_adopt(cube_client *on) {
    cube_tensor x, total, adopted;
    cube_loan *loan;
    void *data;
    TRY(start(on, &x, &total));
    TRY(cube_data(on, x, &data));
    TRY(cube_lend(on, &loan, x, NULL));
    const cube_status status =
        cube_adopt(on, &adopted, CUBE_I32, cube_shape(COUNT), NULL, data, end_loan, loan);
    if (status != CUBE_OK)
        cube_loan_end(loan);
    TRY(status);
    TRY(cube_free(on, x));
    TRY(SUM(on, total, adopted));
    return finish(on, adopted, total, TOTAL);
}

static cube_status tune(cube_client *on) {
    const cube_tune_options options = {.seconds = 0.0001, .retune = true, .memory_only = true};
    cube_tune_result best;
    cube_tensor x, y;
    TRY(start(on, &x, &y));
    TRY(cube_tune(on, &best, &options, negate, cube_over(1), x, y));
    TRY(cube_launch(on, negate, best.grid, x, y, best.config));
    return finish(on, x, y, -1);
}

static cube_status load_modules(cube_client *on) {
    static const char *const paths[] = {"tests/data/exported-v1.cubin", "tests/data/axpy.cubin"};
    if (ON_OPENCL || (device.backend == CUBE_BACKEND_CUDA && strcmp(device.isa, "sm_90") != 0))
        return CUBE_OK;
    for (size_t i = 0; i < sizeof paths / sizeof *paths; i++) {
        cube_module *module;
        const cube_kernel *kernel;
        TRY(cube_module_load(on, &module, paths[i]));
        TRY(cube_module_kernel(on, &kernel, module, cube_module_symbol(module, 0)));
        TRY(cube_module_free(on, module));
    }
    return CUBE_OK;
}

static cube_status write_signature(const cube_signature *signature, const char *symbol) {
    char *mangled = NULL, *line = NULL, *json = NULL;
    cube_status status = cube_signature_mangle(&mangled, signature);
    if (status == CUBE_OK)
        status = cube_signature_describe(&line, signature);
    if (status == CUBE_OK)
        status = cube_signature_json(&json, signature);
    if (status == CUBE_OK)
        status = is(strcmp(mangled, symbol), 0);
    rationed_free(mangled);
    rationed_free(line);
    rationed_free(json);
    return status;
}

static cube_status read_signature(cube_client *on) {
    static const char symbol[] = "k_Kt2_A1f32_1l0_g0_A1f32_1l0_g0_T2Si32I42";
    cube_signature *signature;
    (void)on;
    TRY(cube_signature_demangle(&signature, symbol, NULL));
    const cube_status status = write_signature(signature, symbol);
    cube_signature_free(signature);
    return status;
}

const errand errands[] = {{"launch", launch, false},
                          {"copy_views", copy_views, false},
                          {"copy_pinned", copy_pinned, false},
                          {"replay", replay, true},
                          {"lend_and_adopt", lend_and_adopt, false},
                          {"tune", tune, false},
                          {"load_modules", load_modules, false},
                          {"read_signature", read_signature, false},
                          {NULL, NULL, false}};

cube_status open_another(cube_client **another) {
    return cube_open_with(another, &(cube_client_desc){.device = device.device, .threads = 2});
}
