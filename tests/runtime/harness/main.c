/* Runs every test on every backend, and writes one line for each to $RESULTS.
 * $BACKENDS and $TYPES are lists, $ONLY is part of "file:name", and $SLOW picks the slow tests. */
#include "harness.h"

enum { MOST_TESTS = 8192, EXIT_USAGE = 2 };

#ifdef CUBE_SIM
static const char *const backends[] = {"sim", NULL};
#elif defined FOR_OPENCL
static const char *const backends[] = {"opencl", NULL};
#else
static const char *const backends[] = {"cuda", "cpu", NULL};
#endif

#if TYPE_SHARE == 4
#define IS_SHORT true
#else
#define IS_SHORT false
#endif

cube_client *client;
cube_device_info device;

static test_case tests[MOST_TESTS];
static int test_count;
static const char *backend;
static const char *skip_reason;

void add_test(test_case test) {
    if (test_count == MOST_TESTS)
        abort();
    tests[test_count++] = test;
}

void note_skip(const char *reason) {
    skip_reason = reason;
}

static const char *setting(const char *name) {
    const char *value = getenv(name);
    return value ? value : "";
}

static bool has_word(const char *list, const char *word, size_t length) {
    for (list += strspn(list, " ,"); *list; list += strspn(list, " ,")) {
        const size_t found = strcspn(list, " ,");
        if (found == length && strncmp(list, word, length) == 0)
            return true;
        list += found;
    }
    return false;
}

static bool is_listed(const char *name, const char *word) {
    return !*setting(name) || has_word(setting(name), word, strlen(word));
}

static void check_list(const char *name, const char *known) {
    for (const char *list = setting(name); *(list += strspn(list, " ,"));) {
        const size_t length = strcspn(list, " ,");
        if (!has_word(known, list, length)) {
            (void)fprintf(stderr, "%s has \"%.*s\"; choose from: %s\n", name, (int)length, list,
                          known);
            exit(EXIT_USAGE);
        }
        list += length;
    }
}

static const char *column_of(const test_case *test) {
    return test->dtype ? cube_dtype_name((cube_dtype)test->dtype) : "any";
}

static bool is_wanted(const test_case *test) {
    char label[512];
    (void)snprintf(label, sizeof label, "%s:%s", test->file, test->name);
    return is_listed("TYPES", column_of(test)) && strstr(label, setting("ONLY")) &&
           test->slow == (*setting("SLOW") != '\0');
}

static void run_one(int index) {
    mark_point();
    /* On OpenCL each test's client would else compile the library's kernels again. */
    if (*setting("LIBRARY_CACHE"))
        setenv("XDG_CACHE_HOME",
               strstr(tests[index].file, "library/") ? setting("LIBRARY_CACHE") : "/dev/null", 1);
    OK(cube_open(&client, backend));
    OK(cube_info(client, &device));
    tests[index].run();
    cube_client *closing = client;
    client = NULL;
    expect_status(site_at(tests[index].file, tests[index].line), cube_close(closing), CUBE_OK,
                  NULL);
}

/* Tests do not fork: a child cannot use its parent's CUDA context, and a new one takes 0.4 s. */
static const char *outcome_of(int index) {
    const test_case *test = &tests[index];
    const TTest wrapped = {test->name, run_one, test->file, test->line};
    Suite *suite = suite_create(backend);
    TCase *group = tcase_create(column_of(test));
    tcase_add_loop_test(group, &wrapped, index, index + 1);
    suite_add_tcase(suite, group);
    SRunner *runner = srunner_create(suite);
    srunner_set_fork_status(runner, CK_NOFORK);
    skip_reason = NULL;
    begin_test();
    srunner_run_all(runner, CK_SILENT);
    (void)cube_close(client);
    client = NULL;
    end_test();

    const bool failed = srunner_ntests_failed(runner) > 0 || srunner_ntests_run(runner) != 1;
    TestResult **results = srunner_results(runner);
    if (failed && srunner_ntests_run(runner) == 1)
        printf("%s:%d: %s, %s on %s: %s\n", tr_lfile(results[0]), tr_lno(results[0]), test->name,
               column_of(test), backend, tr_msg(results[0]));
    else if (skip_reason && *setting("V"))
        printf("%s, %s on %s is skipped: %s\n", test->name, column_of(test), backend, skip_reason);
    free(results);
    srunner_free(runner);
    return failed ? "failed" : skip_reason ? "skipped" : "passed";
}

/* Only a missing device skips, or a driver with no SPIR-V. Other trouble fails each test. */
static bool is_present(void) {
    const cube_status status = cube_open(&client, backend);
    if (status == CUBE_OK && cube_info(client, &device) == CUBE_OK)
        printf("  %s: %s, %s\n", backend, device.name, device.isa);
    else
        printf("  %s: %s\n", backend, cube_last_error());
    (void)cube_close(client);
    client = NULL;
    return status != CUBE_ERROR_NO_DEVICE &&
           !(status == CUBE_ERROR_UNSUPPORTED && strcmp(backend, "opencl") == 0);
}

/* OpenCL takes seconds over each of the library's instances, so its short suite tries few. */
static bool is_left_out(const test_case *test) {
    const char *file = strstr(test->file, "library/");
    return IS_SHORT && file &&
           !has_word("library/cross_entropy.c library/long_sums.c library/paths.c "
                     "library/profile.c library/small_device.c",
                     file, strlen(file));
}

static bool run_backend(FILE *results) {
    const bool present = is_present();
    bool passed = true;
    for (int dtype = 0; dtype <= CUBE_E5M2; dtype++) {
        for (int index = 0; index < test_count; index++) {
            if (tests[index].dtype != dtype || !is_wanted(&tests[index]))
                continue;
            const char *outcome =
                present && !is_left_out(&tests[index]) ? outcome_of(index) : "skipped";
            (void)fprintf(results, "%s %s %s\n", backend, column_of(&tests[index]), outcome);
            passed = passed && strcmp(outcome, "failed") != 0;
        }
    }
    return passed;
}

int main(void) {
    check_list("BACKENDS", "cuda cpu sim opencl");
    check_list("TYPES", "any i8 i16 i32 i64 u8 u16 u32 u64 f16 bf16 f32 f64 bool e4m3 e5m2");
    FILE *results = fopen(*setting("RESULTS") ? setting("RESULTS") : "/dev/null", "a");
    if (!results) {
        perror(setting("RESULTS"));
        return EXIT_USAGE;
    }
    (void)setvbuf(stdout, NULL, _IOLBF, 0);
    (void)setvbuf(results, NULL, _IOLBF, 0);
    bool passed = true;
    for (size_t i = 0; (backend = backends[i]); i++)
        if (is_listed("BACKENDS", backend))
            passed = run_backend(results) && passed;
    return fclose(results) == 0 && passed ? EXIT_SUCCESS : EXIT_FAILURE;
}
