/* What the tests of cube_compile share. */
#ifndef CUBE_TESTS_COMPILING_H
#define CUBE_TESTS_COMPILING_H

#include <glob.h>
#include <sys/stat.h>
#include <unistd.h>

#include "../harness/harness.h"
#include "../tune/folder.h"

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})
#define WITH(...) (&(cube_compile_options){__VA_ARGS__})

/* Its store is on line 3. */
#define PUT(value) \
    "#include <cube/cube.h>\n" \
    "cube_kernel(put, cube_out(i32, y), cube_cpu_simd(CUBE_SIMD_PORTABLE)) {\n" \
    "    cube_store(y, ABSOLUTE_POS, " value ");\n" \
    "}\n"

static inline void write_text(const char *name, const char *text) {
    write_file(in_folder(name), text, strlen(text));
}

static inline size_t count_files(const char *pattern) {
    glob_t found;
    const size_t count = glob(in_folder(pattern), 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    globfree(&found);
    return count;
}

/* A compiler that is this script. */
static inline const char *script(const char *name, const char *commands) {
    char text[1024];
    (void)snprintf(text, sizeof text, "#!/bin/sh\n%s\n", commands);
    write_text(name, text);
    ck_assert_int_eq(chmod(in_folder(name), S_IRWXU), 0);
    return in_folder(name);
}

/* A new folder for the cache and for temporary files, and a compiler that notes each of its runs.
 */
static inline const char *start_afresh(void) {
    ck_assert_int_eq(unsetenv("TMPDIR"), 0);
    use_new_folder();
    ck_assert_int_eq(mkdir(in_folder("tmp"), S_IRWXU), 0);
    ck_assert_int_eq(setenv("TMPDIR", in_folder("tmp"), 1), 0);
    write_text("runs", "");
    return script(
        "counting",
        device.backend == CUBE_BACKEND_CUDA
            ? "printf . >>\"${0%/*}/runs\"; PATH=$PATH:/usr/local/cuda/bin exec nvcc \"$@\""
        : ON_OPENCL ? "printf . >>\"${0%/*}/runs\"; exec \"${OPENCL_CLANG:-clang-19}\" \"$@\""
                    : "printf . >>\"${0%/*}/runs\"; exec cc \"$@\"");
}

static inline size_t compiler_runs(void) {
    return strlen(read_file(in_folder("runs")));
}

static inline const cube_kernel *kernel_of(const cube_module *module, const char *name) {
    const cube_kernel *kernel;
    OK(cube_module_kernel(client, &kernel, module, name));
    return kernel;
}

/* Runs a module of PUT, and frees it. */
static inline void expect_put(cube_module *module, number value) {
    const cube_tensor y = zeros(CUBE_I32, cube_shape(1));
    OK(cube_launch_ref(client, kernel_of(module, "put"), ONE_CUBE(1), y));
    EXPECT(y, value);
    OK(cube_module_free(client, module));
}

#endif
