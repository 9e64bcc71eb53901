/* The steps of cube_compile. None needs a client, and any threads may run them at once. */
#ifndef CUBE_HOST_COMPILE_COMPILE_H
#define CUBE_HOST_COMPILE_COMPILE_H

#include <cube/compile.h>
#include <limits.h>

#include "../core/digest.h"
#include "../core/error.h"

enum { MOST_FOLDERS = 256 };

typedef struct compile_request {
    const cube_compile_options *options;
    const char *source, *name;
    size_t size;
    char *read;                /* the source, if it is from a file */
    char own_folder[PATH_MAX]; /* of the source, or "" */
    const char *folders[MOST_FOLDERS + 1];
    size_t folder_count; /* that one first */
    char architecture[24];
    bool for_gpu, for_opencl; /* by nvcc, or by clang */
    const char *files;        /* packed ones that the source may include, or null */
    const char *compiler;     /* as it was named */
    bool of_driver; /* it is for an OpenCL driver's binary, which has a folder of its own */
    digest key;     /* of all the above, and of cube's headers */
} compile_request;

/* `includes` has a line for each file that the source included: see includes.c. */
typedef struct compiled {
    char *code, *includes;
    size_t size;
} compiled;

/* request.c. `path` is null for text. The caller frees `read`, even on failure. */
cube_status cube__make_request(compile_request *request, const char *source, const char *path,
                               const cube_compile_options *options, const cube_device_info *device);

static inline const char *cube__compiler_setting(const compile_request *request) {
    return request->for_gpu ? "NVCC" : request->for_opencl ? "OPENCL_CLANG" : "CC";
}

/* compile.c. From the cache's files, or else from the compiler. The caller frees both parts. */
cube_status cube__obtain_code(const compile_request *request, compiled *made);

/* compiler.c. */
typedef struct compiler {
    char path[PATH_MAX]; /* absolute, or "" if there is none */
    char root[PATH_MAX]; /* the folder above its own, with links followed */
    digest identity;
} compiler;
void cube__find_compiler(compiler *found, const compile_request *request);
cube_status cube__refuse_missing(const compile_request *request);

/* Runs it in the folder, which also gets its temporary files. `words` ends with a null pointer. */
cube_status cube__run_compiler(const compile_request *request, const char *const *words,
                               const char *folder);

/* build.c. `includes` is null if one changed meanwhile, and so the code must not be cached. */
cube_status cube__build(const compile_request *request, const compiler *with, compiled *made);

/* opencl.c. The words for clang, which end with a null pointer; and the step after it. */
const char *const *cube__opencl_words(const compile_request *request);
cube_status cube__translate(const compile_request *request, const char *folder);

/* includes.c. From the compiler's rule for make, in which folder i is spelled as spelled[i]. */
char *cube__list_includes(char *rule, const compile_request *request, char (*spelled)[PATH_MAX],
                          const compiler *with, const char *run_folder, struct timespec began);

/* Whether each is as it was. The compiler's own headers are looked at only if asked. */
bool cube__includes_stand(const char *includes, const compile_request *request, bool of_compiler);

/* Calls `visit` with the path of each that exists and is not the system's. */
void cube__visit_includes(const char *includes, const compile_request *request,
                          void (*visit)(void *, const char *), void *context);

/* Leaves the system's out, so that the rest are quicker to go through. */
void cube__drop_system_includes(char *includes);

/* cache.c. With no compiler, the work of any will do. */
bool cube__read_cache(const compile_request *request, const compiler *with, compiled *found);
cube_status cube__write_cache(const compile_request *request, const compiler *with,
                              const compiled *made);

/* headers.c. cube's headers are part of libcube. */
const char *cube__headers_identity(void);
cube_status cube__unpack_headers(const char *folder);
cube_status cube__unpack(const char *folder, const char *files);

/* Start with `next` at the packed files. False after the last. */
typedef struct packed_file {
    const char *next, *name, *bytes;
} packed_file;
bool cube__next_packed(packed_file *file);

/* Writes a file in a folder, and names it in the sentence of a failure. */
cube_status cube__write_file(const char *folder, const char *name, const char *bytes, size_t size);
cube_status cube__file_failure(const char *path);

#endif
