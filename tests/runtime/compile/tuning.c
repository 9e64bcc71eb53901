/* Tuning a module's kernel, and a space of configs. */
#include "compiling.h"

/* The constant is how long it dawdles, which must dwarf a wait on a busy machine. 0 does not
 * compile. */
static const char source[] =
    "#include <cube/cube.h>\n#define CUBE_CONFIGS (20000), (1)\n#include CUBE_GENERIC_BEGIN\n"
    "#if cube_const(0) == 0\n#error no zero\n#endif\n"
    "#ifdef CUBE_SIM\n#define TIMES 1\n#else\n#define TIMES 200\n#endif\n"
    "cube_kernel(dawdle, cube_out(u32, y), cube_cpu_simd(CUBE_SIMD_PORTABLE)) {\n"
    "    for (int i = 0; i < TIMES * cube_const(0); i++)\n"
    "        cube_atomic_max(y, 0, 7u);\n}\n"
    "#include CUBE_GENERIC_END\n";

static void note_verdict(const cube_tune_report *report, void *context) {
    char *notes = context;
    (void)snprintf(notes + strlen(notes), 400, "%d %s%s;", (int)report->row.constants[0],
                   cube_tune_verdict_name(report->verdict),
                   strstr(report->reason, "no zero") ? " no zero" : "");
}

static void skip_threes(cube_tune_row *row, void *context) {
    (void)context;
    row->skip = row->constants[0] == 3;
}

TEST(a_modules_kernel_is_tuned_and_its_answer_outlives_it) {
    const cube_tune_options options = {.seconds = 0.02};
    const cube_tensor y = zeros(CUBE_U32, cube_shape(1));
    cube_tune_result best;
    start_afresh();
    for (int round = 0; round < 2; round++) {
        cube_module *module;
        OK(cube_compile(client, &module, source, NULL));
        OK(cube_tune_ref(client, &best, &options, kernel_of(module, "dawdle"), ONE_CUBE(1), y));
        ck_assert_int_eq(best.source, round ? CUBE_TUNE_FROM_FILE : CUBE_TUNE_MEASURED);
        ck_assert_int_eq(best.constants[0], 1);
        OK(cube_module_free(client, module));
    }
    EXPECT(y, 0);
}

TEST(a_space_is_compiled_on_demand) {
    char notes[2048] = "";
    const cube_tune_options options = {skip_threes, note_verdict, notes, .seconds = 0.02};
    const cube_config_space space = {source,   .options = WITH(.compiler = start_afresh()),
                                     "dawdle", (const int64_t[]){30000, 0, 2, 3},
                                     4,        1};
    const cube_tensor y = zeros(CUBE_U32, cube_shape(1));
    const cube_kernel *kernel;
    cube_tune_result best;
    OK(cube_tune_space(client, &best, &kernel, &options, &space, ONE_CUBE(1), y));
    ck_assert_str_eq(
        notes,
        "30000 CUBE_TUNE_SLOWER;0 CUBE_TUNE_REFUSED no zero;2 CUBE_TUNE_BEST;3 CUBE_TUNE_SKIPPED;");
    OK(cube_tune_space(client, &best, &kernel, &options, &space, ONE_CUBE(1), y));
    ck_assert_int_eq(best.source, CUBE_TUNE_FROM_MEMORY);
    OK(cube_launch_ref(client, kernel, best.grid, y, best.config));
    EXPECT(y, 7);

    cube_client *other;
    cube_tensor z;
    OK(cube_open(&other, device.device));
    OK(cube_zeros(other, &z, CUBE_U32, cube_shape(1)));
    OK(cube_tune_space(other, &best, &kernel, &options, &space, ONE_CUBE(1), z));
    ck_assert_int_eq(best.source, CUBE_TUNE_FROM_FILE);
    ck_assert_int_eq(best.constants[0], 2);
    OK(cube_close(other));
    ck_assert_uint_eq(compiler_runs(), 3);
}

TEST(a_space_with_no_good_config_is_an_error) {
    cube_config_space space = {source, .kernel = "dawdle", (const int64_t[]){0}, 0, 1};
    const cube_tensor y = zeros(CUBE_U32, cube_shape(1));
    const cube_kernel *kernel;
    cube_tune_result best;
    start_afresh();
    FAILS(CUBE_ERROR_LIMIT, cube_tune_space(client, &best, &kernel, NULL, &space, ONE_CUBE(1), y),
          "0 configs");
    space.count = 1;
    FAILS(CUBE_ERROR_INVALID, cube_tune_space(client, &best, &kernel, NULL, &space, ONE_CUBE(1), y),
          "no zero");
    ck_assert_ptr_null(kernel);
}
