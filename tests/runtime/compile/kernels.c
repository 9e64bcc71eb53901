/* Kernels from cube_compile behave as any others. */
#include "compiling.h"

TEST(given_types_and_configs_take_the_place_of_the_files) {
    static const char source[] =
        "#include <cube/cube.h>\n#define CUBE_TYPES f32\n#define CUBE_CONFIGS (1)\n"
        "#include CUBE_GENERIC_BEGIN\n"
        "cube_kernel(add, cube_out(T, y), cube_cpu_simd(CUBE_SIMD_PORTABLE)) {\n"
        "    cube_store(y, 0, cube_load(y, 0) + cube_const(0) * FACTOR);\n}\n"
        "#include CUBE_GENERIC_END\n";
    cube_module *module;
    cube_graph *graph;
    start_afresh();
    OK(cube_compile(client, &module, source,
                    WITH("i16, bf16", "(2), (-3)", .defines = LIST("FACTOR=10"))));
    const cube_kernel *add = kernel_of(module, "add");
    const cube_tensor y = TENSOR(CUBE_I16, 1), wide = TENSOR(CUBE_F32, 1);
    OK(cube_launch_ref(client, add, ONE_CUBE(1), y));
    EXPECT(y, 21);
    FAILS(CUBE_ERROR_INVALID, cube_launch_ref(client, add, ONE_CUBE(1), wide),
          "its types are i16, bf16");

    OK(cube_graph_begin(client));
    OK(cube_launch_ref(client, add, ONE_CUBE(1), y, cube_config(-3)));
    OK(cube_graph_end(client, &graph));
    OK(cube_graph_replay(client, graph));
    OK(cube_graph_replay(client, graph));
    EXPECT(y, -39);
    OK(cube_module_free(client, module));
    FAILS(CUBE_ERROR_INVALID, cube_graph_replay(client, graph), "a module", "freed");
}

TEST(a_fault_names_the_users_file_and_line) {
    cube_module *module;
    start_afresh();
    OK(cube_compile(client, &module, PUT("1"), WITH(.name = "my kernels/put.cu")));
    OK(cube_launch_ref(client, kernel_of(module, "put"), ONE_CUBE(2),
                       zeros(CUBE_I32, cube_shape(1))));
    FAILS(CUBE_ERROR_FAULT, cube_wait(client), "my kernels/put.cu:3", "'y'");
}

TEST(a_stream_of_tiles_runs_from_a_file) {
    cube_module *module;
    start_afresh();
    OK(cube_compile_file(client, &module, "tests/data/streamed.cu", NULL));
    const cube_tensor x = counting(CUBE_F16, cube_shape(200, 1), 0),
                      y = zeros(CUBE_F32, cube_shape(1, 1));
    OK(cube_launch_ref(client, kernel_of(module, "gram"), cube_infer(),
                       cube_partition(y, cube_shape(64, 64)), x));
    EXPECT(y, 199 * 200 * 399 / 6.0);
}

static uint32_t bytes_needed(const cube_kernel *kernel) {
    const cube__pool_need *need = kernel->extension.pool_needs[CUBE__BODY_NEED];
    uint32_t sum = need->kept;
    for (int level = 0; level < CUBE__POOL_LEVELS; level++)
        sum += need->levels[level];
    return sum;
}

/* cube export reads the descriptors that nvcc's host pass made. */
TEST(a_cubin_describes_its_kernel_as_the_host_pass_does) {
    cube_module *made, *kept;
    SKIP_UNLESS(device.backend == CUBE_BACKEND_CPU, "once is enough");
    start_afresh();
    const cube_status status =
        cube_compile_file(client, &made, "tests/data/streamed.cu", WITH(.architecture = "sm_90a"));
    SKIP_UNLESS(status != CUBE_ERROR_UNSUPPORTED, "there is no nvcc");
    OK(status);
    OK(cube_module_load(client, &kept, "tests/data/streamed-v2.cubin"));
    const cube_kernel *ours = kernel_of(made, "gram"), *theirs = kernel_of(kept, "gram");
    ck_assert_str_eq(cube_module_symbol(made, 0), cube_module_symbol(kept, 0));
    ck_assert_uint_eq(ours->flags, theirs->flags);
    ck_assert_mem_eq(&ours->argument_bytes, &theirs->argument_bytes,
                     offsetof(cube_kernel, host) - offsetof(cube_kernel, argument_bytes));
    for (size_t i = 0; theirs->parameters[i].name; i++) {
        ck_assert_uint_eq(ours->parameters[i].offset, theirs->parameters[i].offset);
        ck_assert_mem_eq(ours->parameters[i].details, theirs->parameters[i].details,
                         sizeof ours->parameters->details);
    }
    ck_assert_uint_eq(bytes_needed(ours), bytes_needed(theirs));
    ck_assert_uint_eq(ours->extension.pool_needs[0]->spare, theirs->extension.pool_needs[0]->spare);
}

/* The file is saved as Windows saves it. */
TEST(paths_and_defines_stay_text) {
#define ODD "a b'c\"$(touch x);`d`,é"
    cube_module *module;
    start_afresh();
    ck_assert_int_eq(mkdir(in_folder(ODD), S_IRWXU) || mkdir(in_folder(ODD "/in #2"), S_IRWXU), 0);
    write_text(ODD "/near.h", "#define NEAR 100\r\n");
    write_text(ODD "/in #2/far.h", "#define FAR 1000\r\n");
    write_text(ODD "/-o $k.cu", "\xef\xbb\xbf#include \"near.h\"\r\n#include <far.h>\r\n" PUT(
                                    "NEAR + FAR + (int)sizeof TEXT"));
    const cube_compile_options *options =
        WITH(.defines = LIST("TEXT=\"a, 'b' $HOME\""), .folders = LIST(in_folder(ODD "/in #2")));
    OK(cube_compile_file(client, &module, in_folder(ODD "/-o $k.cu"), options));
    expect_put(module, 1113);
    ck_assert_uint_eq(count_files("cube/compiled-1/*"), 1);
}
