/* Compiling kernels at run time, with the device's own compiler. See docs/compiling.md. */
#ifndef CUBE_COMPILE_H
#define CUBE_COMPILE_H

#include "module.h"
#include "tune.h"

CUBE__BEGIN_C

/* Zero means the default in every field. A list ends with NULL. */
typedef struct cube_compile_options {
    const char *types;   /* takes the place of CUBE_TYPES: "bf16", or "(i8, i32), (f16, f32)" */
    const char *configs; /* the same for CUBE_CONFIGS: "(128, 4), (256, 2)" */
    const char *const *defines; /* each is "NAME" or "NAME=value" */
    const char *const *folders; /* for #include */
    const char *name;           /* of cube_compile's source, in errors and faults; "source.cu" */
    const char *compiler;       /* $NVCC or nvcc, $OPENCL_CLANG or clang-19, $CC or cc */
    const char *architecture;   /* "cpu", "sim", "spirv", "ptx" or "sm_NN"; the client's best */
    double seconds;             /* the most that the compiler may take; 600 */
    bool memory_only;           /* neither reads nor writes the cache's files */
    uint8_t reserved8[7];
    const char *own_folder;   /* where #include "..." looks first, for cube_compile's source */
    const volatile int *stop; /* the compiler is stopped once this is not 0 */
    uint64_t reserved[21];
} cube_compile_options;

CUBE__REQUIRE(sizeof(cube_compile_options) == 256,
              "cube_compile_options has one size in C and C++");

/* Gives a module for the client's device, which cube_module_free or cube_close ends. `options` may
 * be NULL. On failure *module is NULL. */
CUBE__API cube_status cube_compile(cube_client *client, cube_module **module, const char *source,
                                   const cube_compile_options *options);
CUBE__API cube_status cube_compile_file(cube_client *client, cube_module **module, const char *path,
                                        const cube_compile_options *options);

/* Configs that tuning compiles as it needs them, each by itself. */
typedef struct cube_config_space {
    const char *source, *path;           /* one of them */
    const cube_compile_options *options; /* may be NULL, and has no `configs` */
    const char *kernel;                  /* its name */
    const int64_t *constants;            /* `count` configs, each of `length` constants */
    size_t count, length;
    uint64_t reserved[9];
} cube_config_space;

CUBE__REQUIRE(sizeof(cube_config_space) == 128, "cube_config_space has one size in C and C++");

/* cube_tune_space(client, &best, &kernel, options, &space, grid, arguments...) is cube_tune over
 * those configs. It also gives the winner's kernel, which lasts as long as the client. */
#define cube_tune_space(client, best, kernel, options, space, ...) \
    CUBE__TUNE_SPACE(client, best, kernel, options, space, CUBE__FIRST(__VA_ARGS__), \
                     CUBE__REST(__VA_ARGS__))

CUBE__API cube_status cube_tune_space_boxed(cube_client *client, cube_tune_result *best,
                                            const cube_kernel **kernel,
                                            const cube_tune_options *options,
                                            const cube_config_space *space, cube_grid grid,
                                            const cube_argument *arguments, size_t count);

#define CUBE__TUNE_SPACE(client, best, kernel, options, space, grid, ...) \
    CUBE__VALUE(({ \
        cube_argument cube__arguments[CUBE__COUNT(__VA_ARGS__) + 1]; \
        cube__arguments[0].kind = 0; \
        CUBE__EACH(CUBE__BOX_ITEM, ~, __VA_ARGS__) \
        cube_tune_space_boxed(client, best, kernel, options, space, grid, cube__arguments, \
                              CUBE__COUNT(__VA_ARGS__)); \
    }))

CUBE__END_C

#endif
