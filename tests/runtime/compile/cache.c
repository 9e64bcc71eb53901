/* The caches of cube_compile, in memory and on disk. */
#include <sys/wait.h>

#include "compiling.h"

#define ENTRIES "cube/compiled-1/*"

static void expect_compiled(const char *source, const cube_compile_options *options, number value,
                            size_t runs) {
    cube_module *module;
    OK(cube_compile(client, &module, source, options));
    expect_put(module, value);
    ck_assert_uint_eq(compiler_runs(), runs);
}

static char *only_entry(void) {
    glob_t found;
    ck_assert_int_eq(glob(in_folder(ENTRIES), 0, NULL, &found), 0);
    ck_assert_uint_eq(found.gl_pathc, 1);
    char *path = in_folder(strstr(found.gl_pathv[0], "cube/compiled-1/"));
    globfree(&found);
    return path;
}

TEST(a_module_is_shared_until_each_holder_frees_it) {
    cube_module *first, *second;
    const cube_compile_options options = {.compiler = start_afresh(), .memory_only = true};
    OK(cube_compile(client, &first, PUT("7"), &options));
    OK(cube_compile(client, &second, PUT("7"), &options));
    ck_assert_ptr_eq(first, second);
    expect_put(first, 7);
    expect_put(second, 7);
    FAILS(CUBE_ERROR_INVALID, cube_module_free(client, first), "was freed");
    ck_assert_uint_eq(compiler_runs(), 1);
    ck_assert_uint_eq(count_files(ENTRIES), 0);
}

TEST(a_change_in_any_input_compiles_again) {
    static const char source[] = "#include <value.h>\n" PUT("VALUE + MORE");
    cube_module *held;
    cube_compile_options options = {.compiler = start_afresh(), .defines = LIST("MORE=0")};
    ck_assert_int_eq(mkdir(in_folder("first"), S_IRWXU) || mkdir(in_folder("second"), S_IRWXU), 0);
    options.folders = LIST(in_folder("first"), in_folder("second"));
    write_text("second/value.h", "#define VALUE 1\n");
    expect_compiled(source, &options, 1, 1);
    OK(cube_compile(client, &held, source, &options));
    write_text("second/value.h", "#define VALUE 2\n");
    expect_compiled(source, &options, 2, 2);
    write_text("first/value.h", "#define VALUE 3\n");
    expect_compiled(source, &options, 3, 3);
    options.defines = LIST("MORE=10");
    expect_compiled(source, &options, 13, 4);
    expect_compiled(source, &options, 13, 4);
    script("counting", read_file(options.compiler));
    expect_compiled(source, &options, 13, 5);
    expect_put(held, 1);
}

TEST(a_new_file_where_the_compiler_looked_compiles_again) {
    static const char source[] =
        "#include \"inner/outer.h\"\n#if __has_include (<more.h>)\n#define MORE 10\n"
        "#else\n#define MORE 0\n#endif\n" PUT("VALUE + MORE");
    cube_compile_options options = {.compiler = start_afresh()};
    ck_assert_int_eq(mkdir(in_folder("inner"), S_IRWXU) || mkdir(in_folder("far"), S_IRWXU), 0);
    options.own_folder = in_folder(".");
    options.folders = LIST(in_folder("far"));
    write_text("inner/outer.h", "#include \"value.h\"\n");
    write_text("far/value.h", "#define VALUE 1\n");
    expect_compiled(source, &options, 1, 1);
    expect_compiled(source, &options, 1, 1);
    write_text("inner/value.h", "#define VALUE 2\n");
    expect_compiled(source, &options, 2, 2);
    write_text("far/more.h", "");
    expect_compiled(source, &options, 12, 3);
    ck_assert_int_eq(remove(in_folder("far/more.h")), 0);
    expect_compiled(source, &options, 2, 4);
}

TEST(a_filled_cache_needs_no_compiler_and_a_damaged_entry_is_ignored) {
    struct stat facts;
    cube_module *module;
    const cube_compile_options options = {.compiler = start_afresh()},
                               none = {.compiler = "absent"};
    expect_compiled(PUT("7"), &options, 7, 1);
    expect_compiled(PUT("7"), &none, 7, 1);
    const char *path = only_entry();
    char *bytes = read_file(path);
    ck_assert_int_eq(stat(path, &facts), 0);
    ck_assert_int_eq(facts.st_mode & (S_IRWXG | S_IRWXO), 0);
    const size_t size = (size_t)facts.st_size;
    for (size_t at = 0; at < size; at += 1 + at / 3) {
        write_file(path, bytes, at);
        FAILS(CUBE_ERROR_UNSUPPORTED, cube_compile(client, &module, PUT("7"), &none),
              "the cache lacks");
        bytes[at] ^= 4;
        write_file(path, bytes, size);
        bytes[at] ^= 4;
        FAILS(CUBE_ERROR_UNSUPPORTED, cube_compile(client, &module, PUT("7"), &none),
              "the cache lacks");
    }
    expect_compiled(PUT("7"), &options, 7, 2);
    expect_compiled(PUT("7"), &none, 7, 2);

    ck_assert_int_eq(chmod(path, S_IRWXU | S_IWOTH), 0);
    FAILS(CUBE_ERROR_UNSUPPORTED, cube_compile(client, &module, PUT("7"), &none),
          "the cache lacks");
}

TEST(the_oldest_entries_go_when_the_cache_is_full) {
    enum { MOST_OF_A_MEGABYTE = 1040000 };
    const cube_compile_options options = {.compiler = start_afresh()};
    ck_assert_int_eq(
        mkdir(in_folder("cube"), S_IRWXU) || mkdir(in_folder("cube/compiled-1"), S_IRWXU), 0);
    write_file(in_folder("cube/compiled-1/old"), scratch(MOST_OF_A_MEGABYTE), MOST_OF_A_MEGABYTE);
    ck_assert_int_eq(setenv("CUBE_CACHE_MB", "1", 1), 0);
    expect_compiled(PUT("7"), &options, 7, 1);
    ck_assert_int_eq(unsetenv("CUBE_CACHE_MB"), 0);
    ck_assert_ptr_null(strstr(only_entry(), "/old"));
}

TEST(processes_fill_the_cache_at_once) {
    cube_module *module;
    int outcome;
    SKIP_UNLESS(device.backend == CUBE_BACKEND_CPU, "it forks");
    const cube_compile_options options = {.compiler = start_afresh()};
    for (int i = 0; i < 3; i++)
        if (fork() == 0)
            _exit((int)cube_compile(client, &module, PUT("7"), &options));
    for (int i = 0; i < 3; i++)
        ck_assert(wait(&outcome) > 0 && outcome == 0);
    ck_assert_uint_eq(count_files(ENTRIES), 1);
    expect_compiled(PUT("7"), &options, 7, compiler_runs());
}
