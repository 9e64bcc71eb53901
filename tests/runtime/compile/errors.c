/* What cube_compile refuses. No failure leaves a file behind. */
#include <signal.h>
#include <sys/resource.h>

#include "compiling.h"

#define REFUSES(status, source, options, ...) \
    do { \
        cube_module *module = (cube_module *)scratch(1); \
        FAILS(status, cube_compile(client, &module, source, options), __VA_ARGS__); \
        ck_assert_ptr_null(module); \
        ck_assert_uint_eq(count_files("tmp/*"), 0); \
    } while (0)

TEST(a_compile_error_is_on_the_users_line) {
    start_afresh();
    REFUSES(CUBE_ERROR_INVALID, PUT("absent(1)"), WITH(.name = "put.cu"),
            device.backend == CUBE_BACKEND_CUDA ? "put.cu(3)" : "put.cu:3", "absent");
    ck_assert_uint_eq(count_files("cube/compiled-1/*"), 0);
}

TEST(a_source_must_have_what_is_asked_of_it) {
    start_afresh();
    REFUSES(CUBE_ERROR_INVALID, "", NULL, "no cube_kernel");
    REFUSES(CUBE_ERROR_INVALID, PUT("1"), WITH(.types = "f32"), "CUBE_GENERIC_BEGIN");
}

TEST(bad_options_are_refused_before_the_compiler_runs) {
    cube_module *made;
    start_afresh();
    REFUSES(CUBE_ERROR_INVALID, NULL, NULL, "the source is NULL");
    REFUSES(CUBE_ERROR_INVALID, "", WITH(.defines = LIST("-DX=1")), "NAME=value");
    REFUSES(CUBE_ERROR_INVALID, "", WITH(.defines = LIST("X=1\n#error")), "one line");
    REFUSES(CUBE_ERROR_INVALID, "", WITH(.types = "f32\\"), "backslash");
    REFUSES(CUBE_ERROR_INVALID, "", WITH(.architecture = "sm_90;x"), "architecture");
    REFUSES(CUBE_ERROR_INVALID, "", WITH(.seconds = NAN), "seconds");
    REFUSES(CUBE_ERROR_INVALID, "", WITH(.reserved = {1}), "reserved");
    REFUSES(CUBE_ERROR_INVALID, "", WITH(.folders = LIST("absent")), "absent: No such file");
    FAILS(CUBE_ERROR_INVALID, cube_compile_file(client, &made, "absent.cu", NULL),
          "absent.cu: No such file");
    FAILS(CUBE_ERROR_INVALID, cube_compile_file(client, &made, "tests", NULL),
          "not a regular file");
    write_file(in_folder("wide.cu"), "\xff\xfe#\0i\0", 6);
    FAILS(CUBE_ERROR_INVALID, cube_compile_file(client, &made, in_folder("wide.cu"), NULL),
          "UTF-8");
}

TEST(a_compiler_may_be_missing_or_broken) {
    start_afresh();
    REFUSES(CUBE_ERROR_UNSUPPORTED, "", WITH(.compiler = "absent"), "no compiler 'absent'");
    REFUSES(CUBE_ERROR_INVALID, "", WITH(.compiler = script("a", "kill -9 $$")), "signal 9");
    REFUSES(CUBE_ERROR_INVALID, "", WITH(.compiler = script("b", "true")), "wrote no code");
    REFUSES(CUBE_ERROR_MEMORY, "",
            WITH(.compiler = script("c", "echo error: No space left on device; false")),
            "No space");
}

TEST(a_slow_compiler_is_stopped_with_all_that_it_started) {
    start_afresh();
    const char *slow =
        script("slow", ": >\"$TMPDIR/own\"; (sleep 0.6; : >\"${0%/*}/late\") & wait");
    REFUSES(CUBE_ERROR_LIMIT, "", WITH(.compiler = slow, .seconds = 0.1), "over 0.1 seconds");
    REFUSES(CUBE_ERROR_LIMIT, "", WITH(.compiler = slow, .stop = &(int){1}), "as the caller asked");
    sleep(1);
    ck_assert_uint_eq(count_files("late"), 0);
}

TEST(a_full_disk_is_named) {
    struct rlimit before;
    cube_module *module;
    start_afresh();
    ck_assert_int_eq(getrlimit(RLIMIT_FSIZE, &before), 0);
    ck_assert(signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    const int limited = setrlimit(RLIMIT_FSIZE, &(struct rlimit){100, before.rlim_max});
    const cube_status status = cube_compile(client, &module, PUT("1"), NULL);
    ck_assert_int_eq(setrlimit(RLIMIT_FSIZE, &before) || limited, 0);
    FAILS(CUBE_ERROR_MEMORY, status, in_folder("tmp"), "too large");
    ck_assert_uint_eq(count_files("tmp/*"), 0);
}
